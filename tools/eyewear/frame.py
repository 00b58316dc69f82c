"""A style in acetate or metal, as solids grouped by material."""

from collections import defaultdict

import numpy as np
import shapely
from shapely.affinity import scale
from trimesh import Trimesh

from arfx.gltf.rotation import from_angles
from tools.eyewear import solids
from tools.eyewear.solids import both_sides, curve, rod, softened
from tools.eyewear.styles import STYLES

_TILT = np.tan(np.radians(7))  # a front leans in towards the cheeks
_LENS_RADIUS = 105
_MIDDLE = 2.0  # of the front's thickness, where lenses and wires lie
_AHEAD, _SIDEWAYS, _UP = (0, 0, 1), (1, 0, 0), (0, 1, 0)


class FrameBuilder:
    """`parts` maps acetate, metal, tips, pads and lens to their solids."""

    def __init__(self, name: str, material: str) -> None:
        self.parts: dict[str, list[Trimesh]] = defaultdict(list)
        self._name, self._style = name, STYLES[name]
        self._opening = shapely.Polygon(curve(self._style.lens, closed=True))
        if name == "browline":
            self._wire_front()
            self._brows(material)
        elif material == "acetate":
            self._acetate_front()
        else:
            self._wire_front()
        if material == "acetate":
            self._acetate_temples()
        else:
            self._wire_temples()
        # The rim hides the lens's edge, so that can be coarse.
        glass = shapely.orient_polygons(self._opening.buffer(0.35)).exterior
        lens = solids.lens(solids.outline(glass, 0.3, 30), _MIDDLE, _LENS_RADIUS)
        self._add_to_front("lens", *both_sides(lens))

    def _bend(self, x: float, y: float) -> float:
        return float(y * _TILT - x * x / (2 * self._style.wrap))

    def _add_to_front(self, material: str, *flat: Trimesh) -> None:
        for part in flat:
            vertices, normals = part.vertices.copy(), part.vertex_normals.copy()
            vertices[:, 2] += [self._bend(x, y) for x, y, _ in vertices]
            normals[:, 0] += normals[:, 2] * vertices[:, 0] / self._style.wrap
            normals[:, 1] -= normals[:, 2] * _TILT
            self.parts[material].append(solids.solid(vertices, part.faces, normals))

    def _edge(self, height: float) -> tuple[float, float]:
        """The lens's inner and outer x at a height."""
        inner, _, outer, _ = (self._opening & shapely.box(0, height - 0.1, 99, height)).bounds
        return inner, outer

    def _acetate_front(self) -> None:
        style = self._style
        (x, y), half_height = style.hinge, style.temple / 2 + 0.3
        arch = curve([(0, style.bridge + 0.7), (5, style.bridge + 0.2), (11, style.bridge - 1.8)])
        pieces = [
            self._opening.buffer(style.rim),
            shapely.box(x - 12, y - half_height, x + 1.6, y + half_height),
            shapely.LineString(arch).buffer(2.0 if self._name == "aviator" else 2.6),
        ]
        if style.brow:
            pieces.append(shapely.Polygon(curve(style.brow, closed=True)).buffer(0))
        if self._name == "aviator":
            pieces.append(shapely.LineString([(0, 19), (28, 19)]).buffer(1.3))
        half = shapely.union_all(pieces)
        whole = half | scale(half, -1, origin=(0, 0))
        fillet = 1.6 if self._name == "aviator" else 3.5
        front = (
            softened(whole, 1.1, fillet) - self._opening - scale(self._opening, -1, origin=(0, 0))
        )
        self._add_to_front("acetate", solids.slab(front, 0, 4.2))
        self._add_rivets(4.1)

    def _add_rivets(self, height: float) -> None:
        x, y = self._style.hinge
        for across in (x - 1.2, x - 3.6):
            rivet = solids.pebble((across, y + 0.2, height), (0.75, 0.75, 0.4))
            self._add_to_front("metal", *both_sides(rivet))

    def _brows(self, material: str) -> None:
        brow = shapely.Polygon(curve(self._style.brow, closed=True)).buffer(0)
        cut = softened(brow - self._opening.buffer(0.3), 0.9)
        self._add_to_front(material, *both_sides(solids.slab(cut, 0, 4.4)))
        self._add_rivets(4.3)

    def _wire_front(self) -> None:
        style = self._style
        ring = solids.outline(shapely.orient_polygons(self._opening.buffer(0.3)).exterior)
        rim = np.column_stack([ring, np.tile((_MIDDLE, 2.1, 1.45), (len(ring), 1))])
        self._add_to_front("metal", *both_sides(rod(rim, _AHEAD, closed=True)))

        bars = [(style.bridge - 1.2, 2.2, 2.4 if self._name == "browline" else 1.6)]
        if self._name == "aviator":
            bars.append((16.9, 0.5, 1.5))
        for height, rise, breadth in bars:
            x = self._edge(height)[0]
            shape = ((-1, 0), (-0.55, 0.75), (0, 1), (0.55, 0.75), (1, 0))
            arch = [
                (x * s, height + rise * up, _MIDDLE + rise * up, 1.6, breadth) for s, up in shape
            ]
            self._add_to_front("metal", rod(curve(arch, steps=2), _AHEAD))

        x = self._edge(-3)[0]
        arm = [(x, -2, 1.5), (x - 0.8, -1.5, -1.5), (x - 0.8, -4.5, -3.2), (x - 1.5, -7, -3.5)]
        wire = rod(curve([(*point, 0.9, 0.9) for point in arm], steps=1), _SIDEWAYS)
        self._add_to_front("metal", *both_sides(wire))
        pad = solids.pebble((x - 2, -7, -3.8), (1.0, 6, 3.3), from_angles(-0.6, 0, 0.3))
        self._add_to_front("pads", *both_sides(pad))

    def _temple_path(self) -> list[tuple[float, float, float]]:
        """From the hinge, over the ear and down behind it: 140 mm along the arm."""
        x, y = self._style.hinge
        z = self._bend(x, y)
        return [
            (x, y, z + 1.2), (x + 0.5, y - 0.3, z - 9), (x + 2, y - 1.5, -42), (x + 3, y - 3, -72),
            (x + 3, y - 4.2, -97), (x + 2, y - 8, -112), (x - 1, y - 18, -125),
            (x - 4, y - 29, -133),
        ]  # fmt: skip

    def _acetate_temples(self) -> None:
        heights = self._style.temple * np.array([1, 1.02, 0.85, 0.68, 0.6, 0.62, 0.8, 0.7])
        path = np.column_stack([self._temple_path(), np.full(len(heights), 3.2), heights])
        self.parts["acetate"] += both_sides(rod(curve(path, steps=2), _SIDEWAYS, boxy=True))
        x, y, z = path[1, :3]
        plate = np.array(
            [(x + 1.3, y + 0.1, z + 4, 0.6, 1.5), (x + 1.65, y - 0.1, z - 3, 0.6, 1.5)]
        )
        self.parts["metal"] += both_sides(rod(plate, _SIDEWAYS))

    def _wire_temples(self) -> None:
        path = self._temple_path()
        x, y, z = path[0]
        if self._name != "browline":
            start = self._edge(y)[1] + 0.4
            elbow = [
                (start, y, self._bend(start, y) + _MIDDLE),
                (x - 2.2, y, z + 0.6),
                (x, y, z - 2),
            ]
            piece = [(*point, 2.6, 1.7) for point in [*elbow, (x + 0.5, y - 0.3, z - 9)]]
            self.parts["metal"] += both_sides(rod(curve(piece, steps=2), _UP))
            path[0] = (x + 0.3, y - 0.2, z - 6)
        heights = (3.0, 2.8, 1.9, 1.7)
        wire = [(*point, 1.4, height) for point, height in zip(path, heights, strict=False)]
        self.parts["metal"] += both_sides(rod(curve(wire, steps=2), _SIDEWAYS))
        heights_behind = (2.6, 3.4, 3.6, 4.4, 4.6)
        tip = [
            (*point, 2.8, height) for point, height in zip(path[3:], heights_behind, strict=True)
        ]
        self.parts["tips"] += both_sides(rod(curve(tip, steps=2), _SIDEWAYS))
