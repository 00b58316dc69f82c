// What a shader layer's `vec4 look(Surface s)` is given. Whatever it leaves unread costs nothing.
#include "camera.glsl"

struct Surface {
    vec2 pixel;      // in the frame, y down
    vec3 color;      // the camera's, in linear light
    vec2 uv;         // MediaPipe's standard layout; over the frame, 0 to 1
    vec3 position;   // on the canonical face, in millimetres: x to the person's left, y up
    vec3 normal;     // camera space: x right, y up, z to the viewer
    float skin, lips, eyes, brows, mouth;  // masks, 0 to 1; eyes and mouth are the openings
    vec2 iris;       // from the middle of the nearer iris, in its radii
    float person;    // 0 to 1, if the manifest needs "person"
};

struct Signals { float mouth_open, eye_open_left, eye_open_right, smile; };
struct Light { vec3 direction, key, ambient; float softness, grain; };

uniform Signals signals;
uniform Light light;
uniform float time;        // seconds
uniform float millimetre;  // in pixels, at the face
uniform vec3 skin_color;   // the face's usual colour
uniform vec3 skin_white;   // white pigment on this face
uniform sampler2D image;   // the layer's picture, premultiplied

// A pigment of this colour, lit and shaded as the skin is here.
vec3 as_paint(Surface s, vec3 pigment) {
    return pigment * skin_white * min(luminance(s.color) / luminance(skin_color), 1.6);
}
