import sys
from dataclasses import replace

import numpy as np
import pytest

from arfx.errors import ArfxError
from arfx.live import feed, outputs
from arfx.live.controls import Controls
from arfx.live.gestures import HeldGestures
from arfx.live.memory import Memory
from arfx.live.recorder import save_snapshot
from arfx.media.frame import Frame
from arfx.media.reader import read_frames
from arfx.plugin.spec import EffectSpec
from arfx.scene import Hand, Scene
from arfx.signals.profile import Profile

# It trusts its scene, as an outside author's might: no face given, nothing hidden.
BLOT = """\
frame = frame.copy()
for face in scene.faces:
    box = Box.around(face.landmarks, 12).aligned(2) & frame.box
    frame.write(box, frame.read(box) * 0 + 128)
return frame, scene"""
HIDES = "hides = true"


def shows_face(frame, shift=0):
    return frame.to_rgb()[90:150, 135 + shift : 185 + shift].std(axis=(0, 1)).max() > 3


def problems(call):
    return [notice.text for notice in call.session.notices.recent if notice.is_problem]


def hurry(call, monkeypatch):
    monkeypatch.setattr(type(call.session.governor), "patience", 0.0)


def test_each_frame_has_its_own_landmarks_and_time(call):
    (first, before), (second, after) = call.step(), call.step(6)
    assert (first.time, second.time) == pytest.approx((0, 1 / 30))
    moved = after.faces[0].landmarks - before.faces[0].landmarks
    assert moved[:, 0].mean() == pytest.approx(6, abs=1)
    assert shows_face(first)
    assert call.session.stats.carried == 0


def test_only_the_newest_frame_waits(call, until):
    call.step()
    call.tracker.gate.clear()
    call.feed()
    until(lambda: call.session.following._running)
    for _ in range(5):
        call.feed()
    until(lambda: (waiting := call.session._feed._newest) and waiting.skipped == 4)
    call.tracker.gate.set()
    times = [call.shown.get(timeout=60)[0].time for _ in range(2)]
    assert times == pytest.approx([1 / 30, 6 / 30])


def test_video_goes_on_past_a_stuck_tracker_with_the_overlay_following(call, monkeypatch):
    start = call.step()[1]
    hurry(call, monkeypatch)
    call.tracker.gate.clear()
    scenes = [call.step(shift)[1] for shift in (3, 6, 9)]
    moved = scenes[-1].faces[0].landmarks - start.faces[0].landmarks
    assert moved[:, :2].mean(axis=0) == pytest.approx((9, 0), abs=1)
    assert call.session.stats.carried == 3
    assert not any(scene.events for scene in scenes), "events were given twice"


def test_what_hides_is_never_drawn_with_an_old_result(call, install, monkeypatch, until):
    install("blot", BLOT, manifest=HIDES)
    call.step()
    hurry(call, monkeypatch)
    call.tracker.gate.clear()
    call.step()
    call.do(call.wardrobe.wear, ["blot"])
    call.feed(8)
    until(lambda: call.camera.items.empty() and call.session._feed._newest is None)
    call.tracker.gate.set()
    assert not shows_face(call.shown.get(timeout=60)[0], 8)
    assert not any(shows_face(call.step(shift)[0], shift) for shift in (12, 16))
    assert call.session.stats.carried == 1


@pytest.mark.parametrize("hiding", [False, True])
def test_a_tracker_error_is_told_once_and_shows_nothing_hidden(call, install, caplog, hiding):
    install("blot", BLOT, manifest=HIDES * hiding)
    call.do(call.wardrobe.wear, ["blot"])
    call.tracker.fault = RuntimeError("out of luck")
    assert [shows_face(call.step()[0]) for _ in range(3)] == [not hiding] * 3
    assert caplog.text.count("out of luck") == 1
    call.tracker.fault = None
    assert call.step()[1].faces


@pytest.mark.parametrize("hiding", [False, True])
def test_an_effect_that_raises_is_switched_off_once(call, install, hiding):
    install("faulty", "1 / 0", manifest=HIDES * hiding)
    call.do(call.wardrobe.wear, ["faulty"])
    assert [shows_face(call.step()[0]) for _ in range(3)] == [not hiding] * 3
    (message,) = problems(call)
    assert "effect.py:7: ZeroDivisionError" in message


