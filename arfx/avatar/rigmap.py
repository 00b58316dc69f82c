"""The TOML file that tells arfx how to drive a rig that it cannot work out alone."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from arfx.avatar.channels import CHANNELS
from arfx.errors import ArfxError, suggest
from arfx.gltf.limits import within
from arfx.stored import read_toml

VERSION = 1
BONES = (
    "head", "neck", "upperChest", "chest", "spine", "leftEye", "rightEye",
    "leftShoulder", "leftUpperArm", "leftLowerArm", "leftHand",
    "rightShoulder", "rightUpperArm", "rightLowerArm", "rightHand",
)  # fmt: skip

Gain = Annotated[float, Meta(ge=0, le=10)]


class RigMap(Struct, forbid_unknown_fields=True):
    version: int = VERSION
    turn: Annotated[float, Meta(ge=-360, le=360)] | None = None  # degrees, to face +z
    bones: dict[str, str] = {}
    channels: dict[str, str | list[str] | dict[str, Gain]] = {}
    gain: dict[str, Gain] = {}

    def targets(self, channel: str) -> dict[str, float]:
        """The morphs or expressions that the map gives a channel, with their weights."""
        named = self.channels[channel]
        if isinstance(named, dict):
            return named
        return dict.fromkeys([named] if isinstance(named, str) else named, 1.0)


def load_rig_map(path: Path) -> RigMap:
    rig_map = read_toml(path, RigMap, newest_version=VERSION)
    with within(path):
        _expect("bone", rig_map.bones, BONES)
        _expect("channel", [*rig_map.channels, *rig_map.gain], CHANNELS)
    return rig_map


def _expect(kind: str, names: Iterable[str], known: tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            raise ArfxError(f"there is no {kind} {name[:80]!r}. {suggest(name[:80], known)}")
