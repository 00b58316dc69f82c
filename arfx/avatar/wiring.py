"""Which channel drives which of a model's expressions and morphs."""

from collections.abc import Mapping
from typing import NamedTuple

from arfx.avatar.channels import LOOKS, VOWELS, channel_named
from arfx.avatar.performance import opposite
from arfx.avatar.rigmap import RigMap
from arfx.errors import ArfxError, suggest
from arfx.gltf.vrm import Vrm
from arfx.gltf.vrm1 import Expression
from arfx.signals.names import INDEX

# A simple channel stands in only where the model lacks these.
_STANDS_IN_FOR = {
    **dict.fromkeys(VOWELS, ("jawOpen",)),
    **dict.fromkeys(LOOKS, ("eyeLookOutLeft",)),
    "blinkLeft": ("eyeBlinkLeft",),
    "blinkRight": ("eyeBlinkRight",),
    "blink": ("eyeBlinkLeft", "blinkLeft"),
    "smile": ("mouthSmileLeft",),
}
SMILES = {"relaxed": 0.6, "happy": 0.4}  # at full weight these shut many models' eyes


class Wire(NamedTuple):
    channel: str
    target: str  # an expression or a morph
    weight: float = 1.0


def match_names(targets: Mapping[str, Expression], vrm: Vrm | None) -> list[Wire]:
    """The wires that need no map."""
    by_channel: dict[str, list[Wire]] = {}
    for name in targets:
        if channel := channel_named(name):
            by_channel.setdefault(channel, []).append(Wire(channel, name))
    if vrm:
        _prefer_presets(by_channel, vrm)
    for channel, wires in by_channel.items():
        # Meshes may each prefix a morph's name, but one mesh may also hold two spellings.
        moved: set[int] = set()
        by_channel[channel] = kept = []
        for wire in sorted(wires, key=lambda wire: wire.target != channel):
            nodes = {bind.node for bind in targets[wire.target].morph_target_binds}
            if moved.isdisjoint(nodes):
                kept.append(wire)
                moved |= nodes
    if not by_channel.keys() >= {"blinkLeft", "blinkRight"} and "blink" in by_channel:
        by_channel.pop("blinkLeft", None)
        by_channel.pop("blinkRight", None)
    return [wire for wires in by_channel.values() for wire in wires]


def _prefer_presets(by_channel: dict[str, list[Wire]], vrm: Vrm) -> None:
    """A VRM's expressions come before its bare morphs: they carry its author's weights."""
    bound = {name: e for name, e in vrm.expressions.items() if e.binds}
    for channel, wires in by_channel.items():
        by_channel[channel] = [wire for wire in wires if wire.target in bound] or wires
    if vrm.look_at.type == "bone":
        for channel in LOOKS:
            by_channel.pop(channel, None)
    for name, weight in SMILES.items():
        # One that switches, or that overrides others, would stop the eyes or mouth at each smile.
        smile = bound.get(name)
        if smile and not smile.is_binary and "block" not in smile.overrides.values():
            by_channel.setdefault("smile", [Wire("smile", name, weight)])


def swap_sides(wires: list[Wire]) -> list[Wire]:
    """For ARKit shapes that are named as an iPhone's mirrored view shows them."""
    return [w._replace(channel=opposite(w.channel)) if w.channel in INDEX else w for w in wires]


def apply_map(wires: list[Wire], targets: Mapping[str, Expression], rig_map: RigMap) -> list[Wire]:
    """Let the map replace channels, drop stand-ins that are not needed, and apply the gains."""
    mapped = [
        Wire(channel, find_target(name, targets), weight)
        for channel in rig_map.channels
        for name, weight in rig_map.targets(channel).items()
    ]
    taken = {wire.target for wire in mapped}
    wires = [w for w in wires if w.channel not in rig_map.channels and w.target not in taken]
    driven = {wire.channel for wire in wires + mapped}
    wires = [w for w in wires if driven.isdisjoint(_STANDS_IN_FOR.get(w.channel, ()))]
    gained = (w._replace(weight=w.weight * rig_map.gain.get(w.channel, 1)) for w in wires + mapped)
    return [wire for wire in gained if wire.weight]


def find_target(name: str, targets: Mapping[str, Expression]) -> str:
    if name in targets:
        return name
    for known in targets:
        if known.lower() == name.lower():
            return known
    raise ArfxError(
        f"the model has no expression or morph {name[:80]!r}. {suggest(name[:80], targets)[:600]}"
    )
