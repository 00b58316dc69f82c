uniform sampler2D cover;  // how much light the glasses stop: sharply, and softly
in vec2 uv;
in vec2 shares;
out vec4 result;

void main() { result = vec4(0.0, 0.0, 0.0, dot(textureLod(cover, uv, 0.0).rg, shares)); }
