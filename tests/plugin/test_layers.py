from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from arfx import ArfxError, Frame, Pipeline
from arfx.media.color import ColorSpec
from arfx.pipeline import COVER
from arfx.scene import Event, Hand, Signals
from arfx.testing import Actor, still

BLUE = (0, 0, 255)
STICKER = '[[layer]]\nkind = "sticker"\nimage = "blue.png"\nanchor = "nose"\nsize = 20\n'
WARP = '[[layer]]\nkind = "warp"\nat = "nose"\nradius = 40\nshift = [8, 0]\n'
SHADER = '[[layer]]\nkind = "shader"\nfile = "look.glsl"\n'
SHOWN = STICKER + 'opacity = "$shown"\n[params.shown]\ntype = "float"\ndefault = 1\n'


@pytest.fixture
def effect(tmp_path):
    def make(manifest, name="mine", look=""):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        Image.new("RGBA", (8, 8), BLUE).save(folder / "blue.png")
        (folder / "look.glsl").write_text(look)
        (folder / "effect.toml").write_text(f"version = 1\n{manifest}")
        return folder

    return make


@pytest.fixture
def show(close_up):
    rgb, scene = close_up

    def run(pipeline, time=None, events=(), hands=(), **changes):
        faces = (replace(scene.faces[0], **changes),)
        now = replace(scene, time=time, events=events, faces=faces, hands=hands)
        return pipeline.render(Frame.of(rgb, time), now).to_rgb()

    return run


def blue(picture):
    rgb = picture.astype(int)
    return np.argwhere(rgb[..., 2] > rgb[..., :2].max(axis=2) + 50)[:, ::-1] + 0.5


def test_a_sticker_has_its_true_size_on_its_anchor(effect, show, close_up):
    scene = close_up[1]
    face = scene.faces[0]
    with Pipeline(effect(STICKER)) as pipeline:
        points = blue(show(pipeline))
    side = 0.020 / face.scale * scene.camera.focal / (-face.pose[2, 3] - 0.075)
    assert points.mean(axis=0) == pytest.approx(face.landmarks[4, :2], abs=1)
    assert len(points) == pytest.approx(side**2, rel=0.1)


def test_an_animated_sticker_keeps_its_own_pace(effect, show):
    folder = effect(STICKER.replace("blue.png", "flash.gif"))
    first, second = (Image.new("RGB", (8, 8), color) for color in (BLUE, "red"))
    first.save(folder / "flash.gif", save_all=True, append_images=[second], duration=[100, 300])
    with Pipeline(folder) as pipeline:
        assert [len(blue(show(pipeline, t))) > 0 for t in (0.05, 0.3, 0.45)] == [True, False, True]


def test_a_sticker_can_sit_on_a_hand(effect, show):
    landmarks = np.c_[np.full(21, 100.0), np.linspace(300, 100, 21), np.zeros(21)]
    with Pipeline(effect(STICKER.replace("nose", "index_tip"))) as pipeline:
        assert "hands" in pipeline.needs
        points = blue(show(pipeline, hands=(Hand(0, landmarks, "left"),)))
    assert points.mean(axis=0) == pytest.approx(landmarks[8, :2], abs=1)


def test_a_hand_hides_what_is_on_the_face_but_not_what_is_on_itself(effect):
    actor = Actor(gesture="open_palm", hand=(0, 0, 0.15))
    assert not still(effect(STICKER), actor).changed.any()
    assert still(effect(STICKER + STICKER.replace("nose", "palm")), actor).changed.any()