@pytest.mark.parametrize("hiding", [False, True])
def test_an_effect_that_fails_to_load_covers_the_picture_if_it_hides(call, install, hiding):
    install("broken", setup="1 / 0", manifest=HIDES * hiding)
    call.do(call.wardrobe.add, EffectSpec("broken"))
    call.do(call.wardrobe.add, EffectSpec("mesh"))
    assert shows_face(call.step()[0]) != hiding
    assert len(problems(call)) == 1


def test_a_saved_effect_reloads_and_a_mistake_keeps_the_last_good_one(call, install, until):
    def color():
        return call.step()[0].to_rgb()[0, 0].argmax()

    install("wash", "return frame.filled((0, 255, 0)), scene")
    call.do(call.wardrobe.wear, ["wash"])
    assert color() == 1
    install("wash", "return frame.filled((0, 0, 255)), scene  # blue")
    until(lambda: color() == 2)
    install("wash", "return frame.filled(")
    until(lambda: any("effect.py:7" in text for text in problems(call)))
    assert color() == 2


def test_recordings_and_snapshots_get_the_hidden_picture(call, install, tmp_path, until):
    install("blot", BLOT, manifest=HIDES)
    assert shows_face(call.step()[0])
    call.do(call.wardrobe.wear, ["blot"])
    assert call.session.outputs.shown.frame is call.session.card
    call.do(call.session.outputs.start_recording)
    for _ in range(2):
        call.do(call.session.outputs.snapshot)
    for _ in range(3):
        call.step()
    call.do(call.session.outputs.stop_recording)
    until(lambda: len(list(tmp_path.glob("captures/arfx-*"))) == 3)
    frames = [frame for file in tmp_path.glob("captures/arfx-*") for frame in read_frames(file)]
    assert len(frames) == 5
    assert not any(map(shows_face, frames))


def test_a_snapshot_keeps_nothing_under_its_transparency(picture, tmp_path):
    alpha = np.zeros((240, 320), np.uint8)
    alpha[:, :24] = 128
    save_snapshot(replace(Frame.of(picture().to_rgb()), alpha=alpha), tmp_path / "cut.png")
    (saved,) = read_frames(tmp_path / "cut.png")
    assert (saved.alpha == alpha).all()
    assert (saved.to_rgb()[:, :24] == picture().to_rgb()[:, :24]).all()
    assert not shows_face(saved)


def test_next_effect_goes_round_without_touching_what_hides(call, install, monkeypatch, tmp_path):
    monkeypatch.setattr("arfx.plugin.catalog.EFFECTS", tmp_path)
    install("a"), install("b", setup="1 / 0"), install("c"), install("veil", manifest=HIDES)
    install("blot", BLOT, manifest=HIDES)
    call.do(call.wardrobe.wear, ["blot"])
    for expected in "aca":
        call.do(call.session.next_effect)
        assert {slot.name for slot in call.wardrobe.pipeline.effects} == {"blot", expected}


def test_a_gesture_counts_once_and_only_when_held():
    held = HeldGestures()
    hands = [Hand(n, np.zeros((21, 3)), "left", "victory") for n in range(2)]
    showing = [1] * 10 + [0] * 2 + [2] * 60 + [0] + [1] * 30
    scenes = [Scene(8, 8, n / 32, hands=tuple(hands[:count])) for n, count in enumerate(showing)]
    assert [n for n, scene in enumerate(scenes) if held.completed(scene)] == [35, 96]


def test_a_look_binds_a_real_gesture_to_a_snapshot(call, data, tmp_path, until):
    (still,) = read_frames(data / "labelled/gestures/woman_thumbs_up.jpg")
    look = tmp_path / "look.toml"
    look.write_text('version = 1\n[gestures]\nthumbs_up = "snapshot"\n')
    assert not call.wardrobe.needs
    call.do(call.wardrobe.open, look)
    for index in range(25):
        call.camera.items.put(replace(still, time=index / 10))
        call.shown.get(timeout=60)
    assert len(until(lambda: list(tmp_path.glob("captures/*.png")))) == 1


