// glTF's metallic-roughness and unlit materials, and VRM's MToon. materials.py sets the defines:
// software OpenGL runs both sides of every branch, so each material compiles only what it uses,
// and it pays for every uniform on every pixel, so numbers that never change are constants.
#include "color.glsl"
#include "room.glsl"

in vec3 place;
in vec3 facing;
in vec4 paint;
in float fade;
out vec4 result;

uniform vec3 emissive;
uniform vec3 behind;  // the usual colour behind glass

#if MAPS
uniform sampler2D maps[MAPS];
in vec2 map_uv[MAPS];
vec4 texels[MAPS];
#endif

// Within 0.002 of the sRGB curve, at a fraction of its cost.
vec3 decode(vec4 texel) {
    return texel.rgb * (texel.rgb * (texel.rgb * 0.3053 + 0.6822) + 0.0125);
}

vec3 surface_normal() {
    vec3 normal = facing * inversesqrt(dot(facing, facing) + 1e-12);
#ifdef NORMAL_MAP
    // Tangents from screen derivatives (Schueler, "Normal Mapping Without Precomputed Tangents").
    vec3 across = cross(dFdy(place), normal), down = cross(normal, dFdx(place));
    vec2 uv_x = dFdx(map_uv[NORMAL_MAP]), uv_y = dFdy(map_uv[NORMAL_MAP]);
    vec3 tangent = across * uv_x.x + down * uv_y.x, bitangent = across * uv_x.y + down * uv_y.y;
    float size = inversesqrt(max(dot(tangent, tangent), dot(bitangent, bitangent)) + 1e-36);
    vec3 bump = texels[NORMAL_MAP].xyz * 2.0 - 1.0;
    bump.xy *= NORMAL_SCALE * size * sign(dot(across, dFdx(place)));
    normal = normalize(tangent * bump.x - bitangent * bump.y + normal * (bump.z + 1e-6));
#endif
#ifdef DOUBLE_SIDED
    if (!gl_FrontFacing) normal = -normal;
#endif
    return normal;
}

#if defined(TOON)
uniform vec3 shade, matcap, rim, outline_color;
uniform sampler2D matcap_map;

