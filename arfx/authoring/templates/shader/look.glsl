// Called for each pixel of the `area` that effect.toml names; make that "face" to draw on all of it.
// Return a colour in linear light, and how much of it to show.
// s has: color, pixel, uv, position (mm), normal, and the masks skin, lips, eyes, brows, mouth.
// Also at hand: params, signals, light, time, camera(pixel), as_paint(s, pigment).
vec4 look(Surface s) {
    float wave = 0.5 + 0.5 * sin(6.2832 * (s.position.x / params.spacing - 0.5 * time));
    vec3 pigment = mix(params.color, params.other, wave);
    return vec4(as_paint(s, pigment) * (1.0 + signals.smile), s.lips);
}
