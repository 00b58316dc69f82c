from arfx.plugin import Canvas, Effect, Face

from .lips import Lips
from .pigment import skin_color, white_on


class Lipstick(Effect):
    def setup(self, canvas: Canvas) -> None:
        self.lips = Lips(canvas, self.params.finish)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        white = white_on(face, skin_color(canvas.frame, face))
        self.lips.draw(canvas, face, self.params.color, self.params.strength, white)
