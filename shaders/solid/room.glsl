// A room made up around the tracked light, in camera space: a window where the key light is,
// a ceiling brighter than the floor, and a lamp behind the camera. All of it is arithmetic,
// because on software OpenGL one texture read costs as much as the lot.

uniform vec3 light_direction;
uniform vec3 light_key;
uniform vec3 light_ambient;
uniform mat2x3 light_axes;  // across and up the window

// What a white matt surface shows. The key wraps a little, as a window's light does.
vec3 room_diffuse(vec3 normal) {
    float lit = max((dot(normal, light_direction) + 0.25) / 1.25, 0.0);
    return light_ambient * (1.0 + 0.25 * normal.y) + light_key * lit * min(lit * 1.6 + 0.3, 1.0);
}

// What a mirror of this roughness shows along a ray. Lights dim as they spread.
vec3 room_reflection(vec3 ray, float roughness) {
    float blur = 0.04 + 1.7 * roughness * roughness;
    float sharpness = 0.5 / blur;
    vec2 half_size = vec2(0.3, 0.24);
    vec2 pane = clamp((half_size - abs(ray * light_axes)) * sharpness + 0.5, 0.0, 1.0);
    pane *= pane * (3.0 - 2.0 * pane);
    float window = pane.x * pane.y * clamp(4.0 * dot(ray, light_direction), 0.0, 1.0);
    window *= 11.0 / (1.0 + 9.0 * blur * blur);

    float sky = clamp((ray.y + 0.12) * sharpness * 0.5 + 0.5, 0.0, 1.0);
    float walls = mix(0.42, 1.05, sky) + 0.35 * ray.y;
    // Upright bands of light and shade give polished metal its contrast.
    float band = abs(fract(ray.x * 1.3 + 0.3) - 0.5) * 4.0 - 1.0;
    walls *= 1.0 + 0.5 * clamp(band * 2.0, -1.0, 1.0) / (1.0 + 30.0 * blur * blur);
    float lamp = clamp((dot(ray, vec3(-0.36, 0.8, 0.48)) - 0.94) * sharpness + 0.25, 0.0, 1.0);
    return light_ambient * (walls + lamp * lamp * 4.0 / (1.0 + 9.0 * blur)) + light_key * window;
}
