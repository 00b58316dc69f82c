"""Show what the face networks see, to find out why a face was missed.

\b
python demos/inside_the_networks.py clip.mp4 inside.mp4
python demos/inside_the_networks.py camera inside.mp4 --seconds 5
"""

import threading
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import click
import cv2
import numpy as np
from ai_edge_litert.schema_py_generated import BuiltinOperator, ModelT

from arfx.cli import options
from arfx.errors import ArfxError
from arfx.files import check_output
from arfx.geometry import Floats, Pixels, transform
from arfx.live.feed import Webcam
from arfx.media.frame import Frame
from arfx.media.reader import read_frames
from arfx.media.writer import VideoWriter
from arfx.models import store
from arfx.models.network import Network
from arfx.models.surgery import cut
from arfx.scene import Scene
from arfx.tracking.detector import near_face_detector, suppress
from arfx.tracking.faces import FaceTracker
from arfx.tracking.mesh import EYES, LIPS, SIDE, STRIDE, WINDOW_CELLS, AttentionMesh, window
from arfx.tracking.region import Region, crop, warp
from arfx.tracking.search import mesh_region
from arfx.tracking.sighting import face_region

PANEL, CAPTION = 320, 44  # pixels
FAINT, DETECTED = 0.1, 0.5  # the detector's scores
BACKGROUND, TEXT, GREEN = (22, 24, 30), (225, 228, 235), (110, 255, 140)
WINDOW_COLORS = (255, 110, 150), (90, 190, 255), (255, 200, 80)  # lips, right eye, left eye


class Inspector:
    def __init__(self) -> None:
        contents = store.load(store.FACE_NEAR)
        model = ModelT.InitFromPackedBuf(contents, 0)
        graph = model.subgraphs[0]

        def operators(kind: int) -> list[tuple[list[int], int]]:
            codes = [max(c.builtinCode, c.deprecatedBuiltinCode) for c in model.operatorCodes]
            return [
                (o.inputs, o.outputs[0]) for o in graph.operators if codes[o.opcodeIndex] == kind
            ]

        stored = {output: inputs[0] for inputs, output in operators(BuiltinOperator.DEQUANTIZE)}
        weights = graph.tensors[stored[operators(BuiltinOperator.CONV_2D)[0][0][1]]]
        kernels = model.buffers[weights.buffer].data.view(np.float16).reshape(weights.shape)
        self.kernels = mosaic(0.5 + kernels / (2 * abs(kernels).max((1, 2, 3), keepdims=True)))
        layers = [output for _, output in operators(BuiltinOperator.RELU)]
        self.layers = Network(cut(contents, [0], [layers[0], layers[11]]), (-1, 1))
        self.detector, self.mesh = near_face_detector(), AttentionMesh()

    def sheet(self, frame: Frame, scene: Scene) -> Pixels:
        view = Region.covering(frame)
        small = crop(frame, view, self.detector.side, black=True)
        first, deeper = map(activations, self.layers(small))
        scores, rows = self.detector.candidates(small, FAINT)
        kept = suppress(scores[scores > DETECTED], rows[scores > DETECTED])
        best = f"best score {scores.max():.2f}" if len(scores) else f"none above {FAINT}"

        tracked = crop(frame, view, PANEL, black=True)
        for face in scene.faces:
            dots(tracked, view.locate(face.landmarks, PANEL))
        if scene.faces:
            region = face_region(scene.faces[0].landmarks)
        elif len(scores):  # nothing was tracked, so show what the best candidate looked like
            region = mesh_region(self.detector.place(0, rows[scores.argmax()], view))
        else:
            region = view
        panels = [
            panel(tracked, f"Tracked: {len(scene.faces)}", "by all views and both detectors"),
            panel(self.kernels, "Near detector: first kernels", "24 of 5 x 5, in RGB"),
            panel(first, "Their activations", "edges and colours, 64 x 64"),
            panel(deeper, "Layer 12", "parts of faces, 16 x 16"),
            panel(boxes(small, scores, rows), f"Candidates: {best}", "blue is small, red large"),
            panel(boxes(small, *kept), "After suppression", f"{len(kept[0])} above {DETECTED}"),
            *self.mesh_panels(crop(frame, region, SIDE)),
        ]
        return np.vstack([np.hstack(panels[:4]), np.hstack(panels[4:])])

    def mesh_panels(self, picture: Pixels) -> list[Pixels]:
        outline, logit = self.mesh.outline(picture)
        landmarks = self.mesh.refine(outline)
        shown, zoom = enlarged(picture), PANEL / SIDE
        dots(shown, landmarks * zoom)
        strips, strip = [], (PANEL - 8, PANEL // 3 - 8)
        for head, color in zip([LIPS, *EYES], WINDOW_COLORS, strict=True):
            to_crop = window(head, outline) * (STRIDE * WINDOW_CELLS, STRIDE * WINDOW_CELLS, STRIDE)
            corners = transform(to_crop, np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])) * zoom
            cv2.polylines(shown, [corners.round().astype(np.int32)], True, color, 1, cv2.LINE_AA)
            inside = warp(picture, to_crop / (*strip, 1), strip)
            strips.append(cv2.copyMakeBorder(inside, 4, 4, 4, 4, cv2.BORDER_CONSTANT, value=color))
        return [
            panel(shown, "The mesh's crop", f"presence {logit:.0f}; below 0 is no face"),
            panel(np.vstack(strips), "Its attention windows", "lips, right eye, left eye"),
        ]


