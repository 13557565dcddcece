"""Writes the demo's glTF files, each from a fresh scene."""

from collections.abc import Mapping
from pathlib import Path

import bpy
from art import scene
from art.mesh import Mesh
from art.pose import turn
from art.shapes import Z
from bpy.types import Object
from mathutils import Vector

from . import level
from .horse import horse
from .horse_clips import CLIPS, FPS, Stance
from .horse_rig import JOINTS
from .toys import bomb, puff


def scenery(folder: Path) -> None:
    pieces = level.pieces()
    _still(level.looks(pieces), folder / "level.glb")
    shapes = level.shapes(pieces)
    # A saved scene logs a warning for each object that its model has gained.
    _unseen({"Canopies": shapes.pop("Canopies")}, folder / "canopies.glb")
    _unseen(shapes, folder / "level_shape.glb")


def toys(folder: Path) -> None:
    _still({"Bomb": bomb()}, folder / "bomb.glb")
    _still({"Puff": puff()}, folder / "puff.glb")


def mount(folder: Path) -> None:
    scene.reset()
    bpy.context.scene.render.fps = FPS
    armature = add_horse()
    animation = armature.animation_data_create()
    for name, (clip, frames) in CLIPS.items():
        animation.action = action = bpy.data.actions.new(name)
        # The last frame repeats the first, which closes the loop.
        for frame in range(frames + 1):
            strike(armature, clip(frame % frames / frames))
            for bone in armature.pose.bones:
                bone.keyframe_insert("location", frame=frame)
                bone.keyframe_insert("rotation_quaternion", frame=frame)
        animation.action = None
        track = animation.nla_tracks.new()
        track.strips.new(name, 0, action)
        track.name, track.mute = name, True
    strike(armature, Stance())
    _write(folder / "horse.glb")


def add_horse() -> Object:
    armature = scene.link("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name, (parent, origin) in JOINTS.items():
        bone = bones.new(name)
        # A bone that points up has the world's axes in glTF.
        bone.head, bone.tail = origin, origin + Z * 0.1
        bone.parent = bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.add_mesh("Horse", horse(), armature)
    return armature


def strike(armature: Object, stance: Stance) -> None:
    for bone in armature.pose.bones:
        rest = bone.bone.matrix_local.to_quaternion()
        rotation = stance.rotations.get(bone.name, turn())
        bone.rotation_quaternion = rest.inverted() @ rotation @ rest
        bone.location = rest.inverted() @ stance.shifts.get(bone.name, Vector())


def _still(meshes: Mapping[str, Mesh], path: Path) -> None:
    scene.reset()
    for name, mesh in meshes.items():
        scene.add_mesh(name, mesh)
    _write(path)


def _unseen(meshes: Mapping[str, Mesh], path: Path) -> None:
    scene.reset()
    for name, mesh in meshes.items():
        # With no texture coordinates or creases, the exporter splits no vertices.
        mesh = Mesh(mesh.vertices, mesh.triangles()).compact()
        data = bpy.data.meshes.new(name)
        data.from_pydata(
            [v.position for v in mesh.vertices], [], [f.corners for f in mesh.faces]
        )
        data.shade_smooth()
        scene.link(name, data)
    _write(path)


def _write(path: Path) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        # Unlike actions, tracks keep their order.
        export_animation_mode="NLA_TRACKS",
        export_vertex_color="NONE",
    )
    counts = {mesh.name: len(mesh.polygons) for mesh in bpy.data.meshes}
    print(f"{path.name}: {sum(counts.values())} triangles {counts}")
