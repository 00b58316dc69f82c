"""MediaPipe's FaceLandmarker, as its users run it. Start jobs with benchmarks.common.run_peer."""

import pickle
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from arfx.geometry import Floats
from arfx.media.frame import Frame
from benchmarks.common import DATA


class Peer:
    """Blendshapes and the matrix are on."""

    def __init__(self, max_faces: int = 1, *, video: bool = True) -> None:
        import mediapipe

        self._mediapipe, vision = mediapipe, mediapipe.tasks.vision
        options = vision.FaceLandmarkerOptions(
            mediapipe.tasks.BaseOptions(str(DATA / "models" / "face_landmarker.task")),
            running_mode=vision.RunningMode.VIDEO if video else vision.RunningMode.IMAGE,
            num_faces=max_faces,
            output_face_blendshapes=True,
            output_facial_transformation_matrixes=True,
        )
        self._landmarker = vision.FaceLandmarker.create_from_options(options)
        self._video, self._milliseconds = video, -1

    def detect(self, frame: Frame) -> Any:
        """The package's own result. This is the call to time."""
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, frame.to_rgb())
        if not self._video:
            return self._landmarker.detect(image)
        self._milliseconds = max(self._milliseconds + 1, round((frame.time or 0) * 1000))
        return self._landmarker.detect_for_video(image, self._milliseconds)

    def faces(self, frame: Frame) -> list[tuple[Floats, dict[str, float]]]:
        """For each face, (478, 3) landmarks in pixels and blendshapes by name."""
        result = self.detect(frame)
        scale = frame.width, frame.height, frame.width
        return [
            (
                np.array([(point.x, point.y, point.z) for point in points]) * scale,
                {shape.category_name: shape.score for shape in shapes},
            )
            for points, shapes in zip(result.face_landmarks, result.face_blendshapes, strict=True)
        ]

    def close(self) -> None:
        self._landmarker.close()


if __name__ == "__main__":
    exchange = Path(sys.argv[1])
    module, name, arguments = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(getattr(import_module(module), name)(*arguments)))
