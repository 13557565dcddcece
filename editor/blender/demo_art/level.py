"""Puts the level together: what is drawn, and the shapes that the game moves on."""

from itertools import pairwise
from random import Random

from art.mesh import Mesh
from mathutils import Vector

from . import arena, courtyard, town
from .blocks import box, prism
from .layout import FLIGHTS, boundary
from .masonry import ramp
from .piece import UNSEEN, Piece, without_underside
from .shop import shop
from .walkable import walkable

FENCE_HEIGHT = 8.0
FENCE_THICKNESS = 0.6


def pieces() -> dict[str, Piece]:
    """Each has a seed of its own, so a change to one leaves the others as they were."""
    return {
        "Shop": shop(Random(1)),
        "Boutique": courtyard.boutique(Random(2)),
        "Courtyard": courtyard.courtyard(Random(3)),
        "Garden": town.garden(Random(4)),
        "Square": arena.floor(Random(5)),
        "Terraces": arena.terraces(Random(6)),
        "Walls": arena.walls(Random(7)),
        "Props": arena.props(Random(8)),
        "Flags": Piece(arena.flags()),
        "Town": town.houses(Random(9)),
        "Country": town.country(Random(10)),
    }


def looks(level: dict[str, Piece]) -> dict[str, Mesh]:
    # A group for each face gives flat, faceted shading.
    return {
        name: without_underside(piece.look).creased(lambda i: i)
        for name, piece in level.items()
    }


def shapes(level: dict[str, Piece]) -> dict[str, Mesh]:
    ground = box((-40, 40), (-60, 25), (-4, 0), UNSEEN)
    ramps = [ramp(flight) for flight in FLIGHTS]
    solids = (solid for piece in level.values() for solid in piece.solids)
    floors = Mesh().join(ground, *ramps, *level["Terraces"].solids)
    return {
        "Solid": Mesh().join(ground, *solids),
        "Ramps": Mesh().join(*ramps, *_fences()),
        "Walkable": walkable(floors, level["Props"].solids + level["Walls"].solids),
    }


def _fences() -> list[Mesh]:
    corners = [Vector(point) for point in boundary()]
    fences = []
    for a, b in pairwise([*corners, corners[0]]):
        out = (a - b).orthogonal().normalized() * FENCE_THICKNESS
        outline = [(p.x, p.y) for p in (a, a + out, b + out, b)]
        fences.append(prism(outline, (0, FENCE_HEIGHT), UNSEEN))
    return fences
