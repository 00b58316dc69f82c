// Pulls blotches towards the skin's usual colour, and keeps the pores and the face's shading.
#include "camera.glsl"

uniform vec4 skin;   // its colour at a luminance of 1, and 1 / its luminance
uniform vec3 blend;  // the blur's reach in pixels, the shade's gain, and the strength
in float amount;
out vec4 result;

vec3 tap(vec2 offset) { return texelFetch(camera_codes, ivec2(gl_FragCoord.xy + offset), 0).rgb; }

void main() {
    vec3 here = camera_here();
    vec2 reach = blend.x * vec2(1.0, 0.4), turned = vec2(-reach.y, reach.x);
    vec3 around = texel_to_light(0.25 * (tap(reach) + tap(-reach) + tap(turned) + tap(-turned)));
    float brightness = luminance(here) + 1e-4;
    float change = luminance(around) / brightness - 1.0;
    // Small differences are blemishes; large ones are edges, and stay.
    float evened = brightness * (1.0 + 0.7 * change / (1.0 + 30.0 * change * change));
    float level = evened * skin.w;
    evened *= 1.0 - 0.16 * smoothstep(1.1, 2.2, level);
    // Hair, brows, beards and spectacles are darker than skin or another colour.
    vec3 off = here / brightness - skin.rgb;
    float is_skin = smoothstep(0.25, 0.6, level) * smoothstep(0.5, 0.12, dot(off, off));
    float cover = smoothstep(0.0, 1.0, amount) * is_skin * blend.z;
    result = vec4((skin.rgb + 0.3 * off) * evened * blend.y, 1.0) * cover;
}
