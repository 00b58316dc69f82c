from dataclasses import replace

import numpy as np
import pytest

from arfx import ArfxError
from arfx.avatar.channels import channel_named
from arfx.avatar.clipping import clipped
from arfx.avatar.performance import Performance
from arfx.avatar.puppet import Puppet
from arfx.avatar.rig import BUILT_IN, Rig, load_rig
from arfx.geometry import transform
from arfx.gltf.load import load_model
from arfx.gltf.model import Node, Primitive
from arfx.gltf.rotation import affine, from_angles, to_angles
from arfx.signals.names import BLENDSHAPES

VERSIONS = pytest.mark.parametrize("version", ["0.x", "1.0"])


def weights(puppet, face):
    return next(iter(puppet.pose(Performance.of(face)).weights.values()))


def turned(rig, pose, bone):
    node = rig.bones[bone]
    return to_angles(pose.world[node] @ np.linalg.inv(rig.skeleton.rest[node]))


@pytest.mark.parametrize("name", BLENDSHAPES)
def test_arkit_names_match_in_their_usual_spellings(name):
    short = name.replace("Left", "_L").replace("Right", "_R")
    snake = "".join("_" + letter.lower() if letter.isupper() else letter for letter in name)
    spellings = [name[0].upper() + name[1:], short, short.replace("_", "."), snake, name.lower()]
    spellings += [f"blendShape1.{name}", f"A01_{snake.upper()}", f"Face_{short}"]
    assert {channel_named(spelling) for spelling in spellings} == {name}


@pytest.mark.parametrize("name", ["Key_A", "body_fat", "Fcl_ALL_Joy", "", "7", "Left"])
def test_other_names_match_nothing(name):
    assert channel_named(name) is None


@VERSIONS
def test_a_vrm_without_arkit_shapes_winks_and_talks(make_figure, make_face, version):
    puppet = Puppet(load_rig(make_figure(version)))
    assert weights(puppet, make_face()).tolist() == [0] * 5
    assert weights(puppet, make_face(eyeBlinkLeft=1)).tolist() == [1, 0, 0, 0, 0]
    assert weights(puppet, make_face(jawOpen=1)).tolist() == [0, 0, 1, 0, 0]
    assert weights(puppet, make_face(mouthPucker=1)).tolist() == [0, 0, 0, 1, 0]
    assert weights(puppet, make_face(mouthSmileLeft=1, mouthSmileRight=1))[4] > 0.3


def test_perfect_sync_replaces_the_vowels(make_figure, make_face):
    def add(extensions):
        bind = {"node": len(make_figure.node), "index": 3, "weight": 0.5}
        extensions["VRMC_vrm"]["expressions"]["custom"]["JawOpen"] = {"morphTargetBinds": [bind]}

    puppet = Puppet(load_rig(make_figure(edit=add)))
    assert weights(puppet, make_face(jawOpen=1, eyeBlinkLeft=1)).tolist() == [1, 0, 0, 0.5, 0]


@pytest.mark.parametrize(
    ("happy", "blink", "held", "expected"),
    [
        ({}, {}, 0.25, 0.8),
        ({"overrideBlink": "block"}, {}, 0.01, 0),
        ({"overrideBlink": "block"}, {}, 0, 0.8),
        ({"overrideBlink": "blend"}, {}, 0.25, 0.6),
        ({"overrideMouth": "block"}, {}, 1, 0.8),
        ({"overrideBlink": "blend", "isBinary": True}, {}, 0.5, 0.8),
        ({"overrideBlink": "blend", "isBinary": True}, {}, 0.51, 0),
        ({"overrideBlink": "blend"}, {"isBinary": True}, 0.01, 0),
        ({}, {"isBinary": True}, 0, 1),
        ({}, {"overrideBlink": "block"}, 0, 0.8),
    ],
)
def test_binary_and_override_rules(make_figure, make_face, happy, blink, held, expected):
    def edit(extensions):
        presets = extensions["VRMC_vrm"]["expressions"]["preset"]
        presets["happy"] |= happy
        presets["blinkLeft"] |= blink

    puppet = Puppet(load_rig(make_figure(edit=edit)), {"happy": held})
    assert weights(puppet, make_face(eyeBlinkLeft=0.8))[0] == pytest.approx(expected)


