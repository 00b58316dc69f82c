"""What a VRM of either version adds to its model, with every index checked."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

from arfx.gltf import vrm0, vrm1
from arfx.gltf.limits import Budget, limit, pick, validated, within
from arfx.gltf.model import Model


@dataclass(frozen=True)
class Vrm:
    version: Literal["0.x", "1.0"]
    terms: dict[str, object]  # by the format's own names
    bones: dict[str, int]
    expressions: dict[str, vrm1.Expression]  # presets by 1.0's names
    look_at: vrm1.LookAt
    springs: vrm1.SpringBones
    constraints: dict[int, vrm1.Constraint] = field(default_factory=dict)


def read_vrm(model: Model) -> Vrm | None:
    if "VRMC_vrm" in model.extensions:
        vrm = _version_1(model)
    elif "VRM" in model.extensions:
        vrm = _version_0(model)
    else:
        return None
    for name, node in vrm.bones.items():
        with within(f"the VRM's bone {name[:80]!r}"):
            pick(model.nodes, node, "nodes")
    limit("expression binds", sum(max(e.binds, 1) for e in vrm.expressions.values()))
    for name, expression in vrm.expressions.items():
        with within(f"the VRM's expression {name[:80]!r}"):
            _check_expression(expression, model)
    with within("the VRM's spring bones"):
        _check_springs(vrm.springs, model)
    return vrm


def _version_0(model: Model) -> Vrm:
    with within("extensions.VRM"):
        core = validated(model.extensions["VRM"], vrm0.Core)
        return Vrm(
            "0.x",
            msgspec.structs.asdict(core.meta),
            {bone.bone: bone.node for bone in core.humanoid.human_bones if bone.node >= 0},
            vrm0.expressions(core.blend_shape_master.blend_shape_groups, model),
            vrm0.look_at(core.first_person),
            vrm0.spring_bones(core.secondary_animation, model),
        )


def _version_1(model: Model) -> Vrm:
    with within("extensions.VRMC_vrm"):
        core = validated(model.extensions["VRMC_vrm"], vrm1.Core)
    with within("extensions.VRMC_springBone"):
        springs = validated(model.extensions.get("VRMC_springBone", {}), vrm1.SpringBones)
    constraints = {}
    for index, node in enumerate(model.nodes):
        if stored := node.extensions.get("VRMC_node_constraint"):
            with within(f"the constraint of nodes[{index}]"):
                constraint = validated(stored, vrm1.NodeConstraint).constraint
                if rule := constraint.aim or constraint.rotation:
                    pick(model.nodes, rule.source, "nodes")
                    constraints[index] = constraint
    limit("node constraints", len(constraints))
    return Vrm(
        "1.0",
        msgspec.structs.asdict(core.meta),
        {name: bone.node for name, bone in core.humanoid.human_bones.items()},
        core.expressions.custom | core.expressions.preset,
        core.look_at,
        springs,
        constraints,
    )


def _check_expression(expression: vrm1.Expression, model: Model) -> None:
    # Tools that strip morphs from a model leave their binds behind, and other viewers play on.
    expression.morph_target_binds = [
        bind
        for bind in expression.morph_target_binds
        if 0 <= bind.index < len(pick(model.nodes, bind.node, "nodes").weights)
    ]
    for color in expression.material_color_binds:
        pick(model.materials, color.material, "materials")
    for moved in expression.texture_transform_binds:
        pick(model.materials, moved.material, "materials")


def _check_springs(bones: vrm1.SpringBones, model: Model) -> None:
    budget = Budget()
    limit("spring colliders", len(bones.colliders))
    for collider in bones.colliders:
        pick(model.nodes, collider.node, "nodes")
    for group in bones.collider_groups:
        for index in group.colliders:
            pick(bones.colliders, index, "colliders")
    for spring in bones.springs:
        budget.spend("spring joints", max(len(spring.joints), 1))
        for joint in spring.joints:
            pick(model.nodes, joint.node, "nodes")
        if spring.center >= 0:
            pick(model.nodes, spring.center, "nodes")
        spring.collider_groups = [index for index in spring.collider_groups if index >= 0]
        for index in spring.collider_groups:
            members = len(pick(bones.collider_groups, index, "colliderGroups").colliders)
            budget.spend("pairs of spring and collider", max(members, 1))
