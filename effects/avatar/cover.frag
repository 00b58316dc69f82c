in vec4 fill;
out vec4 color;

void main() {
    color = vec4(fill.rgb * fill.a, fill.a);
}
