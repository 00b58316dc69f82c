// Smooths a layer on its way to the canvas. Texture reads are nearly all of the cost.
#include "color.glsl"

uniform sampler2D layer;
uniform float grain;   // deviation of the signal
uniform float seed;
in vec2 uv;
flat in vec2 reach;  // of one step, in texture coordinates
out vec4 result;

vec4 tap(vec2 offset) { return textureLod(layer, uv + offset * reach, 0.0); }

#if defined(EDGES)
// Blurs along edges only, after Lottes's FXAA. Each pixel reads the outer corner of its 2x2
// quad, so one read and its derivatives give the gradient over 4x4 pixels. A loop, unlike a
// branch, is really cut short on software OpenGL.
vec4 smoothed() {
    vec4 corner = tap(mod(floor(gl_FragCoord.xy), 2.0) - 0.5);
    float tone = sqrt(max(luminance(corner.rgb), 0.0)) + corner.a;
    vec2 slope = vec2(dFdx(tone), dFdy(tone));
    float steepest = max(abs(slope.x), abs(slope.y));
    int count = steepest > 0.07 ? 4 : 1;
    vec2 stride = vec2(-slope.y, slope.x) / (steepest + 1e-6);
    // Shallow edges have long steps.
    stride *= 1.2 - 0.75 * min(abs(stride.x), abs(stride.y));
    vec2 offset = -0.5 * float(count - 1) * stride;
    vec4 sum = vec4(0.0);
    for (int i = 0;;) {
        sum += tap(offset);
        offset += stride;
        if (++i >= count) break;
    }
    return sum / float(count);
}
#elif defined(BLUR) || defined(GRAIN)
vec4 smoothed() {
    // Turned off the axes, where evenly spaced reads would let fine stripes through.
    return (tap(vec2(1.366, 0.366)) + tap(vec2(-1.0, 1.0)) + tap(vec2(-0.366, -1.366))) / 3.0;
}
#else
vec4 smoothed() { return tap(vec2(0.0)); }
#endif

void main() {
    result = smoothed();
#ifdef GRAIN
    vec3 mixed = fract(vec3(gl_FragCoord.xy, seed) * vec3(0.1731, 0.2137, 0.6180));
    mixed += dot(mixed, mixed.yzx + 27.19);
    vec2 random = fract((mixed.xy + mixed.yz) * mixed.zx);
    // Light is about the square of the signal. The sum of two draws has a deviation of 0.41.
    float noise = (random.x + random.y - 1.0) * grain / 0.41;
    result.rgb += 2.0 * noise * result.a * sqrt(max(result.rgb * result.a, 0.0));
#endif
}
