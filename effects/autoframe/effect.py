from dataclasses import replace

import cv2
import numpy as np

from arfx.geometry import Floats, Pixels
from arfx.plugin import Canvas, Effect, Frame, Scene
from arfx.scene import Mask

from .shots import Operator


class Autoframe(Effect):
    def setup(self, canvas: Canvas) -> None:
        self.operator = Operator()

    def process(self, frame: Frame, scene: Scene) -> tuple[Frame, Scene]:
        x, y, side = self.operator.shot(scene, self.params.zoom, self.params.size, self.params.pace)
        if side >= 1:
            return frame, scene
        corner = np.array([x, y]) - side / 2

        def enlarge(plane: Pixels) -> Pixels:
            # Not a crop and a resize: whole pixels would make a slow move judder.
            size = plane.shape[1::-1]
            affine = np.c_[np.eye(2) * side, corner * size + (side - 1) / 2]
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(plane, affine, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

        return frame.map(enlarge), _zoomed(scene, corner * (frame.width, frame.height), 1 / side)


def _zoomed(scene: Scene, corner: Floats, scale: float) -> Scene:
    def points(landmarks: Floats) -> Floats:
        return np.asarray((landmarks - np.append(corner, 0)) * scale)

    def mask(old: Mask | None) -> Mask | None:
        return old and Mask(old.values, (old.to_frame - np.c_[np.zeros((2, 2)), corner]) * scale)

    faces = (
        replace(face, landmarks=points(face.landmarks), occlusion=mask(face.occlusion))
        for face in scene.faces
    )
    hands = (replace(hand, landmarks=points(hand.landmarks)) for hand in scene.hands)
    return replace(scene, faces=tuple(faces), hands=tuple(hands), person=mask(scene.person))
