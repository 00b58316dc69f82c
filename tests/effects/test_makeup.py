from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from arfx import Frame, Pipeline, Tracker, canonical
from arfx.gltf.rotation import affine, from_angles
from arfx.plugin.catalog import find_installed

LIPS = canonical.UPPER_LIP_OUTER + canonical.LOWER_LIP_OUTER[::-1]
MOUTH = canonical.UPPER_LIP_INNER + canonical.LOWER_LIP_INNER[::-1]


def area(scene, outline, grown=0):
    mask = np.zeros((scene.height, scene.width), np.uint8)
    cv2.fillPoly(mask, [scene.faces[0].landmarks[outline, :2].astype(np.int32)], 1)
    change = cv2.dilate if grown > 0 else cv2.erode
    return change(mask, np.ones((2 * abs(grown) + 1,) * 2)) > 0


def render(effect, rgb, scene):
    with Pipeline([effect]) as pipeline:
        return pipeline.render(Frame.of(rgb), scene).to_rgb()


def change(effect, rgb, scene):
    return cv2.absdiff(render(effect, rgb, scene), rgb).max(axis=2)


@pytest.mark.parametrize("finish", ["matte", "satin", "gloss", "metallic"])
def test_lipstick_covers_the_lips_and_not_the_teeth_or_skin(close_up, finish):
    scene = close_up[1]
    changed = change(f"lipstick:color=#2030c0,finish={finish}", *close_up)
    assert np.median(changed[area(scene, LIPS, -2) & ~area(scene, MOUTH, 2)]) > 60
    assert changed[area(scene, MOUTH, -3)].max() == 0
    assert changed[~area(scene, LIPS, 7)].max() == 0


def test_lipstick_dims_with_the_room(close_up):
    rgb, dim = close_up[0], close_up[0] // 2
    lips = area(close_up[1], LIPS, -2) & ~area(close_up[1], MOUTH, 2)
    with Pipeline(["lipstick:strength=1"]) as pipeline:
        assert pipeline.process(dim)[lips].mean() < 0.75 * pipeline.process(rgb)[lips].mean()


@pytest.mark.parametrize("person", ["001", "025", "030", "043"])
def test_shades_show_on_every_skin_with_texture_and_no_seam(data, person):
    rgb = np.asarray(Image.open(data / f"labelled/london/neutral/{person}_03.jpg"))
    with Tracker(needs={"light"}) as tracker:
        scene = tracker.track(rgb)
    lips = area(scene, LIPS, -4)
    for shade in ("#40101c", "#f0b8b8"):
        painted = render(f"lipstick:color={shade},finish=matte", rgb, scene)
        assert cv2.absdiff(painted, rgb)[lips].max(axis=1).mean() > 25
        assert np.corrcoef(painted[lips].sum(axis=1), rgb[lips].sum(axis=1))[0, 1] > 0.7
    blue = render("lipstick:color=blue,strength=1", rgb, scene)[lips].astype(int)
    assert (blue[:, 2] > blue[:, 0]).mean() > 0.99


@pytest.mark.parametrize("preset", find_installed("makeup").manifest.presets)
def test_makeup_reaches_lids_and_cheeks_and_never_the_eye(close_up, preset):
    scene = close_up[1]
    changed = change(f"makeup:preset={preset}", *close_up)
    for side in ("left", "right"):
        eye = canonical.UPPER_LID[side] + canonical.LOWER_LID[side][::-1]
        assert changed[area(scene, eye, -2)].max() <= 2
        assert (
            changed[
                area(scene, canonical.UPPER_LID[side] + canonical.BROW_BOTTOM[side][::-1])
            ].mean()
            > 3
        )
    assert changed[area(scene, [50, 123, 187])].mean() > 2
    assert changed[~area(scene, canonical.OVAL, 4)].max() == 0


def test_the_mesh_is_drawn_on_the_landmarks(close_up):
    x, y = close_up[1].faces[0].landmarks[:468, :2].astype(int).T
    changed = change("mesh:axes=false,color=blue", *close_up)
    assert np.percentile(changed[y, x], 10) > 15
    assert changed[~area(close_up[1], canonical.OVAL, 6)].max() == 0


def test_a_turned_head_gets_its_eye_makeup_from_the_first_frame(close_up):
    rgb, scene = close_up
    pose = scene.faces[0].pose @ affine(from_angles(0.7, 0))
    turned = replace(scene, faces=(replace(scene.faces[0], pose=pose),))
    assert change("makeup:lipstick=0,blush=0", rgb, turned).max() > 30
