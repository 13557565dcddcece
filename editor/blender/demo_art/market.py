"""The things that stand about in the arena."""

from random import Random

from art.mesh import Mesh
from art.palette import Colour as C
from art.pose import turn
from art.shapes import Y, Z, blob, lathe, loft, tube
from mathutils import Vector

from .blocks import (
    about,
    arched,
    box,
    cuts,
    disc,
    panel,
    polar,
    prism,
    rectangle,
    rod,
    slab,
    square,
    tile,
)
from .festive import awning
from .piece import UNSEEN, Piece, placed

CRATE = 0.7


def crate(colour: C = C.TAN, width: float = 0.9) -> Piece:
    half = width / 2
    x = (-half, half)
    piece = Piece().add_solid(box(x, x, (0, CRATE), C.SAND))
    inner = half - 0.1
    # Two boards of colour leave a frame and a brace between them.
    corners = [(-inner + 0.1, 0.1), (inner, 0.1), (inner, CRATE - 0.17)]
    boards = Mesh().join(
        panel(corners, -half - 0.008, colour),
        panel([(-u, CRATE - z) for u, z in corners], -half - 0.008, colour),
    )
    lid = rectangle((-inner, inner), (-inner, inner))
    piece.add(tile(lid, CRATE + 0.006, colour))
    return piece.add(*(placed(boards, (0, 0), yaw=90 * i) for i in range(4)))


def crates(colour: C) -> Piece:
    """Two steps, each low enough to jump onto."""
    return Piece().add(
        crate().at((-0.5, 0), yaw=4),
        crate(width=1.0).at((0.5, 0.05)),
        crate(colour, 0.8).at((0.5, 0.05), CRATE, 10),
    )


def barrel(colour: C = C.TAN) -> Piece:
    body = lathe(
        8,
        (0, 0.3, colour),
        (0.2, 0.365, C.CHARCOAL),
        (0.28, 0.38, colour),
        (0.64, 0.38, C.CHARCOAL),
        (0.72, 0.365, colour),
        (0.92, 0.3, C.SAND),
        (0.88, 0, C.SAND),
    )
    return Piece(body).rounded(0.39, 0.92)


def hay() -> Piece:
    """A bale with two cords."""
    side = [(-0.35, 0), (0.35, 0), (0.35, 0.45), (0.26, 0.55), (-0.26, 0.55)]
    side.append((-0.35, 0.45))
    piece = Piece(slab(side, (-0.6, 0.6), C.BLONDE_LIGHT))
    for y in (-0.3, 0.3):
        loop = [(x * 1.03, z * 1.02) for x, z in [*side[1:], side[0]]]
        rings = [[Vector((x, d, z)) for x, z in loop] for d in (y + 0.03, y - 0.03)]
        piece.add(loft(rings, C.OCHRE))
    return piece.boxed((-0.35, 0.35), (-0.6, 0.6), (0, 0.55)).at((0, 0), yaw=90)


def haystack() -> Piece:
    return Piece().add(
        hay().at((-0.63, 0)), hay().at((0.63, 0), yaw=3), hay().at((0, 0), 0.555, -4)
    )


def stall(dice: Random, colour: C, goods: tuple[C, C, C]) -> Piece:
    x = (-1.3, 1.3)
    piece = Piece(box(x, (-0.6, 0.5), (0, 0.8), C.TAN)).add(
        box((-1.4, 1.4), (-0.7, 0.55), (0.8, 0.88), C.SAND),
        awning((-1.55, 1.55), [(0.8, 2.5), (0, 2.9), (-1.0, 2.45)], colour, 7),
    )
    for left, right in cuts(x, 5)[::2]:
        piece.add(panel(rectangle((left, right), (0.2, 0.8)), -0.61, colour))
    for u in x:
        piece.add(rod((u, -0.6, 0.85), (u, -0.6, 2.62), 0.06, C.LEATHER))
        piece.add(rod((u, 0.45, 0.85), (u, 0.45, 2.66), 0.06, C.LEATHER))
    for u, fruit in zip((-0.8, 0, 0.8), goods, strict=True):
        tray = box(about(0, 0.66), (-0.28, 0.28), (0, 0.12), C.LEATHER, C.COCOA)
        piece.add(Piece(tray).at((u, -0.25), 0.88))
        for i in range(3):
            spot = polar(0.16, 120 * i + dice.uniform(0, 30), (u, -0.25))
            piece.add(blob(Vector((*spot, 1.08)), (0.16, 0.16, 0.15), fruit, 5, 2))
    return piece.boxed((-1.4, 1.4), (-0.7, 0.55), (0, 0.88))


