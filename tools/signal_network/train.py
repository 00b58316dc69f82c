"""Train the signal network on generated faces.

python -m tools.signal_network.train face_landmarker.task
"""

from pathlib import Path

import click
import numpy as np

from arfx.geometry import Floats
from arfx.signals.names import BLENDSHAPES, SUPPORT, stem
from arfx.signals.network import LEVEL_NAMES, WEIGHTS, Network
from tools.signal_network import mesh
from tools.signal_network.faces import FaceGenerator
from tools.signal_network.fit import fit
from tools.signal_network.labels import label
from tools.signal_network.teacher import POINTS, Teacher

CHUNK = 2000
OUTPUTS = (*BLENDSHAPES, *LEVEL_NAMES)
EMPHASIS = {
    "eyeBlink": 3,
    "lipGap": 4,
    "jawOpen": 2,
    "mouthSmile": 2,
    "mouthFunnel": 4,
    "browInnerUp": 3,
    "mouthPucker": 2,
}


def examples(teacher: Teacher, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    faces = FaceGenerator(count, rng).generate()
    targets = label(faces, teacher(faces.theirs))
    return faces.ours.astype(np.float32), targets.astype(np.float32)


def train(teacher: Teacher, faces: int, epochs: int, seed: int) -> Network:
    rng = np.random.default_rng(seed)
    chunks = [examples(teacher, min(CHUNK, faces - done), rng) for done in range(0, faces, CHUNK)]
    inputs, targets = map(np.concatenate, zip(*chunks, strict=True))
    unsupported = np.array([SUPPORT.get(name) == "unsupported" for name in OUTPUTS])
    emphasis = (
        np.array([EMPHASIS.get(stem(name), 1) for name in OUTPUTS], np.float32) * ~unsupported
    )
    layers = fit(inputs, targets, emphasis, epochs, rng)
    layers[-1][1][unsupported] = -20  # which reads exactly 0
    return Network(POINTS, mesh.ANCHORS, tuple(layers))


@click.command(help=__doc__)
@click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--faces", default=300_000, show_default=True)
@click.option("--epochs", default=48, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--out", default=WEIGHTS, type=click.Path(dir_okay=False, path_type=Path))
def main(bundle: Path, faces: int, epochs: int, seed: int, out: Path) -> None:
    train(Teacher(bundle), faces, epochs, seed).save(out)


if __name__ == "__main__":
    main()
