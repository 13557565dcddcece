"""The town square: its floor, its walls, and where each prop stands."""

from random import Random

from art.mesh import Mesh
from art.palette import Colour as C

from . import market
from .blocks import Outline, Span, about, cuts, disc, inlay, polar, rectangle, sector
from .festive import banner, bunting, lamp_post, tent
from .layout import (
    ARENA_X,
    ARENA_Y,
    FLIGHTS,
    FOUNTAIN,
    GATE_WIDTH,
    HIGH,
    LANE_X,
    LOW,
    PADDOCK_X,
    PADDOCK_Y,
    TERRACES,
)
from .masonry import gate, rampart, stairs, stones, terrace, tower
from .piece import Piece, placed
from .plants import bush, tree

STONES = (C.STONE, C.STONE, C.STONE_LIGHT, C.STONE_LIGHT, C.STONE_DARK)
TILES = (C.TERRACOTTA, C.TERRACOTTA_LIGHT)
BANNERS = (C.CORAL, C.TEAL, C.MUSTARD)
WALL_HEIGHT = 3.2

Patches = list[tuple[Outline, C | None]]


def flagstones(dice: Random, x: Span, y: Span, size: float = 1.1) -> Patches:
    columns, rows = (cuts(s, round(abs(s[1] - s[0]) / size)) for s in (x, y))
    return [(rectangle(u, v), dice.choice(STONES)) for u in columns for v in rows]


def floor(dice: Random) -> Piece:
    """Mown grass, with paths to a round plaza."""
    patches: Patches = [
        (rectangle(x, ARENA_Y), (C.GRASS, C.GRASS_DARK)[i % 2])
        for i, x in enumerate(cuts(ARENA_X, 16))
    ]
    patches.append((rectangle(PADDOCK_X, PADDOCK_Y), C.SAND))
    patches += flagstones(dice, LANE_X, (-16.5, ARENA_Y[1]))
    patches += flagstones(dice, (-12.2, 12.2), (-32.6, -30.2), 1.2)
    patches += flagstones(dice, (ARENA_X[0], -12.2), (-32.6, -15), 1.25)
    patches += flagstones(dice, (-12.2, -7.4), about(FOUNTAIN[1], 3.6), 1.2)
    patches += _plaza(dice)
    patches += [(rectangle(plan.x, plan.y), None) for plan in TERRACES]
    mesh = inlay(patches)
    for plan in TERRACES:
        columns, rows = (cuts(s, round((s[1] - s[0]) / 1.2)) for s in (plan.x, plan.y))
        pair = (C.SLATE, C.CREAM) if plan.height == HIGH else STONES[1:3]
        squares: Patches = [
            (rectangle(x, y), pair[(i + j) % 2])
            for i, x in enumerate(columns)
            for j, y in enumerate(rows)
        ]
        # The border reaches out to the trim on the terrace's front.
        border = rectangle(plan.x, (plan.y[1] - 0.35, plan.y[1] + 0.015))
        squares.append((border, TILES[1]))
        mesh.join(inlay(squares, plan.height))
    return Piece(mesh)