def fountain() -> Piece:
    basin = lathe(
        12,
        (0, 2.2, C.STONE_DARK),
        (0.42, 2.15, C.CREAM),
        (0.46, 2.28, C.CREAM),
        (0.6, 2.26, C.CREAM),
        (0.6, 1.92, C.TEAL_DARK),
        (0.45, 1.9, C.TEAL),
        (0.45, 1.45, C.CRYSTAL),
        (0.45, 0, C.CRYSTAL),
    )
    column = lathe(
        8,
        (0.45, 0.55, C.STONE),
        (0.8, 0.28, C.STONE),
        (1.4, 0.24, C.STONE_LIGHT),
        (1.7, 0.95, C.CREAM),
        (1.85, 1.0, C.CREAM),
        (1.85, 0.85, C.CRYSTAL),
        (1.82, 0.2, C.STONE_LIGHT),
        (2.45, 0.12, C.CREAM),
        (2.7, 0.5, C.CRYSTAL),
        (2.72, 0, C.CRYSTAL),
    )
    piece = Piece(basin).add(column, _duck().at((0, 0), 2.66, 150, 1.25))
    arc = ((0.8, 1.8), (1.05, 1.86), (1.3, 1.5), (1.42, 0.5), (1.42, 0.3))
    jet = tube(
        [Vector((r, 0, z)) for r, z in arc],
        (0.05, 0.06, 0.08),
        C.CRYSTAL,
        3,
        facing=[Y],
    )
    jet.join(blob(Vector((1.42, 0, 0.46)), (0.24, 0.24, 0.12), C.WHITE, 5, 1))
    piece.add(*(placed(jet, (0, 0), yaw=90 * i + 45) for i in range(4)))
    piece.solids.append(prism(disc(0.95, 6), (1.5, 1.85), UNSEEN))
    return piece.rounded(2.26, 0.6, 12).rounded(0.3, 2.7)


def _duck() -> Piece:
    return Piece(blob(Z * 0.24, (0.3, 0.4, 0.25), C.GOLD, 8, 3)).add(
        blob(Vector((0, -0.2, 0.58)), (0.2, 0.2, 0.2), C.GOLD, 7, 3),
        blob(Vector((0, -0.41, 0.55)), (0.12, 0.14, 0.05), C.CORAL, 6, 1),
        blob(Vector((0, 0.36, 0.38)), (0.12, 0.14, 0.16), C.GOLD, 4, 1),
        blob(Vector((0.125, -0.33, 0.65)), (0.035, 0.035, 0.04), C.INK, 4, 1).paired(),
    )


def target() -> Piece:
    rings = ((0.55, C.WHITE), (0.42, C.CORAL), (0.28, C.WHITE), (0.14, C.CORAL))
    rows = [(0.06, radius, colour) for radius, colour in rings]
    board = lathe(
        10, (-0.06, 0, C.BLONDE), (-0.06, 0.55, C.BLONDE), *rows, (0.06, 0, C.CORAL)
    )
    piece = Piece(board.moved(lambda p: turn(78) @ p + Vector((0, -0.17, 1.15))))
    for foot in ((-0.45, -0.25), (0.45, -0.25), (0, 0.5)):
        piece.add(rod((*foot, -0.02), (0, 0.02, 1.55), 0.05, C.LEATHER))
    return piece.boxed((-0.5, 0.5), (-0.3, 0.4), (0, 1.65))


def fence(length: float) -> Piece:
    x = about(0, length)
    piece = Piece().boxed(x, (-0.08, 0.08), (0, 1.0))
    post = square((0, 0.08, C.WHITE), (1.05, 0.08, C.WHITE), (1.16, 0, C.WHITE))
    parts = cuts(x, max(round(length / 1.6), 1))
    piece.add(*(placed(post, (u, 0)) for u in (x[0], *(end for _, end in parts))))
    return piece.add(
        *(box(x, (-0.03, 0.03), about(z, 0.13), C.CREAM) for z in (0.42, 0.85))
    )


def trough() -> Piece:
    piece = Piece().add_solid(box((-0.8, 0.8), (-0.3, 0.3), (0, 0.5), C.LEATHER, C.TAN))
    return piece.add(tile(rectangle((-0.72, 0.72), (-0.22, 0.22)), 0.506, C.CRYSTAL))


def canopy(width: float, depth: float, colour: C) -> Piece:
    """A lean-to of striped cloth, against a wall on y = 0."""
    slope = [(0, 3.1), (-depth * 0.6, 2.95), (-depth, 2.7)]
    piece = awning(about(0, width), slope, colour, 2 * round(width) + 1)
    for u in about(0, width - 0.3):
        piece.add_solid(
            box(about(u, 0.12), about(0.15 - depth, 0.12), (0, 2.72), C.LEATHER)
        )
    return piece


def throne() -> Piece:
    """Its back is on y = 0."""
    arm = box((0.4, 0.55), (-0.8, -0.15), (0, 0.75), C.GOLD)
    piece = Piece(arm.paired()).add(
        slab(arched((-0.55, 0.55), (0, 1.9)), (-0.15, 0), C.GOLD),
        panel(arched((-0.4, 0.4), (0.5, 1.75)), -0.16, C.PLUM),
        box((-0.4, 0.4), (-0.75, -0.15), (0, 0.5), C.PLUM_DARK, C.PLUM),
    )
    return piece.boxed((-0.55, 0.55), (-0.8, 0), (0, 0.6))
