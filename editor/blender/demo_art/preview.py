"""Renders the demo's art, to check it without starting the game."""

from pathlib import Path

import bpy
from art import scene
from art.mesh import Mesh
from art.palette import Colour
from art.pose import turn
from art.preview import paint_back_faces
from mathutils import Vector

from . import level
from .export import add_horse, strike
from .horse_clips import gallop, idle, walk
from .piece import placed
from .toys import bomb, puff

Spot = tuple[float, float, float]

WIDTH, HEIGHT = 960, 540
SAMPLES = 5
# Where the camera is, what it looks at, and its focal length in millimetres.
CAMERAS: dict[str, tuple[Spot, Spot, float]] = {
    "shop": ((0, -3.5, 1.2), (0, 0, 1.1), 23),
    "gate": ((1.5, 3.2, 1.5), (0, -6, 1.8), 18),
    "entrance": ((0, -11.5, 2.6), (0, -30, 2), 18),
    "terrace": ((5, -37.5, 5), (-3, -20, 1), 20),
    "paddock": ((3, -22, 2.6), (13, -17, 1.2), 18),
    "navigation": ((0, -25.9, 62), (0, -26, 0), 38),
    "canopies": ((24, -50, 30), (-1, -17, 0), 30),
    "horse": ((0, -12, 3), (0, 0, 1), 64),
    "gaits": ((0, -40, 2.3), (0, 0, 2.1), 130),
}
VIEWS = tuple(CAMERAS)


def render(view: str, path: Path) -> None:
    scene.reset()
    _daylight()
    if view == "horse":
        _horses()
    elif view == "gaits":
        _gaits()
    else:
        pieces = level.pieces()
        for name, mesh in level.looks(pieces).items():
            scene.add_mesh(name, mesh)
        if view == "navigation":
            _wires(placed(level.shapes(pieces)["Walkable"], (0, 0), 0.05))
        elif view == "canopies":
            _wires(level.shapes(pieces)["Canopies"])
    eye, target, lens = CAMERAS[view]
    camera = scene.link("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.data.lens = eye, lens
    aim = Vector(target) - Vector(eye)
    camera.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.camera = camera
    bpy.context.scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)


def _wires(mesh: Mesh) -> None:
    tinted = mesh.recoloured({face.colour: Colour.INDIGO for face in mesh.faces})
    wires = scene.add_mesh("Wires", tinted).modifiers.new("Edges", "WIREFRAME")
    wires.thickness, wires.use_even_offset = 0.1, False


def _horses() -> None:
    for x, yaw in ((-2.4, 25), (-0.2, 90), (2.3, 215)):
        armature = add_horse()
        strike(armature, idle(0))
        armature.location.x, armature.rotation_euler = x, turn(yaw=yaw).to_euler()
    scene.add_mesh("Bomb", placed(bomb(), (-1.3, 0), 2.3, size=2))
    scene.add_mesh("Puff", placed(puff(), (1.4, 0), 2.4, size=0.35))


def _gaits() -> None:
    for row, gait in enumerate((gallop, walk)):
        for i in range(4):
            armature = add_horse()
            strike(armature, gait(i / 4 + 0.1))
            armature.location = (2.7 * (i - 1.5), 0, 2.3 * row)
            armature.rotation_euler = turn(yaw=90).to_euler()


def _daylight() -> None:
    current = bpy.context.scene
    current.render.engine = "CYCLES"
    current.render.resolution_x, current.render.resolution_y = WIDTH, HEIGHT
    current.cycles.samples = SAMPLES
    current.cycles.use_denoising = False
    current.cycles.max_bounces = 0
    current.view_settings.view_transform = "Standard"
    current.world = bpy.data.worlds.new("Sky")
    current.world.color = (0.3, 0.42, 0.58)
    sun = scene.link("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color = 2.0, (1, 0.92, 0.78)
    sun.rotation_euler = turn(42, 0, 35).to_euler()

    paint_back_faces("Base Color", "Emission Color")
    # A glow stands in for the game's ambient light.
    shader = scene.material().node_tree.nodes["Principled BSDF"]
    shader.inputs["Emission Strength"].default_value = 0.28
    scene.material().cycles.emission_sampling = "NONE"