def _plaza(dice: Random) -> Patches:
    count = 32
    patches: Patches = [(disc(4.6, count, FOUNTAIN), C.CREAM)]
    for i, arc in enumerate(cuts((0, 360), count)):
        for radii in ((4.6, 5.0), (8.0, 8.5)):
            patches.append((sector(radii, arc, FOUNTAIN), TILES[i % 2]))
        for radii in cuts((5.0, 8.0), 3):
            patches.append((sector(radii, arc, FOUNTAIN), dice.choice(STONES)))
    for i, (start, end) in enumerate(cuts((0, 360), count // 2)):
        ray = ((2, start), (4.5, (start + end) / 2), (2, end))
        patches.append(
            ([polar(r, a, FOUNTAIN) for r, a in ray], (C.SLATE, C.MUSTARD)[i % 2])
        )
    return patches


def terraces(dice: Random) -> Piece:
    return Piece().add(
        *(terrace(dice, plan) for plan in TERRACES), *(stairs(f) for f in FLIGHTS)
    )


def walls(dice: Random) -> Piece:
    (far, near), right = ARENA_Y, ARENA_X[1]
    gate_side = GATE_WIDTH / 2 + 0.75
    piece = Piece().add(
        gate(1.2, C.CREAM, C.TEAL).at((0, near + 0.6)),
        rampart(dice, 2 * right, WALL_HEIGHT + LOW, LOW).at((0, far), yaw=180),
    )
    for side in (-1, 1):
        beside_gate = rampart(dice, right - gate_side, WALL_HEIGHT)
        # The courtyard looks onto its back.
        back = stones(dice, about(0, right - gate_side), (0.8, WALL_HEIGHT - 0.2), 0)
        beside_gate.add(placed(back, (0, 0.815), yaw=180))
        along = rampart(dice, near - far, WALL_HEIGHT)
        piece.add(
            beside_gate.at((side * (right + gate_side) / 2, near)),
            along.at((side * right, (near + far) / 2), yaw=-90 * side),
            tower(1.15, 5.8, C.CORAL).at((side * 3.7, near + 0.9)),
            tower(1.6, 6.2, C.TEAL).at((side * (right + 0.6), near + 0.6)),
            tower(1.6, 7.4, C.TEAL).at((side * (right + 0.6), far - 0.6)),
        )
    return piece


def flags() -> Mesh:
    (far, near), right = ARENA_Y, ARENA_X[1]
    piece = Piece()
    top = WALL_HEIGHT - 0.3
    for side in (-1, 1):
        for i, y in enumerate((-19.5, -24.5, -29.5)):
            piece.add(banner(BANNERS[i]).at((side * right, y), top, -90 * side))
        for i, x in enumerate((8, 11.5)):
            piece.add(banner(BANNERS[i]).at((side * x, far), top + LOW, 180))
        piece.add(
            banner(C.INDIGO).at((side * 6.5, near), top),
            banner(C.TEAL).at((side * 3.7, near + 2), 3.9, 180),
            banner(C.INDIGO).at((side * 3.2, TERRACES[2].y[1]), HIGH - 0.3, 180),
            bunting((side * 3.7, near, 5), (side * right, near + 0.2, 5.2), 0.45),
        )
        for y, tie in ((-17.2, (3.7, near, 5.0)), (-29.8, (4.9, far - 1.6, 7.6))):
            end = (side * tie[0], tie[1], tie[2])
            piece.add(bunting((side * 6.6, y, 4.4), end, 0.42))
        piece.add(bunting((side * 6.6, -17.2, 4.4), (side * 6.6, -29.8, 4.4), 0.42))
    return piece.look


def props(dice: Random) -> Piece:
    piece = Piece().add(market.fountain().at(FOUNTAIN), _paddock())
    for x in (-6.6, 6.6):
        for y in (-17.2, -29.8):
            lamp = lamp_post(3.2).boxed((-0.07, 0.07), (-0.07, 0.07), (0, 3.2))
            piece.add(lamp.at((x, y), size=1.4))
    stalls = (
        (-17, C.CORAL, (C.MUSTARD, C.CORAL, C.LEAF_LIGHT)),
        (-22, C.TEAL, (C.PLUM, C.GINGER_LIGHT, C.CREAM)),
        (-27, C.MUSTARD, (C.BRICK, C.LEAF, C.ROSE)),
    )
    for y, colour, goods in stalls:
        piece.add(market.stall(dice, colour, goods).at((-14.9, y), yaw=90))
    return piece.add(
        market.barrel().at((-15.3, -19.5)),
        market.crate().at((-15.2, -24.5), yaw=8),
        market.barrel(C.TEAL_DARK).at((-15.3, -29.6)),
        market.crates(C.TEAL).at((-14.3, -34.4), yaw=180),
        market.crates(C.CORAL).at((-0.5, -33.4)),
        market.crate().at((-1.0, -32.4), yaw=-6),
        market.crates(C.CORAL).at((-9.8, -19.2), yaw=55),
        market.barrel().at((-10.0, -27.4)),
        market.barrel(C.BRICK).at((-9.4, -28.0)),
        market.crates(C.DENIM).at((10.4, -26.8), yaw=-60),
        market.crate(C.TEAL).at((10.2, -21.0), yaw=25),
        market.crate().at((-6.2, -11.7), yaw=5),
        market.barrel().at((-7.2, -11.6)),
        market.haystack().at((15.4, -22), yaw=-90),
        market.target().at((15.2, -24.6), yaw=-90),
        market.target().at((15.2, -26.8), yaw=-80),
        market.hay().at((15.2, -29), yaw=-70),
        tent(C.INDIGO).at((14.2, -32.6), yaw=-135),
        tent(C.CORAL).at((-13.9, -38.6), LOW, 135),
        market.barrel().at((6.0, -35.7), LOW),
        market.crate(C.MUSTARD).at((-6.0, -35.8), LOW, 12),
        market.throne().at((0, ARENA_Y[0] + 0.1), HIGH, 180),
        # It reaches over the wall to the town hall.
        market.canopy(5, 3.8, C.CORAL).at((0, ARENA_Y[0] - 1.6), HIGH, 180),
        tree(dice, C.ROSE).rounded(0.26, 3).at((-12.6, -13), size=1.15),
        tree(dice, C.LEAF_LIGHT).rounded(0.26, 3).at((13.8, -38.4), LOW, size=1.1),
        *(
            bush(dice, C.LEAF, C.WHITE).rounded(0.65, 1).at(spot, size=0.85)
            for spot in (
                (-9.2, -11.7),
                (5.8, -11.7),
                (15.3, -18.2),
                (5.6, -34.3),
                (-5.6, -34.3),
            )
        ),
    )


def _paddock() -> Piece:
    """Open towards the gate, so that a rider can leave at a gallop."""
    (left, right), (far, near) = PADDOCK_X, PADDOCK_Y
    return Piece().add(
        market.fence(right - left - 0.1).at(((left + right) / 2 - 0.05, far)),
        market.fence(1.2).at((left, near - 0.7), yaw=90),
        market.canopy(4, 2.2, C.MUSTARD).at((right, far + 2.4), yaw=-90),
        market.haystack().at((right - 0.6, far + 2.4), yaw=-90),
        market.trough().at((left + 3, near - 0.5)),
    )
