"""Writes the critter's glTF file, from a fresh scene."""

from pathlib import Path

import bpy
from art import scene
from art.export import write
from bpy.types import Object

from .body import body
from .rig import roll, skeleton


def character(folder: Path) -> None:
    scene.reset()
    scene.add_mesh("Body", body(), _add_armature())
    write(folder / "critter.glb")


def _add_armature() -> Object:
    armature = scene.link("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    edit_bones = armature.data.edit_bones
    for name, bone in skeleton().items():
        edited = edit_bones.new(name)
        edited.head, edited.tail, edited.roll = bone.head, bone.tail, roll(name)
        if bone.parent:
            edited.parent = edit_bones[bone.parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature
