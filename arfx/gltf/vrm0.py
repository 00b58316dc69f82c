"""VRM 0.x's JSON, and its conversion to 1.0's. The misspelt names are the format's own."""

from collections import defaultdict

from msgspec import field

from arfx.gltf import vrm1
from arfx.gltf.limits import Budget
from arfx.gltf.materials import from_gamma
from arfx.gltf.model import Model
from arfx.gltf.schema import Json, Number

# 0.x's presets as the VMC protocol spells them, and their names in 1.0.
PRESETS = {
    "A": "aa", "I": "ih", "U": "ou", "E": "ee", "O": "oh",
    "Blink": "blink", "Blink_L": "blinkLeft", "Blink_R": "blinkRight",
    "Joy": "happy", "Angry": "angry", "Sorrow": "sad", "Fun": "relaxed", "Neutral": "neutral",
    "LookUp": "lookUp", "LookDown": "lookDown", "LookLeft": "lookLeft", "LookRight": "lookRight",
}  # fmt: skip
_COLORS: dict[str, vrm1.ColorKind] = {
    "_Color": "color",
    "_EmissionColor": "emissionColor",
    "_ShadeColor": "shadeColor",
    "_RimColor": "rimColor",
    "_OutlineColor": "outlineColor",
}


class Vector(Json):
    x: Number = 0
    y: Number = 0
    z: Number = 0


class Bind(Json):
    mesh: int = -1
    index: int = -1
    weight: Number = 100


class MaterialValue(Json):
    material_name: str = ""
    property_name: str = ""
    target_value: list[Number] = []


class Group(Json):
    name: str = ""
    preset_name: str = ""
    binds: list[Bind] = []
    material_values: list[MaterialValue] = []
    is_binary: bool = False


class BlendShapeMaster(Json):
    blend_shape_groups: list[Group] = []


class Curve(Json):
    x_range: Number = 90
    y_range: Number | None = None


class FirstPerson(Json):
    look_at_type_name: str = "Bone"
    look_at_horizontal_inner: Curve = field(default_factory=Curve)
    look_at_horizontal_outer: Curve = field(default_factory=Curve)
    look_at_vertical_down: Curve = field(default_factory=Curve)
    look_at_vertical_up: Curve = field(default_factory=Curve)


class Bone(Json):
    bone: str = ""
    node: int = -1


class Humanoid(Json):
    human_bones: list[Bone] = []


class Sphere(Json):
    offset: Vector = field(default_factory=Vector)
    radius: Number = 0


class ColliderGroup(Json):
    node: int = -1
    colliders: list[Sphere] = []


class BoneGroup(Json):
    stiffiness: Number = 1
    gravity_power: Number = 0
    gravity_dir: Vector = field(default_factory=lambda: Vector(0, -1, 0))
    drag_force: Number = 0.4
    center: int = -1
    hit_radius: Number = 0
    bones: list[int] = []
    collider_groups: list[int] = []


class SecondaryAnimation(Json):
    bone_groups: list[BoneGroup] = []
    collider_groups: list[ColliderGroup] = []


class Meta(Json):
    title: str | None = ""
    author: str | None = ""
    contact_information: str | None = ""
    allowed_user_name: str | None = "OnlyAuthor"
    commercial_ussage_name: str | None = "Disallow"
    violent_ussage_name: str | None = "Disallow"
    sexual_ussage_name: str | None = "Disallow"
    license_name: str | None = "Redistribution_Prohibited"
    other_permission_url: str | None = ""
    other_license_url: str | None = ""


class Core(Json):
    """The VRM extension, less its materials."""

    meta: Meta = field(default_factory=Meta)
    humanoid: Humanoid = field(default_factory=Humanoid)
    first_person: FirstPerson = field(default_factory=FirstPerson)
    blend_shape_master: BlendShapeMaster = field(default_factory=BlendShapeMaster)
    secondary_animation: SecondaryAnimation = field(default_factory=SecondaryAnimation)


def look_at(stored: FirstPerson) -> vrm1.LookAt:
    curves = (
        stored.look_at_horizontal_inner,
        stored.look_at_horizontal_outer,
        stored.look_at_vertical_down,
        stored.look_at_vertical_up,
    )
    kind = stored.look_at_type_name
    ranges = (vrm1.RangeMap(curve.x_range, curve.y_range) for curve in curves)
    return vrm1.LookAt("expression" if kind == "BlendShape" else "bone", *ranges)


def expressions(groups: list[Group], model: Model) -> dict[str, vrm1.Expression]:
    presets = {old.lower(): new for old, new in PRESETS.items()}
    materials = {material.name: index for index, material in enumerate(model.materials)}
    showing = defaultdict(list)
    for index, node in enumerate(model.nodes):
        showing[node.mesh].append(index)
    converted, budget = {}, Budget()
    for group in groups:
        expression = vrm1.Expression(is_binary=group.is_binary)
        for bind in group.binds:
            budget.spend("expression binds", len(showing[bind.mesh]))
            for node_index in showing[bind.mesh]:
                converted_bind = vrm1.MorphBind(node_index, bind.index, bind.weight / 100)
                expression.morph_target_binds.append(converted_bind)
        for value in group.material_values:
            if value.material_name in materials and len(value.target_value) == 4:
                _bind_material(expression, materials[value.material_name], value)
        converted[presets.get(group.preset_name.lower(), group.name)] = expression
    return converted


def _bind_material(expression: vrm1.Expression, material: int, value: MaterialValue) -> None:
    target = value.target_value
    if kind := _COLORS.get(value.property_name):
        color = (*from_gamma(target), target[3])
        expression.material_color_binds.append(vrm1.ColorBind(material, kind, color))
    elif value.property_name.startswith("_MainTex_ST"):
        across, down, left, bottom = target
        moved = vrm1.UvBind(material, (across, down), (left, 1 - down - bottom))
        expression.texture_transform_binds.append(moved)


def spring_bones(stored: SecondaryAnimation, model: Model) -> vrm1.SpringBones:
    """0.x names only the roots. Each chain follows first children; other children start chains."""
    converted = vrm1.SpringBones()
    for group in stored.collider_groups:
        first = len(converted.colliders)
        for sphere in group.colliders if group.node >= 0 else ():
            # 0.x kept Unity's left-handed axes here.
            ball = vrm1.Capsule((sphere.offset.x, sphere.offset.y, -sphere.offset.z), sphere.radius)
            converted.colliders.append(vrm1.Collider(group.node, vrm1.Shape(ball)))
        members = list(range(first, len(converted.colliders)))
        converted.collider_groups.append(vrm1.ColliderGroup(members))

    children, seen = model.children(), set()
    for bones in stored.bone_groups:
        pull = -bones.gravity_dir.x, bones.gravity_dir.y, bones.gravity_dir.z  # once it faces +z
        settings = bones.hit_radius, bones.stiffiness, bones.gravity_power, pull, bones.drag_force
        waiting = [root for root in bones.bones if 0 <= root < len(children)]
        while waiting:
            chain, below = [], [waiting.pop()]
            while below and below[0] not in seen:
                seen.add(below[0])
                chain.append(vrm1.Joint(below[0], *settings))
                below = children[below[0]]
                waiting += below[1:]
            if chain:
                converted.springs.append(vrm1.Spring(chain, bones.collider_groups, bones.center))
    return converted
