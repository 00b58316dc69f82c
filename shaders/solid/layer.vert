// A quad over the part of a layer that is in use.
uniform mat3x2 to_clip;  // from the unit square
uniform vec2 extent;     // the far corner's texture coordinates
uniform vec2 step_size;
out vec2 uv;
flat out vec2 reach;  // cheaper to read than a uniform, in software

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    uv = corner * extent;
    reach = step_size;
    gl_Position = vec4(to_clip * vec3(corner, 1.0), 0.0, 1.0);
}
