"""Frames to the packets of one video stream."""

import math
import struct
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import cast

import av
from av.container import OutputContainer
from av.filter import Graph
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from arfx.media.codecs import QUICKTIME, Choice, holds_aspect
from arfx.media.convert import ColorTags, full_chroma, to_av
from arfx.media.demux import Packet
from arfx.media.frame import Frame
from arfx.media.source import Source
from arfx.media.standard import to_srgb
from arfx.media.video import Video

_PRECISE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP
_SCALER_MATRICES = {
    "bt601": Colorspace.ITU601,
    "bt709": Colorspace.ITU709,
    "bt2020": Colorspace.BT2020,
}
_GIF_UNIT = Fraction(1, 100)


class Encoder:
    def __init__(
        self,
        container: OutputContainer,
        choice: Choice,
        first: Frame,
        rate: Fraction,
        source: Source | None,
    ) -> None:
        self._gif = choice.encoder == "gif"
        self._rate = rate
        coarsest = source.time_base if source and source.time_base else Fraction(1, 1000)
        self._unit = _GIF_UNIT if self._gif else _time_base(coarsest, rate)
        # Matroska rounds times to the millisecond; editors want them back on the frame grid.
        self._rounding = 1e-3 if coarsest == Fraction(1, 1000) and source else 0
        self._count = 0
        self._began: float | None = None
        self._last: int | None = None
        self._durations: dict[int, int] = {}
        self._reformatter = VideoReformatter()

        options = dict(choice.options)
        if choice.encoder == "libx265" and isinstance(source, Video):
            options["x265-params"] += _light_levels(source.side_data)
        self.stream = cast(
            av.VideoStream,
            container.add_stream(
                choice.encoder,
                rate,
                options,
                width=first.width,
                height=first.height,
                time_base=self._unit,
            ),
        )
        context = self.stream.codec_context
        context.pix_fmt = choice.pixel_format
        context.thread_type = "AUTO"
        if source and source.pixel_aspect != 1 and holds_aspect(container.format.name, choice):
            context.sample_aspect_ratio = source.pixel_aspect
        if choice.encoder.startswith(("libx265", "hevc")) and container.format.name in QUICKTIME:
            context.codec_tag = "hvc1"  # Apple's players take no other
        self._tag(first, source)

    def _tag(self, first: Frame, source: Source | None) -> None:
        context, color = self.stream.codec_context, first.color
        tags = ColorTags.of(color)
        if source and source.color_tags and source.first.color == color:
            tags = source.color_tags
            # Left unspecified, a player's guess would go by the new size.
            if first.width != source.first.width or not tags.matrix:
                tags = tags._replace(matrix=ColorTags.of(color).matrix)
        if self._gif or cast(av.VideoFormat, context.format).is_rgb:
            tags, full_range = tags._replace(matrix=0), True
        elif color.matrix == "rgb":
            color = replace(color, matrix="bt2020" if color.primaries == "bt2020" else "bt709")
            tags, full_range = ColorTags.of(color), False
        else:
            # Editors read ProRes and DNxHR as limited range, whatever the tag says.
            full_range = color.full_range and context.name not in ("prores_ks", "dnxhd")
        self._matrix = None if tags.matrix == 0 else _SCALER_MATRICES[color.matrix]
        context.colorspace, context.color_primaries, context.color_trc = tags
        context.color_range = ColorRange.JPEG if full_range else ColorRange.MPEG

    def encode(self, frame: Frame, time: float) -> list["Packet[av.VideoStream]"]:
        picture = self._picture(frame)
        self._count += 1
        picture.pts, picture.time_base = self._ticks(time), self._unit
        return self._timed(self.stream.encode(picture), None)

    def finish(self, end: float | None) -> list["Packet[av.VideoStream]"]:
        packets = self.stream.encode(None)
        if self._count <= 2:  # too few to reorder; x265 then leaves the decoding time unset
            for packet in packets:
                packet.dts = packet.pts
        return self._timed(packets, end)

    def _ticks(self, time: float) -> int:
        if self._began is None:
            self._began = time
        on_grid = self._began + round((time - self._began) * self._rate) / self._rate
        ticks = round((on_grid if abs(on_grid - time) < self._rounding else time) / self._unit)
        if self._last is not None:
            ticks = max(ticks, self._last + 1)  # muxers refuse a repeated time
            self._durations[self._last] = ticks - self._last
        self._last = ticks
        return ticks

    def _timed(
        self, packets: list["Packet[av.VideoStream]"], end: float | None
    ) -> list["Packet[av.VideoStream]"]:
        """Without a duration, an MP4's last frame falls outside its edit list."""
        usual = max(round(1 / (self._rate * self._unit)), 1)
        if end is not None and self._last is not None:
            held = round(end / self._unit) - self._last
            self._durations[self._last] = held if held > 1.5 * usual else usual
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts or 0, usual)
        if len(self._durations) > 1000:  # encoders without delay never collect theirs
            del self._durations[next(iter(self._durations))]
        return packets

    def _picture(self, frame: Frame) -> av.VideoFrame:
        context = self.stream.codec_context
        if self._gif:
            return _with_palette(to_av(to_srgb(frame)))
        if "444" in (context.pix_fmt or "") and frame.subsampling != (1, 1):
            frame = full_chroma(frame)
        picture = to_av(frame)
        if (picture.format.name, picture.color_range) != (context.pix_fmt, context.color_range):
            picture = self._reformatter.reformat(
                picture,
                format=context.pix_fmt,
                dst_colorspace=self._matrix if frame.color.matrix == "rgb" else None,
                dst_color_range=context.color_range,
                interpolation=_PRECISE,
            )
        picture.colorspace = context.colorspace
        picture.color_primaries, picture.color_trc = context.color_primaries, context.color_trc
        return picture


