"""Writing a track file, and reading one back for the footage it was made from."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TextIO

import msgspec

from arfx.errors import ArfxError
from arfx.media.source import Source, is_before, is_past
from arfx.media.standard import square_size
from arfx.offline.spool import Spool
from arfx.offline.track_format import VERSION, Header, Line, Stretch, Versioned, to_line, to_scene
from arfx.scene import Scene

_LONGEST_LINE = 32_000_000  # characters; a face takes about 15,000
# Containers round times differently, and a track file outlives a remux.
_SAME_TIME = 0.002


def write_tracks(
    path: Path,
    source: Source,
    scenes: Spool[Scene],
    *,
    holds: frozenset[str],
    start: float | None,
    end: float | None,
) -> None:
    header = Header(
        VERSION,
        source.first.width,
        source.first.height,
        None if source.is_still else str(source.rate),
        str(source.pixel_aspect),
        source.fingerprint(),
        start,
        end,
        len(scenes),
        tuple(sorted(holds)),
    )
    stretch = _stretch(source)
    with path.open("wb") as file:
        file.write(msgspec.json.encode(header) + b"\n")
        for number, scene in enumerate(scenes):
            file.write(msgspec.json.encode(to_line(number, scene, stretch, holds)) + b"\n")


class TrackFile:
    def __init__(self, path: Path, source: Source) -> None:
        self.path, self._source = path, source
        with closing(self._lines()) as lines:
            number, text = next(lines, (1, ""))
        with self._blaming(number):
            if (version := msgspec.json.decode(text, type=Versioned).version) > VERSION:
                raise ArfxError(f"{path}: a version {version} track file needs a newer arfx")
            self._header = header = msgspec.json.decode(text, type=Header)
        self.holds = frozenset(header.holds)
        size = source.first.width, source.first.height
        if (header.width, header.height) != size:
            raise self._other_footage(f"it is for {header.width} x {header.height} frames")
        if header.footage is not None and header.footage != source.fingerprint():
            raise self._other_footage("the pictures differ")

    def check_covers(self, start: float | None, end: float | None) -> None:
        header = self._header
        if is_before(start or 0, header.start) or (
            header.end is not None and (end is None or is_before(header.end, end))
        ):
            until = "" if header.end is None else f" --end {header.end:g}"
            raise ArfxError(
                f"{self.path}: covers only --start {header.start or 0:g}{until}; "
                "render that part, or track the whole"
            )

    def scenes(self, start: float | None, end: float | None) -> Generator[Scene, None, None]:
        source = self._source
        size, stretch = square_size(source.first, source.pixel_aspect), _stretch(source)
        decoder = msgspec.json.Decoder(Line)
        with closing(self._lines()) as lines:
            next(lines)
            for number, text in lines:
                with self._blaming(number):
                    line = decoder.decode(text)
                    if line.time is not None and is_past(line.time, end):
                        return
                    if line.time is not None and is_before(line.time, start):
                        continue
                    scene = to_scene(line, size, stretch)
                yield scene

    def check_match(self, scene: Scene | None, time: float | None) -> Scene:
        """`scene` is the file's next, and `time` that of the footage's next frame."""
        if scene is None:
            raise ArfxError(f"{self.path}: cut off; it has no line for {time or 0:.2f} s")
        if abs((scene.time or 0) - (time or 0)) > _SAME_TIME:
            raise self._other_footage(f"it has {scene.time} s where the footage has {time} s")
        return scene

    def check_ended(self, scene: Scene | None) -> None:
        if scene is not None:
            raise self._other_footage(f"it goes on at {scene.time} s, after the footage ends")

    def _other_footage(self, reason: str) -> ArfxError:
        return ArfxError(f"{self.path}: made from other footage than {self._source.path}: {reason}")

    def _lines(self) -> Generator[tuple[int, str], None, None]:
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                yield from self._numbered(file)
        except UnicodeDecodeError as error:
            raise ArfxError(f"{self.path}: not a track file: it is not UTF-8 text") from error
        except OSError as error:
            raise ArfxError(f"{self.path}: {error.strerror}") from error

    def _numbered(self, file: TextIO) -> Iterator[tuple[int, str]]:
        for number, text in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            if len(text) == _LONGEST_LINE:
                raise ArfxError(f"{self.path}: line {number} is above the limit of 32 MB")
            if not text.isspace():
                yield number, text

    @contextmanager
    def _blaming(self, number: int) -> Iterator[None]:
        try:
            yield
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise ArfxError(
                f"{self.path}: line {number} is not valid in a track file: {error}"
            ) from error


def _stretch(source: Source) -> Stretch:
    width, height = square_size(source.first, source.pixel_aspect)
    return width / source.first.width, height / source.first.height
