// The picture under the overlay, as linear light. Valid inside boxes given to load_camera.
// Canvas.shader defines the constants in capitals for the footage at hand.
#include "color.glsl"
#include "frame.glsl"

uniform sampler2D camera_codes;

// Codes are linear in the signal, so a blur can average texels and decode once.
vec3 camera_texel(vec2 pixel) { return textureLod(camera_codes, pixel / frame_size, 0.0).rgb; }

vec3 texel_to_light(vec3 texel) {
    vec3 signal = clamp((TEXEL_TO_SIGNAL * vec4(texel, 1.0)).rgb, 0.0, 1.0);
    return GAMUT_TO_BT709 * signal_to_light(signal);
}

vec3 camera(vec2 pixel) { return texel_to_light(camera_texel(pixel)); }

// The pixel being shaded; cheaper than camera(gl_FragCoord.xy).
vec3 camera_here() {
    return texel_to_light(texelFetch(camera_codes, ivec2(gl_FragCoord.xy), 0).rgb);
}
