"""Renders contact sheets, to check the art without starting the game."""

from functools import cache
from pathlib import Path

import bpy
from mathutils import Vector

from . import scene
from .body import body
from .mesh import Mesh
from .pose import turn
from .proportions import DOLL, Proportions
from .rig import Skeleton, skeleton
from .sheets import CLOSE_UPS, Figure, figures
from .tailor import above, below, clip
from .wardrobe import CHAINS, MADE_TO_MEASURE, SHARED, SLOTS, fitted

WIDTH = 1600
SAMPLES = 6
WHOLE_FIGURE = (0.9, 1.3, 1.9)


def render(sheet: str, build: Proportions, path: Path) -> None:
    scene.reset()
    _studio()
    rows = figures(sheet, skeleton(build))
    _grid(rows, build, *CLOSE_UPS.get(sheet, WHOLE_FIGURE))
    bpy.context.scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)


def carried(item: Mesh, bone: str, bones: Skeleton) -> Mesh:
    """A shared item on a build's bone, unscaled, as the game places it."""
    shift = bones[bone].head - skeleton(DOLL)[bone].head
    return item.moved(lambda p: p + shift).skinned(lambda _: {bone: 1.0})


@cache
def _items(build: Proportions, floor: float) -> dict[str, Mesh]:
    """Every item by name, with the garments cut off below `floor`."""
    items: dict[str, Mesh] = {}
    for slot in SLOTS:
        own = fitted(slot, build)
        if slot not in MADE_TO_MEASURE:
            own = {name: clip(mesh, above(floor)) for name, mesh in own.items()}
        items |= own
    for bone, shared in SHARED.values():
        items |= {i.__name__: carried(i(), bone, skeleton(build)) for i in shared}
    return items


def _grid(
    rows: list[list[Figure]],
    build: Proportions,
    middle: float,
    width: float,
    height: float,
) -> None:
    """Lays the figures out in cells, each cropped to the part being shown."""
    bare = body(build.looks).moved(build.fit)
    shown = clip(bare, above(middle - height / 2), below(middle + height / 2))
    items = _items(build, middle - height * 0.6)
    centre = build.fit(Vector((0, 0, middle)))
    zoom = build.fit(Vector((0, 0, 1.7))).z / 1.7
    for row, cells in enumerate(rows):
        for column, figure in enumerate(cells):
            chains = [chain for own in CHAINS.values() for chain in own]
            armature = scene.add_armature(skeleton(build, chains))
            dressed = Mesh().join(shown, *(items[name] for name in figure.items))
            scene.add_mesh("Figure", dressed, armature)
            scene.strike(armature, figure.pose)
            armature.rotation_euler = (turn(8) @ turn(yaw=figure.yaw)).to_euler()
            cell = Vector(
                (
                    (column - (len(rows[0]) - 1) / 2) * width,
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
    paint_back_faces("Base Color")


def paint_back_faces(*sockets: str) -> None:
    """The engine culls back faces. Cycles cannot, so they show in magenta as faults."""
    tree = scene.material().node_tree
    fault = tree.nodes.new("ShaderNodeMixRGB")
    fault.inputs[2].default_value = (1, 0, 1, 1)
    geometry = tree.nodes.new("ShaderNodeNewGeometry")
    tree.links.new(geometry.outputs["Backfacing"], fault.inputs[0])
    tree.links.new(tree.nodes["Image Texture"].outputs["Color"], fault.inputs[1])
    for socket in sockets:
        tree.links.new(fault.outputs[0], tree.nodes["Principled BSDF"].inputs[socket])
