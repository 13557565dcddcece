"""Cuts garments out of the skin, so that they share its topology and weights.

Where to cut is given by regions: functions of a point on the skin that are
positive inside, and roughly measure the distance to the edge.
"""

from collections.abc import Callable
from dataclasses import replace
from math import hypot

from mathutils import Vector

from .mesh import Face, Mesh, Vertex, edges, mix
from .palette import Colour
from .skin import skin

Region = Callable[[Vector], float]

# A cut this close to a vertex goes through it instead of leaving a sliver.
SNAP = 0.0012
RIM_GROUP = 1


def above(z: float) -> Region:
    return lambda p: p.z - z


def below(z: float) -> Region:
    return lambda p: z - p.z


def within(x: float) -> Region:
    """Less than `x` from the middle, on either side."""
    return lambda p: x - abs(p.x)


def beyond(x: float) -> Region:
    return lambda p: abs(p.x) - x


def ahead(y: float = 0.0) -> Region:
    return lambda p: y - p.y


def behind(y: float = 0.0) -> Region:
    return lambda p: p.y - y


def neckline(size: float, forward: float = 0.01) -> Region:
    """Outside a ball round the neck. Moving it forward scoops the front."""
    centre = Vector((0, -forward, 1.405))
    return lambda p: (p - centre).length - size


def armholes(size: float) -> Region:
    """Everything but the arms and an oval round each shoulder."""
    return lambda p: hypot(max(0.19 - abs(p.x), 0), max(1.3 - p.z, 0) * 0.6) - size


def left_of(start: tuple[float, float], end: tuple[float, float]) -> Region:
    """Left of a line between two (x, z) points, mirrored to both sides of the body."""
    along = (Vector(end) - Vector(start)).normalized()
    return lambda p: along.x * (p.z - start[1]) - along.y * (abs(p.x) - start[0])


def polygon(*corners: tuple[float, float]) -> list[Region]:
    """A convex outline of anticlockwise (x, z) corners, on both sides of the body."""
    return [left_of(corners[i - 1], corner) for i, corner in enumerate(corners)]


def border(region: Region, width: float) -> Region:
    """What lies less than `width` inside `region`."""
    return lambda p: width - region(p)


def _split(mesh: Mesh, region: Region) -> tuple[Mesh, list[Face]]:
    """The part inside `region`, and the other faces, which use the same vertices."""
    inside = Mesh(list(mesh.vertices))
    outside: list[Face] = []
    depths = [d if abs(d := region(v.skin)) > SNAP else 0.0 for v in mesh.vertices]
    crossings: dict[tuple[int, int], int] = {}

    def crossing(i: int, j: int) -> int:
        if (i, j) not in crossings:
            a, b = mesh.vertices[i], mesh.vertices[j]
            t = depths[i] / (depths[i] - depths[j])
            vertex = Vertex(
                a.position.lerp(b.position, t),
                a.skin.lerp(b.skin, t),
                a.normal.lerp(b.normal, t),
                mix((a.weights, 1 - t), (b.weights, t)),
            )
            crossings[i, j] = inside.add(vertex)
        return crossings[i, j]

    for face in mesh.faces:
        for sign, faces in ((1, inside.faces), (-1, outside)):
            if all(sign * depths[i] <= 0 for i in face.corners):
                continue
            corners = []
            for i, j in edges(face.corners):
                if sign * depths[i] >= 0:
                    corners.append(i)
                if depths[i] * depths[j] < 0:
                    corners.append(crossing(min(i, j), max(i, j)))
            faces.append(replace(face, corners=corners))
        if all(depths[i] == 0 for i in face.corners):
            outside.append(face)
    return inside, outside


def clip(mesh: Mesh, *regions: Region) -> Mesh:
    """The part of `mesh` inside all the regions."""
    for region in regions:
        mesh = _split(mesh, region)[0].compact()
    return mesh


def paint(mesh: Mesh, colour: Colour, *regions: Region) -> Mesh:
    """Colours the part inside all the regions, with a clean edge."""
    rest: list[Face] = []
    for region in regions:
        mesh, outside = _split(mesh, region)
        rest += outside
    return Mesh(mesh.vertices, rest + [replace(f, colour=colour) for f in mesh.faces])


def seam(mesh: Mesh, *regions: Region) -> Mesh:
    """Adds a line of vertices on each region's edge, to shape the garment by."""
    for region in regions:
        mesh, outside = _split(mesh, region)
        mesh.faces += outside
    return mesh


def cut(colour: Colour, *regions: Region) -> Mesh:
    """A piece of fabric that still lies on the skin."""
    piece = clip(skin(), *regions)
    return Mesh(piece.vertices, [replace(face, colour=colour) for face in piece.faces])


def inflate(mesh: Mesh, gap: Callable[[Vector], float]) -> Mesh:
    """Lifts each vertex by the gap that is asked for at its spot of skin."""
    vertices = [
        replace(v, position=v.position + v.normal * gap(v.skin)) for v in mesh.vertices
    ]
    return Mesh(vertices, list(mesh.faces))


def _rimmed(mesh: Mesh, inner: Callable[[Vertex], Vector]) -> Mesh:
    result = Mesh().join(mesh)
    existing = {edge for face in mesh.faces for edge in edges(face.corners)}
    sunk: dict[int, int] = {}
    for face in mesh.faces:
        for a, b in edges(face.corners):
            if (b, a) in existing:
                continue
            for i in (a, b):
                if i not in sunk:
                    point = inner(mesh.vertices[i])
                    sunk[i] = result.add(replace(mesh.vertices[i], position=point))
            result.faces.append(Face([b, a, sunk[a], sunk[b]], face.colour, RIM_GROUP))
    return result


def hemmed(mesh: Mesh) -> Mesh:
    """Closes each opening down to the skin: the engine draws no back faces."""
    return _rimmed(mesh, lambda v: v.skin - v.normal * 0.002)


def patch(garment: Mesh, colour: Colour, height: float, *regions: Region) -> Mesh:
    """A raised piece sewn onto a garment: a cuff, a belt, a pocket."""
    piece = inflate(clip(garment, *regions), lambda _: height)
    piece.faces = [replace(face, colour=colour) for face in piece.faces]
    return _rimmed(piece, lambda v: v.position - v.normal * (height + 0.001))
