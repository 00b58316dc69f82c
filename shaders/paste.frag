// A cutout, which is premultiplied sRGB, as premultiplied light.
#include "color.glsl"

uniform sampler2D picture;
in vec2 uv;
out vec4 result;

void main() {
    vec4 texel = texture(picture, uv);
    result = vec4(srgb_to_linear(min(texel.rgb / max(texel.a, 1e-4), 1.0)), 1.0) * texel.a;
}
