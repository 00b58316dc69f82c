// Finds where the line from each point of the head towards the light meets the glasses.
#include "solid/head.glsl"

uniform vec4 seat;      // the pair's origin and size
uniform vec2 lifts;     // how far each temple is bent up at the ear: left, right
uniform vec2 bend_span; // the z of the hinge and of the ear
uniform vec3 unroll;    // the z of the picture's axis, its half turn and its half height
uniform vec2 slant;     // towards the light: left and up
uniform float half_width;
uniform float strength;
out vec2 uv;
out vec2 shares;  // of the sharp and the soft shadow

const float WRAP = 0.28;  // the radius that a usual front is bent to
const float WIDEST_GAP = 0.02;

void main() {
    gl_Position = head_position();
    vec3 point = (position - seat.xyz) / seat.w;
    // The front shades what lies behind it; further out, the temples shade what they pass.
    float frontal = clamp((half_width - 0.003 - abs(point.x)) / 0.006, 0.0, 1.0);
    frontal *= step(0.0, position.z + 0.015);
    float ahead = frontal * (-point.x * point.x / (2.0 * WRAP) - point.z);
    float gap = clamp(ahead, 0.005, WIDEST_GAP);
    float bent = max((point.z - bend_span.x) / (bend_span.y - bend_span.x), 0.0);
    point.y -= (1.0 - frontal) * bent * (point.x > 0.0 ? lifts.x : lifts.y);
    point += vec3(gap * slant * vec2(frontal, 1.0), ahead);
    uv = vec2(atan(point.x, point.z - unroll.x), point.y) / unroll.yz * 0.5 + 0.5;
    // It dies away towards the face's outline, beyond which the head's shape is a guess.
    float depth = strength * clamp((position.z + 0.012) / 0.015, 0.0, 1.0);
    shares = depth * vec2(1.0 - gap / WIDEST_GAP, gap / WIDEST_GAP);
}
