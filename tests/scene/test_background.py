from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from arfx.errors import ArfxError
from arfx.media.color import ColorSpec
from arfx.media.frame import Frame
from arfx.media.writer import VideoWriter
from arfx.pipeline import Pipeline
from arfx.scene import Mask, Scene
from arfx.tracking.tracker import Tracker

RED, GREEN, BLUE = (200, 30, 30), (0, 255, 0), (30, 30, 200)
Y, X = np.indices((181, 321))
DISC = np.hypot(X - 160, Y - 90) < 50


def stage(person=DISC, time=None):
    """A scene whose mask is as coarse and soft as the network's."""
    small = np.asarray(Image.fromarray(person * np.uint8(255)).resize((64, 36), Image.BILINEAR))
    return Scene(321, 181, time, person=Mask(small, np.array([[321 / 64, 0, 0], [0, 181 / 36, 0]])))


def picture(room=BLUE):
    return np.where(DISC[..., None], RED, room).astype(np.uint8)


def in_format(rgb, color, across, down):
    if color.matrix == "rgb":
        return Frame((color.encode(rgb),), color)
    chroma = -(-181 // down), -(-321 // across)
    planes = tuple(np.zeros(shape, color.dtype) for shape in ((181, 321), chroma, chroma))
    return Frame(planes, color).showing(rgb)


def render(effect, frame, scene):
    with Pipeline([effect]) as pipeline:
        return pipeline.render(frame, scene)


@pytest.mark.parametrize(
    "layout",
    [
        (ColorSpec(), 1, 1),
        (ColorSpec(depth=16), 1, 1),
        (ColorSpec("bt601", False), 2, 2),
        (ColorSpec("bt709", True, 10), 2, 1),
        (ColorSpec("bt2020", False, 10, "hlg", "bt2020"), 2, 2),
    ],
)
def test_every_format_keeps_the_person_exactly_and_replaces_the_room(layout):
    frame = in_format(picture(), *layout)
    before = frame.copy()
    codes = render("background:show=#00ff00", frame, stage()).read(frame.box)
    distance = np.hypot(X - 160, Y - 90)
    assert (codes == before.read(frame.box))[distance < 43].all()
    assert (codes == frame.filled(GREEN).read(frame.box))[distance > 55].all()
    assert (frame.read(frame.box) == before.read(frame.box)).all()


def test_the_edge_moves_to_the_picture_and_leaves_no_halo():
    too_wide = np.hypot(X - 161, Y - 90) < 51
    out = render("background:show=#00ff00", Frame.of(picture()), stage(too_wide)).to_rgb()
    assert np.count_nonzero(out[..., 2] > 110) < 0.15 * np.count_nonzero(too_wide & ~DISC)
    assert (out[..., 0] > 150)[DISC].mean() > 0.96


def test_the_person_does_not_bleed_into_the_blur():
    out = render("background:blur=1", Frame.of(picture()), stage()).to_rgb()
    assert np.abs(out[np.hypot(X - 160, Y - 90) > 53] - np.array(BLUE)).max() <= 3


@pytest.mark.parametrize("person", [None, Mask(np.full((4, 4), 255, np.uint8), np.eye(2, 3) * 0.1)])
def test_without_a_mask_there_nothing_shows(person):
    noise = np.random.default_rng(0).integers(0, 256, (181, 321, 3), np.uint8)
    for effect in ("background:blur=0", "background:show=black"):
        out = render(effect, Frame.of(noise), Scene(321, 181, person=person)).to_rgb()
        assert np.abs(np.diff(out[8:, 8:].astype(int), axis=1)).mean() < 5


def test_an_error_covers_the_picture():
    errors = []
    broken = replace(stage(), person=Mask(np.zeros((4, 4), np.uint8), np.zeros(5)))
    with Pipeline(["background"], on_error=errors.append) as pipeline:
        outputs = [pipeline.render(Frame.of(picture()), scene) for scene in (broken, stage())]
    assert len(errors) == 1
    assert all(np.ptp(out.to_rgb(), axis=(0, 1)).max() == 0 for out in outputs)


def test_the_real_network_keeps_the_face_from_the_first_frame(portrait):
    with Tracker() as tracker:
        x, y = tracker.track(portrait).faces[0].landmarks[1, :2].astype(int)
    with Pipeline(["background:show=#00ff00"]) as pipeline:
        out = pipeline.process(portrait, 0.0)
        empty = pipeline.process(np.ascontiguousarray(portrait[:240, 330:]), 0.1)
    face = np.s_[y - 30 : y + 30, x - 30 : x + 30]
    assert (out[face] == portrait[face]).all()
    assert (out[:150, 380:] == GREEN).all()
    assert (empty == GREEN).all()


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (700, 2)])
def test_odd_sizes(size):
    with Pipeline(["background", "autoframe"]) as pipeline:
        assert pipeline.process(np.full((*size, 3), 90, np.uint8)).shape == (*size, 3)


def test_a_picture_fills_the_frame_without_stretching(tmp_path):
    tall = np.full((300, 100, 3), BLUE, np.uint8)
    tall[115:185] = GREEN
    Image.fromarray(tall).save(tmp_path / "tall.png")
    out = render(f"background:show={tmp_path / 'tall.png'}", Frame.of(picture((9, 9, 9))), stage())
    assert (out.to_rgb()[:, :60] == GREEN).all()


def test_a_video_plays_at_its_own_pace_and_loops(tmp_path):
    with VideoWriter(tmp_path / "loop.mp4", rate=10) as writer:
        for level in (40, 120, 200):
            writer.write(np.full((32, 48, 3), level, np.uint8))
    with Pipeline([f"background:show={tmp_path / 'loop.mp4'}"]) as pipeline:
        frames = (Frame.of(picture(), 5 + index / 20) for index in range(14))
        shown = [pipeline.render(f, stage(time=f.time)).to_rgb()[0, 0, 1] for f in frames]
    assert shown == pytest.approx(([40, 40, 120, 120, 200, 200] * 3)[:14], abs=4)


def test_a_broken_file_is_named(tmp_path):
    (tmp_path / "beach.jpg").write_bytes(b"not a picture")
    with pytest.raises(ArfxError, match=r"beach\.jpg"):
        Pipeline([f"background:show={tmp_path / 'beach.jpg'}"])
