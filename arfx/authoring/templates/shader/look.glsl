// Called for each pixel of the face. Return a colour in linear light, and how much of it to show.
// s has: color, pixel, uv, position (mm), normal, and the masks skin, lips, eyes, brows, mouth.
// Also at hand: params, signals, light, time, camera(pixel), as_paint(s, pigment).
vec4 look(Surface s) {
    float wave = sin(6.2832 * (s.position.y / params.spacing + 0.5 * time));
    float band = smoothstep(0.6, 0.95, wave);
    float strength = mix(0.4, 0.9, signals.smile);
    return vec4(params.color, band * strength * s.skin);
}
