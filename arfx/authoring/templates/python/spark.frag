in vec2 uv;  // 0 to 1 across the box that is filled
out vec4 result;  // premultiplied linear light

void main() {
    vec2 reach = sqrt(abs(2.0 * uv - 1.0));
    result = vec4(params.color, 1.0) * (1.0 - smoothstep(0.9, 1.05, reach.x + reach.y));
}
