from dataclasses import replace

import cv2
import numpy as np
import pytest
import trimesh

from arfx import Frame
from arfx.geometry import Camera
from arfx.gltf.load import load_model
from arfx.gltf.model import Material, Mesh, Model, Morph, Node, Primitive, Skin, Texture, Toon
from arfx.gltf.rotation import affine, from_angles
from arfx.media.color import to_linear
from arfx.render.canvas import Canvas
from arfx.render.solid import head
from arfx.render.solid.morphs import Morpher
from arfx.render.solid.renderer import ModelRenderer
from arfx.scene import Light

SIDE = 320
AHEAD = affine(1.0, (0, 0, -4))
WHITE = Material(unlit=True)
CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32)
SQUARE = Primitive(
    CORNERS,
    np.tile(np.float32([0, 0, 1]), (4, 1)),
    np.array([(0, 1, 2), (0, 2, 3)]),
    uvs=(CORNERS[:, :2] * (0.5, -0.5) + 0.5,),
)


def primitive_of(mesh):
    points = mesh.vertices.astype(np.float32)
    return Primitive(points, mesh.vertex_normals.astype(np.float32), mesh.faces)


BALL = primitive_of(trimesh.creation.icosphere(3))


def model_of(primitive, material=WHITE, images=(), matrix=None):
    node = Node(mesh=0, matrix=np.eye(4) if matrix is None else matrix)
    images = tuple(np.array(image, np.uint8) for image in images)
    return Model((node,), (Mesh("", (primitive,)),), (material,), images=images)


@pytest.fixture(scope="module")
def canvas():
    canvas = Canvas()
    with canvas.current():
        yield canvas
    canvas.close()


@pytest.fixture
def draw(canvas):
    """The picture in linear light."""

    def draw(model, to_camera=AHEAD, pose=None, under=0, time=0.0, **options):
        frame = Frame((np.full((SIDE, SIDE, 3), under, np.uint8),), time=time)
        canvas.begin(frame)
        renderer = model if isinstance(model, ModelRenderer) else ModelRenderer(canvas, model)
        renderer.draw(to_camera, pose, **options)
        result = frame.copy()
        if canvas.touched:
            canvas.composite(result)
        return to_linear(result.planes[0] / 255)

    return draw


def assert_outline(picture, model, pose, to_camera):
    """The picture covers what the reference deformer and the camera say that it should."""
    expected = np.zeros((SIDE, SIDE), np.uint8)
    for node, primitive in model.parts():
        points = model.points(pose, node, primitive) @ to_camera[:3, :3].T + to_camera[:3, 3]
        pixels = np.rint((Camera(SIDE, SIDE).project(points) - 0.5) * 16).astype(np.int32)
        for triangle in pixels[primitive.triangles]:
            cv2.fillConvexPoly(expected, triangle, 1, shift=4)
    inside = cv2.erode(expected, np.ones((5, 5)), borderValue=0) > 0
    assert inside.sum() > 200
    assert np.count_nonzero(picture[inside, 0] < 0.9) < 4  # the reference closes hairline gaps
    assert picture[cv2.dilate(expected, np.ones((7, 7))) == 0].max() == 0


@pytest.mark.parametrize("seed", range(6))
def test_morphs_and_skins_land_where_the_reference_puts_them(draw, seed):
    random, points = np.random.default_rng(seed), BALL.positions
    bumps = [np.maximum(points @ points[i] - 0.6, 0)[:, None] * points for i in (3, 90, 400)]
    share = np.clip(points[:, 1] + 0.5, 0, 1)
    primitive = replace(
        BALL,
        morphs=tuple(map(Morph.from_dense, bumps)),
        joints=np.tile([0, 1, 0, 0], (len(points), 1)),
        weights=np.column_stack([1 - share, share, 0 * share, 0 * share]),
    )
    turned = affine(from_angles(*random.uniform(-0.5, 0.5, 3)), (0.2, 0.4, 0))
    model = Model(
        (Node(mesh=0, skin=0), Node(), Node(parent=1, matrix=turned)),
        (Mesh("", (primitive,), ("a", "b", "c")),),
        (replace(WHITE, double_sided=True),),
        (Skin(np.array([1, 2]), np.tile(np.eye(4), (2, 1, 1))),),
    )
    pose = replace(model.rest_pose(), weights={0: random.uniform(0, 1.5, 3)})
    # Near enough to fill the picture, or far enough to be supersampled.
    place = *random.uniform(-1, 1, 2), -10 if seed % 2 else -3.5
    to_camera = affine(from_angles(*random.uniform(-3, 3, 3)), place)
    assert_outline(draw(model, to_camera, pose), model, pose, to_camera)


