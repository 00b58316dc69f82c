"""What a rendering is written as: a video, a still or numbered pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from arfx.errors import ArfxError
from arfx.files import check_output
from arfx.media.codecs import CONTAINERS, Encoding, choose, container_for, holds_aspect
from arfx.media.convert import full_chroma, resized
from arfx.media.frame import Frame
from arfx.media.picture_writer import (
    FOLDER_PATTERN,
    Write,
    check_sequence,
    write_sequence,
    write_still,
)
from arfx.media.pictures import is_numbered
from arfx.media.source import Source
from arfx.media.standard import flattened, is_srgb, square_size, to_srgb
from arfx.media.stills import FORMATS, HOLD_ALPHA, HOLD_EXACTLY
from arfx.media.writer import VideoWriter, choose_for


@dataclass(frozen=True)
class Output:
    path: Path
    source: Source
    encoding: Encoding
    overwrite: bool = False
    start: float | None = None
    end: float | None = None
    keep_location: bool = False

    @property
    def pattern(self) -> Path | None:
        """The name of numbered pictures. For a still, a percent sign is only a character."""
        if self.source.is_still:
            return None
        if (
            self.path.is_dir() and self.path.suffix.lower() not in CONTAINERS
        ) or not self.path.suffix:
            return self.path / FOLDER_PATTERN
        return self.path if is_numbered(self.path) else None

    @property
    def is_video(self) -> bool:
        return self.pattern is None and self.path.suffix.lower() in CONTAINERS

    @property
    def folder(self) -> Path:
        """An existing folder on the output's disk."""
        parent = (self.pattern or self.path).parent
        return parent if parent.is_dir() else parent.parent

    def check(self) -> None:
        """Refuse what can't work before the long part begins."""
        path, source, encoding = self.pattern or self.path, self.source, self.encoding
        if self.pattern:
            check_sequence(self.pattern, source, overwrite=self.overwrite)
        else:
            check_output(path, overwrite=self.overwrite, inputs=source.files)
        if encoding.lossless and (change := self._change_of_colour()):
            raise ArfxError(f"{path}: it can't hold the source's {change} without loss")
        if self.is_video:
            choose_for(path, replace(source.first, alpha=None), encoding)
            return
        kind = FORMATS.get(path.suffix.lower())
        if source.is_still and kind is None:
            raise ArfxError(f"{path}: a picture's name must end in one of {', '.join(FORMATS)}")
        if not source.is_still and not self.pattern:
            raise ArfxError(
                f"{path}: a video's name must end in one of {', '.join(CONTAINERS)}; "
                "for pictures, name a folder or a pattern such as frame_%04d.png"
            )
        if encoding.codec or encoding.crf is not None or encoding.preset:
            raise ArfxError(f"{path}: --codec, --crf and --preset are for videos, not pictures")
        deep = source.first.color.depth > 8
        if encoding.lossless and (kind not in HOLD_EXACTLY or (deep and kind in ("WEBP", "BMP"))):
            raise ArfxError(f"{path}: this format can't hold the picture without loss; write .png")

    def _change_of_colour(self) -> str | None:
        color, suffix = self.source.first.color, (self.pattern or self.path).suffix.lower()
        if not self.is_video and (color.transfer, color.primaries) != ("srgb", "bt709"):
            return "HDR or wide colours"
        if (self.is_video or suffix == ".bmp") and not is_srgb(self.source.icc_profile):
            return "colour profile"
        return None

    def holds_alpha(self, frame: Frame) -> bool:
        if not self.is_video:
            return FORMATS[(self.pattern or self.path).suffix.lower()] in HOLD_ALPHA
        return choose(self.path, with_alpha(frame), self.encoding) is not None

    @contextmanager
    def open(self, *, alpha: bool) -> Iterator[Write]:
        """Without `alpha`, what transparency the source has is laid on white; a GIF keeps it."""
        keep = alpha or self.path.suffix.lower() == ".gif"
        stretch = self._must_stretch(alpha)

        def prepare(frame: Frame) -> Frame:
            if stretch:
                frame = resized(frame, *square_size(frame, self.source.pixel_aspect))
            if frame.alpha is not None and not keep:
                self.source.note(f"{self.path.name} can't hold its transparency, so that is white")
                frame = flattened(frame)
            if self.is_video and self.source.icc_profile:
                frame = to_srgb(frame, self.source.icc_profile)
            return with_alpha(frame) if alpha else frame

        with self._writer() as write:
            yield lambda frame: write(prepare(frame))

    def _must_stretch(self, alpha: bool) -> bool:
        source = self.source
        if source.pixel_aspect == 1:
            return False
        if self.is_video:
            first = with_alpha(source.first) if alpha else replace(source.first, alpha=None)
            choice = choose(self.path, first, self.encoding)
            if choice and holds_aspect(container_for(self.path).muxer, choice):
                return False
        fate = "they will show out of shape" if self.encoding.lossless else "they were made square"
        source.note(f"{self.path.name} can't say that its pixels are not square, so {fate}")
        return not self.encoding.lossless

    @contextmanager
    def _writer(self) -> Iterator[Write]:
        lossless, overwrite = self.encoding.lossless, self.overwrite
        if self.pattern:
            with write_sequence(
                self.pattern, self.source, overwrite=overwrite, lossless=lossless
            ) as write:
                yield write
        elif self.is_video:
            with VideoWriter(
                self.path,
                encoding=self.encoding,
                overwrite=overwrite,
                source=self.source,
                start=self.start,
                end=self.end,
                keep_location=self.keep_location,
            ) as writer:
                yield writer.write
        else:
            with write_still(
                self.path,
                self.source,
                overwrite=overwrite,
                lossless=lossless,
                keep_location=self.keep_location,
            ) as write:
                yield write


def with_alpha(frame: Frame) -> Frame:
    if frame.alpha is not None:
        return frame
    opaque = np.full((frame.height, frame.width), frame.color.peak, frame.color.dtype)
    return replace(frame, alpha=opaque)


def side_by_side(before: Frame, after: Frame) -> Frame:
    if before.color != after.color:
        before, after = (to_srgb(frame, deep=before.color.depth > 8) for frame in (before, after))
    if before.width % before.subsampling[0]:  # the seam would split a chroma sample
        before, after = full_chroma(before), full_chroma(after)
    planes = tuple(np.hstack(pair) for pair in zip(before.planes, after.planes, strict=True))
    if before.alpha is None and after.alpha is None:
        return replace(after, planes=planes)
    alphas = [frame.alpha for frame in map(with_alpha, (before, after)) if frame.alpha is not None]
    return replace(after, planes=planes, alpha=np.hstack(alphas))
