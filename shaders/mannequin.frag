// The scripted people of arfx.testing.
const int PLAIN = 0, FACE = 1, EYE = 2, MOUTH = 3, HAIR = 4;

uniform int part;
uniform vec3 color;
uniform vec3 light_direction, light_key, light_ambient;
uniform sampler2D features;  // lips, eyes, brows, mouth
uniform sampler2D details;   // lashes and nostrils, blush, mottling
uniform vec3 iris;           // the left one's middle and radius; the right one is `apart` from it
uniform float apart;
uniform float lower_lip;     // its height

in vec3 normal;
in vec3 place;  // millimetres in head space
in vec2 uv;
out vec4 result;

const vec3 DARK = vec3(0.028, 0.017, 0.012);

vec3 face() {
    vec4 feature = texture(features, uv);
    vec3 detail = texture(details, uv).rgb;
    vec3 skin = color * (0.8 + 0.4 * detail.b) * mix(vec3(1.0), vec3(1.0, 0.8, 0.8), detail.g);
    skin = mix(skin, color * vec3(0.8, 0.42, 0.52), feature.r + feature.a);
    return mix(skin, DARK, max(detail.r, 0.9 * smoothstep(0.35, 0.8, feature.b)));
}

vec3 eye() {
    vec2 offset = (place.xy - iris.xy + vec2(place.x < 0.0 ? apart : 0.0, 0.0)) / iris.z;
    float radius = length(offset);
    vec3 ring = mix(vec3(0.2, 0.1, 0.04), vec3(0.04, 0.02, 0.012), smoothstep(0.5, 1.0, radius));
    vec3 seen = mix(vec3(0.005), ring, smoothstep(0.34, 0.42, radius));
    seen = mix(seen, vec3(0.78, 0.75, 0.72), smoothstep(0.94, 1.04, radius));
    return mix(vec3(0.9), seen, smoothstep(0.1, 0.2, length(offset - vec2(0.3, 0.25))));
}

vec3 mouth() {
    float side = abs(place.x), gap = smoothstep(0.42, 0.5, abs(fract(side / 7.0) - 0.5));
    vec3 tooth = vec3(0.78, 0.72, 0.58) * (1.0 - 0.3 * gap) * (1.0 - smoothstep(8.0, 30.0, side));
    float tongue = 1.0 - smoothstep(0.8, 1.0, length(vec2(side / 17.0, (place.y - lower_lip) / 12.0)));
    vec3 inside = mix(vec3(0.04, 0.006, 0.008), vec3(0.36, 0.08, 0.09), tongue);
    return place.y > -49.0 + side * side / 160.0 ? tooth : inside;
}

void main() {
    vec3 albedo = color;
    float shine = 0.03;
    if (part == FACE) albedo = face();
    if (part == EYE) albedo = eye();
    if (part == MOUTH) { albedo = mouth(); shine = 0.0; }
    if (part == HAIR) {
        float hairline = -35.0 + 62.0 * smoothstep(-80.0, -35.0, place.z)
            + 56.0 * smoothstep(-30.0, 55.0, place.z);
        if (place.y < hairline) discard;
        albedo = DARK;
        shine = 0.02;
    }
    vec3 facing = normalize(normal);
    float lit = max(dot(facing, light_direction), 0.0);
    float glint = pow(max(dot(facing, normalize(light_direction + vec3(0, 0, 1))), 0.0), 24.0);
    vec3 ambient = light_ambient * (0.6 + 0.4 * abs(facing.z));
    result = vec4(albedo * (ambient + light_key * lit) + shine * glint, 1.0);
}
