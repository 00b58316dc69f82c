uniform mat4 projection;
uniform mat4 pose;
in vec3 position;

// The tracked face is a few millimetres out. Pushing it away along each line of sight keeps its
// outline, and stops it swallowing what rests on the skin.
const float GIVE = 0.006;

void main() {
    vec3 place = (pose * vec4(position, 1.0)).xyz;
    gl_Position = projection * vec4(place + normalize(place) * GIVE, 1.0);
}
