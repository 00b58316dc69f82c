// What the host knows about the frame being drawn.
layout(std140) uniform Frame {
    vec2 frame_size;
    float focal_length;  // pixels
};

// From frame pixels, z growing away from the viewer. Row 0 is the top, which mirrors winding.
vec4 clip_position(vec3 pixel) {
    return vec4(2.0 * pixel.xy / frame_size - 1.0, pixel.z / 16384.0, 1.0);
}
