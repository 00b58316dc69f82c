// A film of colour that keeps the skin's texture: blush, contour, eyeshadow and brow pencil.
#include "camera.glsl"

in vec3 tint;      // the powder's colour for each unit of the skin's brightness
in float ceiling;  // brighter than this is shine, or not skin
in float amount;
#ifdef PATCH
in vec3 spot;      // from the patch's middle, in its radii
#endif
out vec4 result;

void main() {
    float brightness = luminance(camera_here());
    float cover = amount * (1.0 - 0.8 * smoothstep(1.0, 2.0, brightness / ceiling));
#ifdef PATCH
    float inside = max(1.0 - dot(spot, spot), 0.0);
    cover *= inside * inside;
#endif
    result = vec4(tint * min(brightness, ceiling), 1.0) * cover;
}
