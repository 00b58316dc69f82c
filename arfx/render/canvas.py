"""What overlays draw on, and how it is laid over a frame."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

from arfx.geometry import Box, Camera, Floats, Pixels, transform
from arfx.media.color import SRGB, ColorSpec, to_linear
from arfx.media.frame import Frame
from arfx.render.context import create_context
from arfx.render.cutout import Cutout
from arfx.render.glsl import Source, link
from arfx.render.regions import Regions
from arfx.render.shader import QUAD_UV, Shader, Variant, corners, quads, vertex_stage
from arfx.render.targets import Targets, viewport
from arfx.resources import SHADERS
from arfx.scene import Mask

CAMERA_UNIT = 14  # OpenGL 3.3 promises 16 units, and moderngl uses the last for uploads
FRAME_BLOCK = 11
_TILE = 16


class Canvas:
    """A frame-sized sheet of premultiplied linear light; row 0 is the top.

    Only touched boxes are converted and composited. OpenGL calls belong inside `current()`.
    """

    def __init__(self) -> None:
        self.gl = create_context()
        self.frame = Frame((np.zeros((2, 2, 3), np.uint8),))
        # Set by the host while cutouts may bypass the sheet.
        self.lay: Callable[[Cutout], None] | None = None
        self._is_current = False
        self._touched = Regions()
        self._last_hulls: list[Box] = []
        self._has_depth = False
        with self.current():
            self._block = self.gl.buffer(reserve=16)
            self._targets = Targets(self.gl, self.frame)

    @contextmanager
    def current(self) -> Iterator[None]:
        if self._is_current:
            yield
            return
        with self.gl:
            self._is_current = True
            try:
                yield
            finally:
                self._is_current = False
                self.gl.gc()

    def close(self) -> None:
        with self.current():
            # Its objects end with the context.
            self.gl.gc_mode = None  # type: ignore[assignment]
        self.gl.release()

    # For effects.

    @property
    def camera(self) -> Camera:
        return Camera(*self._targets.size)

    @property
    def framebuffer(self) -> moderngl.Framebuffer:
        return self._targets.overlay_with_depth if self._has_depth else self._targets.overlay

    def program(
        self, vertex: Path | str, fragment: Path | str, defines: Mapping[str, object] = {}
    ) -> moderngl.Program:
        """Compile two files, or two literal sources, with any include but camera.glsl."""
        return self._link(Source.build(defines, vertex), Source.build(defines, fragment))

    def shader(self, *fragment: Path | str, defines: Mapping[str, object] = {}) -> Shader:
        """Compile a fragment shader, given in parts, for drawing triangles in frame pixels."""
        template = Source.build(defines, *fragment)
        vertex = Source.build({}, vertex_stage(template))
        reads_camera = "camera_codes" in template.text

        @cache
        def compiled(color: ColorSpec) -> Variant:
            return Variant(self._link(vertex, template.defining(_color_defines(color))))

        return Shader(lambda: compiled(self.frame.color if reads_camera else SRGB), self.touch)

    def texture(self, rgba: Pixels) -> moderngl.Texture:
        """(H, W, 4) 8-bit sRGB with straight alpha, as a texture of premultiplied linear light."""
        light = to_linear(np.linspace(0, 1, 256, dtype=np.float32))[rgba]
        light[..., 3] = rgba[..., 3] / 255
        light[..., :3] *= light[..., 3:]
        size = rgba.shape[1], rgba.shape[0]
        texture = self.gl.texture(size, 4, light.astype(np.float16).tobytes(), dtype="f2")
        texture.repeat_x = texture.repeat_y = False
        texture.build_mipmaps()
        texture.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
        return texture

    def mask_texture(self, mask: Mask) -> moderngl.Texture:
        texture = self.gl.texture(mask.values.shape[::-1], 1, mask.values.tobytes())
        texture.repeat_x = texture.repeat_y = False
        return texture

    def filtered(self, frame: Frame, shader: Shader) -> Frame:
        """For `process`: a new frame from a shader that turns camera.glsl's texels into texels."""
        self.begin(frame)
        self._targets.load(frame, frame.box)
        self.gl.disable(moderngl.BLEND)
        self._targets.result.use()
        shader.draw_untouched(corners(frame.box), quads(1), uv=QUAD_UV)
        self._targets.store_result(result := frame.map(np.empty_like), frame.box)
        return result

    def sprites(
        self,
        texture: moderngl.Texture,
        centres: Any,
        widths: Any,
        angles: Any = 0.0,
        tints: Any = (1, 1, 1, 1),
    ) -> None:
        """Draw a picture at one or many points. Angles are radians, clockwise; tints are
        premultiplied, so (a, a, a, a) fades."""
        centres = np.reshape(centres, (-1, 1, 2))
        count = len(centres)
        offsets = (QUAD_UV - 0.5) @ (1, 1j * texture.height / texture.width)
        offsets = np.reshape(widths * np.exp(1j * np.asarray(angles)), (-1, 1)) * offsets
        points = centres + np.stack([offsets.real, offsets.imag], axis=-1)
        self._sprite.set(picture=texture)
        # One box around scattered sprites would be mostly empty.
        tiles = np.c_[np.floor(points.min(axis=1) / _TILE), np.ceil(points.max(axis=1) / _TILE)]
        boxes = [
            self.touch(Box(*row)) for row in set(map(tuple, (tiles.astype(int) * _TILE).tolist()))
        ]
        self.framebuffer.scissor = viewport(reduce(or_, boxes, Box(0, 0, 0, 0)))
        self._sprite.draw_untouched(
            points.reshape(-1, 2),
            quads(count),
            uv=np.tile(QUAD_UV, (count, 1)),
            tint=np.broadcast_to(tints, (count, 4)).repeat(4, axis=0),
        )

    def paste(self, cutout: Cutout) -> None:
        """Draw a finished picture over what is there."""
        if self.lay and not self.touched and cutout.suits(self.frame):
            self.lay(cutout)
            return
        picture = self.gl.texture(cutout.rgba.shape[1::-1], 4, cutout.rgba.tobytes())
        picture.repeat_x = picture.repeat_y = False
        self._paster.set(picture=picture)
        self._paster.fill(cutout.box)

    def touch(self, box: Box) -> Box:
        """Confine the next draws to a box and have it composited. Returns its part in frame."""
        box = self._snap(box)
        self.framebuffer.scissor = viewport(box)
        if box.area:
            self._touched.add(box)
        return box

    def use_depth(self, box: Box) -> None:
        """Switch the depth test on, against an empty depth buffer. Draw only inside `box`."""
        self._targets.depth.clear(viewport=viewport(self._snap(box)))
        self._has_depth = True
        self._bind()
        self.gl.enable(moderngl.DEPTH_TEST)

    def load_camera(self, box: Box) -> None:
        """Make this part of the picture readable through camera.glsl."""
        if (box := self._snap(box)).area:
            # Compositing will want all that is drawn, which is about what it was last time.
            wider = (box | hull for hull in self._last_hulls if (box & hull).area)
            self._targets.load(self.frame, box, self._snap(reduce(or_, wider, box)))

    def reset_state(self) -> None:
        """The state each effect starts with: blending over, no depth test, nothing touched."""
        gl, self._has_depth = self.gl, False
        gl.enable_only(moderngl.BLEND)
        gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        gl.blend_equation = moderngl.FUNC_ADD  # type: ignore[assignment]
        gl.depth_func, gl.front_face, gl.cull_face = "<", "ccw", "back"
        gl.wireframe, gl.polygon_offset = False, (0.0, 0.0)
        gl.clear_samplers()
        self._bind()
        self._targets.source.use(CAMERA_UNIT)
        self._block.bind_to_uniform_block(FRAME_BLOCK)

    def _bind(self) -> None:
        target = self.framebuffer
        target.viewport = (0, 0, *self._targets.size)
        target.scissor = (0, 0, 0, 0)
        target.color_mask, target.depth_mask = (True, True, True, True), True
        target.use()  # last, since moderngl applies the masks only here

    # For the pipeline.

    @property
    def touched(self) -> Sequence[Box]:
        return self._touched.hulls

    def begin(self, frame: Frame) -> None:
        """Start an empty overlay for this frame."""
        if self.touched:
            self.reset_state()
        for box in self._touched.pieces:
            self.framebuffer.clear(viewport=viewport(box))
        self._touched = Regions()
        if not self._targets.fits(frame):
            self._targets = Targets(self.gl, frame)
        self._targets.forget()
        self.frame = frame
        self._block.write(np.array([*self.camera, self.camera.focal, 0], np.float32))
        self.reset_state()

    def erase(self, mask: Mask) -> None:
        """Remove what has been drawn so far wherever the mask is set."""
        size = mask.values.shape[1], mask.values.shape[0]
        points = transform(mask.to_frame, corners(Box(0, 0, *size)))
        self.reset_state()
        self.gl.blend_func = moderngl.ZERO, moderngl.ONE_MINUS_SRC_ALPHA
        self._eraser.set(mask=self.mask_texture(mask))
        for box in self._touched.hulls:
            self.framebuffer.scissor = viewport(box)
            self._eraser.draw_untouched(points, quads(1), uv=QUAD_UV)

    def coverage(self, box: Box) -> Floats:
        return self._targets.coverage(box)

    def composite(self, output: Frame) -> None:
        """Write the touched boxes into `output`, a writable twin of the frame from `begin`."""
        targets = self._targets
        self._last_hulls = [box.grown(_TILE) for box in self._touched.hulls]
        for box in self._touched.hulls:
            targets.load(self.frame, box)
        self.reset_state()
        self.gl.disable(moderngl.BLEND)
        targets.result.use()
        compositor = self._compositor if self.frame.alpha is None else self._alpha_compositor
        compositor.set(overlay=targets.overlay_texture)
        points = np.concatenate([corners(box) for box in self._touched.pieces])
        compositor.draw_untouched(points, quads(len(points) // 4))
        for box in self._touched.hulls:
            targets.store_result(output, box)

    @cached_property
    def _compositor(self) -> Shader:
        return self.shader(SHADERS / "composite.frag", defines={"HAS_ALPHA": False})

    @cached_property
    def _alpha_compositor(self) -> Shader:
        return self.shader(SHADERS / "composite.frag", defines={"HAS_ALPHA": True})

    @cached_property
    def _eraser(self) -> Shader:
        return self.shader(SHADERS / "erase.frag")

    @cached_property
    def _paster(self) -> Shader:
        return self.shader(SHADERS / "paste.frag")

    @cached_property
    def _sprite(self) -> Shader:
        return self.shader(SHADERS / "sprite.frag")

    def _snap(self, box: Box) -> Box:
        """Whole chroma samples, inside the frame."""
        box = box.aligned(2) & self.frame.box
        return box if box.area else Box(0, 0, 0, 0)

    def _link(self, vertex: Source, fragment: Source) -> moderngl.Program:
        program = link(self.gl, vertex, fragment)
        if isinstance(block := program.get("Frame", None), moderngl.UniformBlock):
            block.binding = FRAME_BLOCK
        if isinstance(sampler := program.get("camera_codes", None), moderngl.Uniform):
            sampler.value = CAMERA_UNIT
        return program


@cache
def _color_defines(color: ColorSpec) -> dict[str, object]:
    """Constants, because llvmpipe spends 3 ns a pixel on each matrix that is a uniform."""
    largest = np.iinfo(color.dtype).max
    to_texels = np.diag([1 / largest] * 3 + [1]) @ color.to_codes

    def literal(matrix: Floats) -> str:
        return f"mat{len(matrix)}({', '.join(f'{value:.9f}' for value in matrix.T.ravel())})"

    return {
        f"TRANSFER_{color.transfer.upper()}": 1,
        "TEXEL_PEAK": color.peak / largest,
        "SIGNAL_TO_TEXEL": literal(to_texels),
        "TEXEL_TO_SIGNAL": literal(np.linalg.inv(to_texels)),
        "BT709_TO_GAMUT": literal(color.from_bt709),
        "GAMUT_TO_BT709": literal(color.to_bt709),
    }
