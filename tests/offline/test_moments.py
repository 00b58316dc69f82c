import json
from bisect import bisect_right
from itertools import accumulate, pairwise

import cv2
import numpy as np
import pytest
from PIL import Image

import arfx
from arfx.media.reader import open_source
from arfx.offline.moments.closely import Eyes, is_awake
from arfx.offline.moments.find import find_moments
from arfx.offline.moments.scan import scan
from arfx.offline.moments.score import judge
from benchmarks.moments import join

LAUGH = ("hand_over_face_cry_laugh.mp4", 12.5, 2)
REEL = {
    "neutral": ("still_face_busy_room_720p.mp4", 0, 2),
    "laugh": LAUGH,
    "faceless": ("open_hand_no_face.mp4", 2, 2),
    "blinking": ("laughing_turning_720p.mp4", 0.5, 2.5),
    "crying": ("hand_over_face_cry_laugh.mp4", 0, 2),
    "smile, then a cut": ("smile_then_cut_to_no_face.mov", 0.5, 3),
    "talking": ("talking_dark_skin_goatee.mpg", 0, 2),
    "the laugh again": LAUGH,
}
STARTS = [0, *accumulate(seconds for _, _, seconds in REEL.values())]


def part_at(time):
    return list(REEL)[bisect_right(STARTS, time) - 1]


@pytest.fixture(scope="module")
def reel(ff, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reel")
    join(list(REEL.values()), folder / "reel.mp4", "640:360", "ultrafast")
    return folder / "out", find_moments(folder / "reel.mp4", folder / "out", count=8)


@pytest.fixture(scope="module")
def smile(ff, tmp_path_factory):
    """The bundled portrait, who smiles, with a place in the tags."""
    path = tmp_path_factory.mktemp("smile") / "smile.mov"
    options = "-pix_fmt yuv420p -preset ultrafast -metadata location=+48.8577+002.2950/"
    return ff.face(path, options=options, seconds=1.2)


def test_only_laughs_and_smiles_are_kept_and_each_once(reel):
    _, moments = reel
    parts = sorted(
        part_at(moment.still_time).replace("the laugh again", "laugh") for moment in moments
    )
    assert parts == ["blinking", "laugh", "smile, then a cut"]
    assert all(better.score >= worse.score for better, worse in pairwise(moments))


def test_clips_have_sound_and_cross_no_cut(ff, reel):
    folder, moments = reel
    for moment in moments:
        assert part_at(moment.start + 0.002) == part_at(moment.end - 0.002)
        assert moment.start <= moment.still_time < moment.end
        (sound,), video = ff.streams(folder / moment.clip, "audio"), ff.video(folder / moment.clip)
        for stream in sound, video:
            assert float(stream["duration"]) == pytest.approx(moment.end - moment.start, abs=0.07)
        small = ff.pixels(folder / moment.clip, 640, 360, "gray")[:, ::8, ::8]
        assert np.abs(np.diff(small, axis=0)).mean(axis=(1, 2)).max() < 15


def test_stills_smile_with_open_eyes(reel):
    folder, moments = reel
    with arfx.Tracker() as tracker:
        for moment in moments:
            (face,) = tracker.track(np.asarray(Image.open(folder / moment.still))).faces
            assert min(face.signals[1:]) > 0.6


def test_the_index_lists_every_file(reel):
    folder, moments = reel
    index = json.loads((folder / "index.json").read_text())
    assert (index["version"], index["source"]) == (1, "reel.mp4")
    assert [entry["score"] for entry in index["moments"]] == [moment.score for moment in moments]
    listed = {entry[key] for entry in index["moments"] for key in ("clip", "still")}
    assert {path.name for path in folder.iterdir()} == listed | {"index.json"}


@pytest.mark.parametrize("blink", [Eyes(0.1, 2), Eyes(1, 6), None], ids=["shut", "half", "lost"])
def test_no_still_is_near_anyones_blink(blink):
    eyes = [{0: Eyes(1, 10), 1: Eyes(1, 10)} for _ in range(21)]
    eyes[10] = {0: Eyes(1, 10)} | ({1: blink} if blink else {})
    asleep = [n for n in range(21) if not is_awake(np.arange(21) / 30, eyes, n)]
    assert asleep == [8, 9, 10, 11, 12]


def test_a_jump_cut_is_a_cut(ff, tmp_path):
    """Black bars make two shots look much the same to the tracker's own test for a cut."""
    filters = "crop=240:240:'gte(t,0.6)*16':0,pad=428:240:-1:-1"
    clip = ff.face(tmp_path / "jump.mp4", filters, seconds=1.2)
    assert scan(open_source(clip), 0.2).cuts == pytest.approx([0, 0.6, 1.2])


def test_blur_and_lost_detail_cost_but_a_darker_face_does_not(close_up):
    rgb, scene = close_up
    sharp, blurred, black, darker = (
        judge(arfx.Frame.of(picture), scene).score
        for picture in (rgb, cv2.GaussianBlur(rgb, (0, 0), 8), rgb // 16, rgb // 3)
    )
    assert max(blurred, black) < 0.75 * sharp
    assert darker == pytest.approx(sharp, rel=0.03)


def test_footage_with_no_moment_says_so(cli, ff, tmp_path):
    done = cli("moments", ff.pattern(tmp_path / "bars.mp4"), tmp_path / "out")
    assert "No good moment" in done.stdout
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["index.json"]


def test_a_hiding_effect_hides_the_still_and_no_place_is_kept(ff, smile, effect_folder, tmp_path):
    cover = effect_folder("frame = frame.filled((0, 0, 0))", 'stage = "grade"\nhides = true')
    (moment,) = find_moments(smile, tmp_path, cover)
    assert np.asarray(Image.open(tmp_path / moment.still)).max() < 5
    assert ff.pixels(tmp_path / moment.clip, 256, 256).max() < 5
    assert "location" in str(ff.probe(smile))
    assert "location" not in str(ff.probe(tmp_path / moment.clip)["format"]["tags"])
    assert not Image.open(tmp_path / moment.still).getexif()


def test_results_are_replaced_only_when_asked_and_only_when_whole(
    ff, smile, effect_folder, tmp_path
):
    def contents():
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    folder = tmp_path / "out"
    (moment,) = find_moments(smile, folder)
    assert "location" not in ff.probe(folder / moment.clip)["format"]["tags"]
    (folder / "moment_07.jpg").write_text("not listed in the index")
    before = contents()
    with pytest.raises(arfx.ArfxError, match="--overwrite"):
        find_moments(smile, folder)
    with pytest.raises(arfx.ArfxError, match="this is the input"):
        find_moments(folder / moment.clip, folder, overwrite=True)
    with pytest.raises(arfx.ArfxError, match="ZeroDivisionError"):
        find_moments(smile, folder, effect_folder("1 / 0"), overwrite=True)
    assert contents() == before
    assert find_moments(ff.pattern(tmp_path / "bars.mp4"), folder, overwrite=True) == []
    assert contents().keys() == {"index.json", "moment_07.jpg"}


def test_mistakes_are_refused_before_anything_is_written(smile, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "still.png")
    for source, folder, effects, cause in [
        (tmp_path / "still.png", "out", (), "a still"),
        (smile, "still.png", (), "not a folder"),
        (smile, "out", "lipstik", "lipstick"),
        (smile, "out", "lipstick:faces=1", "differs from clip to clip"),
    ]:
        with pytest.raises(arfx.ArfxError, match=cause):
            find_moments(source, tmp_path / folder, effects)
    assert not (tmp_path / "out").exists()
