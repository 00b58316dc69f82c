import numpy as np
import pytest

from arfx import ArfxError, Frame
from arfx.geometry import Box
from arfx.media.color import ColorSpec, to_linear, to_signal
from arfx.render.canvas import Canvas
from arfx.render.regions import Regions
from arfx.scene import Mask

FLAT = "uniform vec4 color; out vec4 result; void main() { result = color; }"
COLORS = [
    ColorSpec(),
    ColorSpec("bt601", False),
    ColorSpec("bt709", True),
    ColorSpec("bt2020", False, 10, "hlg", "bt2020"),
    ColorSpec("bt2020", False, 10, "pq", "bt2020"),
    ColorSpec("rgb", True, 16, "srgb", "p3"),
]


@pytest.fixture(scope="module")
def canvas():
    canvas = Canvas()
    yield canvas
    canvas.close()


def noise(color, width=61, height=47):
    random = np.random.default_rng(0)
    half = (height + 1) // 2, (width + 1) // 2
    shapes = [(height, width, 3)] if color.matrix == "rgb" else [(height, width), half, half]
    return Frame(tuple(random.integers(0, color.peak, s, color.dtype) for s in shapes), color)


def painted(canvas, frame, box, source=FLAT, mask=None, **uniforms):
    with canvas.current():
        canvas.begin(frame)
        canvas.load_camera(box)
        shader = canvas.shader(source)
        shader.set(**uniforms)
        shader.fill(box)
        if mask:
            canvas.erase(mask)
        canvas.composite(result := frame.copy())
    return result


@pytest.mark.parametrize("color", COLORS)
def test_overlays_blend_in_linear_light_in_every_format(canvas, color):
    frame = noise(color).filled((200, 120, 40))
    result = painted(canvas, frame, Box(10, 10, 70, 50), color=(0.0, 0.1, 0.4, 0.5))
    light = 0.5 * to_linear(np.array([200, 120, 40]) / 255) + (0, 0.1, 0.4)
    signal = to_signal(color.from_bt709 @ light, color.transfer)
    expected = (color.to_codes @ [*signal, 1])[:3]
    assert result.read(frame.box)[46, 60] == pytest.approx(expected, abs=1.5 + color.peak / 1500)


@pytest.mark.parametrize("color", COLORS)
def test_pixels_outside_the_overlay_keep_every_bit(canvas, color):
    frame, box = noise(color), Box(10, 12, 30, 40)
    result = painted(canvas, frame, box, color=(1, 0, 0, 1))
    changed = (result.read(frame.box) != frame.read(frame.box)).any(axis=2)
    assert changed[box.slices].mean() > 0.99
    changed[box.slices] = False
    assert not changed.any()


@pytest.mark.parametrize("color", COLORS[:3])
def test_a_faint_overlay_leaves_out_of_range_video_alone(canvas, color):
    frame = noise(color)
    result = painted(canvas, frame, frame.box, color=(0, 0, 0, 1e-4))
    assert all(map(np.array_equal, result.planes, frame.planes))


@pytest.mark.parametrize("color", COLORS)
def test_shaders_see_the_camera_as_linear_light(canvas, color):
    frame = noise(color).filled((200, 120, 40))
    swap = '#include "camera.glsl"\nout vec4 o; void main() { o = vec4(camera_here().bgr, 1); }'
    result = painted(canvas, frame, frame.box, swap)
    expected = to_linear(np.array([40, 120, 200]) / 255)
    assert result.light_at(np.array([[5, 5]]))[0] == pytest.approx(expected, abs=0.012)


def test_an_overlay_on_transparency_keeps_its_own_colour(canvas):
    frame = Frame(noise(ColorSpec()).planes, alpha=np.zeros((47, 61), np.uint8))
    result = painted(canvas, frame, Box(0, 0, 10, 10), color=(0.25, 0, 0, 0.25))
    assert (*result.planes[0][5, 5], result.alpha[5, 5], result.alpha[20, 20]) == (255, 0, 0, 64, 0)


def test_a_mask_erases_the_overlay(canvas):
    frame = noise(ColorSpec()).filled((0, 0, 0))
    mask = Mask(np.full((3, 3), 255, np.uint8), np.array([[10.0, 0, 0], [0, 10, 0]]))
    result = painted(canvas, frame, frame.box, mask=mask, color=(1, 1, 1, 1)).planes[0]
    assert (result[:30, :30].max(), result[:, 30:].min()) == (0, 255)


def test_a_compiler_error_names_the_included_file_and_line(canvas, tmp_path):
    (tmp_path / "part.glsl").write_text("// one\nfloat f() { return missing; }\n")
    (tmp_path / "main.frag").write_text(
        '#include "color.glsl"\n#include "part.glsl"\nvoid main(){}'
    )
    with canvas.current(), pytest.raises(ArfxError, match=r"part\.glsl:2\b.*missing"):
        canvas.shader(tmp_path / "main.frag")


def test_an_include_cannot_leave_the_folder(canvas, tmp_path):
    (tmp_path / "secret.glsl").write_text("")
    (tmp_path / "effect").mkdir()
    (tmp_path / "effect/main.frag").write_text('#include "../secret.glsl"\nvoid main(){}')
    with canvas.current(), pytest.raises(ArfxError, match=r"main\.frag:1: no"):
        canvas.shader(tmp_path / "effect/main.frag")


@pytest.mark.parametrize("seed", range(20))
def test_regions_cover_each_touched_pixel_once(seed):
    random, regions = np.random.default_rng(seed), Regions()
    touched, pieces, hulls = np.zeros((3, 1000, 1000), np.uint8)
    for corner in random.integers(0, 800, (6, 2)):
        regions.add(box := Box(*corner, *(corner + random.integers(1, 200, 2))))
        touched[box.slices] = 1
    for count, boxes in ((pieces, regions.pieces), (hulls, regions.hulls)):
        for box in boxes:
            count[box.slices] += 1
    assert np.array_equal(pieces, touched)
    assert hulls.max() == 1
    assert (hulls >= touched).all()
