// A soft-edged line of varying width: eyeliner and lashes.
uniform vec4 ink;  // its colour, and 1 / the width of its edge in pixels
in vec3 line;      // pixels from its middle, its half width, its opacity
out vec4 result;

void main() {
    // The share of an edge-wide window that the line covers, so hairlines fade and never break up.
    float near = clamp((line.y - abs(line.x)) * ink.w + 0.5, 0.0, 1.0);
    float far = clamp((-line.y - abs(line.x)) * ink.w + 0.5, 0.0, 1.0);
    float cover = (near - far) * line.z;
    result = vec4(ink.rgb, 1.0) * cover * (2.0 - cover);
}
