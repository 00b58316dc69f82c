from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from arfx import ArfxError, Frame, Pipeline
from arfx.pipeline import COVER
from arfx.scene import Mask

FILL = """
def setup(self, canvas):
    self.flat = self.shader("out vec4 o; void main() { o = vec4(params.color, 1); }")
def draw(self, canvas, scene):
    self.flat.fill(canvas.frame.box)
"""
COLOR = '[params.color]\ntype = "color"\ndefault = "red"'
FAIL = "def draw(self, canvas, scene):\n    1 / 0"


def render(effects, close_up, **options):
    with Pipeline(effects, **options) as pipeline:
        return pipeline.render(Frame.of(close_up[0]), close_up[1])


def test_process_tracks_and_draws_without_changing_its_input(portrait):
    given = portrait.copy()
    with Pipeline(["makeup", "glasses"]) as pipeline:
        out = pipeline.process(given, time=0.0)
        blank = pipeline.process(np.zeros((64, 48, 3), np.uint8), time=1.0)
    rows, columns = np.nonzero((out != portrait).any(axis=2))
    assert np.array_equal(given, portrait)
    assert len(rows) > 1500
    assert 60 < rows.min() < rows.max() < 190
    assert 150 < columns.min() < columns.max() < 300
    assert blank.shape == (64, 48, 3)
    assert not blank.any()


def test_two_pipelines_can_take_turns(close_up):
    frame, scene = Frame.of(close_up[0]), close_up[1]
    with Pipeline("lipstick") as first:
        alone = first.render(frame, scene).to_rgb()
        with Pipeline("mesh") as second:
            second.render(frame, scene)
            assert np.array_equal(first.render(frame, scene).to_rgb(), alone)
        assert np.array_equal(first.render(frame, scene).to_rgb(), alone)


def test_stages_run_in_order_however_they_are_listed(make_effect, close_up):
    prop = make_effect(FILL, f'stage = "props"\n{COLOR}', "prop")
    paint = make_effect(FILL, COLOR, "paint")
    result = render([f"{prop}:color=#123456", paint], close_up)
    assert tuple(result.to_rgb()[0, 0]) == (0x12, 0x34, 0x56)


def test_state_left_by_one_effect_does_not_reach_the_next(make_effect, close_up):
    vandal = make_effect("""
        def draw(self, canvas, scene):
            gl = canvas.gl
            gl.enable_only(moderngl.CULL_FACE | moderngl.DEPTH_TEST | moderngl.RASTERIZER_DISCARD)
            gl.wireframe, gl.depth_func, gl.blend_equation = True, "0", moderngl.MIN
            canvas.framebuffer.color_mask = (False,) * 4
            canvas.framebuffer.viewport = (0, 0, 1, 1)
            gl.simple_framebuffer((4, 4)).use()
            for unit in range(16):
                gl.texture((1, 1), 4).use(unit)
    """)
    expected = render(["lipstick"], close_up).to_rgb()
    assert np.array_equal(render([vandal, "lipstick", vandal], close_up).to_rgb(), expected)


def test_an_error_names_the_authors_line(make_effect, close_up):
    with pytest.raises(ArfxError, match=r"effect\.py:5: ZeroDivisionError"):
        render([make_effect(FAIL)], close_up)


@pytest.mark.parametrize("hides", [False, True])
def test_a_failed_effect_is_reported_once_and_what_it_hid_stays_hidden(
    make_effect, close_up, hides
):
    errors, frame = [], Frame.of(close_up[0])
    effect = make_effect(FAIL, f"hides = {str(hides).lower()}")
    with Pipeline([effect], on_error=errors.append) as pipeline:
        for _ in range(2):
            shown = pipeline.render(frame, close_up[1]).to_rgb()
            assert (shown == (COVER if hides else close_up[0])).all()
    assert len(errors) == 1


def test_occlusion_erases_makeup_but_never_a_disguise(make_effect, close_up):
    rgb, scene = close_up
    everything = Mask(np.full((1, 1), 255, np.uint8), np.array([[999.0, 0, 0], [0, 999, 0]]))
    covered = rgb, replace(scene, faces=(replace(scene.faces[0], occlusion=everything),))
    assert np.array_equal(render(["makeup"], covered).to_rgb(), rgb)
    assert not np.array_equal(render(["makeup:occlusion=false"], covered).to_rgb(), rgb)
    disguise = make_effect(FILL, f"hides = true\n{COLOR}")
    assert (render(["makeup", disguise], covered).to_rgb() == (255, 0, 0)).all()


def test_effects_keep_to_their_faces_and_times(close_up):
    rgb, scene = close_up
    frame, own = Frame.of(rgb), scene.faces[0].id
    with Pipeline([f"lipstick:start=1,end=2,faces={own}", f"mesh:faces={own + 1}"]) as pipeline:
        drawn = [pipeline.render(frame, replace(scene, time=t)) is not frame for t in (0, 1, 2)]
    assert drawn == [False, True, False]


def test_the_overlay_alone_laid_over_the_source_matches_the_render(close_up):
    effects = ["makeup:lip_finish=gloss", "glasses"]
    matte = render(effects, close_up, overlay_only=True)
    alpha = matte.alpha[..., None] / 255
    laid = matte.to_rgb() * alpha + close_up[0] * (1 - alpha)
    assert abs(laid - render(effects, close_up).to_rgb()).max() <= 1
    assert 0.02 < (alpha > 0).mean() < 0.25


def test_whole_picture_effects_are_refused_as_overlays(make_effect):
    with pytest.raises(ArfxError, match="mine changes the whole picture"):
        Pipeline([make_effect(manifest='stage = "grade"')], overlay_only=True)


def test_a_bad_change_leaves_the_running_effects_alone(make_effect, close_up):
    with Pipeline([make_effect(FILL, COLOR)]) as pipeline:
        (slot,) = pipeline.effects
        slot.set("color", "blue")
        with pytest.raises(ArfxError, match="Did you mean 'lipstick'"):
            pipeline.set_effects(["mesh", "lipstik"])
        with pytest.raises(ArfxError, match="must be a colour"):
            slot.set("color", "#12")
        assert (pipeline.render(Frame.of(close_up[0]), close_up[1]).to_rgb() == (0, 0, 255)).all()


def test_a_closed_pipeline_says_so(portrait):
    with Pipeline("lipstick") as pipeline:
        (slot,) = pipeline.effects
    with pytest.raises(ArfxError, match="no longer"):
        slot.set("color", "red")
    for use in (lambda: pipeline.process(portrait), lambda: pipeline.set_effects("mesh")):
        with pytest.raises(ArfxError, match="closed"):
            use()


def test_a_still_may_follow_video_timed_by_the_wall_clock(close_up):
    rgb, scene = close_up
    with Pipeline("avatar") as pipeline:
        pipeline.render(rgb, replace(scene, time=1.8e9))
        assert not np.array_equal(pipeline.render(rgb, scene).to_rgb(), rgb)


def test_threads_take_turns(close_up):
    with Pipeline("lipstick") as pipeline, ThreadPoolExecutor(3) as pool:
        expected = pipeline.render(*close_up).to_rgb()
        for result in pool.map(lambda _: pipeline.render(*close_up), range(9)):
            assert np.array_equal(result.to_rgb(), expected)
