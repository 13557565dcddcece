"""The dressing room: a round, paved courtyard, and the lane from it to the arena."""

from itertools import pairwise
from random import Random

from art.mesh import Mesh
from art.palette import Colour as C

from . import tailoring
from .arena import STONES, TILES, Patches, flagstones
from .blocks import (
    box,
    cuts,
    disc,
    inlay,
    polar,
    prism,
    rectangle,
    sector,
    square,
    tile,
)
from .festive import bunting, lamp_post
from .layout import COURTYARD_RADIUS, COURTYARD_WALL, LANE_X, LANE_Y, SHOP_X, SHOP_Y
from .masonry import gate
from .piece import UNSEEN, Piece
from .plants import topiary

WALL_HEIGHT = 0.85
# Where the lamps stand on the wall, in degrees from +X. They are mirrored on -X.
LAMPS = (-40, -3, 34)
LAMP_RADIUS = COURTYARD_RADIUS + 0.17


def courtyard(dice: Random) -> Piece:
    piece = Piece(_paving(dice)).add(
        _rug(), gate(0.7, C.CREAM, C.CORAL).at((0, LANE_Y[1] - 0.3))
    )
    for side in (-1, 1):
        start, end = (90 + side * (angle - 90) for angle in COURTYARD_WALL)
        piece.add(_wall(dice, min(start, end), max(start, end)))
        x, y = (side * LANE_X[1], side * (LANE_X[1] + 0.34)), (LANE_Y[0] + 1.2, -6.45)
        piece.add_solid(box(x, y, (0, WALL_HEIGHT), C.STONE, C.TERRACOTTA))
        spots = [(side * x, y) for x, y in (polar(LAMP_RADIUS, a) for a in LAMPS)]
        piece.add(*(_pier().at(spot) for spot in spots))
        ties = [
            (side * 2.5, LANE_Y[1] - 0.1, 3.4),
            *((*spot, 2.72) for spot in spots),
            (side * SHOP_X[1], SHOP_Y[0] + 0.05, 3.5),
        ]
        piece.add(*(bunting(a, b, 0.22) for a, b in pairwise(ties)))
    return piece


def _paving(dice: Random) -> Mesh:
    mesh = Mesh()
    courses = (
        (1.5, 2.05, 20),
        (2.05, 2.65, 22),
        (2.65, 3.25, 26),
        (3.25, 3.55, 32),
        (3.55, 4.25, 30),
        (4.25, 4.95, 34),
        (4.95, 5.7, 36),
        (5.7, 6.25, 36),
    )
    gap = 0.014
    for row, (inner, outer, count) in enumerate(courses):
        shift = row % 2 * 180 / count
        for start, end in cuts((shift, 360 + shift), count):
            slit = 57 * gap / inner
            stone = sector((inner + gap, outer - gap), (start + slit, end - slit))
            mesh.join(tile(stone, 0, dice.choice(TILES if row % 4 == 3 else STONES)))
    # The lane reaches under its walls and the arena's floor, which leaves no crack.
    x, y = (LANE_X[0] - 0.2, LANE_X[1] + 0.2), (LANE_Y[0] - 0.3, LANE_Y[1])
    under = flagstones(dice, x, y)
    under.append((rectangle(SHOP_X, SHOP_Y), C.STONE))
    under.append((disc(COURTYARD_RADIUS + 0.08, 36), C.MORTAR))
    under.append((disc(1.4, 8), None))
    return mesh.join(inlay(under, -0.006))


def _rug() -> Mesh:
    """A round carpet with a border of points, flush with the paving."""
    rings = ((1.5, C.TEAL_DARK), (1.42, C.CREAM), (1.1, C.MUSTARD), (1.04, C.TEAL))
    patches: Patches = [(disc(radius, 40), colour) for radius, colour in rings]
    for start, end in cuts((0, 360), 20):
        corners = ((1.1, start), (1.38, (start + end) / 2), (1.1, end))
        patches.append(([polar(*corner) for corner in corners], C.CORAL))
    star = [polar((0.92, 0.56)[i % 2], 22.5 * i) for i in range(16)]
    return inlay([*patches, (star, C.TEAL_DARK), (disc(0.48, 16), C.CREAM)])


def _wall(dice: Random, start: float, end: float) -> Piece:
    piece = Piece()
    inner, outer = COURTYARD_RADIUS, COURTYARD_RADIUS + 0.34
    for arc in cuts((start, end), 8):
        piece.solids.append(
            prism(sector((inner, outer), arc), (0, WALL_HEIGHT), UNSEEN)
        )
    for i, arc in enumerate(cuts((start, end), 16)):
        # Only the inner and outer faces of the blocks can be seen.
        for z in cuts((-0.01, WALL_HEIGHT - 0.1), 2):
            block = prism(sector((inner, outer), arc), z, dice.choice(STONES))
            piece.add(Mesh(block.vertices, block.faces[1:4:2]))
        coping = sector((inner - 0.05, outer + 0.05), arc)
        block = prism(coping, (WALL_HEIGHT - 0.1, WALL_HEIGHT), TILES[i % 2])
        piece.add(Mesh(block.vertices, block.faces[1::2]))
    return piece


def _pier() -> Piece:
    rows = ((0, 0.26, C.STONE_LIGHT), (1.0, 0.26, C.CREAM), (1.06, 0.32, C.CREAM))
    piece = Piece(square(*rows, (1.14, 0.31, C.CREAM), (1.14, 0, C.CREAM)))
    piece.add(lamp_post(1.7).at((0, 0), 1.14))
    return piece.boxed((-0.26, 0.26), (-0.26, 0.26), (0, 1.14))


def boutique(dice: Random) -> Piece:
    """The furniture stands in a ring, outside the camera's orbit."""
    ring = (
        (tailoring.mirror(), 4.75, 131),
        (tailoring.rack((C.CORAL, C.WHITE, C.TEAL, C.MUSTARD, C.LILAC)), 5.3, 155),
        (tailoring.spool(C.CORAL), 4.4, 145),
        (tailoring.hat_stand((C.NAVY, C.MUSTARD, C.ROSE)), 5.45, 139),
        (tailoring.hat_boxes(C.LILAC, C.TEAL, C.CORAL), 5.5, 174),
        (tailoring.dummy(C.ROSE, C.TEAL), 4.65, 52),
        (tailoring.bolt_tub(tailoring.CLOTHS[:5]), 5.3, 42),
        (tailoring.rack((C.MUSTARD, C.DENIM, C.PLUM, C.ROSE)), 5.3, 22),
        (tailoring.hat_stand((C.PLUM, C.SAND, C.TEAL)), 5.3, 2),
        (tailoring.spool(C.TEAL), 5.3, -22),
        (tailoring.hat_boxes(C.MUSTARD, C.ROSE), 5.5, -29),
        (tailoring.dummy(C.DENIM, C.MUSTARD), 5.3, 208),
        (topiary(dice), 4.75, 75),
        (topiary(dice), 4.75, 105),
        (topiary(dice), 5.7, -60),
        (topiary(dice), 5.7, -120),
    )
    return Piece().add(
        *(piece.at(polar(r, angle), yaw=_facing(angle)) for piece, r, angle in ring)
    )


def _facing(angle: float) -> float:
    """Towards the middle, but turned a little to the camera's usual place."""
    inwards = (angle + 90) % 360 - 180
    return inwards * 0.75
