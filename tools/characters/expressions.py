"""The morph targets of the lower face, as smooth fields round the mouth."""

import numpy as np

from arfx.geometry import Floats
from tools.characters.eyes import Eye
from tools.characters.mesh import MIRROR, Morphs, ramp, spot, vectors
from tools.characters.mouth import Mouth


def lower_face(mouth: Mouth, eye: Eye, points: Floats, anchors: Floats) -> Morphs:
    """Offsets for `points`, weighted by where their `anchors` lie on the face."""
    fields = _Fields(mouth, eye, anchors)
    right = _Fields(mouth, eye, anchors * MIRROR).left_side()
    morphs = fields.middle() | fields.left_side()
    morphs |= {name.replace("Left", "Right"): move * MIRROR for name, move in right.items()}
    jaw = mouth.jaw_moves(points)
    # Closing the lips over an open jaw undoes the jaw's pull on them.
    morphs["mouthClose"] = jaw["jawOpen"] * ((0.3 - fields.jaw) * fields.lips)[:, None]
    for name, move in jaw.items():
        morphs[name] = move * fields.jaw[:, None] + morphs.get(name, 0)
    return {name: move * fields.free[:, None] for name, move in morphs.items()}


class _Fields:
    def __init__(self, mouth: Mouth, eye: Eye, anchors: Floats) -> None:
        self.mouth = mouth
        self.x, y, z = anchors.T
        self.gap = y - mouth.line(self.x)
        self.across = self.x / mouth.half_width
        self.place = vectors(self.x, self.gap)
        # Elliptic coordinates with foci at the corners of the mouth. `side` runs from 1 on the
        # upper lip to -1 on the lower, and is smooth everywhere but across the opening.
        elliptic = np.arccosh(self.across + 1j * self.gap / mouth.half_width)
        self.side = np.sin(elliptic.imag)
        self.away = np.sinh(elliptic.real) * mouth.half_width
        self.lips = ramp(3.6, 0.3, self.away)
        self.upper = np.maximum(self.side, 0) * ramp(2.6, 0.3, self.away)
        self.lower = np.maximum(-self.side, 0) * ramp(3.6, 0.5, self.away)
        self.jaw = np.where(self.side < 0, 0.3 + 0.7 * np.sin(-self.side * np.pi / 2), 0.0)
        self.jaw += np.where(self.side < 0, 0, 0.3 * (1 - self.side) ** 3.6)
        from_eye = (vectors(np.abs(self.x), y) - eye.centre) / (eye.half_width, eye.below)
        self.free = ramp(1.0, 2.6, np.linalg.norm(from_eye, axis=-1))
        self.free *= ramp(-6, 1.5, z) * ramp(eye.centre[1] + 1, eye.centre[1] - 2, y)
        self.cheek = spot(vectors(self.x, y), (eye.centre[0] + 0.9, mouth.level + 2.4), 2.7)
        middle, corner = mouth.clay.front(vectors([0, mouth.half_width], mouth.level))[:, 2]
        self.slope = min(2 * (middle - corner) / mouth.half_width, 1.0)

    def slide(self, dx: Floats | float, dy: Floats | float, dz: Floats | float = 0.0) -> Floats:
        """A move that follows the curve of the teeth."""
        return vectors(dx, dy, dz - self.slope * np.clip(self.across, -1.3, 1.3) * dx)

    def left_side(self) -> Morphs:
        width, upper, lower, cheek = self.mouth.half_width, self.upper, self.lower, self.cheek
        half = ramp(-0.8, 0.8, self.across)
        reach = spot(self.place, (width, 0), (np.inf, 3)) * ramp(width + 5, width, self.x)
        pull = np.clip(self.across, 0, None)
        pull = np.where(pull < 1, pull, 1.3 - 0.3 * np.exp((1 - pull) / 0.3))
        stretch, corner = reach * pull * ramp(-0.2, 0.4, pull), reach * pull**2.3
        droop = 0.7 + self.mouth.rises[-1]  # past the smile that the mouth has at rest
        nostril = spot(self.place, (1.5, 3.2), (1.6, 1.8))
        return {
            "mouthSmileLeft": self.slide(
                0.9 * stretch + 0.25 * cheek,
                0.85 * corner + 0.36 * cheek,
                0.33 * cheek - 0.1 * corner,
            ),
            "mouthFrownLeft": self.slide(0.05 * stretch, -droop * corner + 0.15 * self.lips * half),
            "mouthDimpleLeft": self.slide(0.4 * stretch, 0.1 * corner, -0.15 * corner),
            "mouthStretchLeft": self.slide(0.7 * stretch, -0.4 * corner - 0.15 * lower * half),
            "mouthUpperUpLeft": vectors(0, 0.65 * upper * half, 0.05 * upper * half),
            "mouthLowerDownLeft": vectors(0, -0.8 * lower * half, 0),
            "mouthPressLeft": self.slide(0.15 * stretch, -0.25 * self._lip_height() * half),
            "mouthLeft": self.slide(1.2 * ramp(5, 0, self.away), 0.15 * corner),
            "cheekSquintLeft": vectors(0, 0.3 * cheek, 0.18 * cheek),
            "noseSneerLeft": vectors(0, 0.45 * nostril, 0.1 * nostril),
        }

    def middle(self) -> Morphs:
        upper, lower, lips = self.upper, self.lower, self.lips
        inward = -self.mouth.half_width * np.tanh(self.across) * ramp(5.5, 0, self.away)
        level = (self.mouth.line(self.x) - self.mouth.line(0 * self.x)) * lips
        inward *= ramp(3.4, 0.6, np.abs(self.gap))  # spares the nose and the chin
        # A lower lip that fits a W-shaped upper one drops as a plain curve.
        peak = (self.mouth.rises[0] - min(self.mouth.rises)) * np.exp(-((self.across / 0.25) ** 2))
        hole = 0.42 - 0.25 * self.mouth.fullness  # thin lips show a pucker only by opening
        pout = self._lip_height()
        rim = ramp(1.6, 0.2, self.away) * np.abs(self.side)
        puff = spot(vectors(np.abs(self.x), self.gap), (self.mouth.half_width + 3, 1.4), 3.0)
        ahead = 1 - 0.6 * self.slope * np.minimum(np.abs(self.across), 1)
        return {
            "jawOpen": self.slide(0.03 * inward, 0.3 * upper - 0.9 * peak * lower),
            "mouthPucker": self.slide(
                0.54 * inward, 0.35 * pout + hole * (upper - lower) - level, 0.85 * lips * ahead
            ),
            "mouthFunnel": self.slide(
                0.17 * inward,
                0.35 * upper - 0.42 * lower - 0.6 * level,
                0.3 * lips * ahead + 0.4 * rim,
            ),
            "mouthRollUpper": vectors(0, -0.45 * np.maximum(pout, 0), -0.25 * rim * upper),
            "mouthRollLower": vectors(0, -0.45 * np.minimum(pout, 0), -0.3 * rim * lower),
            "mouthShrugUpper": vectors(0, 0.2 * lips * np.abs(self.side), 0.2 * upper),
            "mouthShrugLower": vectors(0, 0.25 * lips * np.abs(self.side), 0.35 * lower),
            "cheekPuff": vectors(1.5 * puff * np.tanh(self.across), 0, 1.2 * puff + 0.2 * lips),
            "tongueOut": vectors(0, 0.1 * upper - 0.5 * lower, 0),
        }

    def _lip_height(self) -> Floats:
        """Signed distance from the seam, fading out beyond the lips."""
        height: Floats = self.gap * ramp(2.2, 0.3, self.away) * self.side**2
        return height
