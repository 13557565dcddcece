"""All that lies beyond the walls, and hides the edge of the world."""

from math import radians, sin
from random import Random

from art.mesh import Mesh
from art.palette import Colour as C
from art.shapes import loft
from mathutils import Vector

from .blocks import disc, inlay, polar
from .houses import house, town_hall
from .layout import ARENA_X, ARENA_Y, boundary
from .piece import Piece
from .plants import PETALS, bush, pine, tree

CENTRE = (0.0, -18.0)
PLAIN_RADIUS = 40.0
SIDES = 32
LEAVES = (C.LEAF, C.LEAF_LIGHT, C.OCHRE, C.LEAF)


def garden(dice: Random) -> Piece:
    """Round the courtyard."""
    piece = Piece()
    for i, angle in enumerate((-52, -28, -14, 12, 24, 46)):
        for turned in (angle, 180 - angle):
            shrub = bush(dice, (C.LEAF, C.LEAF_DARK)[i % 2], dice.choice(PETALS))
            piece.add(
                shrub.at(polar(7.5, turned), 0, turned + 90, dice.uniform(1.1, 1.4))
            )
    trees = (
        ((-6.2, 7.6), C.ROSE, 1.05),
        ((6.4, 7.8), C.LEAF_LIGHT, 1.05),
        ((-10.2, 2.0), C.LEAF_LIGHT, 1.1),
        ((10.0, 0.5), C.OCHRE, 1.1),
        ((-8.6, -6.6), C.LEAF, 1.2),
        ((8.8, -6.8), C.ROSE, 1.2),
    )
    return piece.add(*(tree(dice, c).at(spot, size=size) for spot, c, size in trees))


def houses(dice: Random) -> Piece:
    (far, _), right = ARENA_Y, ARENA_X[1]
    # Each plot: where it is, its yaw, its storeys, and how many a wall hides.
    plots = [((-8.6, 11.5), 25, 2, 0), ((8.8, 11.8), -25, 2, 0)]
    for side in (-1, 1):
        plots += [
            ((side * 13.4, 6.5), -side * 62, 1, 0),
            ((side * 14.0, -3.5), -side * 95, 2, 0),
        ]
        for i in range(5):
            spot = (side * (right + dice.uniform(1.6, 2.4)), -15.8 - 5.1 * i)
            plots.append((spot, -side * 90, 2 + (i + (side > 0)) % 2, 1))
        for x in (7.9, 12.9):
            plots.append(((side * x, far - dice.uniform(1.6, 2.2)), 180, 3, 2))
    piece = town_hall().at((0, far - 1), yaw=180)
    for number, (spot, yaw, storeys, hidden) in enumerate(plots):
        piece.add(house(dice, number + 2, storeys, hidden).at(spot, yaw=yaw))
    return piece


def country(dice: Random) -> Piece:
    plain = inlay(
        [(disc(PLAIN_RADIUS, SIDES, CENTRE), C.GRASS), (boundary(), None)], -0.012
    )
    piece = Piece(plain).add(_hills())
    for i in range(22):
        angle = 360 * (i + dice.uniform(0, 0.7)) / 22
        spot = polar(dice.uniform(35, 39), angle, CENTRE)
        piece.add(
            pine((C.LEAF_DARK, C.LEAF)[i % 2]).at(
                spot, -0.02, 0, dice.uniform(1.6, 2.6)
            )
        )
    for i, spot in enumerate(((-21, -7), (21, -7), (-3.5, 14), (4, 15))):
        piece.add(tree(dice, LEAVES[i]).at(spot, -0.02, size=1.8))
    return piece


def _hills() -> Mesh:
    def ring(radius: float, height: float) -> list[Vector]:
        result = []
        for i in range(SIDES):
            angle = 360 * i / SIDES
            wave = 0.3 * sin(radians(5 * angle) + radius) + 0.2 * sin(
                radians(3 * angle)
            )
            result.append(
                Vector((*polar(radius, angle, CENTRE), height * (1 + wave) - 0.012))
            )
        return result

    near, crest = ring(48, 3.5), ring(58, 7)
    return loft([near, ring(PLAIN_RADIUS, 0)], C.GRASS_DARK).join(
        loft([crest, near], C.GRASS), loft([ring(72, 13), crest], C.SLATE)
    )
