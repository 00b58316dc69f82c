import json
import runpy
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import arfx
from arfx.cli.main import main
from arfx.media.reader import read_frames
from arfx.resources import ASSETS

DEMOS = Path(__file__).parents[2] / "demos"


def frames_in(path):
    """By FFmpeg's own count, with no complaint from it."""
    command = "ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0"
    done = subprocess.run([*command.split(), path], capture_output=True, text=True, check=True)
    assert not done.stderr
    return int(done.stdout)


def test_a_file_plays_at_its_pace_into_several_sinks(cli, clip, tmp_path):
    video, stats = tmp_path / "call.mp4", tmp_path / "stats.json"
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        sinks = ["--sink", "null", "--sink", video, "--vmc", receiver.getsockname()[1]]
        cli("live", "--source", clip, "-e", "lipstick:color=blue", *sinks, "--stats", stats)
        receiver.setblocking(False)
        assert b"/VMC/Ext/" in receiver.recv(65536)
    result = json.loads(stats.read_text())
    assert result["frames"] + result["dropped"] + result["dropped_in_warm_up"] == 40
    assert result["latency_ms"]["p99"] >= result["latency_ms"]["p50"] > 0
    assert frames_in(video) == result["frames"]
    *_, last = read_frames(video)
    *_, original = read_frames(clip)
    assert last.time <= original.time + 1e-3
    assert (last.to_rgb()[..., 2].astype(int) - original.to_rgb()[..., 2] > 30).sum() > 20


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_repeated_ctrl_c_leaves_a_playable_recording(clip, tmp_path, install, until):
    started, video = tmp_path / "started", tmp_path / "call.mp4"
    install("mark", f"open({str(started)!r}, 'w').close()\nreturn frame, scene")
    arguments = ["live", "--source", clip, "--loop", "--sink", video, "-e", "mark"]
    with subprocess.Popen(
        [sys.executable, "-m", "arfx", *arguments], stderr=subprocess.PIPE
    ) as live:
        until(started.exists)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGINT):
            live.send_signal(number)
        assert b"Traceback" not in live.communicate()[1]
    assert live.returncode == 0
    assert frames_in(video) >= 1


def test_a_damaged_source_is_an_error_that_keeps_the_recording(clip, tmp_path):
    whole, cut, video = tmp_path / "whole.mp4", tmp_path / "cut.mp4", tmp_path / "call.mp4"
    command = ["ffmpeg", "-v", "error", "-i", clip, "-g", "1", "-movflags", "faststart", whole]
    subprocess.run(command, check=True)
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 3])
    with pytest.raises(arfx.ArfxError, match=r"cut\.mp4"):
        arfx.run_live(source=cut, sinks=[video])
    assert frames_in(video) >= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--source missing.mp4", "missing.mp4: no such file"),
        ("--source Nonesuch --sink null", "'Nonesuch' is not connected"),
        ("--source {clip} --sink virtal", "Did you mean 'virtual'?"),
        ("--source {clip} --sink {clip} --overwrite", "this is the input"),
        ("--source {clip} --sink taken.mp4", "already exists"),
        ("--source {clip} --sink null --stats taken.mp4", "already exists"),
        ("--source {clip} --sink null --stats {clip} --overwrite", "this is the source"),
        ("--source {clip} --sink new.mp4 -e lipstik", "Did you mean 'lipstick'?"),
        ("--source {clip} --sink new.txt", "must end in"),
        ("--source {clip} --sink null --calibration taken.mp4", "not a valid calibration"),
        ("--size 720p", "WIDTHxHEIGHT"),
        ("--budget-ms nan", "from 1 to 1000 ms"),
    ],
)
def test_bad_input_gets_a_message_and_harms_nothing(
    clip, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gc.freeze", lambda: None)
    Path("taken.mp4").write_text("mine")
    result = CliRunner().invoke(
        main, ["live", *(word.format(clip=clip) for word in arguments.split())]
    )
    assert result.exit_code
    assert message in result.output
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def demo(name, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(DEMOS / name), run_name="__main__")


def test_the_try_on_demo_draws_five_different_looks(tmp_path):
    demo("try_on.py", ASSETS / "portrait.jpg", tmp_path / "sheet.png")
    looks = np.hsplit(np.asarray(Image.open(tmp_path / "sheet.png")), 5)
    assert len({look.tobytes() for look in looks}) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in driver is Linux's")
def test_the_virtual_camera_demo_sends_the_clip(driver, clip, capsys):
    demo("virtual_camera.py", clip)
    assert "face_found" in capsys.readouterr().out
    assert driver.sent[-2][100, 10, 0] > 200
    assert driver.sent[-1][100, 10, 0] < 50, "the last picture left on the device is the card"
    assert driver.closed
