"""Makes any model of glasses wearable: upright, in true size, with temples that bend.

A fitted pair is in metres with head space's axes. Its origin is on the back of the bridge, level
with the pupils.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Floats, Ints, transform
from arfx.gltf.load import load_model
from arfx.gltf.model import Mesh, Model, Morph, Node, Primitive
from arfx.gltf.rotation import affine

HINGE_Z, EAR_Z = -0.016, -0.096  # the temples bend between these
TEMPLE_END = -0.112  # always behind the ear: shorter temples are stretched, longer ones cut
_USUAL_WIDTH, _REAL_WIDTHS = 0.14, (0.11, 0.165)
_UNITS = (1, 0.01, 0.001, 0.0254)  # metres, centimetres, millimetres, inches
_PUPIL_HEIGHT = 0.59  # of the way up the lens
_PAD_DEPTH = 0.0075
_SAMPLES = 60_000
_BENDS = ("left_out", "left_up", "right_out", "right_up")


class Surface(NamedTuple):
    """Points spread evenly over a model."""

    points: Floats
    materials: Ints


class Pair(NamedTuple):
    model: Model  # one mesh; its morphs move each temple by a metre at the ear
    surface: Surface
    width: float  # of the front
    at_ear: tuple[float, float] | None  # where the left temple crosses EAR_Z, if there is one


def _bend_share(z: Floats) -> Floats:
    """How much of a temple's movement at the ear shows at each depth."""
    return np.maximum((z - HINGE_Z) / (EAR_Z - HINGE_Z), 0)


def load_pair(path: Path, *, fitted: bool = False) -> Pair:
    """`fitted` says that the file is already placed as this module describes."""
    model = load_model(path)
    primitives = _flattened(model)
    try:
        surface = _sample(primitives)
        matrix = np.eye(4) if fitted else _placement(surface.points)
    except ArfxError as error:
        raise ArfxError(f"{path}: cannot be worn as glasses: {error}") from None
    points = transform(matrix, surface.points)
    reach = -points[:, 2].min()
    has_temples = reach > 0.05
    stretch = max(-TEMPLE_END - reach, 0) / (reach + HINGE_Z) if has_temples else 0

    def placed(positions: Floats) -> Floats:
        positions = transform(matrix, positions)
        positions[:, 2] += stretch * np.minimum(positions[:, 2] - HINGE_Z, 0)
        return positions.astype(np.float32)

    turn = matrix[:3, :3] / np.linalg.norm(matrix[0, :3])
    moved = [
        replace(p, positions=placed(p.positions), normals=p.normals @ turn.T) for p in primitives
    ]
    mesh = Mesh(path.stem, tuple(map(_bendable, moved)), _BENDS)
    points = placed(surface.points)
    crossing = points[np.abs(points[:, 2] - EAR_Z) < 0.004]
    at_ear = None
    if len(crossing):
        at_ear = float(np.abs(crossing[:, 0]).mean()), float(crossing[:, 1].mean())
    return Pair(
        Model((Node(mesh=0),), (mesh,), model.materials, images=model.images),
        surface._replace(points=points),
        _front_width(points[:, 0], points[:, 2]),
        at_ear,
    )


def _flattened(model: Model) -> list[Primitive]:
    """Every primitive at rest in the model's own space."""
    pose, primitives = model.rest_pose(), []
    for node, primitive in model.parts():
        positions = model.points(pose, node, primitive)
        tips = replace(primitive, positions=primitive.positions + primitive.normals)
        normals = model.points(pose, node, tips) - positions
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
        triangles = primitive.triangles[:, :: -1 if np.linalg.det(pose.world[node]) < 0 else 1]
        primitives.append(
            Primitive(
                positions, normals, triangles, primitive.material, primitive.uvs, primitive.colors
            )
        )
    return primitives


def _sample(primitives: list[Primitive]) -> Surface:
    corners = np.vstack([np.empty((0, 3, 3)), *(p.positions[p.triangles] for p in primitives)])
    edges = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).cumsum()
    if not areas.any():
        raise ArfxError("it has no surface")
    steps = np.arange(_SAMPLES) + 0.5
    chosen = np.searchsorted(areas, steps * areas[-1] / _SAMPLES)
    # Roberts's R2 sequence leaves none of the gaps that random points would.
    shares = steps[:, None] * (0.7548776662, 0.5698402910) % 1
    shares = np.where(shares[:, :1] + shares[:, 1:] > 1, 1 - shares, shares)
    points = corners[chosen, 0] + np.einsum("si,sij->sj", shares, edges[chosen])
    materials = np.repeat([p.material for p in primitives], [len(p.triangles) for p in primitives])
    return Surface(points, materials[chosen])


