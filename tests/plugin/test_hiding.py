"""An effect that hides never shows what it hides."""

from dataclasses import replace

import pytest

from arfx import ArfxError, Pipeline
from arfx.pipeline import COVER

FLAT = """
def setup(self, canvas):
    self.flat = self.shader("uniform float zero; out vec4 o; void main() { o = COLOR; }")
def draw_face(self, canvas, face):
    self.flat.fill(canvas.frame.box)
"""
RED = FLAT.replace("COLOR", "vec4(1, 0, 0, 1)")
NAN = FLAT.replace("COLOR", "vec4(vec3(zero / (zero + zero)), 1)")
HIDES = 'hides = true\nstage = "props"'


def shown(pipeline, rgb, scene):
    return pipeline.render(rgb, scene).to_rgb()


@pytest.fixture(params=["python", "skin", "retouch"])
def disguise(request, make_effect):
    folder = make_effect(RED, HIDES, look="vec4 look(Surface s) { return vec4(1); }")
    if request.param != "python":
        layer = '[[layer]]\nkind = "shader"\nfile = "look.frag"'
        (folder / "effect.toml").write_text(
            f'version = 1\nhides = true\nstage = "{request.param}"\n{layer}'
        )
    return folder


def test_a_disguise_covers_the_picture_while_only_a_bystander_is_tracked(disguise, close_up):
    rgb, scene = close_up
    (wearer,) = scene.faces
    pose = wearer.pose.copy()
    pose[2, 3] *= 4
    poster = replace(wearer, id=wearer.id + 1, pose=pose)
    with Pipeline(disguise) as pipeline:
        covered = [
            (shown(pipeline, rgb, replace(scene, time=n / 30, faces=f, cut=False)) == COVER).all()
            for n, f in enumerate([(wearer, poster), (poster,), (), (wearer, poster)])
        ]
    assert covered == [False, True, True, False]


def test_a_failure_never_goes_back_to_a_version_that_did_not_hide(make_effect, close_up):
    with Pipeline(make_effect(), on_error=lambda _: None) as pipeline:
        pipeline.render(*close_up)
        make_effect("def draw(self, canvas, scene):\n    1 / 0", HIDES)
        assert pipeline.reload_changed()
        for _ in range(2):
            assert (shown(pipeline, *close_up) == COVER).all()


def test_going_back_to_the_last_good_version_keeps_the_chosen_values(make_effect, close_up):
    manifest = '[params.blur]\ntype = "float"\ndefault = 0'
    with Pipeline(make_effect(manifest=manifest), on_error=lambda _: None) as pipeline:
        make_effect("def draw(self, canvas, scene):\n    1 / 0", manifest)
        pipeline.reload_changed()
        (slot,) = pipeline.effects
        slot.set("blur", 1)
        pipeline.render(*close_up)
        assert (slot.error, slot.parts[0].params.blur) == (None, 1)


def test_a_colour_that_is_not_a_number_makes_no_hole(make_effect, close_up):
    with Pipeline(make_effect(NAN, HIDES)) as pipeline:
        assert not shown(pipeline, *close_up).any()
        pipeline.set_effects([make_effect(NAN, name="under"), make_effect(RED, HIDES, "over")])
        assert (shown(pipeline, *close_up) == (255, 0, 0)).all()


def test_a_draw_that_opengl_refuses_is_a_failure(make_effect, close_up):
    # Samplers of two kinds may not share a unit.
    refused = FLAT.replace("float zero", "sampler2D a; uniform sampler3D b").replace(
        "COLOR", "texture(a, vec2(0)) + texture(b, vec3(0))"
    )
    refused += "    self.flat.set(a=1, b=1)\n    self.flat.fill(canvas.frame.box)"
    errors = []
    with Pipeline(make_effect(refused, HIDES), on_error=errors.append) as pipeline:
        assert (shown(pipeline, *close_up) == COVER).all()
    assert "OpenGL refused" in str(errors[0])


def test_a_scene_of_another_size_is_refused(make_effect, close_up):
    rgb, scene = close_up
    with Pipeline(make_effect(RED, HIDES)) as pipeline, pytest.raises(ArfxError, match="tracked"):
        pipeline.render(rgb[::2, ::2], scene)


def test_the_overlay_alone_is_an_opaque_cover_while_the_face_is_lost(make_effect, close_up):
    rgb, scene = close_up
    with Pipeline(make_effect(RED, HIDES), overlay_only=True) as pipeline:
        matte = pipeline.render(rgb, replace(scene, faces=()))
    assert (matte.alpha == 255).all()
    assert (matte.to_rgb() == COVER).all()


@pytest.mark.filterwarnings("error")
def test_coverage_that_is_not_a_number_leaves_the_overlay_clear(make_effect, close_up):
    nothing = FLAT.replace("COLOR", "vec4(zero / (zero + zero))")
    with Pipeline(make_effect(nothing), overlay_only=True) as pipeline:
        assert not pipeline.render(*close_up).alpha.any()