def test_sparse_morphs_equal_the_dense_sum():
    random, count = np.random.default_rng(0), 1500
    dense = random.normal(size=(70, count, 6)) * (random.random((70, count, 1)) < 0.02)
    dense[5] = 0
    rest = random.normal(size=(count, 6))
    morphs = tuple(Morph.from_dense(offsets[:, :3], offsets[:, 3:]) for offsets in dense)
    morpher = Morpher(Primitive(rest[:, :3], rest[:, 3:], np.zeros((0, 3), int), morphs=morphs))
    for active in (1, 0.1, 0):
        weights = random.normal(size=70) * (random.random(70) < active)
        assert morpher.apply(weights)
        expected = rest + np.tensordot(weights, dense, 1)
        np.testing.assert_allclose(morpher.vertices[morpher.place], expected, atol=1e-4)


def test_backs_are_hidden_unless_double_sided_and_mirrors_keep_their_fronts(draw):
    turned = affine(from_angles(np.pi, 0))
    assert draw(model_of(SQUARE, matrix=turned)).max() == 0
    assert draw(model_of(SQUARE, matrix=affine(np.diag([-1.0, 1, 1])))).max() == 1
    front = draw(model_of(SQUARE, Material(double_sided=True)))
    back = draw(model_of(SQUARE, Material(double_sided=True), matrix=turned))
    assert back[160, 160] == pytest.approx(front[160, 160], abs=0.02)


@pytest.mark.parametrize("place", [(0, 0, 4), (50, 0, -4), (0, 0, np.nan)])
def test_what_is_out_of_sight_touches_nothing(draw, canvas, place):
    assert draw(model_of(BALL), affine(1.0, place)).max() == 0
    assert not canvas.touched


def test_an_empty_model_and_one_that_passes_the_lens(draw):
    assert draw(Model((Node(),))).max() == 0
    floor = draw(model_of(SQUARE), affine(9 * from_angles(0, np.pi / 2), (0, -1, 0)))
    assert (floor[-1].min(), floor[:160].max()) == (1, 0)


def test_a_lens_of_the_callers_own(draw):
    assert draw(model_of(SQUARE), focal=200)[..., 0].sum() == pytest.approx(100**2, rel=0.02)


@pytest.mark.parametrize(
    ("mode", "cutoff", "expected"),
    [("OPAQUE", 0.5, 1), ("BLEND", 0.5, 0.4), ("MASK", 0.5, 0), ("MASK", 0.3, 1)],
)
def test_alpha_modes(draw, mode, cutoff, expected):
    material = replace(WHITE, color=(1, 1, 1, 0.4), alpha_mode=mode, alpha_cutoff=cutoff)
    assert draw(model_of(SQUARE, material))[160, 160] == pytest.approx([expected] * 3, abs=0.01)


def test_glass_dims_what_is_behind_it(draw):
    glass = Material(color=(0.3, 0.3, 0.3, 1), transmission=1, roughness=0, ior=1)
    assert draw(model_of(SQUARE, glass), under=255)[160, 160] == pytest.approx([0.3] * 3, abs=0.01)


@pytest.mark.parametrize(
    ("wrap", "offset", "expected"),
    [("repeat", 0, "rg"), ("repeat", 0.5, "gr"), ("clamp", 1, "gg"), ("mirror", 1, "gr")],
)
def test_texture_transforms_and_wrapping(draw, wrap, offset, expected):
    texture = Texture(0, wrap=(wrap, wrap), nearest=True, offset=(offset, 0))
    image = [[(128, 0, 0, 255), (0, 128, 0, 255)], [(0, 0, 128, 255)] * 2]
    top = draw(model_of(SQUARE, replace(WHITE, color_texture=texture), [image]))[120, [120, 200]]
    assert "".join("rgb"[channel] for channel in top.argmax(axis=1)) == expected
    assert top.max() == pytest.approx(0.216, abs=0.005)


def test_vertex_colours_and_emission_add_up(draw):
    painted = replace(SQUARE, colors=np.tile([0.5, 0.25, 0, 1], (4, 1)))
    material = Material(emissive=(0, 0, 0.5), emissive_texture=Texture(0))
    flat = Light(key=(0, 0, 0), ambient=(1, 1, 1))
    picture = draw(model_of(painted, material, [[[(255, 255, 188, 255)]]]), light=flat)
    assert picture[160, 160] == pytest.approx([0.5, 0.25, 0.25], abs=0.02)


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 0), (-0.6, -0.8, 0)])
@pytest.mark.parametrize("roughness", [0.4, 1])
def test_the_side_towards_the_light_is_bright(draw, direction, roughness):
    light = Light(direction, (0.8, 0.4, 0.1), (0.05, 0.05, 0.05))
    picture = draw(model_of(BALL, Material(roughness=roughness)), light=light)
    across, down = int(60 * direction[0]), int(-60 * direction[1])
    lit, shaded = picture[160 + down, 160 + across], picture[160 - down, 160 - across]
    assert lit[0] > 5 * shaded[0]
    assert lit[0] > 1.5 * lit[1]