@pytest.mark.parametrize("blend", ["normal", "multiply", "screen", "overlay", "add", "color"])
def test_paint_lands_where_the_uv_layout_says(effect, show, close_up, blend):
    folder = effect(f'[[layer]]\nkind = "paint"\nimage = "half.png"\nblend = "{blend}"')
    half = Image.new("RGBA", (64, 64))
    half.paste(BLUE, (32, 0, 64, 64))
    half.save(folder / "half.png")
    with Pipeline(folder) as pipeline:
        changed = abs(show(pipeline).astype(int) - close_up[0]).max(axis=2)
    x, y = close_up[1].faces[0].landmarks[[280, 50, 473], :2].astype(int).T
    assert list(changed[y, x] > 20) == [True, False, False]  # left cheek, right cheek, left eye


@pytest.mark.parametrize(
    ("mask", "mark"), [("lips", 15), ("eyes", 468), ("brows", 52), ("skin", 50)]
)
def test_a_shader_gets_masks_parameters_and_signals(effect, show, close_up, mask, mark):
    manifest = SHADER + '[params.ink]\ntype = "color"\ndefault = "blue"'
    look = f"vec4 look(Surface s) {{ return vec4(params.ink, 3.0 * s.{mask} * signals.smile); }}"
    x, y = close_up[1].faces[0].landmarks[[mark, 13 if mask == "skin" else 50], :2].astype(int).T
    with Pipeline(effect(manifest, look=look)) as pipeline:
        inside, outside = show(pipeline, signals=Signals(smile=1))[y, x]
        assert not len(blue(show(pipeline, signals=Signals())))
    assert tuple(inside) == BLUE
    assert tuple(outside) != BLUE


def test_a_parameter_may_have_a_name_that_glsl_reserves(effect, show):
    look = "vec4 look(Surface s) { return vec4(0, 0, params.smooth_, 1); }"
    folder = effect(SHADER + '[params.smooth]\ntype = "float"\ndefault = 1', look=look)
    with Pipeline(folder) as pipeline:
        assert len(blue(show(pipeline))) > 10_000
    (folder / "look.glsl").write_text(look.replace("smooth_", "smooth"))
    with pytest.raises(ArfxError, match=r"(?s)look\.glsl:1.*write params\.smooth_"):
        Pipeline(folder)


def test_a_prop_behind_the_head_is_hidden_by_it(effect, show):
    counts = []
    for depth in (20, -120):
        folder = effect(
            f'[[layer]]\nkind = "prop"\nmodel = "a.obj"\nanchor = "nose"\n'
            f'offset = [0, 0, {depth}]\ntint = "blue"'
        )
        trimesh.creation.icosphere(2, 0.015).export(folder / "a.obj")
        with Pipeline(folder) as pipeline:
            counts.append(len(blue(show(pipeline))))
    assert counts[0] > 1000
    assert counts[1] == 0


def test_paint_and_props_follow_a_warp_in_any_order(effect, show, close_up):
    near_nose = "step(length(s.position - vec3(0, -4.6, 76)), 4.0)"
    look = f"vec4 look(Surface s) {{ return vec4(0, 0, 1, {near_nose}); }}"
    spot = effect(SHADER, "spot", look)
    for mark in (spot, effect(STICKER, "sticker")):
        places = []
        for effects in ([mark], [mark, effect(WARP)], [effect(WARP), mark]):
            with Pipeline(effects) as pipeline:
                places.append(blue(show(pipeline)).mean(axis=0)[0])
        expected = 8 * close_up[1].camera.millimetre(close_up[1].faces[0].pose)
        assert places[1] == places[2]
        assert places[1] - places[0] == pytest.approx(expected, rel=0.25)


def test_a_warp_leaves_the_rest_of_the_planes_bit_for_bit(effect, close_up):
    rgb, scene = close_up
    planes = tuple(np.zeros(shape, np.uint8) for shape in [(660, 630), (330, 315), (330, 315)])
    frame = Frame(planes, ColorSpec("bt709", False)).showing(rgb)
    with Pipeline(effect(WARP)) as pipeline:
        changed = (pipeline.render(frame, scene).read(frame.box) != frame.read(frame.box)).any(
            axis=2
        )
    distances = np.hypot(*(np.argwhere(changed)[:, ::-1] - scene.faces[0].landmarks[4, :2]).T)
    assert len(distances) > 3000
    assert (
        distances.max()
        < 40 * scene.camera.millimetre(scene.faces[0].pose) / scene.faces[0].scale + 10
    )


