"""VRM 1.0's JSON. Files of VRM 0.x are converted to these types."""

from typing import Literal

from msgspec import field

from arfx.gltf.schema import Json, Number, Pair, Quad, Triple

Override = Literal["none", "block", "blend"]
ColorKind = Literal[
    "color", "emissionColor", "shadeColor", "matcapColor", "rimColor", "outlineColor"
]


class MorphBind(Json):
    node: int
    index: int
    weight: Number = 1


class ColorBind(Json):
    material: int
    type: ColorKind
    target_value: Quad


class UvBind(Json):
    material: int
    scale: Pair = (1, 1)
    offset: Pair = (0, 0)


class Expression(Json):
    morph_target_binds: list[MorphBind] = []
    material_color_binds: list[ColorBind] = []
    texture_transform_binds: list[UvBind] = []
    is_binary: bool = False
    override_blink: Override = "none"
    override_look_at: Override = "none"
    override_mouth: Override = "none"

    @property
    def binds(self) -> int:
        tints = len(self.material_color_binds) + len(self.texture_transform_binds)
        return len(self.morph_target_binds) + tints

    @property
    def overrides(self) -> dict[str, Override]:
        return {
            "blink": self.override_blink,
            "look": self.override_look_at,
            "mouth": self.override_mouth,
        }


class Expressions(Json):
    preset: dict[str, Expression] = {}
    custom: dict[str, Expression] = {}


class RangeMap(Json):
    input_max_value: Number = 90  # degrees
    output_scale: Number | None = None  # degrees for bones, a weight for expressions


class LookAt(Json):
    type: Literal["bone", "expression"] = "bone"
    range_map_horizontal_inner: RangeMap = field(default_factory=RangeMap)
    range_map_horizontal_outer: RangeMap = field(default_factory=RangeMap)
    range_map_vertical_down: RangeMap = field(default_factory=RangeMap)
    range_map_vertical_up: RangeMap = field(default_factory=RangeMap)


class Bone(Json):
    node: int


class Humanoid(Json):
    human_bones: dict[str, Bone] = {}


class Meta(Json):
    """The defaults are the specification's: whatever is not granted is withheld."""

    name: str = ""
    authors: list[str] = []
    copyright_information: str = ""
    contact_information: str = ""
    avatar_permission: str = "onlyAuthor"
    commercial_usage: str = "personalNonProfit"
    credit_notation: str = "required"
    allow_redistribution: bool = False
    modification: str = "prohibited"
    allow_excessively_violent_usage: bool = False
    allow_excessively_sexual_usage: bool = False
    allow_political_or_religious_usage: bool = False
    allow_antisocial_or_hate_usage: bool = False
    third_party_licenses: str = ""
    license_url: str = ""
    other_license_url: str = ""


class Core(Json):
    """VRMC_vrm."""

    meta: Meta = field(default_factory=Meta)
    humanoid: Humanoid = field(default_factory=Humanoid)
    expressions: Expressions = field(default_factory=Expressions)
    look_at: LookAt = field(default_factory=LookAt)


class Capsule(Json):
    offset: Triple = (0, 0, 0)
    radius: Number = 0
    tail: Triple | None = None  # a sphere has none


class Shape(Json):
    sphere: Capsule | None = None
    capsule: Capsule | None = None


class Collider(Json):
    node: int
    shape: Shape


class ColliderGroup(Json):
    colliders: list[int] = []


class Joint(Json):
    node: int
    hit_radius: Number = 0
    stiffness: Number = 1
    gravity_power: Number = 0
    gravity_dir: Triple = (0, -1, 0)
    drag_force: Number = 0.5


class Spring(Json):
    joints: list[Joint] = []
    collider_groups: list[int] = []
    center: int = -1


class SpringBones(Json):
    """VRMC_springBone."""

    colliders: list[Collider] = []
    collider_groups: list[ColliderGroup] = []
    springs: list[Spring] = []


class Aim(Json):
    source: int
    aim_axis: Literal["PositiveX", "NegativeX", "PositiveY", "NegativeY", "PositiveZ", "NegativeZ"]
    weight: Number = 1


class Follow(Json):
    source: int
    weight: Number = 1


class Constraint(Json):
    aim: Aim | None = None
    rotation: Follow | None = None


class NodeConstraint(Json):
    """VRMC_node_constraint. Roll is left out: arfx twists no limb."""

    constraint: Constraint = field(default_factory=Constraint)
