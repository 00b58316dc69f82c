"""Any ordinary video comes out as it went in."""

import struct

import av
import numpy as np
import pytest

from arfx.errors import ArfxError
from arfx.media.reader import open_source, read_frames
from arfx.media.writer import VideoWriter
from arfx.offline.render import render_file


def copy(source, output):
    """The reader and the writer alone, which is quicker than a render."""
    footage = open_source(source)
    with VideoWriter(output, source=footage) as writer:
        for frame in footage.frames():
            writer.write(frame)
    return output


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("odd/face_bt601_webcam.mov", ".mp4"),
        ("odd/odd_size_161x121_vp9.webm", ".mp4"),
        ("odd/iphone_rotated_dolbyvision_hevc10.mov", ".mkv"),
    ],
)
def test_lossless_keeps_every_bit_and_time(ff, data, tmp_path, name, suffix):
    output = tmp_path / f"out{suffix}"
    render_file(data / name, output, lossless=True, preset="ultrafast")
    assert ff.raw(output) == ff.raw(data / name)
    assert ff.times(output) == pytest.approx(ff.times(data / name), abs=0.001)
    assert "location" not in str(ff.probe(output)["format"])


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_display_matrices_are_applied_as_ffmpeg_applies_them(ff, tmp_path, degrees, mirrored):
    picture = np.zeros((32, 48, 3), np.uint8)
    picture[:8, :24] = 255
    with av.open(tmp_path / "in.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, width=48, height=32)
        stream.set_display_rotation(degrees, hflip=mirrored)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)) + stream.encode())
    upright = np.rot90(picture, degrees // 90)[:, :: -1 if mirrored else 1]
    [frame] = read_frames(tmp_path / "in.mp4")
    assert np.abs(frame.to_rgb().astype(int) - upright).mean() < 3
    shown = ff.pixels(tmp_path / "in.mp4", frame.width, frame.height)
    assert np.abs(shown - upright).mean() < 3


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("601.mp4", "-vf scale=out_color_matrix=bt601 -colorspace smpte170m"),
        (
            "709-full.mp4",
            "-vf scale=out_color_matrix=bt709:out_range=pc -colorspace bt709 -color_range pc",
        ),
        ("2020.mkv", "-vf scale=out_color_matrix=bt2020 -colorspace bt2020nc -pix_fmt yuv420p10le"),
        ("mjpeg.avi", "-c:v mjpeg -pix_fmt yuvj422p -q 2"),
        ("packed.avi", "-c:v rawvideo -pix_fmt yuyv422"),
        ("411.mkv", "-c:v ffv1 -pix_fmt yuv411p"),
        ("gray.mkv", "-c:v ffv1 -pix_fmt gray"),
        ("rgb.mov", "-c:v qtrle"),
        ("palette.gif", ""),
        ("bare.h264", ""),
    ],
)
def test_colours_survive(ff, tmp_path, name, options):
    source = tmp_path / name
    ff.run(f"-f lavfi -i color=0xc03060:s=64x48:d=0.12,format=rgb24 {options} {{}}", source)
    expected = ff.pixels(source, 64, 48)
    colour = expected.mean(axis=(0, 1, 2))
    assert next(read_frames(source)).to_rgb().mean(axis=(0, 1)) == pytest.approx(colour, abs=2)
    result = ff.pixels(copy(source, tmp_path / "out.mp4"), 64, 48)
    assert len(result) == len(expected)
    assert result.mean(axis=(0, 1, 2)) == pytest.approx(colour, abs=2)


def test_hdr_stays_hdr_with_its_light_levels(ff, tmp_path):
    levels = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    tags = "-colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084"
    options = f"-c:v libx265 -pix_fmt yuv420p10le {tags} -x265-params {levels}:max-cll=900,300"
    source = ff.pattern(tmp_path / "in.mp4", options, seconds=0.08)
    output = copy(source, tmp_path / "out.mp4")
    keys = "codec_name", "pix_fmt", "color_transfer", "color_primaries", "color_space"
    before, after = ff.video(source), ff.video(output)
    assert [after[key] for key in keys] == [before[key] for key in keys]
    sides = [
        ff.probe(path, "-show_frames")["frames"][0]["side_data_list"] for path in (source, output)
    ]
    assert sides[1][:2] == sides[0][:2]
    assert "max_content" in str(sides[1][:2])
    with pytest.raises(ArfxError, match="can't hold"):
        render_file(source, tmp_path / "out.webm", codec="vp9", lossless=True)


