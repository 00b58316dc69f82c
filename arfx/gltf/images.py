"""A model's textures, decoded once each and only when a material uses them."""

import io
import warnings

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
        self._decoded: dict[int, Pixels] = {}

    def images(self) -> tuple[Pixels, ...]:
        """One white pixel stands for each image that no material uses, such as a thumbnail."""
        white = np.full((1, 1, 4), 255, np.uint8)
        return tuple(self._decoded.get(i, white) for i in range(len(self._source.file.images)))

    def texture(self, use: schema.TextureUse | None) -> Texture | None:
        if use is None or use.index < 0:
            return None
        file = self._source.file
        stored = pick(file.textures, use.index, "textures")
        image = (stored.extensions.webp or stored.extensions.avif or stored).source
        if image < 0:
            return None
        if image not in self._decoded:
            self._decoded[image] = self._image(image)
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

    def _image(self, index: int) -> Pixels:
        source = self._source
        stored = pick(source.file.images, index, "images")
        with within(f"images[{index}]"):
            data = source.fetch(stored.uri) if stored.uri else source.view(stored.buffer_view)
            source.budget.spend("array values", len(data) // 4)
            return decode_image(bytes(data), source.budget)


def decode_image(data: bytes, budget: Budget) -> Pixels:
    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
            limit("pixels in one texture", image.width * image.height)
            budget.spend("texture pixels", image.width * image.height)
            if image.mode.startswith("I"):  # Pillow would clip 16-bit grey
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image = image.convert("RGBA")
    except ArfxError:
        raise
    except UnidentifiedImageError as error:
        raise ArfxError("not a PNG, JPEG or WebP image") from error
    except Exception as error:  # Pillow's decoders raise many kinds
        raise ArfxError(f"the image is damaged or too large: {error}") from error
    if (factor := -(-max(image.size) // LARGEST_SIDE)) > 1:
        # Band by band, since an opaque material shows the colour under an alpha of 0.
        image = Image.merge("RGBA", [band.reduce(factor) for band in image.split()])
    return np.asarray(image)
