uniform sampler2D cover;  // how much light the glasses stop: sharply, and softly
in vec2 uv;
in float blur;
in float depth;
out vec4 result;

void main() {
    vec2 stopped = textureLod(cover, uv, 0.0).rg;
    result = vec4(0.0, 0.0, 0.0, mix(stopped.x, stopped.y, blur) * depth);
}