def test_particles_pour_while_the_mouth_is_open_then_die_away(effect, show):
    manifest = """[[layer]]\nkind = "particles"\nimage = "blue.png"\nrate = "$pour"\nlife = 0.5
[params.pour]\ntype = "float"\nrange = [0, 99]\ndefault = 40\nfollow = { signal = "mouth_open" }"""
    with Pipeline(effect(manifest)) as pipeline:
        seen = [
            len(blue(show(pipeline, n / 10, signals=Signals(3 <= n < 6)))) > 0 for n in range(13)
        ]
    assert seen[:8] == [False] * 3 + [True] * 5
    assert not seen[-1]


def test_a_parameter_follows_its_own_faces_event(effect, show, close_up):
    own = close_up[1].faces[0].id
    events = {1: Event("wink", own + 1), 2: Event("blink", own), 3: Event("wink", own)}
    with Pipeline(effect(SHOWN + 'follow = { event = "wink", hold = 0.25 }')) as pipeline:
        pictures = [show(pipeline, n / 10, [events[n]] if n in events else []) for n in range(8)]
    assert [n for n, picture in enumerate(pictures) if len(blue(picture))] == [3, 4, 5]


def test_a_disguise_with_no_code_covers_the_picture_when_the_face_is_lost(effect, close_up):
    with Pipeline(effect("hides = true\n" + STICKER)) as pipeline:
        result = pipeline.render(Frame.of(close_up[0]), replace(close_up[1], faces=()))
    assert (result.to_rgb() == COVER).all()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (STICKER + "opacty = 1", r"toml:7: .*Did you mean 'opacity'"),
        (STICKER + STICKER.replace("nose", "noze"), r"toml:10: .*Did you mean 'nose'"),
        (STICKER.replace("sticker", "stiker"), r"toml:3: .*Did you mean 'sticker'"),
        (STICKER.replace("blue", "../blue"), r"toml:4: .*outside the effect's folder"),
        (SHOWN.replace("$shown", "$shwn"), r"toml:7: .*Did you mean 'shown'"),
        (SHOWN + 'follow = { signal = "mouth_opn" }', r"toml:11: .*Did you mean 'mouth_open'"),
        (SHOWN + 'follow = { signal = "tongueOut" }', "tongueOut is unsupported"),
        ('[[layer]]\nkind = "shader"\nfile = "look.glsl"', r"look\.glsl: it must define vec4 look"),
        ("", "draws nothing"),
        (STICKER + "rate = 1", r"toml:7: no key `rate`"),
        (
            STICKER.replace("sticker", "TEXT"),
            r"toml:3: .*Choose from: lut, paint, particles, prop,",
        ),
        (STICKER + STICKER.replace('image = "blue.png"', ""), r"toml:7: missing the key `image`"),
        ('needs = ["hand"]', r"toml:2: .*Did you mean 'hands'"),
        (SHOWN + '[params.b]\ntype = "colour"', r"toml:12: .*params\.b\.type.*mean 'color'"),
        (SHOWN + 'follow = { signal = "smile", curv = "step" }', r"toml:11: .*mean 'curve'"),
        (SHOWN + '[params.eyeSize]\ntype = "text"', r"toml:11: .*'eyeSize' must be in lower case"),
        (SHOWN.replace("default = 1", "default = 20"), r"toml:10: .*0 to 1, or .* wider `range`"),
        (SHOWN.replace("default = 1", ""), r"toml:8: shown: it needs a default"),
    ],
)
def test_mistakes_name_the_file_and_line(effect, manifest, message):
    with pytest.raises(ArfxError, match=message):
        Pipeline(effect(manifest))
