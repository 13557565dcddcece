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
# How far the camera gets from the playable area, with a metre to spare.
CAMERA_REACH = 7.0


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
    canopies = (shape for piece in level.values() for shape in piece.canopies)
    floors = Mesh().join(ground, *ramps, *level["Terraces"].solids)
    return {
        "Solid": Mesh().join(ground, *solids),
        "Ramps": Mesh().join(*ramps, *_fences()),
        "Walkable": walkable(floors, level["Props"].solids + level["Walls"].solids),
        "Canopies": Mesh().join(*filter(_is_in_reach, canopies)),
    }


def _is_in_reach(shape: Mesh) -> bool:
    """Seen from above, whether a corner is in the playable area or near its edge."""
    corners = [Vector(point) for point in boundary()]
    for vertex in shape.vertices:
        spot = vertex.position.xy
        crossings = 0
        for a, b in pairwise([*corners, corners[0]]):
            share = min(max((spot - a).dot(b - a) / (b - a).length_squared, 0), 1)
            if (a.lerp(b, share) - spot).length < CAMERA_REACH:
                return True
            # A ray towards +X leaves the area an odd number of times from inside it.
            if (a.y > spot.y) != (b.y > spot.y):
                crossings += a.lerp(b, (spot.y - a.y) / (b.y - a.y)).x > spot.x
        if crossings % 2:
            return True
    return False


def _fences() -> list[Mesh]:
    corners = [Vector(point) for point in boundary()]
    fences = []
    for a, b in pairwise([*corners, corners[0]]):
        out = (a - b).orthogonal().normalized() * FENCE_THICKNESS
        outline = [(p.x, p.y) for p in (a, a + out, b + out, b)]
        fences.append(prism(outline, (0, FENCE_HEIGHT), UNSEEN))
    return fences
