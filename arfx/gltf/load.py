"""Model files to `Model`. Whatever a file holds, the result is consistent or an ArfxError."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from arfx.errors import ArfxError
from arfx.geometry import Floats
from arfx.gltf import accessors, schema
from arfx.gltf.container import Container, Folder
from arfx.gltf.images import TextureReader
from arfx.gltf.limits import Budget, limit, pick, within
from arfx.gltf.materials import read_materials
from arfx.gltf.meshes import MeshReader
from arfx.gltf.model import Material, Mesh, Model, Node, Skin
from arfx.gltf.rigid import RIGID_SUFFIXES, rigid_to_glb
from arfx.gltf.rotation import affine, from_quaternion

GLTF_SUFFIXES = (".glb", ".gltf", ".vrm")
MODEL_SUFFIXES = GLTF_SUFFIXES + RIGID_SUFFIXES


def load_model(path: Path | str) -> Model:
    """Read glTF, GLB or VRM; or OBJ, PLY or STL as a rigid model."""
    path = Path(path)
    with within(path), np.errstate(all="ignore"):
        folder, suffix = Folder(path.parent), path.suffix.lower()
        data = folder.read_file(path)
        if data.startswith(b"version https://git-lfs"):
            raise ArfxError("this is a Git LFS pointer; fetch the model with `git lfs pull`")
        if suffix in RIGID_SUFFIXES:
            data, folder = rigid_to_glb(data, suffix, folder), Folder(path.parent)
        elif suffix not in GLTF_SUFFIXES and not data.startswith(b"glTF"):
            raise ArfxError(f"arfx reads {', '.join(MODEL_SUFFIXES)}; export the model as GLB")
        return _model(Container(data, folder))


def _model(source: Container) -> Model:
    file = source.file
    nodes = _nodes(file)
    wanted = sorted({node.mesh for node in nodes if node.mesh is not None})
    reader = MeshReader(source, wanted)
    meshes = [Mesh("", ())] * len(file.meshes)
    for index in wanted:
        meshes[index] = reader.mesh(index)
    skins = tuple(_skin(source, index) for index in range(len(file.skins)))
    drawn = Budget()  # a mesh costs again for each node that shows it
    for index, node in enumerate(nodes):
        if node.mesh is not None:
            with within(f"nodes[{index}]"):
                nodes[index] = _showing(node, meshes[node.mesh], skins, drawn)

    textures = TextureReader(source)
    materials = read_materials(file, textures)
    model = Model(
        tuple(nodes),
        tuple(_without_toon_colors(mesh, materials) for mesh in meshes),
        materials,
        skins,
        textures.images(),
        file.extensions,
        file.extras if isinstance(file.extras, dict) else {},
    )
    if not model.parts():
        raise ArfxError("its scene holds no triangles")
    sane = (np.abs(model.rest_pose().world) <= schema.LARGEST).all(axis=(1, 2))
    if not sane.all():
        raise ArfxError(f"nodes[{sane.argmin()}]: its transform is absurdly large")
    return model


def _nodes(file: schema.Document) -> list[Node]:
    limit("nodes", len(file.nodes))
    parents: dict[int, int] = {}
    for index, stored in enumerate(file.nodes):
        for child in stored.children:
            with within(f"nodes[{index}]"):
                pick(file.nodes, child, "nodes")
            if parents.setdefault(child, index) != index:
                raise ArfxError(f"nodes[{child}] has two parents")
    roots = [index for index in range(len(file.nodes)) if index not in parents]
    if len(reached := _descendants(file, roots)) < len(file.nodes):
        stray = min(parents.keys() - reached)
        raise ArfxError(f"nodes[{stray}] lies in or under a loop of nodes")
    if file.scenes:
        roots = pick(file.scenes, max(file.scene, 0), "scenes").nodes
    shown = _descendants(file, roots)

    nodes = []
    for index, stored in enumerate(file.nodes):
        node = Node(stored.name[:200], parents.get(index), _matrix(stored))
        node = replace(node, extensions=stored.extensions)
        if stored.mesh >= 0 and index in shown:
            with within(f"nodes[{index}]"):
                mesh = pick(file.meshes, stored.mesh, "meshes")
            weights = (stored.weights or mesh.weights)[: _target_count(mesh)]
            skin = stored.skin if stored.skin >= 0 else None
            node = replace(node, mesh=stored.mesh, skin=skin, weights=tuple(weights))
        nodes.append(node)
    return nodes


def _target_count(mesh: schema.Mesh) -> int:
    return len(mesh.primitives[0].targets) if mesh.primitives else 0


def _descendants(file: schema.Document, roots: list[int]) -> set[int]:
    found: set[int] = set()
    level, depth = set(roots), 0
    while level:
        limit("levels of nodes", depth := depth + 1)
        found |= level
        level = {c for index in level for c in pick(file.nodes, index, "nodes").children} - found
    return found


def _matrix(node: schema.Node) -> Floats:
    if node.matrix is None:
        return affine(from_quaternion(node.rotation) * node.scale, node.translation)
    matrix = np.reshape(node.matrix, (4, 4)).T
    return affine(matrix[:3, :3], matrix[:3, 3])


def _skin(source: Container, index: int) -> Skin:
    stored = source.file.skins[index]
    with within(f"skins[{index}]"):
        source.budget.spend("joints", len(stored.joints))
        for joint in stored.joints:
            pick(source.file.nodes, joint, "nodes")
        binds = np.tile(np.eye(4), (len(stored.joints), 1, 1))
        if stored.inverse_bind_matrices >= 0:
            rows = accessors.read(source, stored.inverse_bind_matrices, 16)[: len(binds)]
            if len(rows) < len(binds):
                raise ArfxError(f"it has {len(rows)} inverse bind matrices for {len(binds)} joints")
            binds[:, :3] = rows.reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3]
    return Skin(np.array(stored.joints, np.int32), binds)


def _showing(node: Node, mesh: Mesh, skins: tuple[Skin, ...], drawn: Budget) -> Node:
    """Check that a node can draw its mesh, and give it a weight for every morph."""
    drawn.spend("primitives", len(mesh.primitives))
    drawn.spend("morph targets", len(mesh.morph_names) * max(len(mesh.primitives), 1))
    for primitive in mesh.primitives:
        drawn.spend("triangles", len(primitive.triangles))
        drawn.spend("vertices", len(primitive.positions))
        moved = sum(len(morph.vertices) for morph in primitive.morphs)
        drawn.spend("moved vertices in morph targets", moved)
        if node.skin is not None and primitive.joints is not None:
            joints = len(pick(skins, node.skin, "skins").joints)
            if (last := primitive.joints.max()) >= joints:
                raise ArfxError(f"its mesh uses joint {last}, and its skin has only {joints}")
    skinned = any(primitive.joints is not None for primitive in mesh.primitives)
    weights = node.weights + (0.0,) * (len(mesh.morph_names) - len(node.weights))
    return replace(node, skin=node.skin if skinned else None, weights=weights)


def _without_toon_colors(mesh: Mesh, materials: tuple[Material, ...]) -> Mesh:
    """MToon ignores vertex colours, and models made for it keep other data in them."""
    primitives = (
        replace(primitive, colors=None) if materials[primitive.material].toon else primitive
        for primitive in mesh.primitives
    )
    return replace(mesh, primitives=tuple(primitives))
