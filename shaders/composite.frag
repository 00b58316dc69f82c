// Lays the overlay on the frame in linear light, from the frame's own codes back to them.
#include "camera.glsl"

uniform sampler2D overlay;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 over = texelFetch(overlay, pixel, 0);
    over = mix(over, vec4(0.0), isnan(over));  // a disguise's bad colour must not be a hole
    if (over == vec4(0.0)) discard;

    vec4 texel = texelFetch(camera_codes, pixel, 0);
    vec3 signal = (TEXEL_TO_SIGNAL * vec4(texel.rgb, 1.0)).rgb;
    vec3 legal = clamp(signal, 0.0, 1.0);
    float cover = clamp(over.a, 0.0, 1.0);
#if HAS_ALPHA
    float through = min(texel.a / TEXEL_PEAK, 1.0) * (1.0 - cover);
    float alpha = cover + through, weight = 1.0 / max(alpha, 1e-5);
#else
    float through = 1.0 - cover, alpha = 1.0, weight = 1.0;
#endif
    vec3 light = (BT709_TO_GAMUT * over.rgb + through * signal_to_light(legal)) * weight;
    // Video strays outside RGB's range. Keeping that excess lets a faint overlay fade to nothing.
    signal = min(light_to_signal(max(light, 0.0)), 1.0) + (signal - legal) * through * weight;
    result = min(vec4((SIGNAL_TO_TEXEL * vec4(signal, 1.0)).rgb, alpha * TEXEL_PEAK), TEXEL_PEAK);
}
