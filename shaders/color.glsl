// Light is linear, in sRGB's primaries, with diffuse white at 1. arfx/media/color.py is the
// CPU's half and names the constants. The host defines one TRANSFER_ for the footage.

float luminance(vec3 light) { return dot(light, vec3(0.2126, 0.7152, 0.0722)); }

// Both sRGB curves are least-squares fits in square roots, good to a tenth of a 10-bit step
// from 0 to 1. Software OpenGL takes five times as long over pow().
vec3 srgb_to_linear(vec3 signal) {
    vec3 t = signal + 0.055, root = sqrt(t);
    vec3 curved = t * t * (-0.0255845 * t + 0.5623975 * root + 0.3834028 * sqrt(root) - 0.0408185);
    return mix(curved, signal * (1.0 / 12.92), lessThanEqual(signal, vec3(0.04045)));
}

vec3 linear_to_srgb(vec3 light) {
    vec3 root2 = sqrt(light), root4 = sqrt(root2);
    vec3 curved = -0.0205981 * light + 0.6546807 * root2 + 0.6888556 * root4
        - 0.3192928 * sqrt(root4) - 0.0037155;
    return mix(curved, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

#if defined(TRANSFER_HLG)
vec3 signal_to_light(vec3 signal) {
    vec3 bright = (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;
    return mix(bright, signal * signal / 3.0, lessThanEqual(signal, vec3(0.5))) / 0.26496;
}
vec3 light_to_signal(vec3 light) {
    vec3 scene = light * 0.26496;
    vec3 bright = 0.17883277 * log(max(12.0 * scene - 0.28466892, 1e-6)) + 0.55991073;
    return mix(bright, sqrt(3.0 * scene), lessThanEqual(scene, vec3(1.0 / 12.0)));
}
#elif defined(TRANSFER_PQ)
vec3 signal_to_light(vec3 signal) {
    vec3 root = pow(max(signal, 1e-9), vec3(1.0 / 78.84375));
    vec3 ratio = max(root - 0.8359375, 1e-9) / (18.8515625 - 18.6875 * root);
    return pow(ratio, vec3(1.0 / 0.15930176)) / 0.0203;
}
vec3 light_to_signal(vec3 light) {
    vec3 power = pow(max(light * 0.0203, 1e-20), vec3(0.15930176));
    return pow((0.8359375 + 18.8515625 * power) / (1.0 + 18.6875 * power), vec3(78.84375));
}
#else
vec3 signal_to_light(vec3 signal) { return srgb_to_linear(signal); }
vec3 light_to_signal(vec3 light) { return linear_to_srgb(min(light, 1.0)); }
#endif