@VERSIONS
def test_a_held_expression_changes_colours_and_textures(make_figure, version):
    material = Puppet(load_rig(make_figure(version)), {"Joy": 0.5}).pose(Performance()).materials[0]
    assert material.color == pytest.approx((1, 0.5, 0.5, 1))
    assert material.color_texture.offset == pytest.approx((0.25, 0))


def test_an_unknown_expression_is_named(make_figure):
    with pytest.raises(ArfxError, match=r"no expression or morph 'hapy'.*'happy'"):
        Puppet(load_rig(make_figure()), {"hapy": 1})


@pytest.mark.parametrize("kind", ["0.x", "1.0", "gltf"])
def test_the_turn_is_shared_and_the_arms_hang(make_figure, kind):
    rig = load_rig(make_figure(kind))
    pose = Puppet(rig).pose(Performance(turn=np.array([0.6, -0.2, 0.1])))
    assert turned(rig, pose, "head") == pytest.approx((0.6, -0.2, 0.1), abs=1e-5)
    assert 0 < turned(rig, pose, "spine")[0] < turned(rig, pose, "neck")[0] < 0.5
    for side, sign in (("left", 1), ("right", -1)):
        x, y, _ = rig.skeleton.rest[rig.bones[f"{side}Hand"], :3, 3]
        assert 0.2 < sign * x < 0.35
        assert y < 0.9


@pytest.mark.parametrize(
    "names",
    [
        "mixamorig:Head mixamorig:LeftArm mixamorig:LeftForeArm",
        "CC_Base_Head CC_Base_L_Upperarm CC_Base_L_Forearm",
        "J_Bip_C_Head J_Bip_L_UpperArm J_Bip_L_LowerArm",
        "head upper_arm.L forearm.L",
        "Bip01_Head upperarm_l bone17",
    ],
)
def test_bones_are_found_by_their_usual_names(make_figure, names):
    renamed = dict(zip(("head", "leftUpperArm", "leftLowerArm"), names.split(), strict=True))

    def rename(model):
        nodes = (replace(node, name=renamed.get(node.name, node.name)) for node in model.nodes)
        return replace(model, nodes=tuple(nodes))

    bones = load_rig(make_figure("gltf", change=rename)).bones
    assert [bones[bone] for bone in renamed] == [make_figure.node[bone] for bone in renamed]


def test_a_sleeve_that_aims_at_the_elbow_comes_down_with_it(make_figure):
    node = make_figure.node
    aim = {"constraint": {"aim": {"source": node["leftLowerArm"], "aimAxis": "PositiveX"}}}

    def add(model):
        matrix = model.nodes[node["leftUpperArm"]].matrix
        sleeve = Node("sleeve", node["spine"], matrix, extensions={"VRMC_node_constraint": aim})
        return replace(model, nodes=(*model.nodes, sleeve))

    assert load_rig(make_figure(change=add)).skeleton.rest[-2, 1, 0] < -0.9


@VERSIONS
def test_eye_bones_keep_to_the_models_ranges(make_figure, make_face, version):
    rig = load_rig(make_figure(version))
    pose = Puppet(rig).pose(Performance.of(make_face(gaze=(0.6, 0.6))))
    assert np.degrees(turned(rig, pose, "leftEye")[:2]) == pytest.approx((12, 10), abs=0.01)
    assert np.degrees(turned(rig, pose, "rightEye")[:2]) == pytest.approx((10, 10), abs=0.01)


