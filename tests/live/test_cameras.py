"""tools/camera_vm checks the same code on real drivers."""

import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from arfx.errors import ArfxError
from arfx.live.checkup import examine
from arfx.media import camera, v4l2
from arfx.media.call_format import CALL_COLOR, fitted, for_calls
from arfx.media.camera import CaptureClock, Device, find_camera, is_camera, read_camera
from arfx.media.color import SRGB, ColorSpec
from arfx.media.frame import Frame
from arfx.media.virtual_camera import VirtualCamera

linux = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's devices")


@pytest.fixture
def plugged(monkeypatch):
    nodes = [
        v4l2.Node(Path("/dev/video0"), "Phone", captures=True, loopback=True),
        v4l2.Node(Path("/dev/video1"), "HD Cam v1.x", captures=True),
        v4l2.Node(Path("/dev/video2"), "HD Cam v1.x"),  # its metadata
        v4l2.Node(Path("/dev/video3"), "HD Cam v1.x", captures=True),
    ]
    monkeypatch.setattr(v4l2, "nodes", lambda: nodes)
    return nodes


@linux
@pytest.mark.parametrize(
    ("wanted", "number"),
    [(None, 1), ("hd cam", 1), ("HD Cam v1.x (2)", 3), ("1", 3), ("Phone", 0), ("/dev/video3", 3)],
)
def test_cameras_are_found_by_name_number_or_path(plugged, wanted, number):
    assert find_camera(wanted).address == f"/dev/video{number}"


@linux
def test_a_missing_camera_is_explained(plugged):
    with pytest.raises(ArfxError, match=r"'Brio' is not connected.*'Phone'"):
        find_camera("Brio")
    del plugged[1:]
    with pytest.raises(ArfxError, match="no camera"):
        find_camera()  # a virtual one may be our own output
    plugged.append(v4l2.Node(Path("/dev/video1"), "", forbidden=True))
    with pytest.raises(ArfxError, match="usermod"):
        find_camera()


@linux
def test_files_are_told_from_cameras(plugged, tmp_path):
    assert all(map(is_camera, ["0", "/dev/video7", "USB 2.0", "HD Cam v1.x"]))
    assert not any(map(is_camera, ["missing.mp4", "clips/one", str(tmp_path)]))


@pytest.mark.parametrize("sends", ["rawvideo -pix_fmt yuyv422", "mjpeg -pix_fmt yuvj422p"])
def test_a_camera_gives_timed_frames_then_reports_its_loss(monkeypatch, tmp_path, sends):
    monkeypatch.setattr(camera, "SYSTEM", camera.SYSTEM._replace(format="avi", address="{}"))
    device = Device("Desk", str(tmp_path / "packets.avi"))
    source = "ffmpeg -v error -f lavfi -i color=0xc82828:s=64x48:r=30:d=0.2 -c:v"
    subprocess.run([*source.split(), *sends.split(), device.address], check=True)
    with closing(read_camera(device)) as frames:
        taken = list(islice(frames, 6))
        with pytest.raises(ArfxError, match="'Desk' was lost"):
            next(frames)
    assert np.abs(taken[0].to_rgb().astype(int) - (200, 40, 40)).max() <= 3
    assert (np.diff([frame.time for frame in taken]) > 0).all()
    with pytest.raises(ArfxError, match="'Gone' cannot be opened"):
        next(read_camera(Device("Gone", "no_such_source")))


def test_capture_times_keep_the_cameras_spacing_whatever_the_delivery():
    clock, jitter = CaptureClock(), np.random.default_rng(0).uniform(0, 0.02, 50)
    jitter[0] = 0
    times = [clock.time_of(9e4 + n / 30, 5 + n / 30 + late) for n, late in enumerate(jitter)]
    assert np.diff(times) == pytest.approx(1 / 30, abs=1e-6)
    assert clock.time_of(0, 7) == 7  # the camera's clock started again


@pytest.mark.parametrize("chroma", [(12, 16), (24, 16), (24, 32)])
@pytest.mark.parametrize(
    "color",
    [
        ColorSpec("bt601"),
        ColorSpec("bt709"),
        ColorSpec("bt709", full_range=False),
        ColorSpec("bt2020", full_range=False, depth=10),
        SRGB,
    ],
)
def test_every_format_keeps_its_colours_for_calls(color, chroma):
    shapes = [(24, 32, 3)] if color is SRGB else [(24, 32), chroma, chroma]
    blank = Frame(tuple(np.zeros(shape, color.dtype) for shape in shapes), color)
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * 255
    for rgb in [*corners, *np.random.default_rng(1).integers(0, 256, (8, 3))]:
        sent = for_calls(blank.filled(tuple(rgb)))
        assert (sent.color, sent.subsampling) == (CALL_COLOR, (2, 2))
        assert np.abs(sent.to_rgb().astype(int) - rgb).max() <= 4


def test_another_shape_gets_bars_and_transparency_the_key_colour():
    white = Frame.of(np.full((31, 31, 3), 255, np.uint8))
    row = fitted(for_calls(white), 128, 64).to_rgb()[32, :, 0]
    assert row.tolist() == [0] * 32 + [255] * 64 + [0] * 32
    clear = for_calls(replace(white, alpha=np.zeros((31, 31), np.uint8)))
    assert np.abs(clear.to_rgb().astype(int) - (0, 255, 0)).max() <= 2


@linux
def test_the_virtual_camera_sends_true_colours_unmirrored(driver, picture):
    with closing(VirtualCamera(320, 240)) as virtual:
        virtual.send(Frame.of(picture().to_rgb()))
    assert np.abs(driver.sent[0][100, 10].astype(int) - (220, 30, 30)).max() <= 3
    assert driver.closed


@linux
def test_readers_are_counted_though_their_events_come_in_bursts(tmp_path):
    device, other = tmp_path / "video10", tmp_path / "video0"
    device.touch()
    with closing(v4l2.watch_readers(device)) as readers, other.open("w"):
        assert not readers.present()
        first, second = device.open(), device.open()
        first.close()
        assert readers.present()
        third = device.open()
        second.close()
        third.close()
        assert not readers.present()


@linux
def test_doctor_gives_the_fix(monkeypatch, tmp_path):
    nodes = []
    monkeypatch.setattr(v4l2, "nodes", lambda: nodes)
    monkeypatch.setitem(sys.modules, "pyvirtualcam", None)
    monkeypatch.setattr("arfx.models.store.folders", lambda: [tmp_path])

    def problems():
        return {finding.subject: finding.text for finding in examine() if not finding.ok}

    found = problems()
    assert "OpenGL" not in found
    assert "arfx models" in found["Models"]
    assert "[virtualcam]" in found["pyvirtualcam"]
    assert "modprobe v4l2loopback exclusive_caps=1" in found["Virtual camera"]
    nodes.append(v4l2.Node(tmp_path / "video9", "Dummy", True, True, loopback=True))
    assert "Chrome" in problems()["Virtual camera"]
    nodes[0] = nodes[0]._replace(captures=False)
    assert "Virtual camera" not in problems()
