// A room made up around the tracked light: a window where the key light is, a ceiling brighter
// than the floor, and a lamp. It is all arithmetic, as one texture read costs as much in software.
// Directions are in the light's own space: z points at the window, and x is level.

uniform vec3 light_key;
uniform vec3 light_ambient;
uniform vec2 light_up;  // the y and z of straight up

// What a white matt surface shows. The key wraps a little, as a window's light does.
vec3 room_diffuse(vec3 normal) {
    float lit = max(0.8 * normal.z + 0.2, 0.0);
    return light_ambient * (1.0 + 0.25 * dot(normal.yz, light_up))
         + light_key * (lit * min(1.6 * lit + 0.3, 1.0));
}

// What a mirror shows along a ray, blurred by about this angle. Lights dim as they spread.
vec3 room_reflection(vec3 ray, float blur) {
    float sharpness = 0.5 / blur;
    vec2 pane = clamp((vec2(0.3, 0.24) - abs(ray.xy)) * sharpness + 0.5, 0.0, 1.0);
    pane *= pane;
    float window = pane.x * pane.y * max(ray.z, 0.0) * max(1.0 + 2.5 * ray.y, 0.3);
    window *= 12.0 / (1.0 + 9.0 * blur * blur);
#ifdef GLASS
    window *= 0.3;  // in a call the light is often ahead, and its full glare would hide the eyes
#endif

    float height = dot(ray.yz, light_up);
    float sky = clamp((height + 0.12) * sharpness * 0.4 + 0.5, 0.0, 1.0);
    // Slanting bands of light and shade give polish its contrast, whichever way it faces.
    float band = abs(fract(1.15 * ray.x - 0.6 * ray.y + 0.3) - 0.5) * 2.0;
    band *= band * (3.0 - 2.0 * band);
    float bands = (band * band * band * 2.1 - 0.65) / (1.0 + 8.0 * blur * blur);
    float walls = (0.55 + 0.6 * sky + 0.35 * height) * (1.0 + bands);
    float lamp = clamp((dot(ray, vec3(-0.6, 0.64, 0.48)) - 0.93) * sharpness + 0.25, 0.0, 1.0);
    walls += lamp * lamp * (5.0 / (1.0 + 9.0 * blur));
    return light_ambient * walls + light_key * (window + 0.22 * walls);
}

// So rough a surface reflects the diffuse light again, a little more towards its edge.
vec3 matt(vec3 color, vec3 normal, vec3 view) {
    float grazing = 1.0 - clamp(dot(normal, view), 0.0, 1.0);
    return room_diffuse(normal) * mix(color, vec3(1.0), 0.008 + 0.012 * grazing * grazing);
}
