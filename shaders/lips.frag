// Replaces the lips' colour and keeps their shading: each pixel's brightness over the lips' mean.
#include "camera.glsl"

uniform vec3 paint;  // the shade in this light
uniform vec3 white;
uniform vec2 lip;    // 1 / the lips' mean luminance, and their redness
uniform vec2 glint;  // where along the lips the light is mirrored, and a crease's width in pixels
uniform float strength;

in vec3 edges;  // feathers in from the outline, feathers to the inner line, how shut
in vec3 place;  // -1 to 1 along the mouth, 0 to 1 from outline to inner line, 1 on the lower lip
out vec4 result;

float bump(float x) { return 1.0 / (1.0 + x * x * (1.0 + x * x)); }

void main() {
    vec3 here = camera_here();
    float shade = luminance(here) * lip.x;
    vec2 pixel = gl_FragCoord.xy;
    vec3 around = camera_texel(pixel + glint.y * vec2(1.0, 0.4))
        + camera_texel(pixel - glint.y * vec2(1.0, 0.4));
    float nearby = luminance(texel_to_light(0.5 * around)) * lip.x;
    float ridge = clamp(shade / (nearby + 0.02) - 1.0, -0.5, 0.5);

    float corner = 1.0 - 0.6 * smoothstep(0.85, 1.0, abs(place.x));
    float cover = smoothstep(-0.9, 1.3, edges.x) * corner;
    // Lipstick thins towards the wet inside of an open mouth.
    cover *= mix(smoothstep(-0.1, 1.7, edges.y), 1.0, smoothstep(0.5, 1.0, edges.z));
    // The inner line is a few pixels out at times. Teeth are paler and less red than lips.
    float redness = (here.r - here.g) / (here.r + here.g + 1e-3);
    float tooth = smoothstep(0.75, 0.45, redness / max(lip.y, 0.05)) * smoothstep(0.8, 1.3, shade);
    cover *= 1.0 - tooth * smoothstep(0.55, 0.8, place.y) * (1.0 - 0.8 * edges.z);

    // What is much brighter than the mean is shine or the skin beyond, not more pigment.
    float diffuse = min(shade, 1.0) + 0.55 * (1.0 - 1.0 / max(shade, 1.0));
    diffuse = pow(diffuse + 1e-4, CONTRAST);
    // Pigment shows the lip's roundness, which bare skin scatters away.
    float roll = 2.0 * place.y - 0.95;
    diffuse *= (1.08 - 0.3 * roll * roll) * (1.0 - 0.3 * place.x * place.x);
    float body = smoothstep(0.8, 3.0, edges.x);
    float own_shine = max(shade - 1.2, 0.0) / lip.x * body;

    float lit = smoothstep(0.35, 1.0, shade) * body;
    float along = (place.x - glint.x * 0.6) / mix(0.3, 0.36, place.z);
    float across = (place.y - mix(0.33, 0.56, place.z)) / 0.15;
    float mirror = bump(along) * bump(across) * mix(0.4, 1.0, place.z);
    float wet = smoothstep(0.3, 1.25, mirror * (0.8 + 2.6 * ridge + 0.3 * (diffuse - 1.0))) * lit;
    float sheen = bump(0.6 * along) * bump(0.55 * across) * (1.0 + 3.0 * ridge) * lit;

    vec3 color = paint * diffuse * (1.0 - 0.35 * METAL);
    color += METAL * max(sheen, 0.0) * (1.3 * paint + 0.1 * white * sqrt(paint));
    // Every pigment scatters a little white, and that keeps the texture of dark shades.
    color += 0.012 * white * diffuse * (1.0 + 2.0 * ridge);
    color += OWN_SHINE * own_shine + WET * wet * white;
    // In linear light a little bare lip outshines a dark shade, so the slider is eased.
    result = vec4(color, 1.0) * cover * (1.5 - 0.5 * cover) * strength * (2.0 - strength);
}