def _placement(points: Floats) -> Floats:
    """From a file's space, whichever way its axes lie, to a fitted pair's."""
    low, high = points.min(axis=0), points.max(axis=0)
    centre = (low + high) / 2
    turn = _orientation(points - centre, high - low)
    x, y, z = turn @ (points - centre).T
    width = _front_width(x, z)
    if width < 0.5 * np.ptp(x):
        raise ArfxError("it has no front as wide as the rest of it")
    real = [unit for unit in _UNITS if _REAL_WIDTHS[0] <= width * unit <= _REAL_WIDTHS[1]]
    scale = real[0] if real else _USUAL_WIDTH / width

    front = z > z.max() - 0.2 * width
    lenses = y[front & (np.abs(np.abs(x) - 0.24 * width) < 0.1 * width)]
    if not len(lenses):
        raise ArfxError("it has no rims or lenses either side of its middle")
    bridge = z[front & _central(x, front)]
    # A wire bridge stands off the nose, on pads that sink in beside it.
    pads = z[front & (np.abs(x) < 0.1 * width)].min(initial=z.max())
    rest = min(np.percentile(bridge, 5), pads + _PAD_DEPTH / scale)
    origin = 0, lenses.min() + _PUPIL_HEIGHT * np.ptp(lenses), rest
    return affine(scale * turn, -scale * (turn @ centre + origin))


def _front_width(x: Floats, z: Floats) -> float:
    return float(np.ptp(x[z > z.max() - 0.2 * np.ptp(x)]))


def _central(x: Floats, among: np.ndarray) -> np.ndarray:
    """Which points lie on the bridge or, with no bridge, nearest to where it would be."""
    return np.asarray(np.abs(x) <= np.abs(x[among]).min() + 0.015 * np.ptp(x))


def _orientation(points: Floats, extent: Floats) -> Floats:
    """Rows are the wearer's left, up and forward, for points centred on their box."""
    counts = [np.histogram(column, 24)[0] for column in points.T]
    symmetry = np.array([np.minimum(count, count[::-1]).sum() for count in counts]) / len(points)
    across = int(np.argmax(symmetry * extent))
    short, long = sorted({0, 1, 2} - {across}, key=lambda axis: extent[axis])
    # Open temples are the longest thing after the front. Without them, depth is the least.
    has_temples = extent[long] > (0.4 if symmetry[long] < 0.4 else 0.6) * extent[across]
    deep, tall = (long, short) if has_temples else (short, long)
    x, y, z = points[:, across], points[:, tall], points[:, deep]
    bridge = _central(x, np.ones(len(x), bool))
    ends = np.abs(x) > 0.47 * extent[across]
    # The bridge lies ahead of the ends, and above the middle of the lenses, as the hinges do.
    forward = -1 if z[bridge].mean() - z[ends].mean() < -0.01 * extent[across] else 1
    front = z * forward > (z * forward).max() - 0.2 * extent[across]
    middle = (y[front].min() + y[front].max()) / 2
    up = -1 if y[bridge].mean() - middle < -0.03 * np.ptp(y[front]) else 1
    upward, ahead = np.eye(3)[tall] * up, np.eye(3)[deep] * forward
    return np.array([np.cross(upward, ahead), upward, ahead])


def _bendable(primitive: Primitive) -> Primitive:
    """With morphs for its temples, and without their tips, which would only cost pixels."""
    triangles = primitive.triangles
    triangles = triangles[primitive.positions[triangles, 2].max(axis=1) > TEMPLE_END]
    kept, renumbered = np.unique(triangles, return_inverse=True)
    positions = primitive.positions[kept]
    share = _bend_share(positions[:, 2:])
    # Sideways a temple bows, to clear the widest part of the head before it reaches the ear.
    bow = np.sin(np.minimum(share, 1) * np.pi / 2)
    morphs = tuple(
        Morph.from_dense(offsets * (side * positions[:, :1] > 0))
        for side in (1, -1)
        for offsets in (bow * (side, 0, 0), share * (0, 1, 0))
    )
    return Primitive(
        positions,
        primitive.normals[kept],
        renumbered.reshape(-1, 3),
        primitive.material,
        tuple(uv[kept] for uv in primitive.uvs),
        None if primitive.colors is None else primitive.colors[kept],
        morphs=morphs,
    )
