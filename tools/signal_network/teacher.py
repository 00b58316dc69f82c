"""Google's blendshape model, which labels the generated faces."""

import zipfile
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from arfx.geometry import Floats
from arfx.signals.names import BLENDSHAPES

# The landmarks it reads, from MediaPipe's face_blendshapes_graph.cc.
POINTS = np.array([
    0, 1, 4, 5, 6, 7, 8, 10, 13, 14, 17, 21, 33, 37, 39, 40, 46, 52, 53, 54, 55, 58, 61, 63, 65,
    66, 67, 70, 78, 80, 81, 82, 84, 87, 88, 91, 93, 95, 103, 105, 107, 109, 127, 132, 133, 136,
    144, 145, 146, 148, 149, 150, 152, 153, 154, 155, 157, 158, 159, 160, 161, 162, 163, 168, 172,
    173, 176, 178, 181, 185, 191, 195, 197, 234, 246, 249, 251, 263, 267, 269, 270, 276, 282, 283,
    284, 285, 288, 291, 293, 295, 296, 297, 300, 308, 310, 311, 312, 314, 317, 318, 321, 323, 324,
    332, 334, 336, 338, 356, 361, 362, 365, 373, 374, 375, 377, 378, 379, 380, 381, 382, 384, 385,
    386, 387, 388, 389, 390, 397, 398, 400, 402, 405, 409, 415, 454, 466, 468, 469, 470, 471, 472,
    473, 474, 475, 476, 477,
])  # fmt: skip


class Teacher:
    def __init__(self, bundle: Path) -> None:
        """`bundle` is face_landmarker.task."""
        with zipfile.ZipFile(bundle) as files:
            model = files.read("face_blendshapes.tflite")
        self._model = Interpreter(model_content=model, num_threads=1)
        self._model.allocate_tensors()
        self._input = self._model.get_input_details()[0]["index"]
        self._output = self._model.get_output_details()[0]["index"]

    def __call__(self, faces: Floats) -> Floats:
        """Rows of x, y pairs to rows of 52 scores. It has no tongueOut, which stays 0."""
        scores = np.zeros((len(faces), len(BLENDSHAPES)), np.float32)
        for row, face in zip(scores, faces.astype(np.float32), strict=True):
            self._model.set_tensor(self._input, face.reshape(1, -1, 2))
            self._model.invoke()
            row[:-1] = self._model.get_tensor(self._output)[1:]  # the first is "neutral"
        return scores
