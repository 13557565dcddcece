"""The bomb, and the puff that the game scales for blasts and hits."""

from math import cos, pi, sin

from art.mesh import Mesh
from art.palette import Colour as C
from art.shapes import blob, lathe, points, tube
from mathutils import Vector

BOMB_RADIUS = 0.11


def bomb() -> Mesh:
    r = BOMB_RADIUS
    angles = [pi * i / 9 for i in range(1, 9)]
    ball = [
        (-r * cos(a), r * sin(a), C.CORAL if i == 3 else C.RAVEN_LIGHT)
        for i, a in enumerate(angles)
    ]
    mesh = lathe(14, (-r, 0, C.RAVEN_LIGHT), *ball)
    mesh.join(
        lathe(10, (0.098, 0.042, C.GOLD), (0.132, 0.04, C.GOLD), (0.132, 0, C.GOLD))
    )
    fuse = points(
        (0, 0, 0.12),
        (0, 0, 0.135),
        (0.006, 0, 0.165),
        (0.028, 0, 0.188),
        (0.055, 0, 0.192),
    )
    mesh.join(tube(fuse, [0.01] * 3, C.CREAM, 5, facing=[Vector((0, 1, 0))]))
    spikes = ((0.036, 0.012, 0.012), (0.012, 0.036, 0.012), (0.012, 0.012, 0.036))
    for radii, colour in zip(spikes, (C.GLOW, C.MUSTARD, C.GLOW), strict=True):
        mesh.join(blob(fuse[-1], radii, colour, 4, 1))
    return mesh


def puff() -> Mesh:
    """A core with a lump towards each corner of an octahedron."""
    mesh = blob(Vector(), (0.72, 0.72, 0.72), C.GLOW, 6, 2)
    ways = points(
        (1, 0.2, 0.1),
        (-1, 0.1, 0.3),
        (0.1, 1, -0.2),
        (-0.2, -1, 0),
        (0.2, -0.1, 1),
        (0, 0.1, -1),
    )
    for i, way in enumerate(ways):
        r = 0.56 - 0.05 * (i % 3)
        mesh.join(
            blob(
                way.normalized() * (1 - r),
                (r, r, r),
                (C.WHITE, C.GLOW)[i % 3 == 1],
                7,
                2,
            )
        )
    reach = max(vertex.position.length for vertex in mesh.vertices)
    return mesh.moved(lambda p: p / reach)