def mosaic(tiles: Floats) -> Pixels:
    """(N, side, side, ...) values from 0 to 1 as one square picture."""
    across = int(np.ceil(np.sqrt(len(tiles))))
    padding = [(0, across**2 - len(tiles)), (0, 1), (0, 1)] + [(0, 0)] * (tiles.ndim - 3)
    padded = np.pad((tiles * 255).astype(np.uint8), padding)
    return np.vstack([np.hstack(list(row)) for row in np.split(padded, across)])


def activations(layer: Floats) -> Pixels:
    maps = np.moveaxis(layer / (layer.max((0, 1)) + 1e-6), -1, 0)
    return cv2.applyColorMap(mosaic(maps), cv2.COLORMAP_INFERNO)[..., ::-1]


def boxes(picture: Pixels, scores: Floats | list[float], rows: Floats | list[Floats]) -> Pixels:
    shown = enlarged(picture)
    for score, row in zip(scores, rows, strict=True):
        centre, size = row[:2] * PANEL / len(picture)
        scale = np.interp(np.log2(size.max() / PANEL), (-4, 0), (20, 255))
        color = cv2.applyColorMap(np.full((1, 1), scale, np.uint8), cv2.COLORMAP_TURBO)[0, 0, ::-1]
        low, high = ((centre + side * size / 2).astype(int).tolist() for side in (-1, 1))
        cv2.rectangle(shown, low, high, color.tolist(), 2 if score > DETECTED else 1)
    return shown


def dots(picture: Pixels, points: Floats) -> None:
    for point in points[:, :2].astype(int).tolist():
        cv2.circle(picture, point, 0, GREEN)


def enlarged(picture: Pixels) -> Pixels:
    blocky = cv2.INTER_NEAREST if len(picture) < PANEL else cv2.INTER_AREA
    return cv2.resize(picture, (PANEL, PANEL), interpolation=blocky)


def panel(picture: Pixels, title: str, note: str) -> Pixels:
    framed = cv2.copyMakeBorder(
        enlarged(picture), CAPTION, 4, 4, 4, cv2.BORDER_CONSTANT, value=BACKGROUND
    )
    for text, row, size in (title, 19, 0.55), (note, 37, 0.45):
        cv2.putText(framed, text, (6, row), cv2.FONT_HERSHEY_SIMPLEX, size, TEXT, 1, cv2.LINE_AA)
    return framed


def frames_of(source: str) -> Generator[Frame, None, None]:
    return Webcam().frames(threading.Event()) if source == "camera" else read_frames(source)


@click.command(help=__doc__)
@click.argument("source")
@click.argument("out", type=options.FILE)
@click.option(
    "--seconds", type=options.TIME, default=20, show_default=True, help="Stop after this."
)
@options.overwrite
def main(source: str, out: Path, seconds: float, overwrite: bool) -> None:
    try:
        check_output(out, overwrite=overwrite, inputs=[Path(source)])
        inspector, start = Inspector(), None
        with (
            FaceTracker() as tracker,
            VideoWriter(out, overwrite=overwrite) as writer,
            closing(frames_of(source)) as frames,
        ):
            for frame in frames:
                now = frame.time or 0.0
                start = now if start is None else start
                if now - start > seconds:
                    break
                writer.write(inspector.sheet(frame, tracker.track(frame)), now - start)
    except ArfxError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
