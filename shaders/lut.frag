// From the frame's codes, through a .cube's curves and lattice, back to codes.
#include "camera.glsl"

uniform sampler2D curves;
uniform sampler3D lattice;
uniform float strength;
out vec4 result;

void main() {
    vec4 texel = texelFetch(camera_codes, ivec2(gl_FragCoord.xy), 0);
    vec3 signal = (TEXEL_TO_SIGNAL * vec4(texel.rgb, 1.0)).rgb;
    vec3 graded = clamp(signal, 0.0, 1.0);
#ifdef CURVE_SAMPLES
    vec3 along = (graded * (CURVE_SAMPLES - 1.0) + 0.5) / CURVE_SAMPLES;
    for (int channel = 0; channel < 3; channel++) {
        graded[channel] = textureLod(curves, vec2(along[channel], 0.5), 0.0)[channel];
    }
#endif
#ifdef SCALE
    graded = textureLod(lattice, graded * SCALE + OFFSET, 0.0).rgb;
#endif
    signal = mix(signal, clamp(graded, 0.0, 1.0), strength);
    result = vec4(min((SIGNAL_TO_TEXEL * vec4(signal, 1.0)).rgb, TEXEL_PEAK), texel.a);
}
