"""Sum up the training clips as statistics.npz, which the generator draws on.

    python -m tools.signal_network.measure

Needs the test footage and ARFX_PEER_PYTHON. The file holds means and covariances only.
"""

from typing import Any

import cv2
import numpy as np

from arfx.geometry import Floats
from arfx.signals.names import INDEX
from arfx.signals.network import upright
from benchmarks.common import DATA, run_peer
from tools.signal_network import footage, mesh
from tools.signal_network.faces import STATISTICS
from tools.signal_network.teacher import POINTS, Teacher

SEED = 0
FRAMES_A_CLIP = 400
MOUTH_SHAPES = 24
RIDGE, LIP_RIDGE = 0.02, 0.2  # centimetres; compared by leaving out one training clip at a time
USUAL_GAP = 0.07  # centimetres
DISAGREEMENT = 0.4  # centimetres; past this, one tracker has lost the face
ACTIVE = ["jawOpen", "mouthSmileLeft", "mouthSmileRight", "mouthPucker", "eyeBlinkLeft"]


def in_head_space(landmarks: Floats) -> tuple[Floats, Floats]:
    """Tracked faces turned to the front and brought to the canonical size, and their yaw."""
    centre = mesh.STEADY @ mesh.CANONICAL
    faces = landmarks[:, POINTS] * (1, -1, -1)
    faces -= (mesh.STEADY @ faces)[:, None]
    u, strengths, vt = np.linalg.svd(faces.mT * mesh.STEADY @ (mesh.CANONICAL - centre))
    size = strengths.sum(axis=1) / (mesh.STEADY @ (mesh.CANONICAL - centre) ** 2).sum()
    turn = u @ vt
    return faces @ turn / size[:, None, None] + centre, np.arcsin(-turn[:, 2, 0])


def spread(samples: Floats, count: int) -> Floats:
    """Rows that, weighted by standard normal numbers, vary as the samples do."""
    _, strengths, axes = np.linalg.svd(samples.reshape(len(samples), -1), full_matrices=False)
    rows: Floats = axes[:count] * strengths[:count, None] / np.sqrt(len(samples))
    return rows.reshape(count, *samples.shape[1:])


def shape_statistics(teacher: Teacher, rng: np.random.Generator) -> dict[str, Any]:
    rests, changes, yaws = [], [], []
    for clip in footage.TRAINING_CLIPS:
        faces, yaw = in_head_space(np.array([seen for _, seen in footage.tracked(DATA / clip)]))
        effort = teacher(mesh.view(faces))[:, [INDEX[name] for name in ACTIVE]].sum(1) + abs(yaw)
        rest = faces[effort <= np.quantile(effort, 0.15)].mean(axis=0)
        rests.append((rest + mesh.mirrored(rest)) / 2)
        chosen = rng.permutation(len(faces))[:FRAMES_A_CLIP]
        changes += [faces[chosen] - rests[-1], mesh.mirrored(faces[chosen]) - rests[-1]]
        yaws += [yaw[chosen], -yaw[chosen]]
    change, yaw = np.concatenate(changes), np.concatenate(yaws)

    # The tracker's mesh does not turn quite rigidly.
    by_yaw = np.tensordot(yaw, change, 1) / (yaw @ yaw)
    change = (change - yaw[:, None, None] * by_yaw)[abs(yaw) < 0.6]

    mouths = (change * (mesh.CANONICAL[:, 1:2] < -2)).reshape(len(change), -1).astype(np.float32)
    cv2.setRNGSeed(SEED)
    stop = (cv2.TERM_CRITERIA_MAX_ITER, 30, 0.0)
    _, nearest, centres = cv2.kmeans(
        mouths, MOUTH_SHAPES, np.empty(0, np.int32), stop, 1, cv2.KMEANS_PP_CENTERS
    )
    shapes = centres.reshape(MOUTH_SHAPES, -1, 3)
    return {
        "rest": np.mean(rests, axis=0),
        "by_yaw": by_yaw,
        "mouth_shapes": shapes,
        "wobble": spread(change - shapes[nearest.ravel().astype(int)], 60),
    }


def gap_statistics(pairs: Floats) -> dict[str, Any]:
    """A ridge regression from our view of a face to MediaPipe's, and what it leaves unexplained."""
    views = upright(pairs, mesh.ANCHORS).astype(float)
    views = views[abs(views[:, 1] - views[:, 0]).mean(axis=1) < DISAGREEMENT]
    ours, gaps = views[:, 0], views[:, 1] - views[:, 0]
    # Pictures on which the trackers differ widely would otherwise decide the fit.
    weights = 1 / (((gaps - gaps.mean(axis=0)) ** 2).mean(axis=1) + USUAL_GAP**2)
    weights /= weights.sum()
    centred = ours - weights @ ours
    covariance, cross = centred.T * weights @ centred, centred.T * weights @ gaps
    slope, lip_slope = (
        np.linalg.solve(covariance + ridge**2 * np.eye(len(cross)), cross)
        for ridge in (RIDGE, LIP_RIDGE)
    )
    lips = np.isin(np.arange(len(cross)) // 2, mesh.LIPS)
    slope[:, lips] = lip_slope[:, lips]
    offset = weights @ (gaps - ours @ slope)
    return {
        "gap_slope": slope,
        "gap_offset": offset,
        "gap_noise": spread(
            (gaps - ours @ slope - offset) * np.sqrt(weights * len(ours))[:, None], 60
        ),
    }


def main() -> None:
    teacher = Teacher(DATA / "models" / "face_landmarker.task")
    found = shape_statistics(teacher, np.random.default_rng(SEED))
    found |= gap_statistics(np.concatenate(run_peer(footage.paired_landmarks, SEED)))
    found = {name: values.astype(np.float32) for name, values in found.items()}
    np.savez_compressed(STATISTICS, **found)


if __name__ == "__main__":
    main()
