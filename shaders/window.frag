// A frame on screen, premultiplied. PLANES is 1 for RGB or 3 for YUV, which FROM_CODES turns
// into RGB. With ALPHA it is laid over BACKDROP.

uniform sampler2D plane0, plane1, plane2, coverage;
in vec2 uv;
out vec4 color;

void main() {
#if PLANES == 1
    vec3 rgb = texture(plane0, uv).rgb;
#else
    vec4 codes = vec4(texture(plane0, uv).r, texture(plane1, uv).r, texture(plane2, uv).r, 1.0);
    vec3 rgb = clamp(codes * mat3x4(FROM_CODES), 0.0, 1.0);
#endif
#if ALPHA
    color = mix(vec4(BACKDROP), vec4(rgb, 1.0), texture(coverage, uv).r);
#else
    color = vec4(rgb, 1.0);
#endif
}
