in vec4 color;
in vec4 place;  // pixels from the piece's middle, then its half width and half height
out vec4 result;

void main() {
    vec2 inside = clamp(place.zw + 0.5 - abs(place.xy), 0.0, 1.0);
    result = color * inside.x * inside.y;
}
