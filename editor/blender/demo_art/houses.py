"""Houses and the town hall. They are only seen from afar, so details are painted on."""

from random import Random

from art.mesh import Mesh
from art.palette import Colour as C

from .blocks import (
    about,
    arched,
    box,
    disc,
    panel,
    rectangle,
    slab,
    square,
    stroke,
)
from .festive import pennant
from .piece import UNSEEN, Piece, placed

PLASTERS = (C.WHITE, C.ROSE, C.BLONDE_LIGHT, C.DENIM_LIGHT, C.CREAM, C.LILAC, C.SKIN)
ROOFS = (C.CORAL, C.TEAL_DARK, C.BRICK, C.TERRACOTTA, C.DENIM)
SHUTTERS = (C.TEAL, C.CORAL, C.DENIM, C.LEAF)
STOREY = 2.2


def roof(width: float, depth: float, rise: float, colour: C, gable: C) -> Piece:
    """A pitched roof whose ridge runs along Y."""
    half = width / 2
    eave = (half + 0.3, -0.3 * rise / half)
    side = [(0, rise), eave, (eave[0], eave[1] + 0.2), (0, rise + 0.24)]
    slope = slab(side, about(0, depth + 0.5), colour)
    # The last side would lie against the other slope.
    del slope.faces[3]
    end = panel([(-half, 0), (half, 0), (0, rise)], -depth / 2, gable)
    look = slope.paired().join(end, placed(end, (0, 0), yaw=180))
    # It is high enough for a row of tiles on top.
    left = [(-eave[0] - 0.05, eave[1] + 0.36), (-eave[0] - 0.05, eave[1])]
    outline = [*left, *((-x, z) for x, z in left[::-1]), (0, rise + 0.4)]
    return Piece(look, canopies=[slab(outline, about(0, depth + 0.5), UNSEEN)])


def _window(shutters: C) -> Mesh:
    return Mesh().join(
        panel(rectangle((-0.62, 0.62), (0.06, 1.0)), -0.02, shutters),
        panel(rectangle((-0.36, 0.36), (0, 1.06)), -0.04, C.WHITE),
        panel(rectangle((0.03, 0.29), (0.08, 0.98)), -0.06, C.NAVY).paired(),
    )


def house(dice: Random, number: int, storeys: int, hidden: int = 0) -> Piece:
    """Its gable is on y = 0. The `hidden` lowest storeys get no windows."""
    width, depth = 4.4, 4.6
    height = storeys * STOREY + dice.uniform(0.1, 0.9)
    plaster, rise = PLASTERS[number % len(PLASTERS)], dice.uniform(1.9, 2.6)
    x = about(0, width)
    walls = box(x, (0, depth), (0, height), plaster)
    piece = Piece(Mesh(walls.vertices, walls.faces[:4]), [walls]).add(
        roof(width, depth, rise, ROOFS[number % len(ROOFS)], plaster).at(
            (0, depth / 2), height
        ),
        panel(rectangle(x, about(height, 0.18)), -0.02, C.LEATHER),
        panel(disc(0.32, 6, (0, height + 0.8)), -0.02, C.NAVY),
    )
    if number % 2:
        rows = (
            (0.5, 0.3, C.STONE_DARK),
            (rise + 0.3, 0.3, C.COCOA),
            (rise + 0.3, 0, C.COCOA),
        )
        piece.add(placed(square(*rows), (1.1, 1.6), height))
    window = _window(SHUTTERS[number % len(SHUTTERS)])
    for storey in range(hidden, storeys):
        z = height - (storeys - storey) * STOREY + 0.7
        door = panel(arched((0.55, 1.55), (0, 2)), -0.02, C.LEATHER)
        piece.add(placed(window, (-1.05, 0), z))
        piece.add(placed(window, (1.05, 0), z) if storey else door)
        if storey == storeys - 1:
            for side in (-1, 1):
                piece.add(placed(window, (side * width / 2, depth / 2), z, 90 * side))
    return piece


def town_hall() -> Piece:
    """With a clock tower, as a landmark at the far end of the arena."""
    piece = Piece().add_solid(box((-5, 5), (0.6, 5.6), (0, 8), C.WHITE))
    piece.boxed((-1.8, 1.8), (0, 3.6), (0, 11.3)).add(
        roof(5, 10, 2.4, C.CORAL, C.WHITE).at((0, 3.1), 8, 90)
    )
    tower = square(
        (0, 1.8, C.CREAM),
        (11, 1.8, C.TERRACOTTA_LIGHT),
        (11.3, 2.2, C.TEAL),
        (12.6, 1.1, C.TEAL),
        (15.5, 0, C.TEAL),
    )
    piece.add(placed(tower, (0, 1.8)), pennant(C.CORAL).at((0, 1.8), 15.4, size=1.4))
    piece.add(
        panel(disc(1.3, 12, (0, 9.2)), -0.03, C.GOLD),
        panel(disc(1.08, 12, (0, 9.2)), -0.06, C.WHITE),
        stroke([(-0.45, 9.55), (0, 9.2), (0.7, 9.7)], 0.13, -0.09, C.NAVY),
        *(panel(disc(0.1, 4, spot), -0.09, C.NAVY) for spot in disc(0.88, 4, (0, 9.2))),
    )
    for x, y in ((-4.1, 0.6), (-2.7, 0.6), (-0.7, 0), (0.7, 0), (2.7, 0.6), (4.1, 0.6)):
        piece.add(panel(arched(about(x, 0.7), (5.9, 7.3)), y - 0.03, C.NAVY))
    return piece
