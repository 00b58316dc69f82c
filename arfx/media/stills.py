"""Reading and writing one picture."""

import io
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, TiffImagePlugin, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from arfx.errors import ArfxError
from arfx.geometry import Pixels
from arfx.media.color import SRGB, ColorSpec
from arfx.media.convert import ColorTags, Orientation
from arfx.media.frame import Frame
from arfx.media.source import MAX_SIDE, check_size
from arfx.media.standard import SRGB_PROFILE, flattened, to_srgb

pillow_heif.register_heif_opener(thumbnails=False)

FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".webp": "WEBP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".heic": "HEIF",
    ".heif": "HEIF",
    ".avif": "AVIF",
    ".bmp": "BMP",
}
HOLD_ALPHA = {"PNG", "WEBP", "TIFF", "HEIF", "AVIF"}
HOLD_EXACTLY = {"PNG", "WEBP", "TIFF", "BMP"}
_SAVING: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"quality": 95, "exact": True},
    "TIFF": {"compression": "tiff_adobe_deflate"},
}
_READ = sorted({*FORMATS.values(), "PPM", "JPEG2000"})
_ORIENTATIONS = {
    2: Orientation(False, True, False),
    3: Orientation(False, True, True),
    4: Orientation(False, False, True),
    5: Orientation(True, False, False),
    6: Orientation(True, True, False),
    7: Orientation(True, True, True),
    8: Orientation(True, False, True),
}
_TAG = ExifTags.Base
# All else is left out: maker notes can hold the place and a preview of the source.
_KEPT_TAGS = (_TAG.Make, _TAG.Model, _TAG.DateTime, _TAG.Artist, _TAG.Copyright)
_KEPT_DETAILS = (_TAG.DateTimeOriginal, _TAG.OffsetTimeOriginal)


class Picture(NamedTuple):
    frame: Frame
    icc_profile: bytes | None = None
    exif: Image.Exif | None = None
    dpi: tuple[float, float] | None = None


def picture_format(path: Path) -> tuple[str | None, bool]:
    """Pillow's name for it, None if it is no picture, and whether it holds several."""
    try:
        with open_picture(path, gif=True) as image:
            return image.format, bool(getattr(image, "is_animated", False))
    except _UnknownFormat:
        return None, False


class _UnknownFormat(ArfxError):
    pass


@contextmanager
def open_picture(path: Path, *, gif: bool = False) -> Iterator[Image.Image]:
    """Only the header is read. Faults in the block are reported as the file's."""
    with path.open("rb") as file:
        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(file, formats=_READ + ["GIF"] * gif)
            check_size(path, *image.size)
            yield image
        except UnidentifiedImageError as error:
            raise _UnknownFormat(f"{path}: not a picture that arfx reads") from error
        except Image.DecompressionBombError as error:
            raise ArfxError(f"{path}: above the limit of 8K ({MAX_SIDE} pixels a side)") from error
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise ArfxError(f"{path}: damaged or cut off ({str(error).strip()})") from error


def read_picture(path: Path) -> Picture:
    """Upright RGB at the file's own depth, in the colours of the profile that comes with it."""
    with open_picture(path, gif=True) as image:
        if image.mode in ("F", "I"):
            raise ArfxError(f"{path}: 32-bit pictures are not read; save it with 16 bits")
        deep = _is_deep(image)  # first, as reading the tags may load it
        profile, exif = image.info.get("icc_profile"), image.getexif()
        orientation = _ORIENTATIONS.get(exif.get(_TAG.Orientation, 1), Orientation())
        exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)  # while it is open
        image.load()
        if deep:
            frame = _read_deep(path, image, orientation)
        else:
            frame = from_image(ImageOps.exif_transpose(image))
        if nclx := image.info.get("nclx_profile"):
            tags = ColorTags(0, nclx["color_primaries"], nclx["transfer_characteristics"])
            frame = frame if profile else replace(frame, color=tags.describe(frame.color))
        # Bytes 16 to 19 of a profile name its colour space.
        profile = profile if profile and profile[16:20] == b"RGB " else None
        across, down = map(float, image.info.get("dpi", (0, 0)))
        dpi = (across, down) if 1 < across == down < 1 << 16 else None
        return Picture(frame, profile, exif, dpi)


def from_image(image: Image.Image) -> Frame:
    if image.mode in ("CMYK", "L") and (profile := image.info.get("icc_profile")):
        try:
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), SRGB_PROFILE, outputMode="RGB"
            )
        except ImageCms.PyCMSError:  # viewers ignore a profile that doesn't fit, too
            converted = None
        image = converted or image
    return _from_array(np.array(image.convert("RGBA" if image.has_transparency_data else "RGB")))