def test_look_expressions_take_the_place_of_eye_bones(make_figure, make_face):
    def edit(extensions):
        core = extensions["VRMC_vrm"]
        core["lookAt"] = {"type": "expression", "rangeMapHorizontalOuter": {"outputScale": 0.5}}
        core["expressions"]["preset"]["lookLeft"] = core["expressions"]["preset"].pop("ou")

    rig = load_rig(make_figure(edit=edit))
    assert not rig.eyes
    assert [weights(Puppet(rig), make_face(gaze=(yaw, 0)))[3] for yaw in (1, -1)] == [0.5, 0]


@pytest.mark.parametrize("kind", ["0.x", "1.0", "gltf"])
@pytest.mark.parametrize("yaw", [0.6, np.pi / 2, -2.5])
def test_a_figure_faces_the_camera_however_its_root_lies(make_figure, kind, yaw):
    upright = load_rig(make_figure(kind))
    rig = load_rig(make_figure(kind, change=lambda model: moved(model, yaw)))
    assert in_head_space(rig) == pytest.approx(in_head_space(upright), abs=1e-4)


def test_slightly_twisted_shoulders_do_not_turn_the_head_away(make_figure):
    rig = load_rig(make_figure("gltf", change=lambda model: moved(model, 0.2)))
    assert rig.skeleton.rest[rig.root] == pytest.approx(np.eye(4))


def test_a_head_without_a_skeleton_is_turned_round_if_it_faces_away():
    head = load_model(BUILT_IN["fox"])
    rig = Rig(moved(head, np.pi))
    assert not rig.sides_swapped
    assert in_head_space(rig) == pytest.approx(in_head_space(Rig(moved(head, 0))), abs=1e-4)


def moved(model, yaw):
    """Under a root that is turned, off the origin and in centimetres."""
    root = Node("root", matrix=affine(100 * from_angles(yaw, 0), (30, -20, 50)))
    nodes = (replace(n, parent=len(model.nodes)) if n.parent is None else n for n in model.nodes)
    return replace(model, nodes=(*nodes, root), extras={})


def in_head_space(rig):
    return transform(rig.to_head, rig.anatomy.points)


def test_vroids_shapes_match_after_their_prefix():
    assert channel_named("Face.M_F00_000_00_Fcl_MTH_A") == "aa"
    assert channel_named("Face.M_F00_000_00_Fcl_EYE_Close_L") == "blinkLeft"


def test_shapes_named_as_in_a_mirror_are_swapped(make_figure, make_face):
    rig = load_rig(make_figure("gltf", names=["eyeBlink_R", "eyeBlink_L", "x", "y", "z"]))
    assert weights(Puppet(rig), make_face(eyeBlinkLeft=1)).tolist() == [1, 0, 0, 0, 0]


def hair_tips(puppet, node, turns, rate):
    poses = (puppet.pose(Performance(turn=np.array(t)), n / rate) for n, t in enumerate(turns))
    return np.array([pose.world[node["hairEnd"], :3, 3] for pose in poses])


