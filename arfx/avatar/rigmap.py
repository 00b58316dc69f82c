"""The TOML file that tells arfx how to drive a rig that it cannot work out alone."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from arfx.avatar.channels import CHANNELS
from arfx.errors import ArfxError, suggest
from arfx.gltf.limits import validated, within

VERSION = 1
BONES = (
    "head", "neck", "upperChest", "chest", "spine", "leftEye", "rightEye",
    "leftUpperArm", "leftLowerArm", "leftHand", "rightUpperArm", "rightLowerArm", "rightHand",
)  # fmt: skip
_LARGEST_FILE = 1_000_000

Gain = Annotated[float, Meta(ge=0, le=10)]


class RigMap(Struct, forbid_unknown_fields=True):
    version: Annotated[int, Meta(ge=1)] = VERSION
    turn: Annotated[float, Meta(ge=-360, le=360)] = 0  # degrees, for a model that faces aside
    bones: dict[str, str] = {}
    channels: dict[str, str | list[str] | dict[str, Gain]] = {}
    gain: dict[str, Gain] = {}

    def targets(self, channel: str) -> dict[str, float]:
        """The morphs or expressions that the map gives a channel, with their weights."""
        named = self.channels[channel]
        if isinstance(named, dict):
            return named
        return dict.fromkeys([named] if isinstance(named, str) else named, 1.0)


def map_beside(model: Path) -> Path:
    return model.with_name(f"{model.stem}.rig.toml")


def load_rig_map(path: Path) -> RigMap:
    with within(path):
        if not path.is_file():
            raise ArfxError("no such file")
        if path.stat().st_size > _LARGEST_FILE:
            raise ArfxError(f"a rig map may hold {_LARGEST_FILE:,} bytes at most")
        try:
            stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError, RecursionError) as error:
            raise ArfxError(f"cannot read it as UTF-8 TOML: {error}") from error
        if isinstance(version := stored.get("version"), int) and version > VERSION:
            raise ArfxError(f"it is of version {version}; upgrade arfx to read it")
        rig_map = validated(stored, RigMap)
        _expect("bone", rig_map.bones, BONES)
        _expect("channel", [*rig_map.channels, *rig_map.gain], CHANNELS)
    return rig_map


def _expect(kind: str, names: Iterable[str], known: tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            raise ArfxError(f"there is no {kind} {name[:80]!r}. {suggest(name[:80], known)}")
