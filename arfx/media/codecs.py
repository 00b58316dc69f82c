"""Choosing the encoder and pixel format for a file name and a kind of frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import av

from arfx.errors import ArfxError, suggest
from arfx.media.convert import pixel_format
from arfx.media.frame import Frame

PRESETS = (
    "ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow",
)  # fmt: skip
DEFAULT_PRESET = "veryfast"


@dataclass(frozen=True)
class Encoding:
    codec: str | None = None  # by default, the file's suffix and the frames decide
    lossless: bool = False
    crf: int | None = None
    preset: str | None = None


class Container(NamedTuple):
    muxer: str
    codecs: tuple[str, ...]  # in order of preference


QUICKTIME = ("mp4", "mov")  # the muxers with edit lists, codec tags and a pixel aspect
_MP4 = Container("mp4", ("h264", "hevc", "vp9"))
CONTAINERS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": Container("mov", ("h264", "hevc", "prores", "prores4444", "dnxhr", "png")),
    ".mkv": Container("matroska", ("h264", "hevc", "ffv1", "vp9", "prores", "prores4444", "dnxhr")),
    ".webm": Container("webm", ("vp9",)),
    ".ts": Container("mpegts", ("h264", "hevc")),
    ".gif": Container("gif", ("gif",)),
}


@dataclass(frozen=True)
class _Codec:
    encoder: str
    options: Mapping[str, str] = field(default_factory=dict)
    crf: tuple[int, int] | None = None  # the default and the largest
    crf_options: tuple[str, ...] = ("crf",)
    lossless: Mapping[str, str] | None = None  # None where it can't be
    opaque: tuple[str, ...] = ()  # 8-bit and deeper formats; by default, like the frames'
    alpha: str | None = None
    even: bool = False  # subsampled pictures need even sides


_PRORES = {"vendor": "apl0"}
_CODECS = {
    "h264": _Codec("libx264", crf=(18, 51), lossless={"qp": "0"}, even=True),
    "hevc": _Codec(
        "libx265",
        {"x265-params": "log-level=none"},
        crf=(20, 51),
        lossless={"x265-params": "log-level=none:lossless=1"},
        even=True,
    ),
    "vp9": _Codec(
        "libvpx-vp9",
        {"row-mt": "1", "auto-alt-ref": "0"},
        crf=(24, 63),
        lossless={"lossless": "1"},
        alpha="yuva420p",
    ),
    "prores": _Codec("prores_ks", {**_PRORES, "profile": "hq"}, opaque=("yuv422p10le",)),
    "prores4444": _Codec(
        "prores_ks", {**_PRORES, "profile": "4444"}, opaque=("yuv444p10le",), alpha="yuva444p10le"
    ),
    "dnxhr": _Codec("dnxhd", opaque=("yuv422p", "yuv422p10le")),
    "ffv1": _Codec("ffv1", {"level": "3"}, lossless={}, alpha="exact"),
    "png": _Codec("png", lossless={}, opaque=("rgb24", "rgb48be"), alpha="exact"),
    "gif": _Codec("gif", opaque=("pal8",)),
}
_HARDWARE_QUALITY = {
    "nvenc": ("cq",),
    "qsv": ("global_quality",),
    "amf": ("qp_i", "qp_p"),
    "videotoolbox": (),
}
_CODECS |= {
    f"{family}_{maker}": _Codec(
        f"{family}_{maker}",
        {"rc": "cqp"} if maker == "amf" else {},
        crf=(20, 51) if quality else None,
        crf_options=quality,
        opaque=("nv12",) if family == "h264" else ("nv12", "p010le"),
    )
    for family in ("h264", "hevc")
    for maker, quality in _HARDWARE_QUALITY.items()
    if f"{family}_{maker}" in av.codecs_available
}
# Above this many pixels the frames that an encoder holds are most of the memory. At 4K each takes
# 40 MB in x264, and 135 MB in 10-bit x265.
_LARGE = 2560 * 1440
_FRUGAL = {
    "h264": "sliced-threads=1:rc-lookahead=6",
    "hevc": "frame-threads=1:rc-lookahead=0:bframes=0:ref=1:scenecut=0:cutree=0",
}
# Other layouts of the same numbers.
_SAME_VALUES = {
    "rgb24": ("bgr0", "gbrp"),
    "rgba": ("bgra",),
    "rgb48le": ("rgb48be",),
    "rgba64le": ("rgba64be",),
}


class Choice(NamedTuple):
    encoder: str
    pixel_format: str
    options: dict[str, str]

    @property
    def has_alpha(self) -> bool:
        return any(part.is_alpha for part in av.VideoFormat(self.pixel_format).components)


def container_for(path: Path) -> Container:
    if (container := CONTAINERS.get(path.suffix.lower())) is None:
        raise ArfxError(f"{path}: a video's name must end in one of {', '.join(CONTAINERS)}")
    return container


def holds_aspect(muxer: str, choice: Choice) -> bool:
    """Whether players learn of non-square pixels. PyAV can't set Matroska's own field for it."""
    return muxer in QUICKTIME or choice.encoder.startswith(("libx26", "h264", "hevc"))


def suffix_for(own: str, codec: str | None, *, lossless: bool, alpha: bool) -> str:
    """A video's own suffix where that can hold what is asked for, else the most usual that can."""
    usual: tuple[str, ...] = (".mov", ".webm", ".mkv") if alpha else (".mp4", ".mov", ".mkv")
    if lossless:
        usual = (".mkv",)
    for suffix in (own, *usual) if own.lower() in usual or not (alpha or lossless) else usual:
        held = CONTAINERS.get(suffix.lower())
        if held and (codec is None or codec.partition("_")[0] in held.codecs):
            return suffix
    raise ArfxError(f"--codec {codec}: no such codec for this. {suggest(codec or '', _CODECS)}")


