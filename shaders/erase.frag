uniform sampler2D mask;
in vec2 uv;
out vec4 result;

void main() { result = vec4(texture(mask, uv).r); }
