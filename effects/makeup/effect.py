import numpy as np

from arfx import canonical
from arfx.geometry import Box
from arfx.plugin import Canvas, Effect, Face
from arfx.render.lips import Lips
from arfx.render.pigment import skin_color, white_on

from .eyes import Eyes
from .skin import Skin

# Only foundation reaches the forehead and the chin.
BROWS_TO_LIPS = np.flatnonzero(abs(canonical.VERTICES[:, 1]) < 0.06)


class Makeup(Effect):
    def setup(self, canvas: Canvas) -> None:
        self.skin = Skin(canvas, self.params)
        self.eyes = Eyes(canvas, self.params)
        self.lips = Lips(canvas, self.params.lip_finish)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        painted = face.landmarks if self.params.foundation else face.landmarks[BROWS_TO_LIPS]
        canvas.load_camera(Box.around(painted, 3 * canvas.camera.millimetre(face.pose) + 2))
        skin = skin_color(canvas.frame, face)
        white = white_on(face, skin)
        self.skin.draw(canvas, face, skin, white)
        self.eyes.draw(canvas, face, skin, white)
        self.lips.draw(canvas, face, self.params.lip_color.linear, self.params.lipstick, white)
