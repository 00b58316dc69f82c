"""What `arfx check` says of a model."""

import textwrap
from collections.abc import Iterable, Iterator

from arfx.avatar.channels import CHANNELS
from arfx.avatar.puppet import Puppet
from arfx.avatar.rig import Rig
from arfx.avatar.rigmap import BONES
from arfx.avatar.skeleton import TURN_SHARES
from arfx.signals.names import BLENDSHAPES, SUPPORT

_WIDTH = 100
_ESSENTIALS = {"blinks": ("eyeBlink", "blink"), "opens its mouth": ("jawOpen", "aa")}


def describe(rig: Rig) -> str:
    sections = (_summary(rig), _driven(rig), _unmatched(rig), _terms(rig))
    return "\n\n".join(text for lines in sections if (text := "\n".join(map(_printable, lines))))


def _summary(rig: Rig) -> Iterator[str]:
    parts = [primitive for _, primitive in rig.model.parts()]
    triangles = sum(len(primitive.triangles) for primitive in parts)
    kind = f"VRM {rig.vrm.version}" if rig.vrm else "Model"
    yield f"{kind}. Triangles: {triangles:,}. Parts: {len(parts)}."
    turning = [name for name in reversed(TURN_SHARES) if name in rig.bones]
    whole = rig.bones["head"] == rig.root
    yield f"Turns by: {'the whole model' if whole else ', '.join(turning)}"
    looks = any(wire.channel.startswith(("eyeLook", "look")) for wire in rig.wires)
    yield f"Looks by: {'eye bones' if rig.eyes else 'shapes' if looks else 'nothing'}"
    arms = sum(name in rig.bones for name in BONES if name.endswith("LowerArm"))
    yield f"Arms lowered: {arms}"
    yield f"Spring joints: {len(Puppet(rig).springs.nodes)}"
    if rig.sides_swapped:
        yield "Its Left shapes lie on its right side, so arfx swaps the two."
    for action, channels in _ESSENTIALS.items():
        if not any(wire.channel.startswith(channels) for wire in rig.wires):
            yield f"It never {action}: no shape for that was found. A rig map can name one."


def _driven(rig: Rig) -> Iterator[str]:
    by_channel: dict[str, list[str]] = {}
    for channel, target, weight in rig.wires:
        by_channel.setdefault(channel, []).append(target + f" x {weight:g}" * (weight != 1))
    count = len(by_channel.keys() & set(BLENDSHAPES))
    yield f"Driven channels ({count} of ARKit's 52, {len(by_channel) - count} simple):"
    for channel in sorted(by_channel, key=CHANNELS.index):
        note = "  (always 0: the tracker cannot see it)" * (SUPPORT.get(channel) == "unsupported")
        yield f"  {channel:<20} -> {', '.join(by_channel[channel])}{note}"
    if 0 < count < len(BLENDSHAPES):
        yield from _listed("Missing", (name for name in BLENDSHAPES if name not in by_channel))


def _unmatched(rig: Rig) -> Iterator[str]:
    """A morph counts as matched if a driven expression moves it."""
    wired = {wire.target for wire in rig.wires}
    moved = {(b.node, b.index) for name in wired for b in rig.targets[name].morph_target_binds}
    expressions = rig.vrm.expressions if rig.vrm else {}
    spare = [name for name in rig.targets if name not in wired]
    yield from _listed("Expressions to hold", (name for name in spare if name in expressions))
    morphs = (
        name
        for name in spare
        if name not in expressions
        and moved.isdisjoint((b.node, b.index) for b in rig.targets[name].morph_target_binds)
    )
    yield from _listed("Unmatched morphs", morphs)


def _terms(rig: Rig) -> Iterator[str]:
    if rig.vrm:
        yield "Terms of use, as the file states them:"
        for key, value in rig.vrm.terms.items():
            if isinstance(value, bool):
                value = "yes" if value else "no"
            if value:
                text = ", ".join(value) if isinstance(value, list) else value
                yield f"  {key.replace('_', ' ').replace('ussage name', 'usage')}: {text}"


def _listed(title: str, names: Iterable[str]) -> list[str]:
    text = ", ".join(names)
    return textwrap.wrap(f"{title}: {text}", _WIDTH, subsequent_indent="  ") if text else []


def _printable(line: str) -> str:
    """A model's names must not send commands to the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
