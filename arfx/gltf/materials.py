"""glTF materials, with MToon from either version of VRM."""

from dataclasses import replace
from typing import Any

import numpy as np

from arfx.gltf import schema
from arfx.gltf.images import TextureReader
from arfx.gltf.limits import limit, validated, within
from arfx.gltf.model import Material, Texture, Toon, Vec3


class _UnityMaterial(schema.Json):
    shader: str = ""
    render_queue: int = -1
    float_properties: dict[str, schema.Number] = {}
    vector_properties: dict[str, list[schema.Number]] = {}
    texture_properties: dict[str, int] = {}
    keyword_map: dict[str, bool] = {}


class _Vrm0(schema.Json):
    material_properties: list[_UnityMaterial] = []


def read_materials(file: schema.Document, textures: TextureReader) -> tuple[Material, ...]:
    """The file's materials, then a plain one for primitives that name none."""
    limit("materials", len(file.materials))
    with within("extensions.VRM"):
        unity = validated(file.extensions.get("VRM", {}), _Vrm0).material_properties
    materials = []
    for index, stored in enumerate(file.materials):
        with within(f"materials[{index}]"):
            material = _material(stored, textures)
            if index < len(unity) and material.toon is None:
                material = _from_unity(material, unity[index], textures)
        materials.append(material)
    return (*materials, Material(color=(0.8, 0.8, 0.8, 1.0), roughness=0.7))


def from_gamma(color: list[float]) -> Vec3:
    """VRM 0.x stores colours as Unity's editor shows them."""
    red, green, blue = np.maximum([*color, 0, 0, 0][:3], 0) ** 2.2
    return float(red), float(green), float(blue)


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _material(stored: schema.Material, textures: TextureReader) -> Material:
    more, surface = stored.extensions or schema.MaterialExtensions(), stored.pbr_metallic_roughness
    if glossy := more.glossy:
        roughness = max(1 - glossy.glossiness_factor, 0.4)
        surface = schema.MetallicRoughness(
            glossy.diffuse_factor, glossy.diffuse_texture, 0, roughness
        )
    red, green, blue = stored.emissive_factor
    strength = (more.emissive or schema.Factors()).emissive_strength
    return Material(
        name=stored.name,
        color=surface.base_color_factor,
        color_texture=textures.texture(surface.base_color_texture),
        metallic=_share(surface.metallic_factor),
        roughness=_share(surface.roughness_factor),
        metallic_roughness_texture=textures.texture(surface.metallic_roughness_texture),
        normal_texture=textures.texture(stored.normal_texture),
        normal_scale=stored.normal_texture.scale if stored.normal_texture else 1.0,
        occlusion_texture=textures.texture(stored.occlusion_texture),
        occlusion_strength=stored.occlusion_texture.strength if stored.occlusion_texture else 1.0,
        emissive=(red * strength, green * strength, blue * strength),
        emissive_texture=textures.texture(stored.emissive_texture),
        alpha_mode=stored.alpha_mode,
        alpha_cutoff=stored.alpha_cutoff,
        double_sided=stored.double_sided,
        unlit=more.unlit is not None,
        transmission=_share((more.transmission or schema.Factors()).transmission_factor),
        ior=_ior(more),
        toon=_toon(more.toon, textures) if more.toon else None,
    )


def _ior(more: schema.MaterialExtensions) -> float:
    """Films and clear coats are not drawn as layers, but they reflect as their own index does."""
    absent = schema.Factors()
    ior, film, coat = max((more.ior or absent).ior, 1.0), more.film or absent, more.coat or absent
    for share, index in (
        (film.iridescence_factor, film.iridescence_ior),
        (coat.clearcoat_factor, 1.5),
    ):
        ior += _share(share) * max(index - ior, 0)
    return ior


def _toon(stored: schema.MToon, textures: TextureReader) -> Toon:
    fields: dict[str, Any] = {n: getattr(stored, key) for n, key in schema.TOON_VALUES.items()}
    for name, key in schema.TOON_TEXTURES.items():
        fields[name] = textures.texture(getattr(stored, key))
    shift = stored.shading_shift_texture
    return Toon(
        shift_texture=textures.texture(shift),
        shift_scale=shift.scale if shift else 1.0,
        outline=schema.OUTLINES[stored.outline_width_mode],
        **fields,
    )


def _from_unity(base: Material, unity: _UnityMaterial, textures: TextureReader) -> Material:
    """VRM 0.x's shader properties, converted by the rules of UniVRM's and three-vrm's migration."""
    if unity.shader != "VRM/MToon" and not unity.shader.startswith("VRM/Unlit"):
        return base
    number, vectors = unity.float_properties.get, unity.vector_properties
    left, bottom, across, down = (*vectors.get("_MainTex", ()), 0, 0, 1, 1)[:4]

    def texture(name: str) -> Texture | None:
        found = textures.texture(schema.TextureUse(unity.texture_properties.get(name, -1)))
        if found is None or name == "_SphereAdd":
            return found
        return replace(found, offset=(left, 1 - down - bottom), scale=(across, down))

    def color(name: str) -> Vec3:
        return from_gamma(vectors.get(name, []))

    lit = [*vectors.get("_Color", ()), 1, 1, 1, 1]
    blended = unity.keyword_map.get("_ALPHABLEND_ON") or "Transparent" in unity.shader
    masked = unity.keyword_map.get("_ALPHATEST_ON") or "Cutout" in unity.shader
    material = Material(
        base.name,
        (*from_gamma(lit), lit[3]),
        texture("_MainTex") or base.color_texture,
        alpha_mode="BLEND" if blended else "MASK" if masked else base.alpha_mode,
        alpha_cutoff=number("_Cutoff", 0.5),
        double_sided=base.double_sided or number("_CullMode", 2) != 2,
        unlit=True,
    )
    if unity.shader != "VRM/MToon":
        return material
    # 0.x shades from `start` to `end` of N.L; 1.0 gives that range's middle and width.
    start = number("_ShadeShift", 0)
    end = 1 + (start - 1) * number("_ShadeToony", 0.9)
    outline = number("_OutlineWidthMode", 0)
    toon = Toon(
        shade=color("_ShadeColor"),
        shade_texture=texture("_ShadeTexture") or material.color_texture,
        shift=-(start + end) / 2,
        toony=_share(1 - (end - start) / 2),
        matcap_texture=texture("_SphereAdd"),
        rim=color("_RimColor"),
        rim_texture=texture("_RimTexture"),
        rim_lighting_mix=number("_RimLightingMix", 0),
        rim_power=number("_RimFresnelPower", 1),
        rim_lift=number("_RimLift", 0),
        outline="world" if outline == 1 else "screen" if outline == 2 else "none",
        # In centimetres, or in hundredths of half the picture's height.
        outline_width=number("_OutlineWidth", 0) / (200 if outline == 2 else 100),
        outline_width_texture=texture("_OutlineWidthTexture"),
        outline_color=color("_OutlineColor"),
        outline_lighting_mix=number("_OutlineLightingMix", 1) * number("_OutlineColorMode", 0),
        writes_depth=bool(blended and number("_ZWrite", 0)),
        queue=unity.render_queue - 3000 if blended and unity.render_queue >= 0 else 0,
    )
    return replace(
        material,
        normal_texture=texture("_BumpMap"),
        normal_scale=number("_BumpScale", 1),
        emissive=color("_EmissionColor"),
        emissive_texture=texture("_EmissionMap"),
        toon=toon,
    )
