// Places a part's vertices, whose morphs have been applied already.
#include "color.glsl"
#include "room.glsl"

uniform mat4 projection;
uniform mat3 to_light;  // from camera space; shading there needs fewer uniforms
uniform vec4 fade_plane;
in vec3 position;
in vec3 normal;
out vec3 place;
out vec3 facing;
out vec4 paint;
out float fade;

uniform vec4 base_color;
#ifdef COLORED
in vec4 color;
#endif

#if MAPS
in vec2 uv0;
in vec2 uv1;
uniform mat3x2 map_matrix[MAPS];
out vec2 map_uv[MAPS];
#endif

#if INFLUENCES
uniform sampler2D palette;  // a row of three texels for each matrix
in vec4 joints;
in vec4 weights;

mat3x4 joint(float slot) {
    int row = int(slot);
    return mat3x4(texelFetch(palette, ivec2(0, row), 0), texelFetch(palette, ivec2(1, row), 0),
                  texelFetch(palette, ivec2(2, row), 0));
}

mat3x4 placement() {
    mat3x4 rows = weights[0] * joint(joints[0]);
    for (int i = 1; i < INFLUENCES; i++) rows += weights[i] * joint(joints[i]);
    return rows;
}
#else
uniform mat3x4 rigid;
mat3x4 placement() { return rigid; }
#endif

#ifdef OUTLINE
uniform vec2 outline_width;  // in the model's units, and in heights of the picture
uniform vec2 outline_units;  // the first in metres, the second in metres at a metre's distance
uniform float pixel_angle;
uniform sampler2D width_map;
uniform mat3x2 width_matrix;
#endif

void main() {
    mat3x4 rows = placement();
    place = vec4(position, 1.0) * rows;
    // Cofactors keep normals square to the surface under uneven scale.
    mat3 cofactors = mat3(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz),
                          cross(rows[0].xyz, rows[1].xyz));
    facing = normal * cofactors * sign(dot(rows[0].xyz, cofactors[0]));
    facing *= inversesqrt(dot(facing, facing) + 1e-36);

#ifdef OUTLINE
    // A line thinner than a pixel would break into dots.
    float width = max(dot(outline_width * outline_units, vec2(1.0, -place.z)),
                      -0.9 * pixel_angle * place.z);
#ifdef WIDTH_UV
    width *= textureLod(width_map, width_matrix * vec3(WIDTH_UV, 1.0), 0.0).g;
#endif
    place += facing * width;
#endif

    paint = base_color;
#ifdef COLORED
    paint *= color;
#endif
#if MAPS
#define PLACE_MAP(i, uv, mirrored) map_uv[i] = map_matrix[i] * vec3(uv, 1.0);
    PLACE_MAPS
#endif
    fade = dot(fade_plane, vec4(place, 1.0));
    gl_Position = projection * vec4(place, 1.0);
    place = to_light * place;
    facing = to_light * facing;
#ifdef VERTEX_LIT
    paint.rgb = matt(paint.rgb, facing, normalize(-place));
#endif
#if defined(SIGNAL_OUT) && defined(PLAIN)
    paint.rgb = linear_to_srgb(clamp(paint.rgb, 0.0, 1.0));
#endif
}
