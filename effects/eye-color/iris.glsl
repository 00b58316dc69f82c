// A dark iris holds too little detail to tint, so this paints one, as a contact lens does, and
// leaves the pupil and whatever is brighter than an iris: catchlights, the white, and the lids.

// The iris's own brightness: the middle one of three places that the upper lid seldom covers.
float usual_brightness(vec2 centre, float radius) {
    float a = luminance(camera(centre + radius * vec2(-0.6, 0.1)));
    float b = luminance(camera(centre + radius * vec2(0.6, 0.1)));
    float c = luminance(camera(centre + radius * vec2(0.0, 0.5)));
    return max(min(a, b), min(max(a, b), c));
}

float fibres(vec2 iris) {
    float angle = atan(iris.y, iris.x + 1e-6), out_by = length(iris);
    return 0.5 * sin(17.0 * angle + 2.0 * sin(5.0 * angle) + 2.0 * out_by)
         + 0.5 * sin(29.0 * angle + 3.0 * sin(7.0 * angle) - 3.0 * out_by);
}

vec4 look(Surface s) {
    float out_by = length(s.iris), pixel = dFdx(s.iris.x);
    float radius = 1.0 / max(pixel, 1e-3), white = luminance(skin_white);
    float here = luminance(s.color), floor_level = 0.02 * white;
    float usual = min(usual_brightness(s.pixel - s.iris * radius, radius), 0.25 * white);
    float relative = (here + floor_level) / (usual + floor_level);

    float ring = smoothstep(params.pupil - 0.06, params.pupil + 0.14, out_by)
               * smoothstep(1.0 + pixel, 0.88, out_by);
    float glint = smoothstep(0.03, 0.2, (here - 1.5 * usual) / white);
    float open = smoothstep(0.1, 0.4, s.position.x > 0.0 ? signals.eye_open_left : signals.eye_open_right);

    // Light enters from above and lands on the lower iris; the rim is darker.
    float shading = (0.72 + 0.4 * s.iris.y) * (1.0 - 0.65 * smoothstep(0.68, 0.98, out_by));
    shading *= 1.0 + 0.3 * fibres(s.iris) * smoothstep(6.0, 16.0, radius);
    vec3 color = 0.62 * params.color * skin_white * shading * min(relative, 1.6);
    color = mix(color, luminance(color) * vec3(1.2, 0.95, 0.6), 0.5 * smoothstep(0.65, 0.35, out_by));
    return vec4(color, ring * (1.0 - glint) * open * smoothstep(0.5, 1.0, s.eyes));
}
