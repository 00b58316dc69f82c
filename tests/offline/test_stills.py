import io

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from arfx.errors import ArfxError
from arfx.media.reader import open_source, read_frames
from arfx.offline.render import render_file


def array(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def as_srgb(path):
    with Image.open(path) as image:
        profile = io.BytesIO(image.info["icc_profile"])
        return np.asarray(ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB")))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["in.jpg", "in.tif", "16-bit.png", "16-bit.tif"])
def test_exif_orientations(tmp_path, orientation, name):
    values = np.zeros((16, 24), np.uint16 if "16" in name else np.uint8)
    values[:8, :8] = np.iinfo(values.dtype).max
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(values).save(tmp_path / name, exif=exif)
    marked = Image.fromarray(values > 0)
    marked.info["exif"] = exif.tobytes()
    frame = open_source(tmp_path / name).first
    assert frame.planes[0].dtype == values.dtype
    assert np.array_equal(frame.to_rgb()[..., 0] > 127, ImageOps.exif_transpose(marked))


@pytest.mark.parametrize("name", ["rgb16_29x100.png", "rgba16_128.png"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_sixteen_bits_and_alpha_are_kept(data, tmp_path, name, suffix):
    render_file(data / "odd" / name, tmp_path / f"out{suffix}", "glasses", lossless=True)
    before, after = (
        cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        for path in (data / "odd" / name, tmp_path / f"out{suffix}")
    )
    assert after.dtype == np.uint16
    assert np.array_equal(before, after)
    assert np.array_equal(
        open_source(tmp_path / f"out{suffix}").first.planes[0], before[..., 2::-1]
    )


def test_cmyk_and_heic(data, tmp_path):
    render_file(data / "odd/cmyk.jpg", tmp_path / "100%d.jpg")
    red, green, blue = array(tmp_path / "100%d.jpg").mean(axis=(0, 1))
    assert red > 1.3 * max(green, blue)
    assert red < 128
    render_file(data / "odd/still_photo.heic", tmp_path / "out.bmp")
    assert array(tmp_path / "out.bmp").shape == (1920, 1080, 3)


def test_a_wide_profile_is_kept_and_effects_keep_their_colour(
    data, portrait, effect_folder, tmp_path
):
    with Image.open(data / "odd/phone_photo.heic") as photo:
        display_p3 = photo.info["icc_profile"]
    Image.fromarray(portrait[:64, :64]).save(tmp_path / "in.png", icc_profile=display_p3)
    red_corner = effect_folder("frame = frame.copy()\nframe.planes[0][:8, :8] = 200, 30, 60")
    render_file(tmp_path / "in.png", tmp_path / "out.png", red_corner)
    assert (array(tmp_path / "out.png")[8:] == portrait[8:64, :64]).all()
    assert as_srgb(tmp_path / "out.png")[4, 4] == pytest.approx((200, 30, 60), abs=2)
    assert array(tmp_path / "out.png")[4, 4, 0] < 190

    deep = np.random.default_rng(0).integers(0, 1 << 16, (8, 8, 3), np.uint16)
    profile = [cv2.IMAGE_METADATA_ICCP], [np.frombuffer(display_p3, np.uint8)]
    cv2.imwriteWithMetadata(tmp_path / "deep.png", deep, *profile)
    render_file(tmp_path / "deep.png", tmp_path / "deep.tif", lossless=True)
    assert (cv2.imread(tmp_path / "deep.tif", cv2.IMREAD_UNCHANGED) == deep).all()
    assert open_source(tmp_path / "deep.tif").icc_profile == display_p3
    with pytest.raises(ArfxError, match="colour profile without loss"):
        render_file(tmp_path / "in.png", tmp_path / "out.bmp", lossless=True)


def test_the_place_is_dropped_unless_asked_for(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Someone"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    Image.new("RGB", (32, 32)).save(
        tmp_path / "in.jpg", exif=exif, dpi=(300, 300), xmp=b"<x>a thumbnail</x>"
    )
    for keep in (False, True):
        render_file(tmp_path / "in.jpg", tmp_path / f"{keep}.jpg", keep_location=keep)
        with Image.open(tmp_path / f"{keep}.jpg") as result:
            assert result.getexif()[ExifTags.Base.Artist] == "Someone"
            assert result.info["dpi"] == (300, 300)
            assert bool(result.getexif().get_ifd(ExifTags.IFD.GPSInfo)) == keep
        assert b"thumbnail" not in (tmp_path / f"{keep}.jpg").read_bytes()


def test_what_lies_under_transparency_stays_hidden_in_a_jpeg(tmp_path):
    Image.new("RGBA", (32, 32), (200, 0, 0, 0)).save(tmp_path / "in.png")
    report = render_file(tmp_path / "in.png", tmp_path / "out.jpg")
    assert array(tmp_path / "out.jpg").min() > 250
    assert any("transparency" in note for note in report.notes)


@pytest.mark.parametrize("name", ["in.webp", "in.png", "in.gif"])
def test_animated_pictures_are_videos(tmp_path, name):
    pages = [Image.new("RGB", (16, 16), (level,) * 3) for level in (0, 100, 200)]
    pages[0].save(tmp_path / name, save_all=True, append_images=pages[1:], duration=[50, 200, 50])
    frames = list(read_frames(tmp_path / name))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.05, 0.25])
    assert [frame.to_rgb().mean() for frame in frames] == pytest.approx([0, 100, 200], abs=2)


@pytest.mark.parametrize("name", ["in.jpg", "in.png", "in.webp", "in.heic"])
def test_a_cut_off_picture_is_refused(portrait, tmp_path, name):
    Image.fromarray(portrait[:96, :96]).save(tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 2 // 3])
    with pytest.raises(ArfxError, match=f"{name}.*damaged or cut off"):
        open_source(tmp_path / name)
