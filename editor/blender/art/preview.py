"""Renders contact sheets, to check the art without starting the game."""

from dataclasses import dataclass, field
from pathlib import Path

import bpy
from mathutils import Vector

from . import scene
from .body import body
from .clips import idle, run, walk
from .mesh import Mesh
from .pose import Pose, turn
from .proportions import DOLL, Proportions
from .rig import SIDES, Skeleton, skeleton
from .robe import robe
from .tailor import above, below, clip
from .wardrobe import SHARED, SLOTS

SHEETS = ("body", *SLOTS, *SHARED, "robe", "outfits", "gaits", "sprawl")
WIDTH = 1600
SAMPLES = 6
# For each slot's sheet: the middle, width and height of the part to show.
CLOSE_UPS = {
    "hair": (1.59, 0.56, 0.48),
    "hat": (1.68, 0.62, 0.66),
    "weapon": (0.95, 1.5, 2.0),
    "cloth": (1.12, 0.8, 0.72),
    "pants": (0.54, 0.9, 1.08),
    "shoes": (0.19, 0.56, 0.42),
}


@dataclass(frozen=True)
class Figure:
    items: list[Mesh]
    pose: Pose
    yaw: float
    rigid: list[Mesh] = field(default_factory=list)


def render(sheet: str, build: Proportions, path: Path) -> None:
    scene.reset()
    _studio()
    rows = _figures(sheet, skeleton(build))
    _grid(rows, build, *CLOSE_UPS.get(sheet, (0.9, 1.1, 1.9)))
    bpy.context.scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)


def _sprawl(bones: Skeleton) -> Pose:
    """Joints bent about as far as a ragdoll bends them."""
    pose = idle(bones, 0)
    pose.rotations |= {
        "Spine": turn(18, 10),
        "Chest": turn(10, 8, 20),
        "Head": turn(-15, -15),
    }
    limbs = ((-55, 100, turn(-80, -20), 105), (20, 20, turn(25, 35), 30))
    for (side, sign), (arm, elbow, thigh, knee) in zip(SIDES, limbs, strict=True):
        pose.rotations |= {
            side + "Arm": turn(roll=sign * arm, yaw=-25),
            side + "ForeArm": turn(yaw=-sign * elbow),
            side + "UpLeg": thigh,
            side + "Leg": turn(knee),
            side + "Foot": turn(sign * 28),
        }
    return pose


def carried(item: Mesh, bone: str, bones: Skeleton) -> Mesh:
    """A shared item on a build's bone, unscaled, as the game places it."""
    shift = bones[bone].head - skeleton(DOLL)[bone].head
    return item.moved(lambda p: p + shift).skinned(lambda _: {bone: 1.0})


def _shared(slot: str, bones: Skeleton) -> list[list[Figure]]:
    bone, items = SHARED[slot]
    standing = idle(bones, 0.13)
    views = [(standing, -15), (standing, 75), (standing, 160)]
    if slot == "weapon":
        views += [(walk(bones, 0.5), 60), (run(bones, 0), 20), (run(bones, 0.5), 70)]
    return [
        [Figure([], pose, yaw, [carried(item(), bone, bones)]) for pose, yaw in views]
        for item in items
    ]


def _robes(bones: Skeleton) -> list[list[Figure]]:
    shoes = [item() for item in SLOTS["shoes"]]
    return [
        [
            Figure([robe(), shoes[i % len(shoes)]], gait(bones, i / 8), yaw)
            for i, yaw in enumerate((25, 90, 150, -40, -90, -150, 0, 60))
        ]
        for gait in (walk, run)
    ]


