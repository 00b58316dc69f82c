uniform mat4 projection;
uniform mat4 pose;
in vec3 position;  // in head space

// The tracked face is a few millimetres out. Pushing it away along each line of sight keeps its
// outline, and stops it swallowing what rests on the skin.
vec4 head_position() {
    vec3 place = (pose * vec4(position, 1.0)).xyz;
    return projection * vec4(place + normalize(place) * 0.006, 1.0);
}
