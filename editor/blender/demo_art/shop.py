"""The tailor's shop, which the character walks out of. Its front is on y = 0 here."""

from itertools import pairwise
from random import Random

from art.mesh import Mesh
from art.palette import Colour as C
from art.shapes import X, Z
from mathutils import Vector

from .blocks import (
    Outline,
    about,
    box,
    capped,
    cuts,
    disc,
    face,
    panel,
    rod,
    slab,
    striped,
    stroke,
)
from .festive import awning, lantern
from .houses import roof
from .layout import SHOP_X, SHOP_Y
from .piece import Piece, placed
from .plants import flower_box
from .tailoring import CLOTHS, bolt, garment, hat

HALF = SHOP_X[1]
DEPTH = SHOP_Y[1] - SHOP_Y[0]
HEIGHT = 4.05
DOOR, DOOR_HEIGHT, DOOR_DEPTH = 0.95, 2.5, 1.7
WINDOW_X, WINDOW_Z, WINDOW_DEPTH = (1.35, 2.9), (0.7, 2.25), 0.4

NAME = "DOLLWORKS"
# Pen strokes on a grid that is 4 wide and 6 high. Each pair of digits is a point.
LETTERS = {
    "D": ["00 20 31 42 44 35 26 06 00"],
    "O": ["10 30 41 45 36 16 05 01 10"],
    "L": ["06 00 40"],
    "W": ["06 10", "10 24", "24 30", "30 46"],
    "R": ["00 06 36 45 44 33 03", "23 40"],
    "K": ["00 06", "46 02", "13 40"],
    "S": ["01 10 30 41 42 33 13 04 05 16 36 45"],
}


def shop(dice: Random) -> Piece:
    piece = Piece().add(_walls(), _doorway(), _sign())
    slope = [(0, 2.98), (-0.5, 2.86), (-0.85, 2.62)]
    piece.add(
        awning((-HALF - 0.05, HALF + 0.05), slope, C.CORAL, 17),
        rod((HALF - 0.1, 0, 2.2), (HALF - 0.1, -0.83, 2.61), 0.02, C.GOLD).paired(),
        roof(DEPTH, 2 * HALF, 1.3, C.TERRACOTTA, C.CREAM).at(
            (0, DEPTH / 2), HEIGHT, 90
        ),
        _tiles(),
        _hats().at((sum(WINDOW_X) / 2, 0.2)),
        _bolts().at((-sum(WINDOW_X) / 2, 0.2)),
    )
    for side in (-1, 1):
        piece.add(
            flower_box(dice, 1.3).at((side * sum(WINDOW_X) / 2, -0.2)),
            lantern().at((side * 1.15, -0.2), 1.8, size=0.8),
            rod((side * 1.15, 0, 1.62), (side * 1.15, -0.2, 1.77), 0.02, C.CHARCOAL),
        )
    return piece.at((0, SHOP_Y[0]))


def _walls() -> Piece:
    (left, right), (sill, head) = WINDOW_X, WINDOW_Z
    front = (0, WINDOW_DEPTH)
    half = Mesh().join(
        box((DOOR, HALF), (WINDOW_DEPTH, DEPTH), (0, DOOR_HEIGHT), C.CREAM),
        box((DOOR, left), front, (0, DOOR_HEIGHT), C.TEAL),
        box((right, HALF), front, (0, DOOR_HEIGHT), C.TEAL),
        box((left, right), front, (0, sill), C.TEAL_DARK),
        box((left, right), front, (head, DOOR_HEIGHT), C.TEAL),
        box(
            (left - 0.08, right + 0.08),
            (-0.08, 0.3),
            (sill - 0.05, sill + 0.02),
            C.WHITE,
        ),
        stroke(
            [(right, sill), (right, head), (left, head), (left, sill)],
            0.09,
            -0.01,
            C.WHITE,
        ),
        box((DOOR - 0.02, DOOR + 0.08), (-0.04, 0.1), (0, DOOR_HEIGHT), C.WHITE),
    )
    piece = Piece(half.paired()).add_solid(
        box(SHOP_X, (0, DEPTH), (DOOR_HEIGHT, HEIGHT), C.CREAM),
        box((-DOOR, DOOR), (DOOR_DEPTH, DEPTH), (0, DOOR_HEIGHT), C.CREAM),
    )
    for side in (-1, 1):
        piece.boxed((side * DOOR, side * HALF), (0, DEPTH), (0, DOOR_HEIGHT))
    return piece


