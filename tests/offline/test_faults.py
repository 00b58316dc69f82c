"""Damaged input, and runs that are stopped."""

import re
import resource
import signal

import numpy as np
import pytest

from arfx.errors import ArfxError
from arfx.media.reader import read_frames
from arfx.offline.render import render_file

KINDS = {
    "a.mp4": "-movflags +faststart",
    "b.mkv": "",
    "c.webm": "-deadline realtime",
    "d.avi": "",
    "e.gif": "",
    "f.flv": "",
    "g.ts": "",
    "h.m2ts": "",
    "i.mpg": "-q:v 5",
    "j.vob": "-q:v 5",
    "k.ogv": "-page_duration 100000",
    "l.wmv": "",
    "m.y4m": "",
}


@pytest.fixture(scope="module")
def clips(ff, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    for name, options in KINDS.items():
        ff.pattern(folder / name, f"{options} -g 10", seconds=4, sound=name[0] not in "em")
    return folder


def time_of_damage(path):
    with pytest.raises(ArfxError, match=re.escape(f"{path}: damaged or cut off at")) as caught:
        list(read_frames(path))
    return float(re.search(r"at ([0-9.]+) s", str(caught.value))[1])


@pytest.mark.parametrize("name", KINDS)
def test_a_cut_off_file_is_reported_with_its_time_and_usable_up_to_it(clips, tmp_path, name):
    assert len(list(read_frames(clips / name))) == 100
    whole = (clips / name).read_bytes()
    for share in (0.5, 0.93):
        (tmp_path / name).write_bytes(whole[: int(len(whole) * share) | 1])
        time = time_of_damage(tmp_path / name)
        assert time == pytest.approx(4 * share, abs=0.6)
        assert len(list(read_frames(tmp_path / name, end=time))) == pytest.approx(time * 25, abs=4)


@pytest.mark.parametrize("name", ["a.mp4", "b.mkv", "c.webm", "d.avi"])
@pytest.mark.parametrize("noise", [False, True])
def test_damage_in_the_middle_is_reported(clips, tmp_path, name, noise):
    stored = bytearray((clips / name).read_bytes())
    middle = len(stored) // 2
    stored[middle : middle + 3000] = np.random.default_rng(0).bytes(3000) if noise else bytes(3000)
    (tmp_path / name).write_bytes(stored)
    assert time_of_damage(tmp_path / name) == pytest.approx(2, abs=0.7)


def test_damage_found_after_frames_were_written_leaves_nothing(clips, tmp_path):
    (tmp_path / "in.mp4").write_bytes((clips / "a.mp4").read_bytes()[:-3000])
    with pytest.raises(ArfxError, match="damaged or cut off"):
        render_file(tmp_path / "in.mp4", tmp_path / "out.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["in.mp4"]


def test_files_that_are_not_footage(ff, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("hello")
    ff.run("-f lavfi -i sine=d=0.1 {}", tmp_path / "sound.m4a")
    expected = {"empty.mp4": "empty", "text.mp4": "not a video", "sound.m4a": "no video"}
    for name, message in (expected | {"absent.mp4": "no such file"}).items():
        with pytest.raises(ArfxError, match=f"{name}.*{message}"):
            render_file(tmp_path / name, tmp_path / "out.mp4")


def test_the_input_and_existing_files_are_safe(face_clip, tmp_path):
    (tmp_path / "link.mp4").symlink_to(face_clip)
    with pytest.raises(ArfxError, match="this is the input"):
        render_file(face_clip, tmp_path / "link.mp4", overwrite=True)
    (tmp_path / "out.mp4").write_bytes(b"earlier")
    with pytest.raises(ArfxError, match="--overwrite"):
        render_file(face_clip, tmp_path / "out.mp4")
    assert (tmp_path / "out.mp4").read_bytes() == b"earlier"


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_the_earlier_output(cli, face_clip, effect_folder, tmp_path, stop):
    effect = effect_folder(f"if frame.time > 0.3: os.kill(os.getpid(), signal.{stop})")
    (tmp_path / "out.mp4").write_bytes(b"earlier")
    cli("render", face_clip, tmp_path / "out.mp4", "-e", effect, "--overwrite", ok=False)
    assert (tmp_path / "out.mp4").read_bytes() == b"earlier"
    left = [path.name for path in tmp_path.iterdir() if stop == "SIGINT" or path.name[0] != "."]
    assert left == ["out.mp4"]


def test_a_full_disk_is_reported_and_leaves_nothing(cli, face_clip, tmp_path):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    arguments = face_clip, tmp_path / "out.mov", "--codec", "prores", "--causal"
    done = cli("render", *arguments, ok=False, preexec_fn=small_disk)
    assert "out.mov: cannot be written" in done.stderr
    assert not list(tmp_path.iterdir())
