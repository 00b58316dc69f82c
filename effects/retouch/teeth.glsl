// Teeth are what is bright inside the mouth and less red than the tongue, gums and lips.

vec4 look(Surface s) {
    // Colours are judged against the light, so that a warm lamp is not taken for a stain.
    vec3 lamp = skin_white / luminance(skin_white);
    vec3 own = s.color / lamp + 1e-4;
    float level = luminance(s.color) / luminance(skin_white);
    float tooth = smoothstep(0.48, 0.74, own.g / own.r) * smoothstep(0.04, 0.2, level);

    vec3 clean = luminance(s.color) * mix(lamp, vec3(1.0), 0.2);
    clean *= 1.0 + 0.55 * max(1.0 - luminance(s.color), 0.0) * smoothstep(1.6, 0.4, level);
    return vec4(mix(s.color, clean, 0.8), tooth * smoothstep(0.6, 1.0, s.mouth));
}
