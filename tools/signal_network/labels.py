"""What the network should say about a generated face."""

import numpy as np

from arfx.geometry import Floats
from arfx.signals.names import BLENDSHAPES, stem
from arfx.signals.network import (
    FURTHEST_LOOK,
    HIGHEST_BROW,
    LEVEL_NAMES,
    WIDEST_EYE,
    WIDEST_GAP,
    WIDEST_MOUTH,
)
from tools.signal_network import mesh
from tools.signal_network.faces import Faces

# The teacher reads these better than the rig draws them.
TAUGHT_LEVELS = ("jawOpen", "mouthSmile", "eyeSquint")


def label(faces: Faces, taught: Floats) -> Floats:
    """A row of scores and levels for each face, given the teacher's scores."""
    scores = dict(zip(BLENDSHAPES, taught.T, strict=True))
    levels = scores | _drawn(faces, scores) | _looks(faces.amounts) | _lengths(faces.shape)
    for name in "mouthDimpleLeft", "mouthDimpleRight":  # the teacher sees dimples in an open mouth
        levels[name] = scores[name] * (1 - 2 * levels["lipGap"]).clip(0)
    scores |= _derived(scores)
    levels |= _derived(levels | {name: scores[name] for name in ("browDownLeft", "browDownRight")})
    return np.column_stack([*scores.values(), *(levels[name] for name in LEVEL_NAMES)]).clip(0, 1)


def _drawn(faces: Faces, scores: dict[str, Floats]) -> dict[str, Floats]:
    """The rig's own amounts: the teacher hardly sees a frown or a jaw moved aside."""
    return {
        name: np.maximum(amount, scores[name] * faces.real_mouth)
        for name, amount in faces.amounts.items()
        if name in scores and stem(name) not in TAUGHT_LEVELS
    }


def _looks(amounts: dict[str, Floats]) -> dict[str, Floats]:
    levels = {}
    for side, sign in mesh.SIDES.items():
        out, up = sign * amounts["lookLeft"] - amounts["lookIn"], amounts["lookUp"]
        for way, distance in {"Out": out, "In": -out, "Up": up, "Down": -up}.items():
            levels[f"eyeLook{way}{side.title()}"] = distance / FURTHEST_LOOK
    return levels


def _lengths(shape: Floats) -> dict[str, Floats]:
    """Lengths grow evenly with an expression, so an offset and a gain fit them to anyone."""
    levels = {
        "lipGap": mesh.lip_gap(shape) / WIDEST_GAP,
        "mouthPucker": 1 - mesh.mouth_width(shape) / WIDEST_MOUTH,
        "browInnerUp": np.zeros(len(shape)),
    }
    for side in mesh.SIDES:
        openness = mesh.aperture(shape, side) / WIDEST_EYE
        inner, arch = np.divide(mesh.brow_heights(shape, side), HIGHEST_BROW)
        own = {
            "eyeBlink": 1 - openness,
            "eyeWide": openness,
            "browDown": 1 - inner,
            "browOuterUp": arch,
        }
        levels |= {name + side.title(): level for name, level in own.items()}
        levels["browInnerUp"] += inner / 2
    return levels


def _derived(values: dict[str, Floats]) -> dict[str, Floats]:
    """Two movements that the teacher never reports, from those that come with them."""
    derived = {}
    for side in "Left", "Right":
        smile, squint, lip, brow = (
            values[name + side] for name in ("mouthSmile", "eyeSquint", "mouthUpperUp", "browDown")
        )
        derived[f"cheekSquint{side}"] = np.sqrt(smile * squint)
        derived[f"noseSneer{side}"] = np.sqrt(lip * brow) * (1 - smile)
    return derived
