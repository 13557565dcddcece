"""Writes the glTF and .blend files, each from a fresh scene."""

from pathlib import Path

import bpy

from . import glb, palette, scene
from .body import body
from .clips import CLIPS, LIBRARY, WING_CLIPS, Clip
from .pose import turn
from .proportions import DOLL, Proportions
from .repaints import REPAINTS
from .rig import skeleton
from .wardrobe import CHAINS, MODELLED_ONCE, SHARED, SLOTS, fitted


def library(path: Path) -> None:
    """The doll with every clip. Its mesh is there only to give the bind pose."""
    _rigged_body(DOLL, LIBRARY)
    write(path)
    glb.tidy_clips(path, LIBRARY, bare=True)


def character(build: Proportions, folder: Path) -> None:
    _rigged_body(build)
    path = folder / f"{build.name}.glb"
    write(path)
    glb.tidy_clips(path, CLIPS)

    for slot in SLOTS:
        skinned(slot, build, folder)

    for name, repaint in REPAINTS.items():
        image = bpy.data.images.new(name, palette.SIZE, palette.SIZE)
        image.pixels = palette.pixels(repaint)
        image.save(filepath=str(folder / name))


def skinned(slot: str, build: Proportions, folder: Path) -> None:
    for name, mesh in fitted(slot, build).items():
        if name in MODELLED_ONCE and build != DOLL:
            continue
        scene.reset()
        bones, path = (
            skeleton(build, CHAINS.get(name, ())),
            folder / slot / f"{name}.glb",
        )
        armature = scene.add_armature(bones)
        scene.add_mesh(name, mesh, armature)
        flaps = any("LeftWing" in vertex.weights for vertex in mesh.vertices)
        if flaps:
            scene.add_clips(armature, bones, WING_CLIPS)
        write(path)
        if flaps:
            glb.tidy_clips(path, WING_CLIPS)


def shared(folder: Path) -> None:
    for slot in SHARED:
        rigid(slot, folder)


def rigid(slot: str, folder: Path) -> None:
    bone, items = SHARED[slot]
    scene.reset()
    rest = scene.add_armature(skeleton(DOLL)).data.bones[bone].matrix_local
    # The exporter turns a mesh from Z up to Y up, but leaves a bone's own axes.
    to_bone = turn(90).to_matrix().to_4x4() @ rest.inverted()
    for item in items:
        scene.reset()
        scene.add_mesh(item.__name__, item()).data.transform(to_bone)
        write(folder / slot / f"{item.__name__}.glb")


def blend(build: Proportions, path: Path) -> None:
    """Saves the rigged body in its T-pose, to model clothes on by hand."""
    _rigged_body(build)
    bpy.data.objects["Armature"].show_in_front = True
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)


def _rigged_body(build: Proportions, clips: dict[str, Clip] = CLIPS) -> None:
    bones = skeleton(build)
    scene.reset()
    armature = scene.add_armature(bones)
    scene.add_mesh("Body", body(build.looks).moved(build.fit), armature)
    scene.add_clips(armature, bones, clips)


def write(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        export_animation_mode="ACTIONS",
        export_vertex_color="NONE",
    )
    triangles = sum(len(mesh.polygons) for mesh in bpy.data.meshes)
    print(f"{path.parent.name}/{path.name}: {triangles} triangles")
