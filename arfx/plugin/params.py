"""A parameter is declared once; its checks, uniform, control and help all come from that."""

import math
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from PIL import ImageColor

from arfx.errors import ArfxError, suggest
from arfx.media.color import to_linear
from arfx.plugin.follow import Follow

_SWITCH = {"true": True, "on": True, "yes": True, "1": True}
_SWITCH |= {"false": False, "off": False, "no": False, "0": False}
_LINEAR: list[float] = to_linear(np.linspace(0, 1, 256)).tolist()
# What GLSL 3.30 reserves, or a driver does that knows later versions.
_GLSL_WORDS = re.compile(
    r"active|asm|attribute|bool|break|buffer|case|cast|centroid|class|coherent|common|const"
    r"|continue|default|discard|do|double|else|enum|extern|external|false|filter|fixed|flat|float"
    r"|for|goto|half|highp|if|in|inline|inout|input|int|interface|invariant|layout|long|lowp"
    r"|mediump|namespace|noinline|noperspective|out|output|packed|partition|patch|precise"
    r"|precision|public|resource|restrict|return|sample|shared|short|sizeof|smooth|static|struct"
    r"|superp|switch|template|this|true|typedef|uint|uniform|union|unsigned|using|varying|void"
    r"|volatile|while|[a-z]?(vec|mat)[2-4](x[2-4])?"
)
_GLSL_TYPES = {"float": "float", "int": "int", "bool": "bool", "color": "vec3", "choice": "int"}


class Color(NamedTuple):
    """8-bit sRGB."""

    red: int
    green: int
    blue: int

    @classmethod
    def parse(cls, value: Any) -> "Color":
        """From #rrggbb, rrggbb, #rgb, a CSS name, or three numbers."""
        try:
            if isinstance(value, str):
                bare = re.fullmatch(r"[0-9a-fA-F]{6}", value)
                value = ImageColor.getrgb(f"#{value}" if bare else value)
            return cls(*bytes(tuple(value)))
        except (ValueError, TypeError):
            raise ArfxError("it must be a colour, such as #b0203a or crimson") from None

    @property
    def linear(self) -> tuple[float, float, float]:
        return _LINEAR[self.red], _LINEAR[self.green], _LINEAR[self.blue]

    def __str__(self) -> str:
        return f"#{bytes(self).hex()}"


class Param(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One [params.NAME] table of a manifest."""

    type: Literal["float", "int", "bool", "color", "choice", "file", "text"]
    default: bool | int | float | str = ""
    help: str = ""
    range: tuple[float, float] = (0, 1)
    choices: tuple[str, ...] = ()  # for a file: words that may stand in its place
    extensions: tuple[str, ...] = ()  # what a file may end in, such as ".png"
    or_color: bool = False  # a colour may stand in a file's place
    rebuild: bool = False  # set the effect up afresh on a change; choices and files always do
    follow: Follow | None = None

    @property
    def needs_setup(self) -> bool:
        return self.rebuild or self.type in ("choice", "file", "text")

    @property
    def summary(self) -> str:
        """The values it takes, in a few words."""
        if self.type in ("float", "int"):
            return f"{self.range[0]:g} to {self.range[1]:g}"
        kinds = {"bool": ["true", "false"], "choice": []}.get(self.type, [self.type.upper()])
        return " | ".join([*self.choices, *["COLOR"] * self.or_color, *kinds])

    def parse(self, value: Any, folder: Path = Path()) -> Any:
        """Check a value, or its text. A file becomes a Path, found from `folder`, or None."""
        match self.type:
            case "float" | "int":
                return self._number(value)
            case "bool":
                if (switch := _SWITCH.get(str(value).lower())) is None:
                    raise ArfxError("it must be true or false")
                return switch
            case "color":
                return Color.parse(value)
            case "choice":
                for choice in self.choices:
                    if choice.lower() == str(value).lower():
                        return choice
                raise ArfxError(f"no such choice. {suggest(str(value), self.choices)}")
            case "file":
                return self._file(value, folder)
        return str(value)

    def check(self) -> None:
        """Of the declaration itself."""
        if self.type in ("float", "int") and not all(abs(end) <= 1e9 for end in self.range):
            raise ArfxError("its range must lie between -1e9 and 1e9")
        if self.follow is not None:
            if self.needs_setup:
                raise ArfxError(
                    "only numbers, colours and switches that need no rebuild can follow"
                )
            self.follow.check()
            for end in self.follow.to or ():
                self.parse(end)

    def at_level(self, level: float, chosen: Any) -> Any:
        """A following parameter's value, between its ends or between nothing and `chosen`."""
        if self.follow and self.follow.to:
            low, high = map(self.parse, self.follow.to)
        else:
            rest = {"color": Color(0, 0, 0), "bool": False}
            low, high = rest.get(self.type, min(max(0, self.range[0]), self.range[1])), chosen
        if self.type == "color":
            return Color(*(round(a + (b - a) * level) for a, b in zip(low, high, strict=True)))
        if self.type == "bool":
            return high if level >= 0.5 else low
        value = low + (high - low) * level
        return round(value) if self.type == "int" else value

    def _number(self, value: Any) -> float:
        try:
            number = float(value)
        except (ValueError, TypeError, OverflowError):
            number = math.nan
        low, high = self.range
        whole = self.type == "int"
        if not (math.isfinite(number) and low <= number <= high) or (whole and number % 1):
            raise ArfxError(f"it must be a {'whole ' * whole}number from {self.summary}")
        return int(number) if whole else number

    def _file(self, value: Any, folder: Path) -> Path | Color | str | None:
        if value is None or value == "":
            return None
        if value in self.choices:
            return str(value)
        if self.or_color and not isinstance(value, Path):
            try:
                return Color.parse(value)
            except ArfxError:
                pass
        path = folder / expand_home(str(value))
        if not is_file(path):
            others = f", and not one of {self.summary}" if self.choices or self.or_color else ""
            raise ArfxError(f"no such file{others}")
        if self.extensions and path.suffix.lower() not in self.extensions:
            raise ArfxError(f"the file must be one of {', '.join(self.extensions)}")
        return path.absolute()


def expand_home(text: str) -> Path:
    """Shells leave the ~ in model=~/me.vrm alone."""
    return Path.home() / text[2:] if text[:2] in ("~/", "~\\") else Path(text)


def is_file(path: Path) -> bool:
    """False, too, for text that is no possible file name."""
    try:
        return path.is_file()
    except OSError:
        return False


def plain(value: Any) -> bool | int | float | str:
    """A parsed value as TOML holds it."""
    return value if isinstance(value, bool | int | float) else str(value or "")


@cache
def glsl_name(name: str) -> str:
    """A word that GLSL reserves gains an underscore: `params.smooth_`."""
    return f"{name}_" if _GLSL_WORDS.fullmatch(name) else name


def glsl_declarations(params: Mapping[str, Param]) -> str:
    """`params.NAME` for each parameter, and a constant NAME_CHOICE for each choice."""
    members = [
        f"{_GLSL_TYPES[p.type]} {glsl_name(name)};"
        for name, p in params.items()
        if p.type in _GLSL_TYPES
    ]
    constants = [
        f"#define {re.sub('[^A-Z0-9]+', '_', f'{name}_{choice}'.upper())} {index}\n"
        for name, param in params.items()
        if param.type == "choice"
        for index, choice in enumerate(param.choices)
    ]
    block = f"struct Params {{ {' '.join(members)} }}; uniform Params params;" if members else ""
    return "".join(constants) + block


def uniform_value(param: Param, value: Any) -> Any:
    if param.type == "choice":
        return param.choices.index(value)
    return value.linear if param.type == "color" else value
