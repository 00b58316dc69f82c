"""A source's frames, decoded ahead on another thread."""

from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from arfx.media.frame import Frame
from arfx.media.source import Source
from arfx.media.standard import StandardView
from arfx.offline.threads import ahead


class Decoded(NamedTuple):
    stored: Frame
    shown: Frame  # in square pixels and sRGB, which scenes are measured in


def decode(
    source: Source, start: float | None, end: float | None
) -> Generator[Decoded, None, None]:
    def both_forms() -> Generator[Decoded, None, None]:
        view = StandardView(source)
        with closing(source.frames(start, end)) as frames:
            yield from (Decoded(frame, view.show(frame)) for frame in frames)

    return ahead(both_forms(), heavy=source.is_heavy)
