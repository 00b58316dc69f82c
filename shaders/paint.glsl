// The look of a paint layer. Screen and overlay work on sRGB values, as in an image editor.
uniform vec3 tint;
uniform float level;  // one mipmap for the whole face: choosing it for each pixel is slow

vec4 look(Surface s) {
    vec4 texel = textureLod(image, s.uv, level);
    vec3 paint = tint * texel.rgb / max(texel.a, 1e-4);
#if defined(host_blend_normal)
    vec3 color = as_paint(s, paint);
#elif defined(host_blend_multiply)
    vec3 color = s.color * paint;
#elif defined(host_blend_add)
    vec3 color = s.color + paint;
#elif defined(host_blend_color)
    vec3 color = (paint + 1e-3) * luminance(s.color) / (luminance(paint) + 1e-3);
#else
    vec3 under = linear_to_srgb(clamp(s.color, 0.0, 1.0)), over = linear_to_srgb(min(paint, 1.0));
    vec3 mixed = 1.0 - (1.0 - under) * (1.0 - over);
#ifdef host_blend_overlay
    mixed = mix(2.0 * under * over, 2.0 * mixed - 1.0, step(0.5, under));
#endif
    vec3 color = srgb_to_linear(mixed) + max(s.color - 1.0, 0.0);
#endif
    return vec4(color, texel.a);
}
