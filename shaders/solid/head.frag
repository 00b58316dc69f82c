// Only the depth matters: the layer is still empty.
out vec4 result;

void main() { result = vec4(0.0); }