def _figures(sheet: str, bones: Skeleton) -> list[list[Figure]]:
    standing = idle(bones, 0.13)
    if sheet == "body":
        views = [
            (standing, 0),
            (standing, 90),
            (Pose(), 35),
            (standing, 180),
            (run(bones, 0.4), 40),
        ]
        return [[Figure([], pose, yaw) for pose, yaw in views]]
    if sheet == "robe":
        return _robes(bones)
    if sheet in SHARED:
        return _shared(sheet, bones)
    if sheet in SLOTS:
        items = [item() for item in SLOTS[sheet]]
        return [
            [Figure([item], standing, yaw) for item in items] for yaw in (-15, 75, 160)
        ]

    def outfits(shuffle: int) -> list[list[Mesh]]:
        slots = list(enumerate(SLOTS.values()))
        picks = (
            [items[(i + n * shuffle) % len(items)] for n, items in slots]
            for i in range(5)
        )
        return [
            [item() for item in pick if robe not in pick or item not in SLOTS["pants"]]
            for pick in picks
        ]

    if sheet == "gaits":
        pairs = zip((walk, run), outfits(0), strict=False)
        return [
            [Figure(outfit, gait(bones, i / 16), 90) for i in range(8)]
            for gait, outfit in pairs
        ]
    if sheet == "sprawl":
        return [
            [Figure(outfit, _sprawl(bones), yaw) for outfit in outfits(2)]
            for yaw in (-15, 165)
        ]
    views = [(standing, 20), (run(bones, 0.42), -125)]
    return [
        [Figure(outfit, pose, yaw) for outfit in outfits(row)]
        for row, (pose, yaw) in enumerate(views)
    ]


def _grid(
    rows: list[list[Figure]],
    build: Proportions,
    middle: float,
    width: float,
    height: float,
) -> None:
    """Lays the figures out in cells, each cropped to the part being shown."""
    bare = body(build.looks)
    centre = build.fit(Vector((0, 0, middle)))
    zoom = build.fit(Vector((0, 0, 1.7))).z / 1.7
    for row, figures in enumerate(rows):
        for column, figure in enumerate(figures):
            armature = scene.add_armature(skeleton(build))
            shown = clip(bare, above(middle - height / 2), below(middle + height / 2))
            items = (clip(item, above(middle - height * 0.6)) for item in figure.items)
            dressed = shown.join(*items).moved(build.fit).join(*figure.rigid)
            scene.add_mesh("Figure", dressed, armature)
            scene.strike(armature, figure.pose)
            armature.rotation_euler = (turn(8) @ turn(yaw=figure.yaw)).to_euler()
            cell = Vector(
                (
                    (column - (len(figures) - 1) / 2) * width,
                    0,
                    ((len(rows) - 1) / 2 - row) * height,
                )
            )
            armature.location = cell * zoom - turn(8) @ centre
    across, down = len(rows[0]) * width, len(rows) * height
    camera = _camera(Vector((0, -10, 0)), 90, down / across)
    camera.type, camera.ortho_scale = "ORTHO", max(across, down) * zoom


def _camera(position: Vector, pitch: float, aspect: float) -> bpy.types.Camera:
    camera = scene.link("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.rotation_euler = position, turn(pitch).to_euler()
    bpy.context.scene.camera = camera
    settings = bpy.context.scene.render
    settings.resolution_x, settings.resolution_y = (
        round(WIDTH * side / max(aspect, 1)) for side in (1, aspect)
    )
    return camera.data


def _studio() -> None:
    current = bpy.context.scene
    current.render.engine = "CYCLES"
    current.cycles.samples = SAMPLES
    current.cycles.use_denoising = False
    current.cycles.diffuse_bounces = 1
    current.view_settings.view_transform = "Standard"
    current.world = bpy.data.worlds.new("Sky")
    current.world.color = (0.5, 0.56, 0.64)
    sun = scene.link("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy = 2.2
    sun.rotation_euler = turn(58, 0, -28).to_euler()

    # The engine culls back faces. Cycles cannot, so they show in magenta as faults.
    tree = scene.material().node_tree
    fault = tree.nodes.new("ShaderNodeMixRGB")
    fault.inputs[2].default_value = (1, 0, 1, 1)
    tree.links.new(
        tree.nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"], fault.inputs[0]
    )
    tree.links.new(tree.nodes["Image Texture"].outputs["Color"], fault.inputs[1])
    tree.links.new(fault.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
