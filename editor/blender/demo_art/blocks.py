"""The shapes that scenery is built from. Upright ones face -Y."""

from collections.abc import Sequence
from itertools import pairwise
from math import cos, pi, radians, sin

from art.mesh import Face, Mesh
from art.palette import Colour
from art.shapes import X, Y, Z, circle, loft
from mathutils import Vector
from mathutils.geometry import delaunay_2d_cdt, normal

Span = tuple[float, float]
Point = tuple[float, float]
# Corners on a plane, anticlockwise. Faces must be convex.
Outline = list[Point]


def polar(radius: float, degrees: float, centre: Point = (0, 0)) -> Point:
    angle = radians(degrees)
    return centre[0] + radius * cos(angle), centre[1] + radius * sin(angle)


def about(middle: float, size: float) -> Span:
    return middle - size / 2, middle + size / 2


def cuts(span: Span, count: int) -> list[Span]:
    """The span in equal parts."""
    start, end = span
    return list(pairwise(start + (end - start) * i / count for i in range(count + 1)))


def rectangle(x: Span, y: Span) -> Outline:
    (left, right), (low, high) = sorted(x), sorted(y)
    return [(left, low), (right, low), (right, high), (left, high)]


def disc(radius: float, sides: int, centre: Point = (0, 0)) -> Outline:
    return [polar(radius, 360 * i / sides, centre) for i in range(sides)]


def sector(radii: Span, degrees: Span, centre: Point = (0, 0)) -> Outline:
    return [polar(r, angle, centre) for r, angle in rectangle(radii, degrees)]


def arched(x: Span, z: Span, sides: int = 4) -> Outline:
    """A rectangle whose top is a half circle."""
    radius = (x[1] - x[0]) / 2
    centre = (x[0] + radius, z[1] - radius)
    top = [polar(radius, 180 * i / sides, centre) for i in range(sides + 1)]
    return [(x[0], z[0]), (x[1], z[0]), *top]


def face(corners: Sequence[Vector], colour: Colour) -> Mesh:
    mesh = Mesh()
    mesh.faces.append(Face(mesh.ring(corners), colour))
    return mesh


def tile(outline: Outline, z: float, colour: Colour) -> Mesh:
    return face([Vector((x, y, z)) for x, y in outline], colour)


def panel(outline: Outline, y: float, colour: Colour) -> Mesh:
    """An upright face, from an outline in X and Z."""
    return face([Vector((x, y, z)) for x, z in outline], colour)


def sheet(corners: Sequence[Vector], colour: Colour) -> Mesh:
    """Cloth, which needs a face on each side because the engine culls back faces."""
    lift = normal(corners) * 0.001
    front = face([corner + lift for corner in corners], colour)
    return front.join(face([corner - lift for corner in corners[::-1]], colour))


def capped(rings: list[list[Vector]], colour: Colour, top: Colour | None) -> Mesh:
    """A loft with flat ends."""
    mesh = loft(rings, colour)
    corners, sides = list(range(len(mesh.vertices))), len(rings[0])
    mesh.faces.append(Face(corners[:sides][::-1], colour))
    mesh.faces.append(Face(corners[-sides:], top or colour))
    return mesh


def prism(outline: Outline, z: Span, colour: Colour, top: Colour | None = None) -> Mesh:
    return capped([[Vector((x, y, h)) for x, y in outline] for h in z], colour, top)


def slab(outline: Outline, y: Span, colour: Colour) -> Mesh:
    """An upright prism, from an outline in X and Z."""
    depths = sorted(y, reverse=True)
    return capped(
        [[Vector((x, d, z)) for x, z in outline] for d in depths], colour, None
    )


def box(x: Span, y: Span, z: Span, colour: Colour, top: Colour | None = None) -> Mesh:
    return prism(rectangle(x, y), z, colour, top)


def rod(
    start: Sequence[float], end: Sequence[float], radius: float, colour: Colour
) -> Mesh:
    """A three-sided stick with open ends, which something else must cover."""
    a, b = Vector(start), Vector(end)
    along = (b - a).normalized()
    u = along.orthogonal().normalized() * radius
    return loft([circle(point, u, along.cross(u), 3) for point in (a, b)], colour)


def square(*rows: tuple[float, float, Colour]) -> Mesh:
    """Like `lathe` with four sides, but square to the axes. Rows give half-widths."""
    u, v = (X + Y), (Y - X)
    mesh = Mesh()
    for (z0, r0, colour), (z1, r1, _) in pairwise(rows):
        low, high = (circle(Z * z, u * r, v * r, 4) for z, r in ((z0, r0), (z1, r1)))
        if r1 == 0 and z0 == z1:
            mesh.join(face(low, colour))
        else:
            mesh.join(loft([low, high], colour))
    return mesh


def striped(mesh: Mesh, colour: Colour, stripe: Colour) -> Mesh:
    """With every other face of one colour in another."""
    faces = [
        Face(f.corners, stripe if i % 2 and f.colour == colour else f.colour)
        for i, f in enumerate(mesh.faces)
    ]
    return Mesh(mesh.vertices, faces)


def stroke(path: Outline, width: float, y: float, colour: Colour) -> Mesh:
    """A painted line on an upright face. It is a loop if it ends where it starts."""
    points = [Vector((x, y, z)) for x, z in path]
    sides = [Y.cross(b - a).normalized() for a, b in pairwise(points)]
    ends = (sides[-1], sides[0]) if path[0] == path[-1] else (sides[0], sides[-1])
    mitres = [
        (a + b) * width / 2 / max(1 + a.dot(b), 0.6)
        for a, b in pairwise([ends[0], *sides, ends[1]])
    ]
    mesh = Mesh()
    for (a, m), (b, n) in pairwise(zip(points, mitres, strict=True)):
        mesh.join(face([a + m, b + n, b - n, a - m], colour))
    return mesh


def sagging(start: Vector, end: Vector, sag: float, parts: int) -> list[Vector]:
    shares = (i / parts for i in range(parts + 1))
    return [start.lerp(end, t) - Z * sag * sin(pi * t) for t in shares]


def inlay(patches: Sequence[tuple[Outline, Colour | None]], z: float = 0) -> Mesh:
    """One flat layer, in which each patch replaces those before it. `None` is a hole.

    Nothing overlaps, so nothing flickers and no pixel is drawn twice.
    """
    points, triangles, owners = triangulate([outline for outline, _ in patches])
    mesh = Mesh()
    mesh.ring(Vector((*point, z)) for point in points)
    for corners, inside in zip(triangles, owners, strict=True):
        if inside and (colour := patches[max(inside)][1]):
            mesh.faces.append(Face(corners, colour))
    return mesh


def triangulate(
    outlines: Sequence[Outline], extra: Sequence[Point] = ()
) -> tuple[list[Vector], list[list[int]], list[list[int]]]:
    """Points, triangles that cross no outline, and the outlines around each one."""
    points = [Vector(point) for point in extra]
    loops = []
    for outline in outlines:
        loops.append(list(range(len(points), len(points) + len(outline))))
        points += [Vector(point) for point in outline]
    points, _, triangles, _, _, owners = delaunay_2d_cdt(points, [], loops, 0, 1e-3)
    return points, triangles, owners