def test_variable_and_repeated_times_are_kept(ff, data, tmp_path):
    source = data / "odd/mediarecorder_chrome_no_duration.webm"
    report = render_file(source, tmp_path / "out.mp4", preset="ultrafast", crf=51)
    assert ff.times(tmp_path / "out.mp4") == pytest.approx(ff.times(source), abs=0.001)
    assert any("no duration" in note for note in report.notes)


def test_matroska_s_rounded_times_return_to_the_exact_rate(ff, tmp_path):
    source = ff.pattern(tmp_path / "in.mkv", rate="24000/1001", seconds=1)
    video = ff.video(copy(source, tmp_path / "out.mov"))
    assert video["r_frame_rate"] == video["avg_frame_rate"] == "24000/1001"


def test_non_square_pixels_are_kept_and_drawn_on_as_seen(ff, tmp_path):
    source = ff.face(tmp_path / "in.mp4", "scale=128:256,setsar=2", seconds=0.12)
    render_file(source, tmp_path / "out.mp4", "glasses", lossless=True)
    assert ff.video(tmp_path / "out.mp4")["sample_aspect_ratio"] == "2:1"
    before, after = (ff.pixels(path, 128, 256, "gray") for path in (source, tmp_path / "out.mp4"))
    rows, columns = np.nonzero((before != after)[0, ..., 0])
    assert 60 < rows.min() < 91 < rows.max() < 130  # the eyes are on row 91
    assert 35 < columns.min() < 55 < 80 < columns.max() < 100


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mkv", "ffv1"), ("a.webm", None), ("a.mov", "dnxhr"), ("a.gif", None)]
)
def test_every_format_keeps_the_picture_s_shape(ff, tmp_path, name, codec):
    source = ff.pattern(tmp_path / "in.mp4", "-vf setsar=2", size="256x128", seconds=0.08)
    render_file(source, tmp_path / name, codec=codec)
    video = ff.video(tmp_path / name)
    assert (video["width"], video.get("sample_aspect_ratio", "1:1")) in ((256, "2:1"), (512, "1:1"))


def test_interlaced_video_loses_its_combing(ff, tmp_path):
    moving = "-f lavfi -i 'color=s=96x64:r=50:d=0.4,geq=lum=16+219*lt(X\\,N*4):cb=128:cr=128'"
    ff.run(
        f"{moving} -vf interlace=lowpass=off -c:v mpeg2video -flags +ilme+ildct -q 1 {{}}",
        tmp_path / "in.mpg",
    )
    before = ff.pixels(tmp_path / "in.mpg", 96, 64, "gray")
    after = ff.pixels(copy(tmp_path / "in.mpg", tmp_path / "out.mp4"), 96, 64, "gray")
    assert len(after) == len(before)
    assert np.abs(np.diff(after, axis=1)).mean() < np.abs(np.diff(before, axis=1)).mean() / 4


def test_a_splice_that_changes_size_keeps_every_frame_in_sync(ff, tmp_path):
    parts = [
        ff.pattern(tmp_path / f"{size}.ts", "-c:v libx264", size=size, seconds=1, sound=True)
        for size in ("96x64", "64x64", "192x128")
    ]
    (tmp_path / "in.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    output = copy(tmp_path / "in.ts", tmp_path / "out.mp4")
    frames = ff.pixels(output, 96, 64)
    assert len(frames) == 75
    assert frames[30, :, :12].max() < 30 < frames[30, :, 20:76].mean()  # bars, not a stretch
    assert np.diff(ff.times(output)) == pytest.approx(0.04, abs=0.03)
    assert float(ff.streams(output, "audio")[0]["duration"]) == pytest.approx(3, abs=0.1)
    later = [frame.time for frame in read_frames(tmp_path / "in.ts", 1.5, 2.5)]
    assert later == [f.time for f in read_frames(tmp_path / "in.ts") if 1.5 <= f.time < 2.5]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("in.mp4", "-x264-params open-gop=1"),
        ("in.mp4", "-intra-refresh 1"),
        ("in.mp4", "-movflags frag_keyframe+empty_moov"),
        ("in.mkv", ""),
        ("in.avi", ""),
        ("in.mpg", ""),
        ("in.h264", ""),
        ("in.webm", "-deadline realtime"),
    ],
)
def test_seeking_gives_the_same_frames_as_reading_through(ff, tmp_path, name, options):
    path = ff.pattern(tmp_path / name, f"-g 12 -bf 2 {options}", seconds=3)
    whole = list(read_frames(path))
    for start in (0.01, 0.48, 1.93, 2.9):
        part = list(read_frames(path, start, start + 0.3))
        expected = [frame for frame in whole if start - 1e-6 <= frame.time < start + 0.3 - 1e-6]
        assert [frame.time for frame in part] == [frame.time for frame in expected]
        assert all((a.planes[0] == b.planes[0]).all() for a, b in zip(part, expected, strict=True))