def _tiles() -> Mesh:
    """Ridges down the front of the roof."""
    mesh = Mesh()
    for span in cuts((-HALF - 0.2, HALF + 0.2), 13):
        x = sum(span) / 2
        eave, ridge = Vector((x, -0.32, HEIGHT)), Vector((x, DEPTH / 2, HEIGHT + 1.54))
        rings = [[p - X * 0.14, p + X * 0.14, p + Z * 0.14] for p in (ridge, eave)]
        mesh.join(capped(rings, C.TERRACOTTA_LIGHT, None))
    return mesh


def _doorway() -> Mesh:
    """Curtains tied back, with another drawn across the far end."""
    rows = ((DOOR_HEIGHT, 0.9), (1.95, 0.55), (1.25, 0.2), (1.15, 0.2), (0.02, 0.34))
    # Each ring zigzags across the folds and returns behind them.
    folds = [(i / 7, 0.14 + 0.06 * (i % 2)) for i in range(8)]
    folds += [(1, 0.3), (0, 0.3)]
    curtain = Mesh()
    rings = [
        curtain.ring(Vector((DOOR - width * share, y, z)) for share, y in folds)
        for z, width in rows
    ]
    for row, (top, bottom) in enumerate(pairwise(rings)):
        curtain.bridge(top, bottom, C.GOLD if row == 2 else C.CORAL)
    mesh = striped(curtain, C.CORAL, C.BRICK).paired()
    for i, (a, b) in enumerate(cuts((-DOOR, DOOR), 12)):
        ends = (
            (a, DOOR_DEPTH - 0.02 - 0.1 * (i % 2)),
            (b, DOOR_DEPTH - 0.12 + 0.1 * (i % 2)),
        )
        pleat = [
            Vector((*ends[end], z))
            for end, z in ((0, 0), (1, 0), (1, DOOR_HEIGHT), (0, DOOR_HEIGHT))
        ]
        mesh.join(face(pleat, (C.ROSE, C.ROSE_DARK)[i % 2]))
    return mesh


def _sign() -> Mesh:
    def board(x: float, z: float) -> Outline:
        right = [(x - 0.14, -z), (x, 0.14 - z), (x, z - 0.14), (x - 0.14, z)]
        return right + [(-u, -v) for u, v in right]

    mesh = slab(board(1.75, 0.32), (-0.1, 0), C.GOLD)
    mesh.join(panel(board(1.7, 0.27), -0.106, C.TEAL_DARK))
    for letter, span in zip(NAME, cuts((-1.53, 1.53), len(NAME)), strict=True):
        width = 0.062 if letter == "W" else 0.048
        for layer, pen in enumerate(LETTERS[letter]):
            path = [
                (sum(span) / 2 + (int(x) - 2) * width, (int(z) - 3) * 0.05)
                for x, z in map(tuple, pen.split())
            ]
            mesh.join(stroke(path, 0.058, -0.112 - 0.005 * layer, C.WHITE))
    for x, colour in ((-2.4, C.MUSTARD), (2.4, C.LILAC)):
        mesh.join(slab(disc(0.25, 10, (x, 0)), (-0.06, 0), colour))
        for hole in disc(0.09, 4, (x, 0)):
            mesh.join(panel(disc(0.035, 5, hole), -0.066, C.COCOA))
    return placed(mesh, (0, 0), 3.37)


def _shelves(*heights: float) -> Piece:
    x = about(0, WINDOW_X[1] - WINDOW_X[0])
    return Piece().add(*(box(x, (-0.17, 0.2), (z - 0.04, z), C.TAN) for z in heights))


def _bolts() -> Piece:
    heights = (WINDOW_Z[0] + 0.02, 1.22, 1.72)
    piece = _shelves(*heights[1:])
    for row, z in enumerate(heights):
        for i, span in enumerate(cuts((-0.7, 0.7), 5)):
            colour = CLOTHS[(i + 3 * row) % len(CLOTHS)]
            roll = bolt(colour, 0.4 - 0.06 * ((i + row) % 3), 0.125)
            piece.add(placed(roll, (sum(span) / 2, -0.03), z))
    return piece


def _hats() -> Piece:
    piece = _shelves(1.75)
    for x, colour, crown in (
        (-0.5, C.MUSTARD, 0.15),
        (0, C.NAVY, 0.28),
        (0.5, C.ROSE, 0.17),
    ):
        piece.add(hat(colour, C.CORAL, crown).at((x, -0.02), 1.752))
    for x, colour in ((-0.38, C.DENIM), (0.38, C.CORAL)):
        piece.add(garment(colour, False).at((x, 0), 1.71, size=1.1))
    return piece
