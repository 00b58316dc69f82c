"""Track files, overlays and the other things that editors ask for."""

import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from arfx.errors import ArfxError
from arfx.offline.render import render_file
from arfx.offline.track import track_file
from arfx.resources import ASSETS
from arfx.signals.names import BLENDSHAPES
from arfx.tracking.faces import FaceTracker

LOOK = ["makeup", "glasses"]


@pytest.fixture(scope="module")
def tracks(cli, face_clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracks")
    outputs = [folder / name for name in ("a.jsonl", "a.csv", "a.glb")]
    cli("track", face_clip, *outputs, "--sheet", folder / "a.png", "--livelink", folder / "b.csv")
    return folder / "a.jsonl"


@pytest.fixture(scope="module")
def rendered(ff, face_clip, tmp_path_factory):
    output = tmp_path_factory.mktemp("rendered") / "out.mp4"
    assert render_file(face_clip, output, LOOK, lossless=True)[:2] == (10, 10)
    return output


def test_only_the_face_changes(ff, face_clip, rendered):
    changed = (ff.pixels(face_clip, 256, 256) != ff.pixels(rendered, 256, 256)).any(axis=3)
    assert changed[:, 70:160, 80:190].sum(axis=(1, 2)).min() > 1000
    changed[:, 50:190, 60:210] = False
    assert not changed.any()


def test_what_track_writes(tracks):
    header, *lines = map(json.loads, tracks.read_text().splitlines())
    assert (header["version"], header["width"], header["height"]) == (1, 256, 256)
    assert [(line["frame"], line["time"]) for line in lines] == [
        (n, pytest.approx(n / 25)) for n in range(10)
    ]
    [face] = lines[0]["faces"]
    assert (np.shape(face["landmarks"]), np.shape(face["pose"])) == ((478, 3), (4, 4))
    assert list(face["blendshapes"]) == list(BLENDSHAPES)
    assert "hands" not in lines[0]

    rows = list(csv.DictReader(tracks.with_suffix(".csv").read_text().splitlines()))
    assert len(rows) == 10
    for name, value in (face["signals"] | face["blendshapes"]).items():
        assert float(rows[0][name]) == pytest.approx(value, abs=1e-5)
    assert float(rows[0]["gaze_yaw"]) == pytest.approx(face["gaze"]["yaw"], abs=1e-5)
    assert tracks.with_suffix(".glb").read_bytes().startswith(b"glTF")
    assert tracks.with_name("b.csv").read_text().startswith("Timecode")
    with Image.open(tracks.with_suffix(".png")) as sheet:
        assert np.asarray(sheet)[40:232, 12:204].mean() > 80


def test_a_track_file_gives_the_same_picture_without_tracking(
    ff, face_clip, tracks, rendered, tmp_path, monkeypatch
):
    monkeypatch.delattr(FaceTracker, "track")
    monkeypatch.delattr("arfx.offline.analysis.Surroundings")
    ff.run("-i {} -c copy {}", face_clip, tmp_path / "remuxed.mkv")
    saved_on_windows = b"\xef\xbb\xbf" + tracks.read_bytes().replace(b"\n", b"\r\n") + b"\r\n"
    (tmp_path / "a.jsonl").write_bytes(saved_on_windows)
    settings = {"tracks": tmp_path / "a.jsonl", "lossless": True}
    render_file(tmp_path / "remuxed.mkv", tmp_path / "out.mp4", LOOK, **settings)
    assert ff.raw(tmp_path / "out.mp4") == ff.raw(rendered)
    report = render_file(face_clip, tmp_path / "part.mp4", start=0.1, end=0.3, **settings)
    assert report[:2] == (5, 5)


def test_landmarks_are_in_the_file_s_own_pixels(ff, tracks, tmp_path):
    source = ff.face(tmp_path / "in.mp4", "scale=128:256,setsar=2", seconds=0.04)
    track_file(source, tmp_path / "a.jsonl", hands=True, person=True)
    squeezed, square = (
        json.loads(path.read_text().splitlines()[1]) for path in (tmp_path / "a.jsonl", tracks)
    )
    points = [np.array(line["faces"][0]["landmarks"])[:, :2] for line in (squeezed, square)]
    assert np.abs(points[0] * (2, 1) - points[1]).mean() < 1.5
    assert squeezed["hands"] == []
    assert squeezed["person"]["png"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[:6], "cut off"),
        (lambda lines: [*lines[:6], lines[6][:500]], "line 7"),
        (lambda lines: lines[:3] + lines[4:], "other footage"),
        (lambda lines: [*lines, lines[-1]], "after the footage ends"),
        (lambda lines: [], "line 1"),
        (lambda lines: ['{"version": 2}'], "newer arfx"),
        (lambda lines: [lines[0], lines[1].replace('"pose":[[', '"pose":[[9')], "line 2"),
        (lambda lines: [lines[0].replace('"end":null', '"end":0.2'), *lines[1:]], "covers only"),
    ],
)
def test_bad_track_files_are_refused(face_clip, tracks, tmp_path, change, message):
    (tmp_path / "a.jsonl").write_text("\n".join(change(tracks.read_text().splitlines())))
    with pytest.raises(ArfxError, match=f"a.jsonl: .*{message}"):
        render_file(face_clip, tmp_path / "out.mp4", tracks=tmp_path / "a.jsonl")
    assert not (tmp_path / "out.mp4").exists()


