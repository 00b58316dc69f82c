"""Making every picture of a video progressive, and of the size and format of its first."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

import av
from av.filter import Graph

Timed = tuple[av.VideoFrame, float]


class Conformer:
    def __init__(self, model: av.VideoFrame, note: Callable[[str], None]) -> None:
        self._model, self._note = model, note
        self._layout = _layout(model)
        self._interlaced = False
        self._graph: Graph | None = None
        self._times: deque[float] = deque()  # the filters give one picture for each that goes in

    def conform(self, pictures: Iterable[Timed]) -> Iterator[Timed]:
        for count, (picture, time) in enumerate(pictures):
            layout = _layout(picture)
            if layout != self._layout or (picture.interlaced_frame and not self._interlaced):
                yield from self._filter(None)
                self._layout = layout
                self._interlaced |= picture.interlaced_frame
                self._graph = self._build(picture)
            if self._graph is None:
                yield picture, time
            else:
                picture.pts = count
                self._times.append(time)
                yield from self._filter(picture)
        yield from self._filter(None)

    def _filter(self, picture: av.VideoFrame | None) -> Iterator[Timed]:
        if self._graph is None:
            return
        self._graph.vpush(picture)
        while True:
            try:
                filtered = self._graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                return
            yield filtered, self._times.popleft()

    def _build(self, picture: av.VideoFrame) -> Graph | None:
        model = self._model
        size = f"{model.width}:{model.height}"
        filters = []
        if self._interlaced:
            self._note("interlaced frames were deinterlaced")
            filters.append(("bwdif", "mode=send_frame:deint=interlaced"))
        if _layout(picture) != _layout(model):
            self._note(f"its format changes; all is fitted to {model.width} x {model.height}")
            color = f"out_range={model.color_range}:out_color_matrix={model.colorspace}"
            fit = "force_original_aspect_ratio=decrease:force_divisible_by=2"
            if abs(picture.width * model.height / (picture.height * model.width) - 1) < 0.02:
                filters.append(("scale", f"{size}:{color}"))
            else:
                filters += [("scale", f"{size}:{color}:{fit}"), ("pad", f"{size}:-1:-1")]
        if not filters:
            return None
        graph = Graph()
        width, height, name, color_range, matrix = _layout(picture)
        entry = (
            f"video_size={width}x{height}:pix_fmt={name}:range={color_range}:colorspace={matrix}"
        )
        graph.link_nodes(
            graph.add("buffer", f"{entry}:time_base={picture.time_base or Fraction(1, 25)}"),
            *(graph.add(*step) for step in filters),
            graph.add("format", model.format.name),
            graph.add("buffersink"),
        ).configure()
        return graph


def _layout(picture: av.VideoFrame) -> tuple[int, int, str, int, int]:
    return (
        picture.width,
        picture.height,
        picture.format.name,
        picture.color_range,
        picture.colorspace,
    )
