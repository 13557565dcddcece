"""The bomb, and the puff that the game scales for blasts and hits."""

from itertools import pairwise, product
from math import atan2, cos, pi, sin

from art.mesh import Mesh
from art.palette import Colour as C
from art.shapes import blob, lathe, loft, points, tube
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
    """A ball with a lump at each of the twelve corners of an icosahedron."""
    golden = (1 + 5**0.5) / 2
    tips = [
        Vector(([0, a, b] * 2)[i : i + 3]).normalized()
        for i, a, b in product(range(3), (-1, 1), (-golden, golden))
    ]
    mesh = Mesh()
    for i, tip in enumerate(tips):
        beside = [other for other in tips if 0 < other.dot(tip) < 0.9]
        start = beside[0].cross(tip)
        beside.sort(key=lambda p: atan2(p.dot(tip.cross(start)), p.dot(start)))
        hollows = [tip + a + b for a, b in pairwise([*beside, beside[0]])]
        size = 1 - 0.05 * (i % 3)
        rings = [
            [way.normalized() * 0.66 for way in hollows],
            [(tip * 1.1 + way).normalized() * 0.93 * size for way in hollows],
        ]
        colour = (C.CORAL, C.GOLD, C.GLOW, C.MUSTARD)[i % 4]
        mesh.join(loft(rings, colour, end=tip * size))
    return mesh