def test_tracks_of_other_footage_of_the_same_size_and_length_are_refused(ff, tracks, tmp_path):
    with pytest.raises(ArfxError, match="other footage"):
        render_file(ff.face(tmp_path / "in.mp4", "hflip"), tmp_path / "out.mp4", tracks=tracks)


def test_effects_keep_to_their_faces_and_times(ff, face_clip, tracks, tmp_path):
    effects = ["mesh:start=0.2,end=0.3", "glasses:faces=1+2"]
    report = render_file(
        face_clip, tmp_path / "out.mp4", effects, tracks=tracks, start=0.12, lossless=True
    )
    before, after = ff.pixels(face_clip, 256, 256)[3:], ff.pixels(tmp_path / "out.mp4", 256, 256)
    assert (before != after).any(axis=(1, 2, 3)).tolist() == [0, 0, 1, 1, 1, 0, 0]
    assert "face 1, which never appears" in report.notes[0]


@pytest.mark.parametrize(
    ("name", "decoder"), [("out.mov", ""), ("out.webm", "-c:v libvpx-vp9"), ("out_%02d.png", "")]
)
def test_an_overlay_on_the_source_matches_the_render(
    ff, face_clip, tracks, rendered, tmp_path, name, decoder
):
    render_file(face_clip, tmp_path / name, LOOK, tracks=tracks, alpha=True, end=0.12)
    overlay = ff.pixels(tmp_path / name, 256, 256, "rgba", decoder)
    source, expected = (ff.pixels(path, 256, 256)[:3] for path in (face_clip, rendered))
    laid = source + (overlay[..., :3] - source) * overlay[..., 3:] / 255
    touched = np.abs(expected - source).max(axis=3) > 8
    assert np.abs(laid - expected)[touched].mean() < 5
    assert overlay[:, 200:, :, 3].max() <= 1


def test_whole_picture_effects_are_no_overlay(face_clip, effect_folder, tmp_path):
    with pytest.raises(ArfxError, match=r"effect\d+ changes the whole picture"):
        render_file(face_clip, tmp_path / "out.mov", effect_folder("pass"), alpha=True)


def test_transparency_that_begins_midway_is_kept_or_refused(ff, face_clip, effect_folder, tmp_path):
    clear = effect_folder("frame = replace(frame, alpha=np.zeros((256, 256), np.uint8))")
    render_file(face_clip, tmp_path / "out.mov", f"{clear}:start=0.1", end=0.2)
    alpha = ff.pixels(tmp_path / "out.mov", 256, 256, "rgba")[..., 3]
    assert alpha.mean(axis=(1, 2)) == pytest.approx([255, 255, 255, 0, 0], abs=1)
    for source, name in (
        (face_clip, "a.mp4"),
        (face_clip, "a.gif"),
        (ASSETS / "portrait.jpg", "a.jpg"),
    ):
        with pytest.raises(ArfxError, match="can't hold transparency"):
            render_file(source, tmp_path / name, clear)
    assert [path.name for path in tmp_path.iterdir()] == ["out.mov"]


@pytest.mark.parametrize(
    ("name", "options"),
    [("in.webm", "-pix_fmt yuva420p"), ("in.mov", "-c:v prores_ks -profile:v 4")],
)
def test_a_source_s_own_alpha_is_kept(ff, tmp_path, name, options):
    ff.run(f"-f lavfi -i color=red@0.5:s=32x32:d=0.08,format=rgba {options} {{}}", tmp_path / name)
    render_file(tmp_path / name, tmp_path / "out.mov")
    result = ff.pixels(tmp_path / "out.mov", 32, 32, "rgba").mean(axis=(0, 1, 2))
    assert result == pytest.approx([255, 0, 0, 127], abs=4)


def test_compare(ff, face_clip, tracks, rendered, tmp_path):
    render_file(face_clip, tmp_path / "out.mp4", LOOK, tracks=tracks, compare=True, lossless=True)
    paths = face_clip, rendered, tmp_path / "out.mp4"
    before, after, both = (np.frombuffer(ff.raw(p, "-vf extractplanes=y"), np.uint8) for p in paths)
    assert (
        both.reshape(-1, 512) == np.hstack([before.reshape(-1, 256), after.reshape(-1, 256)])
    ).all()


def test_damaged_track_files_give_clear_errors(fuzz, face_clip, tracks, tmp_path):
    shutil.copy(face_clip, tmp_path / "a.mp4")
    assert 10 < fuzz(40, shutil.copy(tracks, tmp_path / "a.jsonl")) < 40