def _time_base(coarsest: Fraction, rate: Fraction) -> Fraction:
    """Holds the source's times exactly, with room between them to part repeated ones."""
    ticks = math.lcm(coarsest.denominator, rate.numerator)
    if ticks > 1_000_000:
        ticks = min(coarsest.denominator, 1_000_000)
    return Fraction(1, ticks * math.ceil(10_000 / ticks))


def _with_palette(picture: av.VideoFrame) -> av.VideoFrame:
    """The best 256 colours for this picture alone, so that nothing need be held back."""
    graph = Graph()
    entry = graph.add_buffer(
        width=picture.width, height=picture.height, format=picture.format, time_base=_GIF_UNIT
    )
    split, use = graph.add("split"), graph.add("paletteuse", "dither=bayer:bayer_scale=4")
    clear = picture.format.name == "rgba"
    palette = graph.add("palettegen", f"reserve_transparent={int(clear)}")
    entry.link_to(split)
    split.link_to(use, 0, 0)
    split.link_to(palette, 1, 0)
    palette.link_to(use, 0, 1)
    use.link_to(graph.add("buffersink"))
    graph.configure()
    picture.pts = 0
    graph.vpush(picture)
    graph.vpush(None)
    return graph.vpull()


def _light_levels(side_data: Mapping[str, bytes]) -> str:
    """HDR10's static metadata as x265 parameters. The layouts are libavutil's structs."""
    parameters = ""
    if stored := side_data.get("MASTERING_DISPLAY_METADATA"):
        *numbers, has_primaries, has_luminance = struct.unpack_from("22i", stored)
        if has_primaries and has_luminance:
            values = [a / b for a, b in zip(numbers[::2], numbers[1::2], strict=True)]
            red, green, blue, white = (
                f"({round(values[at] * 50_000)},{round(values[at + 1] * 50_000)})"
                for at in (0, 2, 4, 6)
            )
            light = f"({round(values[9] * 10_000)},{round(values[8] * 10_000)})"
            parameters += f":master-display=G{green}B{blue}R{red}WP{white}L{light}"
    if stored := side_data.get("CONTENT_LIGHT_LEVEL"):
        parameters += ":max-cll={},{}".format(*struct.unpack_from("2I", stored))
    return parameters
