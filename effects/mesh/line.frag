in vec4 color;
in vec2 across;  // pixels from the line's middle, and its half width
out vec4 result;

void main() { result = color * clamp(across.y + 0.5 - abs(across.x), 0.0, 1.0); }