@pytest.mark.parametrize("alone", [False, True])
def test_the_pose_is_led_only_without_the_camera(call, install, alone):
    install("puppet", setup=f"self.shows_camera = {not alone}")
    call.do(call.wardrobe.wear, ["puppet"])
    call.session._camera_delay, sent = 0.066, []
    call.session.pose_sinks.append(sent.append)
    scenes = [call.step(3 * index)[1] for index in range(15)]

    def lead(scenes):
        return (scenes[-1].faces[0].landmarks - scenes[0].faces[0].landmarks)[:, 0].mean() - 42

    assert lead(sent) > 2
    assert lead(scenes) == pytest.approx(lead(sent) if alone else 0, abs=1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is reading")
def test_the_webcam_is_open_only_while_an_app_reads(call, driver, until, monkeypatch):
    monkeypatch.setattr(outputs, "_LINGER_SECONDS", 0.2)
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.01)
    call.step()
    call.do(call.session.outputs.start_virtual, (320, 240))
    call.do(call.session.outputs.sinks.clear)

    def sends_camera():
        return driver.sent and driver.sent[-1][100, 10, 0] > 200

    until(lambda: not call.camera.is_open and driver.sent)
    assert not sends_camera()
    with driver.path.open():
        call.feed()
        until(sends_camera)
        call.camera.items.put(ArfxError("it was unplugged"))
        until(lambda: not sends_camera() and "unplugged" in str(call.session.notices.standing))
        call.feed()
        until(lambda: sends_camera() and not call.session.notices.standing)
    until(lambda: not call.camera.is_open and not sends_camera())


def test_a_remembered_look_that_fails_leaves_the_picture_covered(call, install):
    folder = install("blot", BLOT, manifest=HIDES)

    def reopen():
        call.do(call.wardrobe.wear, [])
        call.wardrobe.covered = False
        memory = Memory(call.session.notices)
        call.do(memory.restore_look, call.wardrobe)
        memory.remember(call.wardrobe, None, None)
        assert not shows_face(call.step()[0])
        return [slot.name for slot in call.wardrobe.pipeline.effects]

    call.do(call.wardrobe.wear, ["blot"])
    Memory(call.session.notices).remember(call.wardrobe, "Desk", None)
    away = folder.rename(folder.parent.parent / "away")
    assert reopen() == reopen() == []
    away.rename(folder)
    assert reopen() == ["blot"]
    assert Memory(call.session.notices).settings.camera == "Desk"


def test_dropped_files_go_to_the_effect_that_takes_them(call, data, install, tmp_path):
    controls = Controls(call.session, Memory(call.session.notices))
    model = data / "gltf/khronos/RiggedFigure/RiggedFigure.glb"
    backdrop = data / "gltf/vrm/vrm1_human_male.png"

    def drop(path):
        controls.open(path)
        call.do(lambda: None)
        return {slot.name: slot.spec.params for slot in call.wardrobe.pipeline.effects}

    assert list(drop(backdrop)) == ["background"]
    assert drop(model)["avatar"] == {"model": model}
    assert "glasses" in drop(data / "gltf/glasses/SunglassesKhronos.glb")
    assert not problems(call)
    assert len(drop(tmp_path / "notes.txt")) == len(drop(install("code"))) == 3
    assert "holds Python" in problems(call)[1]
    assert not call.wardrobe.covered
    assert len(drop(tmp_path / "missing.toml")) == 3
    assert call.wardrobe.covered


def test_calibrating_saves_a_profile_that_the_tracker_takes(call, data):
    (relaxed,) = read_frames(data / "labelled/london/neutral/001_03.jpg")
    controls = Controls(call.session, Memory(call.session.notices))
    controls.toggle_calibration()
    call.do(lambda: None)
    for index in range(100):
        call.camera.items.put(replace(relaxed, time=index / 5))
        call.shown.get(timeout=60)
        call.do(lambda: None)
        if not controls.calibrating:
            break
    call.do(controls.remember)
    assert call.tracker.calibration == Profile.load(call.session.calibration)
    assert Memory(call.session.notices).settings.calibration == str(call.session.calibration)
