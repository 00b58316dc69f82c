"""The parts of glTF's JSON that arfx reads and writes.

A missing index is -1, which is also what older VRM exporters write for one.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

LARGEST = 1e9  # keeps products of a file's numbers finite
Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Size = Annotated[int, Meta(ge=0, le=1 << 32)]
Pair = tuple[Number, Number]
Triple = tuple[Number, Number, Number]
Quad = tuple[Number, Number, Number, Number]

COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
WRAPS: dict[int, Literal["repeat", "clamp", "mirror"]] = {
    10497: "repeat",
    33071: "clamp",
    33648: "mirror",
}
NEAREST = 9728


class Json(Struct, rename="camel", omit_defaults=True):
    pass


def extension(name: str) -> Any:
    return field(default=None, name=name)


class Buffer(Json):
    byte_length: Size
    uri: str | None = None


class BufferView(Json):
    buffer: int
    byte_length: Size
    byte_offset: Size = 0
    byte_stride: Size = 0


class SparseArray(Json):
    buffer_view: int
    byte_offset: Size = 0
    component_type: int = 0  # of indices only


class Sparse(Json):
    count: Size
    indices: SparseArray
    values: SparseArray


class Accessor(Json):
    component_type: int
    count: Size
    type: str
    buffer_view: int = -1
    byte_offset: Size = 0
    normalized: bool = False
    sparse: Sparse | None = None
    min: Any = None
    max: Any = None


class Image(Json):
    uri: str | None = None
    buffer_view: int = -1
    mime_type: str | None = None


class Sampler(Json):
    mag_filter: int = 9729
    wrap_s: int = 10497
    wrap_t: int = 10497


class Source(Json):
    source: int = -1


class TextureExtensions(Json):
    webp: Source | None = extension("EXT_texture_webp")
    avif: Source | None = extension("EXT_texture_avif")


class Texture(Json):
    source: int = -1
    sampler: int = -1
    extensions: TextureExtensions = field(default_factory=TextureExtensions)


class UvTransform(Json):
    offset: Pair = (0, 0)
    rotation: Number = 0
    scale: Pair = (1, 1)
    tex_coord: Size | None = None


class TextureUseExtensions(Json):
    transform: UvTransform | None = extension("KHR_texture_transform")


class TextureUse(Json):
    index: int
    tex_coord: Size = 0
    scale: Number = 1
    strength: Number = 1
    extensions: TextureUseExtensions | None = None


class MetallicRoughness(Json):
    base_color_factor: Quad = (1, 1, 1, 1)
    base_color_texture: TextureUse | None = None
    metallic_factor: Number = 1
    roughness_factor: Number = 1
    metallic_roughness_texture: TextureUse | None = None


class SpecularGlossiness(Json):
    diffuse_factor: Quad = (1, 1, 1, 1)
    diffuse_texture: TextureUse | None = None
    glossiness_factor: Number = 1


class Factors(Json):
    """The small material extensions, each of which sets some of these."""

    transmission_factor: Number = 0
    ior: Number = 1.5
    emissive_strength: Number = 1
    iridescence_factor: Number = 0
    iridescence_ior: Number = 1.3
    clearcoat_factor: Number = 0


OutlineMode = Literal["none", "worldCoordinates", "screenCoordinates"]


class MToon(Json):
    spec_version: str = ""
    transparent_with_z_write: bool = False
    render_queue_offset_number: int = 0
    shade_color_factor: Triple = (0, 0, 0)
    shade_multiply_texture: TextureUse | None = None
    shading_shift_factor: Number = 0
    shading_shift_texture: TextureUse | None = None
    shading_toony_factor: Number = 0.9
    matcap_factor: Triple = (1, 1, 1)
    matcap_texture: TextureUse | None = None
    parametric_rim_color_factor: Triple = (0, 0, 0)
    rim_multiply_texture: TextureUse | None = None
    rim_lighting_mix_factor: Number = 1
    parametric_rim_fresnel_power_factor: Number = 5
    parametric_rim_lift_factor: Number = 0
    outline_width_mode: OutlineMode = "none"
    outline_width_factor: Number = 0
    outline_width_multiply_texture: TextureUse | None = None
    outline_color_factor: Triple = (0, 0, 0)
    outline_lighting_mix_factor: Number = 1


# What MToon calls the fields of arfx.gltf.model.Toon.
TOON_VALUES = {
    "shade": "shade_color_factor",
    "shift": "shading_shift_factor",
    "toony": "shading_toony_factor",
    "matcap": "matcap_factor",
    "rim": "parametric_rim_color_factor",
    "rim_lighting_mix": "rim_lighting_mix_factor",
    "rim_power": "parametric_rim_fresnel_power_factor",
    "rim_lift": "parametric_rim_lift_factor",
    "outline_width": "outline_width_factor",
    "outline_color": "outline_color_factor",
    "outline_lighting_mix": "outline_lighting_mix_factor",
    "writes_depth": "transparent_with_z_write",
    "queue": "render_queue_offset_number",
}
TOON_TEXTURES = {
    "shade_texture": "shade_multiply_texture",
    "matcap_texture": "matcap_texture",
    "rim_texture": "rim_multiply_texture",
    "outline_width_texture": "outline_width_multiply_texture",
}
OUTLINES: dict[OutlineMode, Literal["none", "world", "screen"]] = {
    "none": "none",
    "worldCoordinates": "world",
    "screenCoordinates": "screen",
}


class MaterialExtensions(Json):
    unlit: Json | None = extension("KHR_materials_unlit")
    transmission: Factors | None = extension("KHR_materials_transmission")
    ior: Factors | None = extension("KHR_materials_ior")
    emissive: Factors | None = extension("KHR_materials_emissive_strength")
    film: Factors | None = extension("KHR_materials_iridescence")
    coat: Factors | None = extension("KHR_materials_clearcoat")
    glossy: SpecularGlossiness | None = extension("KHR_materials_pbrSpecularGlossiness")
    toon: MToon | None = extension("VRMC_materials_mtoon")


class Material(Json):
    name: str = ""
    pbr_metallic_roughness: MetallicRoughness = field(default_factory=MetallicRoughness)
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Triple = (0, 0, 0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions | None = None


class Target(Json, rename="upper"):
    position: int = -1
    normal: int = -1


class Draco(Json):
    buffer_view: int
    attributes: dict[str, int]


class PrimitiveExtensions(Json):
    draco: Draco | None = extension("KHR_draco_mesh_compression")


class Primitive(Json):
    attributes: dict[str, int]
    indices: int = -1
    material: int = -1
    mode: int = 4
    targets: list[Target] = []
    extensions: PrimitiveExtensions | None = None
    extras: Any = None


class Mesh(Json):
    primitives: list[Primitive]
    name: str = ""
    weights: list[Number] = []
    extras: Any = None


class Skin(Json):
    joints: Annotated[list[int], Meta(min_length=1)]
    inverse_bind_matrices: int = -1


class Node(Json):
    name: str = ""
    children: list[int] = []
    matrix: Annotated[list[Number], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple = (0, 0, 0)
    rotation: Quad = (0, 0, 0, 1)
    scale: Triple = (1, 1, 1)
    mesh: int = -1
    skin: int = -1
    weights: list[Number] = []
    extensions: dict[str, Any] = {}


class Scene(Json):
    nodes: list[int] = []


class Asset(Json):
    version: str
    generator: str = ""


class Document(Json):
    asset: Asset
    extensions_used: list[str] = []
    extensions_required: list[str] = []
    scene: int = -1
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    materials: list[Material] = []
    textures: list[Texture] = []
    samplers: list[Sampler] = []
    images: list[Image] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []
    animations: Any = None  # written, never read
    extensions: dict[str, Any] = {}
    extras: Any = None
