"""From a Material to the defines, uniforms and textures of shaders/solid/model.*."""

from typing import Any, NamedTuple

import moderngl
import numpy as np

from arfx.gltf.model import Material, Model, Texture
from arfx.render.solid.parts import Part

PALETTE_UNIT, _WIDTH_UNIT, _MATCAP_UNIT = 12, 11, 10
_MATT_ROUGHNESS = 0.69
_TOON_COLORS = "shade", "matcap", "rim", "outline_color"
_TOON_NUMBERS = (
    "shift", "shift_scale", "toony", "rim_lighting_mix", "rim_power", "rim_lift",
    "outline_lighting_mix",
)  # fmt: skip


class Shading(NamedTuple):
    """How to draw one part in one material."""

    defines: dict[str, object]
    uniforms: dict[str, Any]
    textures: dict[int, Texture]  # by unit


def is_blended(material: Material) -> bool:
    return material.alpha_mode == "BLEND" or material.transmission > 0


def outline_width(material: Material) -> tuple[float, float]:
    """In the model's units, and in heights of the picture. One at most is above 0."""
    toon = material.toon
    mode, width = (toon.outline, max(toon.outline_width, 0)) if toon else ("none", 0)
    return width * (mode == "world"), width * (mode == "screen")


def shading(material: Material, part: Part, outline: bool) -> Shading:
    toon = material.toon
    lit = toon is None and not material.unlit
    roles = _roles(material, outline) if part.uv_sets else {}
    # Roles that share a picture, as colour and shade often do, share one read of it.
    maps = list(dict.fromkeys(roles.values()))
    textures = dict(enumerate(maps))
    matt = lit and material.roughness > _MATT_ROUGHNESS
    matt &= not (material.metallic or material.transmission or "METALLIC_ROUGHNESS" in roles)
    two_sided = material.double_sided and not outline
    flags = {
        "COLORED": part.colored,
        "DOUBLE_SIDED": two_sided,
        f"ALPHA_{material.alpha_mode}": True,
        "UNLIT": material.unlit,
        "EMISSIVE": any(material.emissive) and not outline,
        "GLASS": lit and material.transmission > 0,
        "MATT": matt,
        "VERTEX_LIT": matt and not (two_sided or roles.keys() & {"NORMAL", "OCCLUSION"}),
    }
    # Its colour is final at the vertices.
    flags["PLAIN"] = flags["VERTEX_LIT"] and not (maps or flags["EMISSIVE"])

    def uv(texture: Texture) -> str:
        return f"uv{min(texture.uv_set, part.uv_sets - 1)}"

    defines: dict[str, object] = {
        "INFLUENCES": part.influences,
        "MAPS": len(maps),
        "PLACE_MAPS": " ".join(
            f"PLACE_MAP({unit}, {uv(texture)}, {_mirrored(texture)})"
            for unit, texture in enumerate(maps)
        ),
        **_constants(material, lit and not matt),
        **{f"{role}_MAP": maps.index(texture) for role, texture in roles.items()},
    }
    uniforms: dict[str, Any] = {
        "base_color": material.color,
        "emissive": material.emissive,
        "maps": list(textures),
        "map_matrix": [tuple(texture.matrix.T.ravel()) for texture in maps],
        "palette": PALETTE_UNIT,
    }
    if toon is not None:
        uniforms |= {name: getattr(toon, name) for name in _TOON_COLORS}
        uniforms["outline_width"] = outline_width(material)
        flags |= {"TOON": True, "OUTLINE": outline, "RIM": any(toon.rim) and not outline}
        if toon.matcap_texture and not outline:
            flags["MATCAP"] = True
            textures[_MATCAP_UNIT], uniforms["matcap_map"] = toon.matcap_texture, _MATCAP_UNIT
        if outline and part.uv_sets and (widths := toon.outline_width_texture):
            defines["WIDTH_UV"] = uv(widths)
            textures[_WIDTH_UNIT], uniforms["width_map"] = widths, _WIDTH_UNIT
            uniforms["width_matrix"] = widths.matrix.T
    return Shading(defines | {name: 1 for name, on in flags.items() if on}, uniforms, textures)


def _constants(material: Material, glossy: bool) -> dict[str, str]:
    """Only those in use, and rounded, so that similar materials share a program."""
    numbers = {
        "alpha_cutoff": material.alpha_cutoff,
        "normal_scale": material.normal_scale,
        "occlusion_strength": material.occlusion_strength,
    }
    if material.toon:
        numbers |= {name: getattr(material.toon, name) for name in _TOON_NUMBERS}
    elif glossy:
        numbers |= {
            "metallic": material.metallic,
            "roughness": material.roughness,
            "transmission": material.transmission,
            "reflectance": ((material.ior - 1) / (abs(material.ior) + 1)) ** 2,
        }
    return {name.upper(): f"float({value:.2g})" for name, value in numbers.items()}


def _mirrored(texture: Texture) -> str:
    """moderngl has no mirrored repeat, so the shader folds these axes."""
    return f"bvec2({', '.join(str(wrap == 'mirror').lower() for wrap in texture.wrap)})"


def _roles(material: Material, outline: bool) -> dict[str, Texture]:
    roles = {"COLOR": material.color_texture}
    if not outline:
        roles["EMISSIVE"] = material.emissive_texture if any(material.emissive) else None
    if toon := material.toon:
        roles |= {"SHADE": toon.shade_texture, "SHIFT": toon.shift_texture}
        if not outline:
            roles |= {"NORMAL": material.normal_texture, "RIM": toon.rim_texture}
    elif not material.unlit:
        roles |= {
            "NORMAL": material.normal_texture,
            "METALLIC_ROUGHNESS": material.metallic_roughness_texture,
            "OCCLUSION": material.occlusion_texture,
        }
    return {role: texture for role, texture in roles.items() if texture is not None}


class Textures:
    """A model's images on the GPU, each uploaded when first drawn."""

    def __init__(self, gl: moderngl.Context, model: Model, software: bool) -> None:
        self._gl, self._images = gl, model.images
        # Blending two mipmaps doubles the cost of a read in software.
        self._shrink = moderngl.LINEAR_MIPMAP_NEAREST if software else moderngl.LINEAR_MIPMAP_LINEAR
        self._uploaded: dict[tuple[object, ...], moderngl.Texture] = {}

    def get(self, use: Texture) -> moderngl.Texture:
        key = use.image, use.wrap, use.nearest
        if key not in self._uploaded:
            image = np.ascontiguousarray(self._images[use.image])
            texture = self._gl.texture(image.shape[1::-1], 4, image)
            texture.build_mipmaps()
            texture.filter = self._shrink, moderngl.NEAREST if use.nearest else moderngl.LINEAR
            texture.repeat_x, texture.repeat_y = (wrap == "repeat" for wrap in use.wrap)
            self._uploaded[key] = texture
        return self._uploaded[key]
