"""Turns meshes, skeletons and clips into Blender objects."""

import bpy
from bpy.types import Material, Object

from . import palette
from .clips import FPS, Clip
from .mesh import Mesh, Weights, edges
from .pose import Pose, turn
from .rig import Skeleton
from .shapes import Y, Z

MAX_BONES_PER_VERTEX = 4


def reset() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS


def link(name: str, data: object) -> Object:
    result = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(result)
    return result


def material() -> Material:
    if "palette" in bpy.data.materials:
        return bpy.data.materials["palette"]
    image = bpy.data.images.new("palette", palette.SIZE, palette.SIZE)
    image.pixels = palette.pixels()
    image.pack()

    result = bpy.data.materials.new("palette")
    result.use_nodes = True
    result.use_backface_culling = True
    shader = result.node_tree.nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value = 0.8
    shader.inputs["Metallic"].default_value = 0
    texture = result.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    # Cells must not blur into each other. It is also far cheaper to draw.
    texture.interpolation = "Closest"
    result.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return result


def add_armature(bones: Skeleton) -> Object:
    armature = link("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    edit_bones = armature.data.edit_bones
    for name, bone in bones.items():
        edited = edit_bones.new(name)
        edited.head, edited.tail = bone.head, bone.tail
        # This roll makes the local X axis the hinge of each knee and elbow.
        edited.align_roll(Z if name.endswith(("Foot", "ToeBase")) else -Y)
        if bone.parent:
            edited.parent = edit_bones[bone.parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def add_mesh(name: str, mesh: Mesh, armature: Object | None = None) -> Object:
    mesh = Mesh(mesh.vertices, mesh.triangles()).compact()
    data = bpy.data.meshes.new(name)
    data.from_pydata(
        [v.position for v in mesh.vertices], [], [f.corners for f in mesh.faces]
    )
    data.materials.append(material())
    uvs = [
        n for face in mesh.faces for uv in palette.triangle_uvs(face.colour) for n in uv
    ]
    data.uv_layers.new().data.foreach_set("uv", uvs)

    data.shade_smooth()
    groups = {edge: face.group for face in mesh.faces for edge in edges(face.corners)}
    for edge in data.edges:
        a, b = edge.vertices
        edge.use_edge_sharp = groups.get((a, b)) != groups.get((b, a))

    result = link(name, data)
    if armature is not None:
        result.parent = armature
        result.modifiers.new("Armature", "ARMATURE").object = armature
        for bone in armature.data.bones:
            result.vertex_groups.new(name=bone.name)
        for i, vertex in enumerate(mesh.vertices):
            for bone_name, weight in _strongest(vertex.weights).items():
                result.vertex_groups[bone_name].add([i], weight, "REPLACE")
    return result


def _strongest(weights: Weights) -> Weights:
    ranked = sorted(weights, key=lambda bone: -weights[bone])
    kept = [bone for bone in ranked[:MAX_BONES_PER_VERTEX] if weights[bone] > 0.002]
    total = sum(weights[bone] for bone in kept)
    return {bone: weights[bone] / total for bone in kept}


def strike(armature: Object, pose: Pose) -> None:
    for bone in armature.pose.bones:
        rest = bone.bone.matrix_local.to_quaternion()
        rotation = rest.inverted() @ pose.rotations.get(bone.name, turn()) @ rest
        rotation.make_compatible(bone.rotation_quaternion)
        bone.rotation_quaternion = rotation
        if bone.parent is None:
            bone.location = rest.inverted() @ pose.hips_shift


def add_clips(armature: Object, bones: Skeleton, clips: dict[str, Clip]) -> None:
    animation = armature.animation_data_create()
    for name, clip in clips.items():
        animation.action = action = bpy.data.actions.new(name)
        for frame in range(clip.frames + 1):
            strike(armature, clip.at(bones, frame))
            armature.pose.bones["Hips"].keyframe_insert("location", frame=frame)
            for bone in armature.pose.bones:
                bone.keyframe_insert("rotation_quaternion", frame=frame)
        animation.action = None
        track = animation.nla_tracks.new()
        track.name = name
        track.strips.new(name, 0, action)
        track.mute = True
    strike(armature, Pose())
