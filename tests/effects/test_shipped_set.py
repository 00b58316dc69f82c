from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

from arfx import Frame, Pipeline, Tracker, canonical
from arfx.media.color import ColorSpec
from arfx.plugin.catalog import find_installed
from arfx.testing import Actor, film, still

NAMES = "retouch", "eye-color", "reshape", "face-paint", "animal", "hat", "hearts", "lut"
PALE, TAN, BROWN, DEEP = "001", "030", "025", "043"
MOUTH = canonical.UPPER_LIP_INNER + canonical.LOWER_LIP_INNER[::-1]
CHEEK = [117, 101, 205, 187, 123]
SMALL = 320, 320
FAR = Actor(position=(0, -0.06, -0.65))


@pytest.fixture(scope="module")
def photo(data):
    @cache
    def load(person, mood="neutral"):
        (path,) = (data / "labelled/london" / mood).glob(f"{person}_*.jpg")
        rgb = np.asarray(Image.open(path))
        with Tracker(needs={"light"}) as tracker:
            return rgb, tracker.track(rgb)

    return load


@pytest.fixture(scope="module")
def render():
    with Pipeline() as pipeline:

        def run(effects, picture, scene):
            pipeline.set_effects(effects)
            return pipeline.render(Frame.of(picture), scene).to_rgb().astype(int)

        yield run


def area(scene, outline, grown=0):
    mask = np.zeros((scene.height, scene.width), np.uint8)
    cv2.fillPoly(mask, [np.rint(scene.faces[0].landmarks[outline, :2] - 0.5).astype(np.int32)], 1)
    change = cv2.dilate if grown > 0 else cv2.erode
    return change(mask, np.ones((2 * abs(grown) + 1,) * 2)) > 0


def at(picture, scene, marks):
    x, y = scene.faces[0].landmarks[marks, :2].astype(int).T
    return picture[y, x]


def encoded(rgb, color):
    height, width = rgb.shape[:2]
    shapes = (height, width), *[((height + 1) // 2, (width + 1) // 2)] * 2
    return Frame(tuple(np.zeros(shape, color.dtype) for shape in shapes), color).showing(rgb)


def test_only_retouch_has_python():
    assert [name for name in NAMES if find_installed(name).manifest.python] == ["retouch"]


@pytest.mark.parametrize("name", NAMES)
def test_it_looks_the_same_in_every_format_with_the_face_cut_by_the_edge(name, close_up, render):
    rgb = np.ascontiguousarray(close_up[0][:561, :401])
    with Tracker(needs={"light"}) as tracker:
        scene = tracker.track(rgb)
    face = scene.faces[0]
    scene = replace(scene, faces=(replace(face, signals=face.signals._replace(smile=1)),))
    expected = render(name, rgb, scene) - rgb
    drawn = abs(expected).max(axis=2) > 3
    assert drawn.sum() > 200
    for color in ColorSpec("bt601", False), ColorSpec("bt709", False, 10):
        frame = encoded(rgb, color)
        change = render(name, frame, scene) - frame.to_rgb()
        assert abs(change - expected)[drawn].mean() < 0.3 * abs(expected)[drawn].mean() + 0.5


@pytest.mark.parametrize(
    ("name", "key"),
    [("eye-color", "preset"), ("animal", "preset"), ("hat", "preset"), ("face-paint", "design"),
     ("hearts", "picture"), ("lut", "file")],
)  # fmt: skip
def test_each_choice_has_a_look_of_its_own(name, key, photo, render):
    rgb, scene = photo(TAN, "smiling")
    choices = find_installed(name).params[key].choices
    looks = [rgb, *(render(f"{name}:{key}={choice}", rgb, scene) for choice in choices)]
    assert len({look.astype(np.uint8).tobytes() for look in looks}) == len(choices) + 1


@pytest.mark.parametrize("person", [PALE, TAN, BROWN, DEEP])
def test_retouch_evens_blotches_and_keeps_pores_features_and_tone(person, photo, render):
    rgb, scene = photo(person)
    smoothed, cheek = render("retouch:smooth=1,teeth=0", rgb, scene), area(scene, CHEEK)

    def kept(fine, coarse):
        greens = (picture[..., 1].astype(np.float32) for picture in (smoothed, rgb))
        bands = [
            cv2.GaussianBlur(g, (0, 0), fine) - cv2.GaussianBlur(g, (0, 0), coarse) for g in greens
        ]
        return bands[0][cheek].std() / bands[1][cheek].std()

    assert kept(2, 5) < 0.6
    assert kept(0.3, 0.8) > 0.85
    assert smoothed[cheek].mean(axis=0) == pytest.approx(rgb[cheek].mean(axis=0), abs=2)
    assert abs(at(smoothed - rgb, scene, [468, 473, 159, 386, 15, 105, 334])).max() <= 2
    assert (smoothed == rgb)[int(scene.faces[0].landmarks[:, 1].max()) + 8 :].all()


@pytest.mark.parametrize("person", [TAN, BROWN])
def test_retouch_whitens_teeth_and_nothing_else(person, photo, render):
    rgb, scene = photo(person, "smiling")
    stained = np.where(area(scene, MOUTH)[..., None], rgb * (1, 0.95, 0.75), rgb).astype(np.uint8)
    whitened = render("retouch:smooth=0,teeth=1", stained, scene)
    teeth = area(scene, MOUTH, -3) & (stained[..., 1] > 150)
    before, after = (picture[teeth].mean(axis=0) for picture in (stained, whitened))
    assert after[0] - after[2] < 0.6 * (before[0] - before[2])
    assert after[1] > before[1]
    assert (whitened == stained)[~area(scene, MOUTH, 4)].all()


def test_retouch_goes_under_makeup_in_either_order(photo, render):
    rgb, scene = photo(TAN)
    makeup = "makeup:foundation=1"
    in_turn = render(makeup, render("retouch", rgb, scene).astype(np.uint8), scene)
    for effects in ["retouch", makeup], [makeup, "retouch"]:
        assert abs(render(effects, rgb, scene) - in_turn)[~area(scene, MOUTH, 5)].max() <= 1


@pytest.mark.parametrize("person", [TAN, BROWN, DEEP])
def test_eye_color_shows_on_dark_irises_and_keeps_pupil_catchlight_and_lids(person, photo, render):
    rgb, scene = photo(person)
    face, lensed = scene.faces[0], render("eye-color", rgb, scene)
    change, eyes = abs(lensed - rgb).max(axis=2), np.zeros(rgb.shape[:2], bool)
    y, x = np.indices(eyes.shape) + 0.5
    for side, marks in canonical.IRIS.items():
        centre, *rim = face.landmarks[marks, :2]
        out_by = np.hypot(x - centre[0], y - centre[1]) / np.hypot(*(rim - centre).T).max()
        red, _, blue = np.median(lensed[(abs(out_by - 0.6) < 0.1) & (y > centre[1])], axis=0)
        assert blue > red + 15
        assert change[out_by < 0.2].max() <= 2
        assert change[out_by < 0.7][rgb[out_by < 0.7, 1].argmax()] <= 2
        eyes |= area(scene, canonical.UPPER_LID[side] + canonical.LOWER_LID[side][::-1], 2)
    assert change[~eyes].max() <= 2


def test_eye_color_leaves_shut_eyes_alone():
    assert not still("eye-color", Actor(eye_open_left=0, eye_open_right=0)).changed.any()


@pytest.mark.parametrize(
    ("key", "ends", "sign"),
    [("eyes", [159, 145], 1), ("jaw", [172, 397], -1), ("nose", [129, 358], -1),
     ("chin", [17, 152], 1), ("lips", [0, 17], 1)],
)  # fmt: skip
def test_reshape_moves_what_it_names_both_ways(key, ends, sign, photo, render):
    rgb, scene = photo(TAN)
    dotted = np.zeros_like(rgb)
    for channel, point in enumerate(scene.faces[0].landmarks[ends, :2].astype(int).tolist()):
        cv2.circle(dotted, point, 3, (255 * np.eye(3)[channel]).tolist(), -1)
    rest, spans = dict.fromkeys(["eyes", "jaw", "nose"], 0), []
    for amount in -1, 0, 1:
        values = ",".join(f"{k}={v}" for k, v in (rest | {key: amount}).items())
        reshaped = render(f"reshape:{values}", dotted, scene)
        assert (reshaped == dotted).all() == (amount == 0)
        first, second = (np.argwhere(reshaped[..., c] > 127).mean(axis=0) for c in (0, 1))
        spans.append(np.hypot(*(first - second)))
    assert (sign * np.diff(spans) > 0.05 * spans[1]).all()


def test_paint_is_not_taken_for_skin_by_later_effects(photo, render):
    rgb, scene = photo(TAN)
    change = render(["face-paint", "lipstick"], rgb, scene) - render("lipstick", rgb, scene)
    assert abs(at(change, scene, [15, 16, 11])).max() <= 1


def test_face_paint_takes_a_users_picture_and_the_skins_shading(tmp_path, photo, render):
    Image.new("RGB", (16, 16), "#20c040").save(tmp_path / "mine.png")
    rgb, scene = photo(DEEP)
    painted = render(f"face-paint:design={tmp_path / 'mine.png'}", rgb, scene)
    cheek = area(scene, CHEEK)
    assert (painted[cheek, 1] > painted[cheek, 0] + 40).all()
    assert np.corrcoef(painted[cheek, 1], rgb[cheek, 1])[0, 1] > 0.9
    assert (at(painted - rgb, scene, [468, 473]) == 0).all()


def test_the_tongue_hangs_out_only_while_the_mouth_is_open():
    takes = film(
        "animal", lambda t: replace(FAR, mouth_open=0.3 < t < 0.9), 1.5, rate=5, size=SMALL
    )
    assert [n for n, t in enumerate(takes) if at(t.changed, t.scene, [200])[0]] == [2, 3, 4]


def test_ears_swing_after_the_head_stops_and_then_settle():
    def jump(time):
        return replace(FAR, position=(0.03 * (time > 0), -0.06, -0.65))

    takes = film("animal:preset=bunny", jump, 2, rate=15, size=SMALL)
    brow = int(takes[-1].scene.faces[0].landmarks[10, 1])
    places = np.array([np.nonzero(take.changed[:brow])[1].mean() for take in takes[1:]])
    places -= places[-1]
    assert places[0] < -1
    assert places.max() > 0.5
    assert abs(places[-5:]).max() < 0.1


@pytest.mark.parametrize("yaw", [-45, 0, 30])
def test_the_hat_covers_the_crown_and_never_the_eyes(yaw):
    take = still("hat", replace(FAR, yaw=yaw), size=SMALL)
    face = take.scene.faces[0]
    skull = np.array([(0, 0.125, -0.035, 1), (0.06, 0.1, -0.035, 1), (-0.06, 0.1, -0.035, 1)])
    x, y = take.scene.camera.project((skull @ face.pose.T)[:, :3]).astype(int).T
    assert take.changed[y, x].all()
    assert not at(take.changed, take.scene, [468, 473, 4, 152]).any()


def test_hearts_rise_on_both_sides_during_a_smile_and_keep_off_the_face():
    takes = film("hearts", lambda t: replace(FAR, smile=0.3 < t < 1.5), 3.4, rate=5, size=SMALL)
    assert not any(takes[n].changed.any() for n in (0, 1, -1))
    assert all(half.any() for half in np.hsplit(takes[7].changed, 2))
    assert not any(at(take.changed, take.scene, [468, 473, 4, 13]).any() for take in takes)
    heights = [np.nonzero(takes[n].changed)[0].mean() for n in (7, 11)]
    assert heights[1] < heights[0] - 10


def test_lut_applies_a_users_cube_by_its_strength(tmp_path, close_up, render):
    rows = (f"{b} {g} {r}" for b in (0, 1) for g in (0, 1) for r in (0, 1))
    (tmp_path / "swap.cube").write_text("\n".join(["LUT_3D_SIZE 2", *rows]))
    rgb, scene = close_up
    for strength in 1, 0.5:
        graded = render(f"lut:file={tmp_path / 'swap.cube'},strength={strength}", rgb, scene)
        assert abs(graded - (strength * rgb[..., ::-1] + (1 - strength) * rgb)).max() <= 1


def test_the_grades_do_what_they_are_called(close_up, render):
    def warmth(grade):
        red, _, blue = render(f"lut:file={grade}", *close_up).mean(axis=(0, 1))
        return red - blue

    plain = np.subtract(*close_up[0].mean(axis=(0, 1))[::2])
    assert warmth("cool") + 8 < plain < warmth("warm") - 8
    assert warmth("mono") == 0
