"""Free-standing shapes: tubes, blobs, lofts and lathes."""

from collections.abc import Sequence
from itertools import pairwise
from math import cos, pi, sin, tau

from mathutils import Vector

from .mesh import Mesh
from .palette import Colour

X, Y, Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))


def circle(centre: Vector, u: Vector, v: Vector, sides: int) -> list[Vector]:
    """An ellipse with half-axes `u` and `v`, anticlockwise about u x v."""
    angles = (tau * i / sides for i in range(sides))
    return [centre + u * cos(angle) + v * sin(angle) for angle in angles]


def loft(
    rings: Sequence[list[Vector]],
    colour: Colour,
    start: Vector | None = None,
    end: Vector | None = None,
) -> Mesh:
    """A surface through rings, closed at the `start` and `end` points if given."""
    mesh = Mesh()
    loops = [mesh.ring(ring) for ring in rings]
    for a, b in pairwise(loops):
        mesh.bridge(a, b, colour)
    if start is not None:
        mesh.cap(loops[0][::-1], start, colour)
    if end is not None:
        mesh.cap(loops[-1], end, colour)
    return mesh


def lathe(sides: int, *rows: tuple[float, float, Colour]) -> Mesh:
    """Turns rows of height, radius and the colour up to the next row about Z.

    A first or last radius of 0 closes that end. Sharp corners are creased.
    """
    mesh = Mesh()
    loops = [mesh.ring(circle(Z * z, X * r, Y * r, sides)) for z, r, _ in rows]
    slopes = [Vector(b[:2]) - Vector(a[:2]) for a, b in pairwise(rows)]
    group = 0
    for i, (low, high) in enumerate(pairwise(rows)):
        group += i > 0 and slopes[i].angle(slopes[i - 1]) > pi / 4
        if low[1] == 0:
            mesh.cap(loops[i + 1][::-1], Z * low[0], low[2], group)
        elif high[1] == 0:
            mesh.cap(loops[i], Z * high[0], low[2], group)
        else:
            mesh.bridge(loops[i], loops[i + 1], low[2], group)
    return mesh.compact()


def blob(
    centre: Vector,
    radii: tuple[float, float, float],
    colour: Colour,
    sides: int = 8,
    rows: int = 4,
) -> Mesh:
    """An ellipsoid."""
    u, v, w = X * radii[0], Y * radii[1], Z * radii[2]
    angles = [pi * (i + 1) / (rows + 1) for i in range(rows)]
    rings = [circle(centre - w * cos(a), u * sin(a), v * sin(a), sides) for a in angles]
    return loft(rings, colour, centre - w, centre + w)


def tube(
    path: Sequence[Vector],
    radii: Sequence[float],
    colour: Colour,
    sides: int = 6,
    flat: float = 1.0,
    facing: Sequence[Vector] = (X,),
) -> Mesh:
    """A tube from the first point to the last, with `radii` at the points between.

    Its thickness towards `facing` (one direction, or one for each radius) is
    `flat` times its width.
    """
    rings = []
    for i, radius in enumerate(radii):
        along = (path[i + 2] - path[i]).normalized()
        across = along.cross(facing[i % len(facing)]).normalized()
        up = across.cross(along)
        rings.append(circle(path[i + 1], up * radius * flat, across * radius, sides))
    return loft(rings, colour, path[0], path[-1])


def cord(
    path: Sequence[Vector], radius: float, colour: Colour, facing: Vector = X
) -> Mesh:
    """A thin, even tube with blunt ends."""
    first = path[0] + (path[0] - path[1]).normalized() * radius
    last = path[-1] + (path[-1] - path[-2]).normalized() * radius
    return tube([first, *path, last], [radius] * len(path), colour, 4, facing=[facing])


def points(*coordinates: tuple[float, float, float]) -> list[Vector]:
    return [Vector(xyz) for xyz in coordinates]
