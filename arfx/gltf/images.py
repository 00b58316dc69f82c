"""A model's textures, decoded once each and only when a material uses them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
from PIL import Image, UnidentifiedImageError

from arfx.errors import ArfxError
from arfx.geometry import Pixels
from arfx.gltf import schema
from arfx.gltf.container import Container
from arfx.gltf.limits import Budget, limit, pick, within
from arfx.gltf.model import Texture

LARGEST_SIDE = 2048  # more than a head in a 4K picture can show
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "TGA", "GIF")


class TextureReader:
    def __init__(self, source: Container) -> None:
        self._source = source
        self._opened: dict[int, Image.Image] = {}

    def images(self) -> tuple[Pixels, ...]:
        """One white pixel stands for each image that no material uses, such as a thumbnail."""
        images: list[Pixels] = [np.full((1, 1, 4), 255, np.uint8)] * len(self._source.file.images)
        for index, opened in self._opened.items():
            with within(f"images[{index}]"):
                images[index] = decode_image(opened)
        return tuple(images)

    def texture(self, use: schema.TextureUse | None) -> Texture | None:
        if use is None or use.index < 0:
            return None
        file = self._source.file
        stored = pick(file.textures, use.index, "textures")
        image = (stored.extensions.webp or stored.extensions.avif or stored).source
        if image < 0:
            return None
        if image not in self._opened:
            self._opened[image] = self._image(image)
        sampler = schema.Sampler()
        if stored.sampler >= 0:
            sampler = pick(file.samplers, stored.sampler, "samplers")
        moved = (use.extensions and use.extensions.transform) or schema.UvTransform()
        return Texture(
            image,
            min(use.tex_coord if moved.tex_coord is None else moved.tex_coord, 1),
            (
                schema.WRAPS.get(sampler.wrap_s, "repeat"),
                schema.WRAPS.get(sampler.wrap_t, "repeat"),
            ),
            sampler.mag_filter == schema.NEAREST,
            moved.offset,
            moved.rotation,
            moved.scale,
        )

    def _image(self, index: int) -> Image.Image:
        source = self._source
        stored = pick(source.file.images, index, "images")
        with within(f"images[{index}]"):
            data = source.fetch(stored.uri) if stored.uri else source.view(stored.buffer_view)
            source.budget.spend("array values", len(data) // 4)
            image = open_image(bytes(data), source.budget)
            kept = min(image.width, LARGEST_SIDE) * min(image.height, LARGEST_SIDE)
            source.budget.spend("texture pixels after shrinking", kept)
            return image


def open_image(data: bytes, budget: Budget) -> Image.Image:
    """Only the header is read, so that too many pixels are refused before any is decoded."""
    with _faults():
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    limit("pixels in one texture", image.width * image.height)
    budget.spend("texture pixels", image.width * image.height)
    return image


def decode_image(opened: Image.Image) -> Pixels:
    with _faults(), closing(opened) as image:
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
    if (factor := -(-max(image.size) // LARGEST_SIDE)) > 1:
        # Band by band, since an opaque material shows the colour under an alpha of 0.
        image = Image.merge("RGBA", [band.reduce(factor) for band in image.split()])
    return np.asarray(image)


@contextmanager
def _faults() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError as error:
        raise ArfxError("not a PNG, JPEG or WebP image") from error
    except Exception as error:  # Pillow's decoders raise many kinds
        raise ArfxError(f"the image is damaged or too large: {error}") from error
