"""One person's calibration, and the file that keeps it."""

from pathlib import Path
from typing import Annotated, Self

import msgspec

from arfx.errors import ArfxError, suggest
from arfx.files import whole_file
from arfx.signals.network import LEVEL_NAMES

VERSION = 1
LARGEST_FILE = 1 << 20  # bytes; a real one has about 4,000
NARROWEST_RANGE = 0.05  # any less would turn noise into full expressions

Level = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Range(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The network's levels at which a calibrated channel reads 0 and 1."""

    rest: Level
    full: Level


class _Versioned(msgspec.Struct):
    version: Annotated[int, msgspec.Meta(ge=1)]


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """A channel that it leaves out keeps its default range."""

    version: int = VERSION
    channels: dict[str, Range]

    def __post_init__(self) -> None:
        for name, levels in self.channels.items():
            if name not in LEVEL_NAMES:
                raise ValueError(f"there is no channel {name!r}. {suggest(name, LEVEL_NAMES)}")
            if levels.full - levels.rest < NARROWEST_RANGE:
                raise ValueError(f"{name}: full must be at least {NARROWEST_RANGE} above rest")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > LARGEST_FILE or not path.is_file():
                raise ArfxError(f"{path}: not a calibration; make one with `arfx calibrate`")
            text = path.read_text(encoding="utf-8-sig")
            version = msgspec.json.decode(text, type=_Versioned).version
            if version > VERSION:
                raise ArfxError(
                    f"{path}: this calibration is version {version}, and this arfx reads up to "
                    f"version {VERSION}; upgrade arfx"
                )
            return msgspec.json.decode(text, type=cls)
        except OSError as error:
            raise ArfxError(f"{path}: cannot read the calibration: {error.strerror}") from error
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise ArfxError(f"{path}: not a valid calibration: {error}") from error

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        with whole_file(path, overwrite=overwrite) as partial:
            partial.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")