// VRMC_materials_mtoon 1.0, with the whole of the room's light as its one light.
vec4 shaded(vec4 base, vec3 normal, vec3 view) {
    vec3 light = light_ambient + light_key, dark = shade, edge = vec3(0.0);
    float lit = normal.z + SHIFT;
#ifdef SHIFT_MAP
    lit += texels[SHIFT_MAP].r * SHIFT_SCALE;
#endif
#ifdef SHADE_MAP
    dark *= decode(texels[SHADE_MAP]);
#endif
    lit = clamp(lit * 0.5 / max(1.0 - TOONY, 0.02) + 0.5, 0.0, 1.0);
    vec3 color = mix(dark, base.rgb, lit) * light;
#ifdef MATCAP
    vec3 right = normalize(cross(vec3(0.0, light_up), view));
    vec2 uv = vec2(dot(right, normal), -dot(cross(view, right), normal)) * 0.495 + 0.5;
    edge += matcap * decode(texture(matcap_map, uv));
#endif
#ifdef RIM
    edge += rim * pow(clamp(1.0 - dot(normal, view) + RIM_LIFT, 1e-5, 1.0), max(RIM_POWER, 1e-5));
#endif
#ifdef RIM_MAP
    edge *= decode(texels[RIM_MAP]);
#endif
    color += edge * mix(vec3(1.0), light, RIM_LIGHTING_MIX);
#ifdef OUTLINE
    color = outline_color * mix(vec3(1.0), color, OUTLINE_LIGHTING_MIX);
#endif
    return vec4(color, 1.0);
}
#elif defined(UNLIT) || defined(VERTEX_LIT)
vec4 shaded(vec4 base, vec3 normal, vec3 view) { return vec4(base.rgb, 1.0); }
#else
vec4 shaded(vec4 base, vec3 normal, vec3 view) {
    float open = 1.0;
#ifdef OCCLUSION_MAP
    open = mix(1.0, texels[OCCLUSION_MAP].r, OCCLUSION_STRENGTH);
#endif
#ifdef MATT
    return vec4(matt(base.rgb, normal, view) * open, 1.0);
#else
    vec3 diffuse = room_diffuse(normal);
    float metal = METALLIC, rough = ROUGHNESS, grazing = 1.0 - clamp(dot(normal, view), 0.0, 1.0);
#ifdef METALLIC_ROUGHNESS_MAP
    metal *= texels[METALLIC_ROUGHNESS_MAP].b;
    rough *= texels[METALLIC_ROUGHNESS_MAP].g;
#endif
    // Schlick's Fresnel term, held down at the edge: what a grazing ray meets is mostly the
    // wearer, not the room. Coated glass, which reflects little head on, is spared there too.
    vec3 head_on = mix(vec3(REFLECTANCE * (1.0 - rough * rough)), base.rgb, metal);
    float gloss = 1.0 - rough, squared = grazing * grazing;
    float edge = gloss * gloss * gloss * min(8.0 * REFLECTANCE, 1.0);
    vec3 fresnel = head_on + max(edge - head_on, 0.0) * (squared * squared * grazing);
    float blur = 0.06 + 1.7 * rough * rough;
#ifndef GLASS
    // A highlight narrower than a sample would crawl along a wire, so sharp curves spread it.
    blur = max(blur, min(0.55 * dot(fwidth(normal), vec3(1.0)), 0.4));
#endif
    vec3 mirrored = room_reflection(reflect(-view, normal), blur);
    if (ROUGHNESS > 0.25) mirrored = mix(mirrored, diffuse, rough * rough);
    mirrored *= 1.0 - 0.75 * metal * gloss * min(2.5 * squared, 1.0);
    vec3 entering = base.rgb * (1.0 - metal) * (1.0 - fresnel * (1.0 - metal));
#ifdef GLASS
    // Alpha can only dim what is behind. The hue is added as if that were of one colour.
    vec3 passing = entering * TRANSMISSION;
    float clear = luminance(passing);
    vec3 color = (entering - passing) * diffuse + fresnel * mirrored;
    return vec4(color * open + (passing - clear) * behind, 1.0 - clear);
#else
    return vec4((entering * diffuse + fresnel * mirrored) * open, 1.0);
#endif
#endif
}
#endif

void main() {
#if MAPS
#define FOLDED(uv, mirrored) mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), mirrored)
#define PLACE_MAP(i, uv, mirrored) texels[i] = texture(maps[i], FOLDED(map_uv[i], mirrored));
    PLACE_MAPS
#endif
    vec4 base = paint;
#ifdef COLOR_MAP
    base *= vec4(decode(texels[COLOR_MAP]), texels[COLOR_MAP].a);
#endif
    vec4 color = shaded(base, surface_normal(), normalize(-place));
#if defined(EMISSIVE_MAP)
    color.rgb += emissive * decode(texels[EMISSIVE_MAP]);
#elif defined(EMISSIVE)
    color.rgb += emissive;
#endif
    // One very bright sample would outweigh its neighbours and sparkle.
    color.rgb = min(color.rgb, 1.4);
#if defined(SIGNAL_OUT) && !defined(PLAIN)
    float held = max(color.a, max(color.r, max(color.g, color.b)) * float(color.a < 1.0));
    held = clamp(held, 1e-4, 1.0);  // a reflection on glass is as opaque as it is bright
    color = vec4(linear_to_srgb(clamp(color.rgb / held, 0.0, 1.0)), 1.0) * held;
#endif
#if defined(ALPHA_MASK)
    if (base.a < ALPHA_CUTOFF) discard;
#elif defined(ALPHA_BLEND)
    color *= base.a;
#endif
    result = color * clamp(fade, 0.0, 1.0);
}