@pytest.mark.parametrize(("texel", "towards"), [((218, 128), (1, 0)), ((128, 218), (0, 1))])
def test_normal_maps_lean_right_for_red_and_up_for_green(draw, texel, towards):
    model = model_of(SQUARE, Material(normal_texture=Texture(0)), [[[(*texel, 218, 255)]]])
    lights = (Light((*np.multiply(towards, sign), 0), (1, 1, 1), (0, 0, 0)) for sign in (1, -1))
    facing, away = (draw(model, light=light)[160, 160, 0] for light in lights)
    assert facing > 0.6
    assert away < 0.02


@pytest.mark.parametrize(("mode", "width"), [("world", 0.1), ("screen", 0.026)])
def test_toon_has_two_tones_and_an_outline(draw, mode, width):
    toon = Toon((0, 0, 1), outline=mode, outline_width=width, outline_color=(0, 1, 0))
    material = Material(color=(1, 0, 0, 1), toon=replace(toon, outline_lighting_mix=0))
    row = draw(model_of(BALL, material), light=Light((1, 0, 0), (0.5,) * 3, (0.5,) * 3))[160]
    assert row[[120, 200]] == pytest.approx(np.array([(0, 0, 1), (1, 0, 0)]), abs=0.01)
    assert row[160:, 1].sum() == pytest.approx(8.7, abs=1.2)


def test_a_pose_may_recolour_a_material(draw, canvas):
    model = model_of(SQUARE)
    renderer, red = ModelRenderer(canvas, model), replace(WHITE, color=(1, 0, 0, 1))
    pose = replace(model.rest_pose(), materials=(red,))
    assert draw(renderer, pose=pose)[160, 160].tolist() == [1, 0, 0]
    assert draw(renderer)[160, 160].tolist() == [1, 1, 1]


@pytest.mark.parametrize("distance", [2.6, 12])
def test_edges_are_smooth_in_large_and_small_models(draw, distance):
    picture = draw(model_of(SQUARE), affine(from_angles(0, 0, 0.3), (0, 0, -distance)))[..., 0]
    reach = int(150 / distance)
    edge = picture[:160, 160 - reach : 160 + reach].sum(axis=0)
    line = np.polyval(np.polyfit(range(len(edge)), edge, 1), range(len(edge)))
    assert (edge - line).std() < 0.17  # unsmoothed steps give 0.29


def test_a_wire_a_pixel_wide_holds_still_as_it_moves(draw, canvas):
    ring = primitive_of(trimesh.creation.torus(0.6, 0.006, 64, 6))
    renderer = ModelRenderer(canvas, model_of(ring), thin=True)
    light = [
        draw(renderer, affine(1.0, (0, 0.002 * step, -4)))[:160, 150:170, 0] for step in range(8)
    ]
    assert np.sum(light, axis=1).std(axis=0).max() < 0.05


def test_softness_and_grain_follow_the_footage(draw):
    model, far = model_of(SQUARE, replace(WHITE, color=(0.2, 0.2, 0.2, 1))), affine(1.0, (0, 0, -9))
    clean, rough = (draw(model, far, light=Light(softness=s, grain=s / 50)) for s in (0, 1))
    assert np.sqrt(clean[140:180, 140:180]).std() < 1e-6
    assert np.sqrt(rough[140:180, 140:180]).std() == pytest.approx(0.02, rel=0.2)
    steepest = [np.diff(p[140:180, :, 0].mean(axis=0)).max() for p in (clean, rough)]
    assert steepest[1] < 0.75 * steepest[0]


def test_the_head_is_closed_and_of_an_adults_size():
    mesh = trimesh.Trimesh(head.VERTICES, head.TRIANGLES, process=False)
    assert mesh.is_volume
    assert mesh.extents == pytest.approx([0.157, 0.228, 0.216], abs=0.01)
    for point in head.ANCHORS.values():
        assert np.linalg.norm(head.VERTICES - point, axis=1).min() < 0.02


def test_real_models_fill_their_outlines(draw, data):
    names = "avatars/readyplayerme_arkit.glb", "khronos/RiggedFigure/RiggedFigure.glb"
    for name in (*names, "vrm/vrm0_cool_loops.vrm", "avatars/facecap_arkit52.glb"):
        model = load_model(data / "gltf" / name)
        plain = replace(WHITE, double_sided=True)
        model = replace(model, materials=(plain,) * len(model.materials))
        pose = model.rest_pose()
        points = np.vstack([model.points(pose, *part) for part in model.parts()])
        low, high = points.min(axis=0), points.max(axis=0)
        to_camera = affine(1.0, -(low + high) / 2 - (0, 0, 1.3 * (high - low).max()))
        assert_outline(draw(model, to_camera), model, pose, to_camera)
