// Follows surface.glsl and an author's look().
uniform sampler2D host_features;
uniform sampler2D host_person;
uniform mat3 host_to_person;
uniform vec3 host_left_iris, host_right_iris;  // the middle, and 1 / the radius
uniform float host_opacity;

in vec2 host_uv;
in vec3 host_position;
in vec3 host_normal;
in float host_inside;  // falls to 0 at the mesh's rim
out vec4 host_result;

void main() {
    Surface s;
    s.pixel = gl_FragCoord.xy;
    s.color = camera_here();
    s.uv = host_uv;
    s.position = host_position;
    s.normal = normalize(host_normal);
    vec4 features = textureLod(host_features, host_uv, 0.0) * float(host_on_face);
    s.lips = features.r;
    s.eyes = features.g;
    s.brows = features.b;
    s.mouth = features.a;
    s.skin = max(1.0 - dot(features, vec4(1.0)), 0.0) * float(host_on_face);
    vec3 iris = host_position.x > 0.0 ? host_left_iris : host_right_iris;
    s.iris = (s.pixel - iris.xy) * iris.z;
    s.person = textureLod(host_person, (host_to_person * vec3(s.pixel, 1.0)).xy, 0.0).r;

    vec4 color = look(s);
    float cover = clamp(color.a, 0.0, 1.0) * smoothstep(0.0, 0.6, host_inside) * host_opacity;
    host_result = vec4(max(color.rgb, 0.0), 1.0) * cover;
}