def _is_deep(image: Image.Image) -> bool:
    """Pillow would drop the low 8 bits of these."""
    layout = str(image.tile[0].args) if isinstance(image, ImageFile) and image.tile else ""
    deep = ";16" in layout and image.format in ("PNG", "TIFF") and image.mode != "CMYK"
    return deep or image.mode.startswith("I;16") or image.info.get("bit_depth", 8) > 8


def _read_deep(path: Path, image: Image.Image, orientation: Orientation) -> Frame:
    if image.format == "HEIF":
        return _from_array(np.array(pillow_heif.open_heif(path, convert_hdr_to_8bit=False)))
    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise ValueError("its 16-bit pixels do not decode")
    frame = _from_array(_swap_red_and_blue(values))
    return frame if image.format == "TIFF" else orientation.apply(frame)  # libtiff has turned it


def _swap_red_and_blue(values: Pixels) -> Pixels:
    return values if values.ndim == 2 else values[..., [2, 1, 0, 3][: values.shape[2]]]


def _from_array(values: Pixels) -> Frame:
    if values.ndim == 2:
        values = np.dstack([values] * 3)
    alpha = values[..., 3].copy() if values.shape[2] == 4 else None
    color = SRGB if values.dtype == np.uint8 else ColorSpec(depth=16)
    return Frame((np.ascontiguousarray(values[..., :3]),), color, None, alpha)


def encode_picture(
    picture: Picture, suffix: str, *, lossless: bool = False, keep_location: bool = False
) -> bytes:
    """The bytes of a file of that suffix. 16 bits are kept in PNG and TIFF."""
    kind = FORMATS[suffix.lower()]
    frame, profile, exif, dpi = picture
    if kind not in HOLD_ALPHA:
        frame = flattened(frame)
    deep = frame.color.depth > 8 and kind in ("PNG", "TIFF")
    frame = to_srgb(frame, profile if kind == "BMP" else None, deep=deep)  # BMP gets no profile
    values = frame.planes[0] if frame.alpha is None else np.dstack([frame.planes[0], frame.alpha])
    if deep:  # Pillow can't write these
        return _deep_png(values, profile) if kind == "PNG" else _deep_tiff(values, profile)
    options = dict(_SAVING.get(kind, {"quality": 90}))
    if kind == "WEBP":
        options["lossless"] = lossless
    if profile:
        options["icc_profile"] = profile
    if dpi:
        options["dpi"] = dpi
    if exif and kind != "TIFF":
        options["exif"] = _kept(exif, keep_location).tobytes()
    stored = io.BytesIO()
    Image.fromarray(values).save(stored, kind, **options)
    return stored.getvalue()


def _deep_png(values: Pixels, profile: bytes | None) -> bytes:
    kinds = [cv2.IMAGE_METADATA_ICCP] if profile else []
    extras = [np.frombuffer(profile, np.uint8)] if profile else []
    _, stored = cv2.imencodeWithMetadata(".png", _swap_red_and_blue(values), kinds, extras)
    return stored.tobytes()


def _deep_tiff(values: Pixels, profile: bytes | None) -> bytes:
    """One deflated strip. OpenCV would leave the profile out."""
    height, width, channels = values.shape
    strip = zlib.compress(values.astype("<u2").tobytes(), 1)
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags[_TAG.ImageWidth], tags[_TAG.ImageLength] = width, height
    tags[_TAG.SamplesPerPixel], tags[_TAG.BitsPerSample] = channels, (16,) * channels
    tags[_TAG.Compression], tags[_TAG.PhotometricInterpretation] = 8, 2  # deflate, RGB
    tags[_TAG.RowsPerStrip], tags[_TAG.StripByteCounts] = height, len(strip)
    tags[_TAG.StripOffsets] = 0  # Pillow counts it from the end of the tags
    if channels == 4:
        tags[_TAG.ExtraSamples] = 2  # straight alpha
    if profile:
        tags[_TAG.InterColorProfile] = profile
    stored = io.BytesIO()
    tags.save(stored)
    return stored.getvalue() + strip


def _kept(exif: Image.Exif, keep_location: bool) -> Image.Exif:
    kept = Image.Exif()
    kept.update({tag: exif[tag] for tag in _KEPT_TAGS if isinstance(exif.get(tag), str)})
    details = exif.get_ifd(ExifTags.IFD.Exif)
    if found := {tag: details[tag] for tag in _KEPT_DETAILS if isinstance(details.get(tag), str)}:
        kept[ExifTags.IFD.Exif] = found
    if keep_location and (place := exif.get_ifd(ExifTags.IFD.GPSInfo)):
        kept[ExifTags.IFD.GPSInfo] = place
    return kept
