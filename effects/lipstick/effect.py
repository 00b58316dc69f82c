from arfx.plugin import Canvas, Effect, Face
from arfx.render.lips import Lips
from arfx.render.pigment import skin_color, white_on


class Lipstick(Effect):
    def setup(self, canvas: Canvas) -> None:
        self.lips = Lips(canvas, self.params.finish)

    def draw_face(self, canvas: Canvas, face: Face) -> None:
        white = white_on(face, skin_color(canvas.frame, face))
        self.lips.draw(canvas, face, self.params.color.linear, self.params.strength, white)
