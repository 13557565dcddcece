"""Walls, gates, towers, terraces and stairs."""

from itertools import pairwise
from math import cos, pi, sin
from random import Random

from art.mesh import Mesh
from art.palette import Colour as C
from art.shapes import lathe
from mathutils import Vector

from .blocks import Span, about, arched, box, capped, cuts, panel, rectangle, slab, tile
from .festive import pennant
from .layout import GATE_WIDTH, RISE, STEPS, TREAD, Flight, Terrace
from .piece import UNSEEN, Piece, placed, spire

# The height of a gate's upright sides, and of the arch above them.
JAMB, ARCH = 3.1, 1.2


def stones(dice: Random, x: Span, z: Span, y: float) -> Mesh:
    """A few blocks picked out on a wall, which suggest the rest."""
    mesh = Mesh()
    for row, course in enumerate(cuts(z, max(round((z[1] - z[0]) / 0.36), 1))):
        blocks = cuts(x, max(round((x[1] - x[0]) / 0.75), 1))
        for left, right in blocks[: len(blocks) - row % 2]:
            if dice.random() < 0.2:
                shift = row % 2 * (right - left) / 2
                across = (left + shift + 0.03, right + shift - 0.03)
                outline = rectangle(across, (course[0] + 0.03, course[1] - 0.03))
                mesh.join(panel(outline, y, dice.choice((C.STONE_DARK, C.CREAM))))
    return mesh


def rampart(dice: Random, length: float, height: float, floor: float = 0) -> Piece:
    """A wall with battlements, whose face is on y = 0 and rises from `floor`."""
    x = about(0, length)
    piece = Piece().add_solid(box(x, (0, 0.8), (0, height), C.STONE_LIGHT))
    piece.add(
        box(x, (-0.04, 0), (0, floor + 0.35), C.STONE_DARK),
        box(x, (-0.08, 0.88), (height - 0.14, height + 0.02), C.TERRACOTTA_LIGHT),
        stones(dice, x, (floor + 0.4, height - 0.2), -0.015),
    )
    merlon = Piece(box((-0.48, 0.48), (0, 0.5), (0, 0.5), C.STONE_LIGHT, C.CREAM))
    for left, right in cuts(x, round(length / 1.9)):
        piece.add(merlon.at(((left + right) / 2, 0), height + 0.02))
    return piece


def gate(depth: float, wall: C, roof: C) -> Piece:
    """An archway through y = 0, under a small roof."""
    half, y = GATE_WIDTH / 2, about(0, depth)
    outer, top = half + 0.75, JAMB + ARCH + 0.6
    piece = Piece()
    for side in (-1, 1):
        piece.add_solid(box((side * half, side * outer), y, (0, top), wall))
        for z in ((0, 0.5), (JAMB - 0.2, JAMB + 0.01)):
            x = (side * (half - 0.04), side * (outer + 0.04))
            piece.add(box(x, about(0, depth + 0.1), z, C.STONE_DARK))

    def curve(i: int, out: float = 0) -> Span:
        angle = pi * i / 7
        return -(half + out) * cos(angle), JAMB + (ARCH + out) * sin(angle)

    for i, j in pairwise(range(8)):
        a, b = curve(i), curve(j)
        span = slab([a, b, (b[0], top), (a[0], top)], y, wall)
        piece.solids.append(span)
        # Only its underside, front and back can be seen.
        piece.add(Mesh(span.vertices, [span.faces[0], *span.faces[4:]]))
        block = [a, b, curve(j, 0.4), curve(i, 0.4)]
        front = panel(block, y[0] - 0.02, (C.TERRACOTTA, C.WHITE)[i % 2])
        piece.add(front, placed(front, (0, 0), yaw=180))
    eaves = [(-depth / 2 - 0.3, 0), (depth / 2 + 0.3, 0), (depth / 2 + 0.3, 0.1)]
    gable = [*eaves, (0, 0.75), (-depth / 2 - 0.3, 0.1)]
    cover = placed(slab(gable, about(0, 2 * outer + 0.5), roof), (0, 0), top, 90)
    piece.canopies.append(cover)
    return piece.add(cover)


def tower(radius: float, height: float, roof: C) -> Piece:
    wide = radius * 1.18
    tip = height + radius * 2.3
    body = lathe(
        8,
        (0, radius, C.STONE_LIGHT),
        (height - 1.6, radius, C.TERRACOTTA_LIGHT),
        (height - 1.3, wide, C.CREAM),
        (height, wide, C.LEATHER),
        (height - 0.05, wide + 0.35, roof),
        (height + radius * 0.7, radius * 0.75, roof),
        (tip, 0, roof),
    )
    piece = Piece(body).rounded(radius, height, 8)
    # One shape holds the roof and the overhanging storey under it.
    rows = ((height - 1.6, wide), (height, wide + 0.37))
    piece.canopies.append(spire(8, tip, *rows))
    window = panel(arched((-0.2, 0.2), (-1.05, -0.3), 3), -wide * 0.924 - 0.02, C.NAVY)
    for i in range(4):
        piece.add(placed(window, (0, 0), height, 22.5 + 90 * i))
    return piece.at((0, 0), yaw=-22.5).add(pennant(C.MUSTARD).at((0, 0), tip - 0.1))


def terrace(dice: Random, plan: Terrace) -> Piece:
    """All but its floor, which is paved with the rest of the arena."""
    body = box(plan.x, plan.y, (0, plan.height), C.STONE)
    piece = Piece(Mesh(body.vertices, body.faces[:4]), [body])
    middle, front = sum(plan.x) / 2, plan.y[1]
    x = about(0, plan.x[1] - plan.x[0])
    facing = stones(dice, x, (0.1, plan.height - 0.25), -0.015)
    for i, block in enumerate(cuts(x, round(2 * x[1] / 0.9))):
        outline = rectangle(block, (plan.height - 0.2, plan.height))
        facing.join(panel(outline, -0.015, (C.TERRACOTTA, C.TERRACOTTA_LIGHT)[i % 2]))
    return piece.add(placed(facing, (middle, front), yaw=180))


def stairs(flight: Flight) -> Piece:
    piece = Piece()
    x = about(0, flight.width)
    # The terrace's own edge is the last step.
    for i in range(1, STEPS):
        y, top = (-TREAD * i, -TREAD * (i - 1)), RISE * (STEPS - i)
        piece.add_solid(box(x, y, (0, top), C.STONE_DARK, C.STONE_LIGHT))
    # A runner, folded over each step.
    a, b = about(0, flight.width * 0.5)
    for i in range(STEPS):
        y0, z = -TREAD * i - 0.025, RISE * (STEPS - i) + 0.008
        piece.add(panel(rectangle((a, b), (z - RISE, z)), y0, C.BRICK))
        piece.add(tile(rectangle((a, b), (y0, y0 + TREAD)), z, C.CORAL))
    return piece.at(flight.top, flight.floor, flight.yaw)


def ramp(flight: Flight) -> Mesh:
    """The wedge that touches the nose of every step."""
    side = ((-STEPS * TREAD, 0), (0, 0), (0, STEPS * RISE))
    rings = [[Vector((x, y, z)) for y, z in side] for x in about(0, flight.width)]
    return placed(capped(rings, UNSEEN, None), flight.top, flight.floor, flight.yaw)