def choose(path: Path, frame: Frame, encoding: Encoding) -> Choice | None:
    """None where only the frame's alpha channel is in the way."""
    names = _candidates(path, frame, encoding)
    if frame.alpha is not None and container_for(path) is _MP4:  # it would drop VP9's silently
        return None
    for name in names:
        if layout := _layout(name, frame, lossless=encoding.lossless):
            encoder = "libx264rgb" if (name, layout) == ("h264", "rgb24") else _CODECS[name].encoder
            return Choice(encoder, layout, _options(path, name, frame, layout, encoding))
    if frame.alpha is not None:
        return None
    raise ArfxError(
        f"{path}: {encoding.codec or path.suffix} can't hold {frame.width} x {frame.height} "
        f"{pixel_format(frame)}{' without loss' * encoding.lossless}; "
        "a .mkv file with --codec ffv1 holds anything"
    )


def _candidates(path: Path, frame: Frame, encoding: Encoding) -> list[str]:
    names = list(container_for(path).codecs)
    if (asked := encoding.codec) is None:
        if encoding.lossless and "ffv1" in names and pixel_format(frame) != "yuv420p":
            return ["ffv1"]
        if frame.color.transfer != "srgb" and "hevc" in names:  # players expect HDR in HEVC
            names.insert(0, "hevc")
        return names
    if asked not in _CODECS:
        raise ArfxError(f"--codec {asked}: no such codec here. {suggest(asked, _CODECS)}")
    if (family := asked.partition("_")[0]) not in names:
        fitting = [suffix for suffix, held in CONTAINERS.items() if family in held.codecs]
        raise ArfxError(f"{path}: {asked} goes in a file that ends in {' or '.join(fitting)}")
    return [asked, "prores4444"] if asked == "prores" else [asked]


def _layout(name: str, frame: Frame, *, lossless: bool) -> str | None:
    """The pixel format in which this codec would hold the frame, if it can."""
    codec, own = _CODECS[name], pixel_format(frame)
    held = [layout.name for layout in av.Codec(codec.encoder, "w").video_formats or ()]
    held += ["rgb24"] if name == "h264" else []
    odd = bool(frame.width % 2 or frame.height % 2)
    exact = next((same for same in (own, *_SAME_VALUES.get(own, ())) if same in held), None)
    if codec.even and odd and frame.subsampling != (1, 1):
        exact = None
    if frame.alpha is not None and codec.alpha != "exact":
        return (
            None if lossless or (frame.color.transfer != "srgb" and name == "vp9") else codec.alpha
        )
    if lossless or codec.alpha == "exact":
        fallback = None if lossless else "rgba" if frame.alpha is not None else "rgb24"
        return None if codec.lossless is None else exact or fallback
    deep = frame.color.depth > 8 and (len(frame.planes) == 3 or name == "dnxhr")
    if codec.opaque:
        layout = codec.opaque[-1 if deep else 0]
        if odd and layout in ("nv12", "p010le"):
            return None
    else:
        # 4:2:0 plays everywhere, but H.264 and HEVC have none at odd sizes.
        layout = "yuv444p" if odd and codec.even else "yuv420p"
        layout += "10le" if deep and f"{layout}10le" in held else ""
    shallow = av.VideoFormat(layout).components[0].bits <= 8
    return None if shallow and frame.color.transfer != "srgb" and name != "gif" else layout


def _options(
    path: Path, name: str, frame: Frame, layout: str, encoding: Encoding
) -> dict[str, str]:
    codec = _CODECS[name]
    options = dict(codec.options)
    if encoding.crf is not None:
        if encoding.lossless or codec.crf is None:
            raise ArfxError(
                f"{path}: --crf does not apply to {'--lossless' if encoding.lossless else name}"
            )
        if not 0 <= encoding.crf <= codec.crf[1]:
            raise ArfxError(f"--crf {encoding.crf}: {name} takes 0 to {codec.crf[1]}")
    if encoding.lossless:
        options |= codec.lossless or {}
    elif codec.crf:
        crf = codec.crf[0] if encoding.crf is None else encoding.crf
        options |= dict.fromkeys(codec.crf_options, str(crf))
    if (preset := encoding.preset or DEFAULT_PRESET) not in PRESETS:
        raise ArfxError(f"--preset {preset}: no such preset. {suggest(preset, PRESETS)}")
    slowness = PRESETS.index(preset)
    if name in ("h264", "hevc"):
        options["preset"] = preset
        if frame.box.area > _LARGE and preset == DEFAULT_PRESET:
            key = f"{codec.encoder.removeprefix('lib')}-params"
            options[key] = ":".join(filter(None, (options.get(key), _FRUGAL[name])))
    elif name == "vp9":
        options |= {
            "deadline": "good" if slowness > 1 else "realtime",
            "cpu-used": str(max(7 - slowness, 0)),
        }
    elif name == "dnxhr":
        if frame.width < 256 or frame.height < 120:
            raise ArfxError(f"{path}: DNxHR needs at least 256 x 120 pixels")
        options["profile"] = "dnxhr_hq" if layout == "yuv422p" else "dnxhr_hqx"
    elif name.endswith("videotoolbox"):  # it has no constant quality on every Mac
        options["b"] = str(frame.width * frame.height * 8)
    return options
