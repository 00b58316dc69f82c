#include "head.glsl"

void main() { gl_Position = head_position(); }