@VERSIONS
def test_hair_trails_a_turn_and_settles_alike_at_any_frame_rate(make_figure, version):
    rig, node = load_rig(make_figure(version)), make_figure.node
    paths = []
    for rate in (30, 60, 120):
        turns = [(min(n / rate / 0.2, 1), 0, 0) for n in range(2 * rate)]
        paths.append(hair_tips(Puppet(rig), node, turns, rate)[:: rate // 10])
    settled = hair_tips(Puppet(rig), node, [(1, 0, 0)], 1)[0]
    assert np.linalg.norm(paths[0][2] - settled) > 0.02
    assert paths[0][-1] == pytest.approx(settled, abs=1e-3)
    assert np.abs(np.diff(paths, axis=0)).max() < 0.01


def test_hair_does_not_whip_when_the_head_jumps_to_a_face_that_is_back(make_figure):
    rig, aside = load_rig(make_figure()), Performance(turn=np.array([0.9, 0, 0.4]))
    puppet = Puppet(rig)
    puppet.pose(Performance(), 0)
    assert puppet.pose(aside, 1 / 30).world == pytest.approx(Puppet(rig).pose(aside).world)


def test_hair_falls_and_stays_outside_colliders(make_figure):
    node = make_figure.node

    def tip(radius):
        def edit(extensions):
            bones = extensions["VRMC_springBone"]
            bones["colliders"] = [{"node": node["head"], "shape": {"sphere": {"radius": radius}}}]
            for joint in bones["springs"][0]["joints"]:
                joint |= {"gravityPower": 2, "stiffness": 0.01}

        rig = load_rig(make_figure(edit=edit))
        pose = Puppet(rig).pose(Performance(turn=np.array([0, -0.5, 0])))
        return pose.world[[node["hair"], node["hairEnd"], node["head"]], :3, 3]

    root, end, head = tip(0)
    assert end - root == pytest.approx((0, -0.2, 0), abs=0.01)
    assert np.linalg.norm(end - head) < 0.06
    _, end, head = tip(0.12)
    assert np.linalg.norm(end - head) > 0.11


def test_a_map_beside_the_model_names_shapes_and_sets_gains(make_figure, make_face):
    path = make_figure("gltf")
    path.with_suffix(".rig.toml").write_text(
        'version = 1\nturn = 90\n[bones]\nhead = "neck"\n[gain]\njawOpen = 2\n'
        '[channels]\njawOpen = { open = 1, round = 0.5 }\nblink = ["shutL", "shutR"]\n'
    )
    rig = load_rig(path)
    face = make_face(jawOpen=0.25, eyeBlinkLeft=1, eyeBlinkRight=1)
    assert weights(Puppet(rig), face).tolist() == [1, 1, 0.5, 0.25, 0]
    assert rig.bones["head"] == make_figure.node["neck"]
    assert rig.skeleton.rest[rig.root, :3, :3] == pytest.approx(from_angles(np.pi / 2, 0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "needs a newer arfx"),
        ("version = 1\n[gain]\njawopen = 1", "Did you mean 'jawOpen'"),
        ("version = 1\n[gain]\njawOpen = nan", "gain"),
        ('version = 1\n[channels]\njawOpen = "opn"', "Did you mean 'open'"),
        ('version = 1\n[bones]\nhead = "Head"', "Did you mean 'head'"),
    ],
)
def test_a_wrong_map_is_named(make_figure, tmp_path, text, message):
    (tmp_path / "map.toml").write_text(text)
    with pytest.raises(ArfxError, match=rf"map\.toml.*{message}"):
        load_rig(make_figure("gltf"), tmp_path / "map.toml")


def test_eyes_are_turned_once_by_bones_or_by_morphs(data):
    assert len(load_rig(data / "gltf/avatars/facecap_arkit52.glb").eyes) == 2
    assert not load_rig(data / "gltf/avatars/readyplayerme_arkit.glb").eyes


def test_clipping_splits_triangles_exactly():
    random = np.random.default_rng(0)
    corners = random.normal(size=(30, 3))
    whole = Primitive(corners, corners, np.arange(30).reshape(-1, 3))

    def area(primitive):
        first, second, third = primitive.positions[primitive.triangles.T]
        return np.cross(second - first, third - first).sum(axis=0)

    above, below = clipped(whole, corners[:, 1]), clipped(whole, -corners[:, 1])
    assert above.positions[:, 1].min() > -1e-6
    assert area(above) + area(below) == pytest.approx(area(whole), abs=1e-4)


def test_check_reports_channels_spare_shapes_and_terms(make_figure, cli):
    def edit(extensions):
        extensions["VRMC_vrm"]["meta"]["name"] = "Figure\x1b[2J"
        del extensions["VRMC_vrm"]["expressions"]["preset"]["ou"]

    report = cli("check", make_figure(edit=edit)).stdout
    for line in ("aa                   -> aa", "Unmatched morphs: round", "name: Figure [2J"):
        assert line in report
    assert "avatar permission: onlyAuthor" in report
