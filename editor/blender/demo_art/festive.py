"""Awnings, bunting, banners and lanterns."""

from itertools import pairwise

from art.mesh import Mesh
from art.palette import Colour as C
from art.shapes import Z, lathe, points
from mathutils import Vector

from .blocks import (
    Span,
    box,
    capped,
    cuts,
    face,
    panel,
    rod,
    sagging,
    sheet,
    square,
    striped,
)
from .piece import UNSEEN, Piece, placed, spire

FLAGS = (C.CORAL, C.MUSTARD, C.TEAL, C.WHITE, C.LILAC)


def awning(x: Span, slope: list[Span], colour: C, stripes: int) -> Piece:
    """Striped cloth over the (y, z) points of `slope`, from the back to the front."""
    mesh = Mesh()
    y, z = slope[-1]
    for i, (a, b) in enumerate(cuts(x, stripes)):
        shade = C.WHITE if i % 2 else colour
        for back, front in pairwise(slope):
            strip = points((a, *front), (b, *front), (b, *back), (a, *back))
            mesh.join(sheet(strip, shade))
        cut = (b - a) * 0.28
        hem = [(a, 0), (a, 0.12), (a + cut, 0.2), (b - cut, 0.2), (b, 0.12), (b, 0)]
        mesh.join(sheet([Vector((u, y, z - drop)) for u, drop in hem], shade))
    rear, height = slope[0]
    side = [(rear, height - 0.05), *((d, h + 0.03) for d, h in slope), (y, z - 0.2)]
    rings = [[Vector((u, d, h)) for d, h in side] for u in x]
    return Piece(mesh, canopies=[capped(rings, UNSEEN, None)])


def bunting(
    start: tuple[float, float, float], end: tuple[float, float, float], size: float
) -> Mesh:
    a, b = Vector(start), Vector(end)
    length = (b - a).length
    parts = max(round(length / size / 4.2), 2)
    mesh = Mesh()
    for i, (p, q) in enumerate(pairwise(sagging(a, b, length * 0.07, parts))):
        mesh.join(rod(p, q, size * 0.04, C.CREAM))
        for j, (near, far) in enumerate(cuts((0, 1), 3)):
            left, right = p.lerp(q, near + 0.04), p.lerp(q, far - 0.04)
            tip = (left + right) / 2 - Z * size * 1.15
            mesh.join(sheet([left, tip, right], FLAGS[(3 * i + j) % len(FLAGS)]))
    return mesh


def banner(colour: C) -> Piece:
    """Hangs from the origin, against a wall."""
    cloth = [(-0.45, 0), (-0.45, -1.35), (0, -1.7), (0.45, -1.35), (0.45, 0)]
    badge = [(0, -0.4), (-0.26, -0.78), (0, -1.16), (0.26, -0.78)]
    return Piece(panel(cloth, -0.05, colour)).add(
        panel(badge, -0.065, C.WHITE if colour == C.MUSTARD else C.GOLD),
        box((-0.55, 0.55), (-0.1, 0), (-0.04, 0.05), C.LEATHER),
    )


def pennant(colour: C) -> Piece:
    return Piece(rod((0, 0, -0.3), (0, 0, 1.2), 0.035, C.CHARCOAL)).add(
        sheet(points((0, 0, 1.2), (0, 0, 0.65), (1.1, 0.3, 0.9)), colour)
    )


def lantern() -> Piece:
    return Piece(
        square(
            (-0.06, 0.02, C.CHARCOAL),
            (0, 0.085, C.GLOW),
            (0.26, 0.12, C.CHARCOAL),
            (0.26, 0.17, C.CHARCOAL),
            (0.42, 0, C.CHARCOAL),
        )
    )


def lamp_post(height: float) -> Piece:
    rows = ((0, 0.1), (0.2, 0.035), (height - 0.04, 0.025))
    post = square(*((z, r, C.CHARCOAL) for z, r in rows))
    return Piece(post).add(lantern().at((0, 0), height))


def tent(colour: C) -> Piece:
    """A round tourney tent."""
    rows = ((0, 1.5), (1.9, 1.35), (1.75, 1.6), (2.0, 1.6), (2.6, 0.65), (3.5, 0))
    cloth = striped(lathe(12, *((z, r, colour) for z, r in rows)), colour, C.WHITE)
    # The door lies on one flat side, which leans in.
    door = face(
        points((-0.37, -1.46, 0), (0.37, -1.46, 0), (0, -1.33, 1.7)), C.PLUM_DARK
    )
    piece = Piece(placed(cloth, (0, 0), yaw=15))
    piece.add(door, pennant(C.MUSTARD).at((0, 0), 3.4, size=0.6))
    piece.canopies.append(spire(8, 3.55, (1.72, 1.75), (2.02, 1.75)))
    return piece.rounded(1.5, 2.4, 8)
