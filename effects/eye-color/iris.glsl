// A dark iris holds too little detail to tint, so this paints one, as a contact lens does, and
// leaves the pupil and whatever is brighter than an iris: catchlights, the white, and the lids.

// The iris's own brightness: the middle one of three places that the upper lid seldom covers.
float usual_brightness(vec2 centre, float radius) {
    float a = luminance(camera(centre + radius * vec2(-0.6, 0.1)));
    float b = luminance(camera(centre + radius * vec2(0.6, 0.1)));
    float c = luminance(camera(centre + radius * vec2(0.0, 0.5)));
    return max(min(a, b), min(max(a, b), c));
}

float noise(float x) {
    vec2 ends = fract(sin((floor(x) + vec2(0.0, 1.0)) * 12.9898) * 437.585);
    return mix(ends.x, ends.y, smoothstep(0.0, 1.0, fract(x))) - 0.5;
}

float fibres(vec2 iris) {
    float angle = atan(iris.x, iris.y + 1e-6);
    return noise(5.0 * angle + length(iris)) + noise(11.0 * angle - 2.0 * length(iris));
}

vec4 look(Surface s) {
    float radius = 1.0 / max(dFdx(s.iris.x), 1e-3), out_by = length(s.iris);
    float blur = min((0.7 + light.softness) / radius, 0.25);  // as soft as the footage
    float white = luminance(skin_white), here = luminance(s.color) / white;
    float usual = min(usual_brightness(s.pixel - s.iris * radius, radius) / white, 0.3);

    // Light enters from above and lands on the lower iris. The lid shades it, and its rim is dark.
    float shading = (0.8 + 0.3 * s.iris.y) * (1.0 - 0.75 * smoothstep(26.5, 30.5, s.position.y));
    shading *= 1.0 - 0.7 * smoothstep(0.62, 0.95, out_by);
    shading *= 1.0 + 0.55 * fibres(s.iris) * smoothstep(0.2, 0.05, blur);
    shading *= min((here + 0.03) / (usual + 0.03), 1.6) * (0.42 + 1.2 * usual);
    vec3 warm_middle = luminance(params.color) * vec3(1.2, 0.95, 0.6);
    vec3 pigment = mix(params.color, warm_middle, 0.5 * smoothstep(0.65, 0.35, out_by));

    float ring = smoothstep(params.pupil - blur, params.pupil + 0.08 + blur, out_by)
               * smoothstep(0.98 + 0.5 * blur, 0.9 - blur, out_by);
    float glint = smoothstep(0.03, 0.25, here - 1.5 * usual);
    float open = s.position.x > 0.0 ? signals.eye_open_left : signals.eye_open_right;
    float seen = smoothstep(0.1, 0.4, open) * smoothstep(0.85, 1.0, s.eyes);
    return vec4(pigment * skin_white * shading, ring * (1.0 - glint) * seen);
}
