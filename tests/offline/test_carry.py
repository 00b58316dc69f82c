"""Sound, subtitles, chapters and tags."""

from fractions import Fraction

import numpy as np
import pytest

from arfx.media.timecode import advanced
from arfx.offline.render import render_file
from arfx.resources import ASSETS

CHAPTERS = ";FFMETADATA1\ntitle=Été\n" + "".join(
    f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={n}000\nEND={n + 1}000\ntitle=Part {n}\n" for n in range(3)
)
CUES = "1\n00:00:00,200 --> 00:00:00,600\nEarly\n\n2\n00:00:01,800 --> 00:00:02,600\nLate 顔\n"


@pytest.fixture(scope="module")
def masters(ff, tmp_path_factory):
    """A flash and a beep at 2 s, two languages, subtitles, chapters, a timecode and a cover."""
    folder = tmp_path_factory.mktemp("masters")
    (folder / "chapters.txt").write_text(CHAPTERS, "utf-8")
    (folder / "cues.srt").write_text(CUES, "utf-8")
    common = (
        "-f lavfi -i 'color=s=48x32:d=3,geq=lum=16+219*gte(T\\,2):cb=128:cr=128' "
        "-f lavfi -i 'aevalsrc=sin(3000*t)*gte(t\\,2):d=3' -i {} -i {} -i {} "
        "-map 0 -map 1 -map 1 -map 2 -map_metadata 3 -c:a:0 aac -timecode 01:00:00:00 "
        "-metadata:s:a:0 language=eng -metadata:s:a:1 language=fra -metadata location=+51.5-000.1/"
    )
    cover = "-map 4 -c:v:0 libx264 -c:v:1 copy -disposition:v:1 attached_pic"
    inputs = folder / "cues.srt", folder / "chapters.txt", ASSETS / "portrait.jpg"
    ff.run(f"{common} {cover} -c:a:1 ac3 -c:s mov_text {{}}", *inputs, folder / "in.mp4")
    ff.run(f"{common} -c:a:1 pcm_s16le {{}}", *inputs, folder / "in.mkv")
    return folder


@pytest.mark.parametrize("start", [None, 1.48])
@pytest.mark.parametrize(
    ("name", "suffix"),
    [("in.mp4", ".mp4"), ("in.mp4", ".mkv"), ("in.mkv", ".mp4"), ("in.mkv", ".webm")],
)
def test_everything_is_carried_in_sync(ff, masters, tmp_path, name, suffix, start):
    output, end = tmp_path / f"out{suffix}", start and 2.4
    render_file(masters / name, output, start=start, end=end)
    probed, times = ff.probe(output), ff.times(output)
    kinds = [stream["codec_type"] for stream in probed["streams"] if stream["codec_type"] != "data"]
    assert kinds == ["video", "audio", "audio", "subtitle"]
    assert [stream["tags"]["language"] for stream in probed["streams"][1:3]] == ["eng", "fra"]
    assert probed["format"]["tags"]["title"] == "Été"
    assert "51.5" not in str(probed)
    assert ("01:00:01:12" if start else "01:00:00:00") in str(probed)
    assert len(times) == (23 if start else 75)
    assert float(probed["format"]["duration"]) == pytest.approx(len(times) / 25, abs=0.07)

    flash = times[np.argmax(ff.pixels(output, 48, 32, "gray").mean(axis=(1, 2, 3)) > 128)]
    for track in range(2):
        aligned = "aresample=8000:async=1:min_hard_comp=0.001:first_pts=0"
        raw = ff.run(f"-copyts -i {{}} -map a:{track} -af {aligned} -f f32le -", output)
        beep = np.argmax(np.abs(np.frombuffer(raw, np.float32)) > 0.3) / 8000
        assert beep == pytest.approx(flash, abs=0.012)

    cues = ff.run("-copyts -i {} -f srt -", output).decode()
    assert "Late 顔" in cues
    assert ("Early" in cues) == (start is None)
    assert ("00:00:00,3" if start else "00:00:01,8") in cues or "00:00:00,29" in cues
    chapters = [(float(c["start_time"]), c["tags"]["title"]) for c in probed["chapters"]]
    titles = ["Part 1", "Part 2"] if start else ["Part 0", "Part 1", "Part 2"]
    assert [title for _, title in chapters] == titles
    assert chapters[-1][0] == pytest.approx(flash, abs=0.03)


@pytest.mark.parametrize("suffix", [".mov", ".mkv"])
def test_sound_that_fits_is_copied_bit_for_bit(ff, masters, tmp_path, suffix):
    output = tmp_path / f"out{suffix}"
    render_file(masters / "in.mp4", output, keep_location=True)
    for track in range(2):
        command = f"-i {{}} -map a:{track} -c copy -f md5 -"
        assert ff.run(command, output) == ff.run(command, masters / "in.mp4")
    assert "51.5" in str(ff.probe(output))


def test_sound_that_an_edit_list_hides_stays_out(ff, masters, tmp_path):
    ff.run("-ss 1.3 -i {} -map v:0 -map a:0 -c copy {}", masters / "in.mp4", tmp_path / "cut.mp4")
    render_file(tmp_path / "cut.mp4", tmp_path / "out.mkv", end=0.2)
    assert float(ff.streams(tmp_path / "out.mkv", "audio")[0]["start_time"]) > -0.12


def test_a_trim_keeps_the_frame_that_is_held_at_its_start(ff, tmp_path):
    held = "-vf \"select='lt(t,0.1)+gte(t,2)'\" -fps_mode vfr"
    screen = ff.pattern(tmp_path / "screen.mp4", held, seconds=2.08, sound=True)
    for end, times in ((None, [0, 1, 1.04]), (1.5, [0])):
        render_file(screen, tmp_path / "out.mp4", start=1, end=end, overwrite=True)
        assert ff.times(tmp_path / "out.mp4") == pytest.approx(times)
        lengths = [float(s["duration"]) for s in ff.probe(tmp_path / "out.mp4")["streams"]]
        assert lengths == pytest.approx([(end or 2.08) - 1] * 2, abs=0.03)


def test_drop_frame_timecode_counts_every_frame_once():
    rate, label = Fraction(30000, 1001), "00:08:59;00"
    assert advanced("00:00:59;29", 1, rate) == "00:01:00;02"
    assert advanced("00:09:59;29", 1, rate) == "00:10:00;00"
    assert advanced("00:00:00;00", 107_892, rate) == "01:00:00;00"
    assert advanced("23:59:59:24", 1, Fraction(25)) == "00:00:00:00"
    for frames in range(1, 4000):
        label = advanced(label, 1, rate)
        assert label == advanced("00:08:59;00", frames, rate)
