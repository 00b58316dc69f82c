"""Weighted expressions to morph weights and materials, by VRM 1.0's rules."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from arfx.avatar.channels import channel_named, group_of
from arfx.geometry import Floats
from arfx.gltf.model import Material, Model, Texture, Toon
from arfx.gltf.vrm1 import ColorBind, Expression, MorphBind, UvBind

_GROUPS = ("blink", "look", "mouth")
_COLOR_FIELDS = {"color": "color", "emissionColor": "emissive"}
_TOON_FIELDS = {
    "shadeColor": "shade",
    "matcapColor": "matcap",
    "rimColor": "rim",
    "outlineColor": "outline_color",
}
Surface = TypeVar("Surface", Material, Toon)


def morph_expressions(model: Model) -> dict[str, Expression]:
    """An expression for each morph name, which moves that morph in every mesh."""
    expressions: dict[str, Expression] = {}
    for index, node in enumerate(model.nodes):
        names = () if node.mesh is None else model.meshes[node.mesh].morph_names
        for number, name in enumerate(names):
            binds = expressions.setdefault(name, Expression()).morph_target_binds
            binds.append(MorphBind(index, number))
    return expressions


class Mixer:
    def __init__(self, model: Model, expressions: Mapping[str, Expression]) -> None:
        """`expressions` are those in use, in the order of the weights that `mix` takes."""
        self._expressions = listed = list(expressions.values())
        self._binary = np.array([expression.is_binary for expression in listed], bool)
        groups = [group_of(channel_named(name) or "") for name in expressions]
        self._members = np.array([[own == g for own in groups] for g in _GROUPS], float)
        self._blocks, self._blends = (
            np.array([[e.overrides[group] == rule for e in listed] for group in _GROUPS], float)
            * (1 - self._members)  # an expression cannot override its own group
            for rule in ("block", "blend")
        )

        # The weights of every node's morphs lie in one array.
        resting = model.rest_pose().weights
        self._spans, end = {}, 0
        for node, weights in resting.items():
            self._spans[node] = slice(end, end := end + len(weights))
        binds = [(row, b) for row, e in enumerate(listed) for b in e.morph_target_binds]
        self._rows = np.array([row for row, _ in binds], int)
        self._slots = np.array([self._spans[b.node].start + b.index for _, b in binds], int)
        self._scales = np.array([bind.weight for _, bind in binds])
        self._resting = np.concatenate([np.zeros(0), *resting.values()])
        self._resting[self._slots] = 0  # whatever the modeller left a slider at
        self._tinting = [
            row
            for row, e in enumerate(listed)
            if e.material_color_binds or e.texture_transform_binds
        ]

    def _outputs(self, weights: Floats) -> Floats:
        """The weights after clamping, switching the binary ones, and the overrides."""
        weights = np.where(self._binary, weights > 0.5, weights.clip(0, 1))
        by_group = np.minimum(self._blocks @ (weights > 0) + self._blends @ weights, 1)
        overridden = by_group @ self._members
        weights *= np.where(self._binary, overridden == 0, 1 - overridden)
        return weights

    def mix(
        self, weights: Floats, materials: Sequence[Material]
    ) -> tuple[dict[int, Floats], tuple[Material, ...]]:
        weights = self._outputs(weights)
        added = np.bincount(self._slots, weights[self._rows] * self._scales, len(self._resting))
        morphs = (self._resting + added.clip(-1, 1)).astype(np.float32)
        changed = list(materials)
        for row in self._tinting:
            if weight := float(weights[row]):
                for color in self._expressions[row].material_color_binds:
                    index = color.material
                    changed[index] = _tinted(changed[index], materials[index], color, weight)
                for moved in self._expressions[row].texture_transform_binds:
                    index = moved.material
                    changed[index] = _scrolled(changed[index], materials[index], moved, weight)
        return {node: morphs[span] for node, span in self._spans.items()}, tuple(changed)


def _nudged(now: Any, base: Any, name: str, target: Sequence[float], weight: float) -> Any:
    """`now`, with weight * (target - base) added to one field."""
    triples = zip(getattr(now, name), getattr(base, name), target, strict=False)
    return replace(now, **{name: tuple(a + weight * (to - start) for a, start, to in triples)})


def _tinted(now: Material, base: Material, bind: ColorBind, weight: float) -> Material:
    if bind.type in _COLOR_FIELDS:
        now = _nudged(now, base, _COLOR_FIELDS[bind.type], bind.target_value, weight)
    elif now.toon:
        toon = _nudged(now.toon, base.toon, _TOON_FIELDS[bind.type], bind.target_value, weight)
        now = replace(now, toon=toon)
    return now


def _scrolled(now: Surface, base: Surface, bind: UvBind, weight: float) -> Surface:
    """Every texture that is looked up by UV moves."""
    changes: dict[str, Any] = {}
    for name in (field.name for field in fields(now)):
        value, start = getattr(now, name), getattr(base, name)
        if isinstance(value, Toon):
            changes[name] = _scrolled(value, start, bind, weight)
        elif isinstance(value, Texture) and name != "matcap_texture":
            value = _nudged(value, start, "offset", bind.offset, weight)
            changes[name] = _nudged(value, start, "scale", bind.scale, weight)
    return replace(now, **changes)
