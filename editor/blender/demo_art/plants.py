"""Trees, bushes and flowers."""

from random import Random

from art.curves import ramp
from art.mesh import Mesh
from art.palette import Colour as C
from art.shapes import Z, blob, lathe
from mathutils import Vector

from .blocks import box, polar, rod
from .piece import Piece, placed, spire

PETALS = (C.ROSE, C.WHITE, C.MUSTARD, C.CORAL, C.LILAC)


def foliage(
    dice: Random, centre: Vector, radius: float, colour: C, sides: int = 7
) -> Mesh:
    ball = blob(centre, (radius, radius, radius * 0.85), colour, sides, sides // 2)
    return ball.moved(
        lambda p: p + Vector([dice.uniform(-0.08, 0.08) * radius for _ in range(3)])
    )


def tree(dice: Random, colour: C) -> Piece:
    trunk = lathe(5, (0, 0.32, C.BARK), (0.5, 0.2, C.BARK), (2.9, 0.14, C.BARK))
    yaw = dice.uniform(0, 360)
    side = Vector((*polar(0.95, yaw), 0))
    # The crown's lower part is stretched to hold the two smaller balls of leaves.
    stretch = ((2.05, 1.7), (3.1, 1.35), (4.35, 1))
    crown = spire(6, 5.05, (2.05, 1), (3.1, 1.72), (4.35, 1.55)).moved(
        lambda p: Vector((p.x * ramp(p.z, *stretch), p.y, p.z))
    )
    return Piece(trunk, canopies=[placed(crown, (0, 0), yaw=yaw)]).add(
        foliage(dice, Z * 3.6, 1.35, colour),
        foliage(dice, Z * 2.9 + side, 0.9, colour, 6),
        foliage(dice, Z * 3.05 - side, 0.85, colour, 6),
    )


def pine(colour: C) -> Piece:
    """Without a trunk, since pines only stand far away."""
    rows = ((0, 1.35), (2.0, 0.6), (1.9, 0.95), (4.2, 0))
    look = lathe(5, *((z, radius, colour) for z, radius in rows))
    return Piece(look, canopies=[spire(5, 4.2, (0, 1.35), (1.9, 0.97))])


def flower(centre: Vector, colour: C, radius: float = 0.06) -> Mesh:
    return blob(centre, (radius, radius, radius * 0.8), colour, 4, 1)


def bush(dice: Random, colour: C, petals: C | None = None) -> Piece:
    piece = Piece(foliage(dice, Z * 0.5, 0.75, colour, 6))
    if petals:
        for vertex in piece.look.vertices[7:18:2]:
            piece.add(flower(vertex.position, petals, 0.09))
    return piece


def topiary(dice: Random) -> Piece:
    pot = lathe(
        7,
        (0, 0.17, C.TERRACOTTA),
        (0.34, 0.24, C.TERRACOTTA_LIGHT),
        (0.42, 0.28, C.COCOA),
        (0.38, 0, C.COCOA),
    )
    piece = Piece(pot).add(
        rod((0, 0, 0.35), (0, 0, 1.3), 0.03, C.BARK),
        foliage(dice, Z * 0.86, 0.3, C.LEAF),
        foliage(dice, Z * 1.36, 0.21, C.LEAF_LIGHT, 6),
    )
    return piece.rounded(0.27, 1.5, 5)


def flower_box(dice: Random, length: float) -> Piece:
    half = length / 2
    piece = Piece(box((-half, half), (-0.13, 0.13), (0, 0.2), C.TAN, C.COCOA))
    count = round(length / 0.32)
    for i in range(count):
        centre = Vector((length * (i + 0.5) / count - half, 0, 0.26))
        piece.add(foliage(dice, centre, 0.2, (C.LEAF, C.LEAF_LIGHT)[i % 2], 5))
        for shift in ((-0.07, -0.13, 0.06), (0.06, -0.04, 0.14)):
            piece.add(flower(centre + Vector(shift), dice.choice(PETALS)))
    return piece