@pytest.mark.parametrize(
    ("codec", "name", "expected"),
    [
        ("prores", "out.mov", ("prores", "HQ")),
        ("dnxhr", "out.mov", ("dnxhd", "DNXHR HQ")),
        (None, "out.webm", ("vp9", "Profile 0")),
        (None, "out.gif", ("gif", None)),
    ],
)
def test_codecs(ff, face_clip, tmp_path, codec, name, expected, capfd):
    render_file(face_clip, tmp_path / name, codec=codec, end=0.12)
    assert capfd.readouterr().err == ""
    video = ff.video(tmp_path / name)
    assert (video["codec_name"], video.get("profile")) == expected
    before, after = ff.pixels(face_clip, 256, 256)[:3], ff.pixels(tmp_path / name, 256, 256)
    assert np.abs(after - before).mean() < 5


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("out.xyz", {}, "must end in"),
        ("out.png", {}, "folder or a pattern"),
        ("out.mp4", {"codec": "prores"}, r"\.mov"),
        ("out.mp4", {"codec": "h265"}, "Did you mean"),
        ("out.mov", {"codec": "prores", "lossless": True}, "without loss"),
        ("out.mp4", {"crf": 60}, "0 to 51"),
        ("out.mp4", {"crf": 20, "lossless": True}, "does not apply"),
        ("out.mp4", {"preset": "quick"}, "no such preset"),
        ("out.mp4", {"alpha": True}, "transparency"),
        ("out.mp4", {"start": 9}, "no frame between"),
        ("out.mp4", {"start": 0.2, "end": 0.1}, "before --end"),
        ("no/such/out.mp4", {}, "does not exist"),
    ],
)
def test_impossible_requests_are_refused(face_clip, tmp_path, name, settings, message):
    with pytest.raises(ArfxError, match=message):
        render_file(face_clip, tmp_path / name, **settings)
    assert not list(tmp_path.iterdir())


def test_image_sequences_go_in_and_come_out(ff, tmp_path):
    (tmp_path / "in").mkdir()
    ff.pattern(tmp_path / "in/shot_%d.png", seconds=0.48)
    expected = ff.pixels(tmp_path / "in/shot_%d.png", 96, 64)
    render_file(tmp_path / "in", tmp_path / "out")
    assert (ff.pixels(tmp_path / "out/frame_%06d.png", 96, 64) == expected).all()
    with pytest.raises(ArfxError, match="already exists"):
        render_file(tmp_path / "in", tmp_path / "out")
    for name in ("in/shot_%d.png", "in"):
        with pytest.raises(ArfxError, match="this is the input"):
            render_file(tmp_path / "in", tmp_path / name, overwrite=True)
    render_file(tmp_path / "in", tmp_path / "out", end=0.2, overwrite=True)
    assert len(list((tmp_path / "out").iterdir())) == 5

    render_file(tmp_path / "in/shot_%d.png", tmp_path / "out.mov", fps="23.976", lossless=True)
    assert ff.video(tmp_path / "out.mov")["r_frame_rate"] == "24000/1001"
    assert (ff.pixels(tmp_path / "out.mov", 96, 64) == expected).all()


def test_names_are_only_names(ff, face_clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "concat:a b %04d 100% 顔.mp4"
    (tmp_path / name).write_bytes(face_clip.read_bytes())
    render_file(name, f"pipe:{name}")
    assert len(ff.times(tmp_path / f"pipe:{name}")) == 10


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile part.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_cannot_make_arfx_open_anything_else(ff, tmp_path, name, text):
    ff.pattern(tmp_path / "part.ts")
    (tmp_path / name).write_text(text)
    av.open(tmp_path / name).close()  # FFmpeg alone would follow it
    with pytest.raises(ArfxError, match="not a video"):
        open_source(tmp_path / name)


def test_frames_above_8k_are_refused(ff, tmp_path):
    with pytest.raises(ArfxError, match="limit of 8K"):
        open_source(ff.pattern(tmp_path / "wide.mp4", size="8200x16", seconds=0.04))
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1\nFRAME\n" + bytes(100))
    with pytest.raises(ArfxError, match="limit of 8K"):
        open_source(tmp_path / "huge.y4m")
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 0, 54, 40, 30_000, 30_000, 1, 24)
    (tmp_path / "huge.bmp").write_bytes(header)
    with pytest.raises(ArfxError, match="limit of 8K"):
        open_source(tmp_path / "huge.bmp")
