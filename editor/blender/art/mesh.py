"""A plain polygon mesh with colours and skin weights, built from rings of points."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from mathutils import Vector
from mathutils.geometry import normal

from .palette import Colour

Weights = dict[str, float]
Loop = list[int]


def mix(*parts: tuple[Weights, float]) -> Weights:
    """The sum of several sets of weights, each with its own share."""
    result: Weights = {}
    for weights, share in parts:
        for bone, weight in weights.items():
            result[bone] = result.get(bone, 0.0) + weight * share
    return {bone: weight for bone, weight in result.items() if weight > 0}


def edges(loop: Sequence[int]) -> Iterator[tuple[int, int]]:
    return zip(loop, [*loop[1:], loop[0]], strict=True)


def flip(point: Vector) -> Vector:
    return Vector((-point.x, point.y, point.z))


@dataclass(frozen=True)
class Vertex:
    position: Vector
    # The spot of skin under a garment's vertex, and the way out from there.
    skin: Vector
    normal: Vector = field(default_factory=Vector)
    weights: Weights = field(default_factory=dict)


@dataclass(frozen=True)
class Face:
    corners: Loop
    colour: Colour
    # Shading is smooth within a group and creased between groups.
    group: int = 0


@dataclass
class Mesh:
    vertices: list[Vertex] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)

    def add(self, vertex: Vertex) -> int:
        self.vertices.append(vertex)
        return len(self.vertices) - 1

    def ring(self, points: Iterable[Vector]) -> Loop:
        return [self.add(Vertex(point, point)) for point in points]

    def at(self, index: int) -> Vector:
        return self.vertices[index].position

    def bridge(self, a: Loop, b: Loop, colour: Colour, group: int = 0) -> None:
        """Joins two rings. They face out if `a` runs anticlockwise seen from `b`."""
        if len(a) == len(b):
            for (a0, a1), (b0, b1) in zip(edges(a), edges(b), strict=True):
                self.faces.append(Face([a0, a1, b1, b0], colour, group))
            return
        i = j = 0
        while i < len(a) or j < len(b):
            here = [b[j % len(b)], a[i % len(a)]]
            if (i + 0.5) / len(a) < (j + 0.5) / len(b):
                i += 1
                self.faces.append(Face([*here, a[i % len(a)]], colour, group))
            else:
                j += 1
                self.faces.append(Face([*here, b[j % len(b)]], colour, group))

    def cap(self, loop: Loop, tip: Vector, colour: Colour, group: int = 0) -> None:
        [centre] = self.ring([tip])
        self.faces += [Face([a, b, centre], colour, group) for a, b in edges(loop)]

    def grow(self, loop: Loop, points: list[Vector], colour: Colour) -> Loop:
        """Bridges to a new ring, turned whichever way twists the least."""

        def twist(ring: Loop) -> float:
            step = len(loop) / len(ring)
            pairs = ((v, loop[round(i * step) % len(loop)]) for i, v in enumerate(ring))
            return float(
                sum((self.at(a) - self.at(b)).length_squared for a, b in pairs)
            )

        new = self.ring(points)
        turns = [way[i:] + way[:i] for way in (new, new[::-1]) for i in range(len(new))]
        best = min(turns, key=twist)
        self.bridge(loop, best, colour)
        return best

    def join(self, *others: "Mesh") -> Self:
        for other in others:
            base = len(self.vertices)
            self.vertices += other.vertices
            for face in other.faces:
                self.faces.append(
                    replace(face, corners=[base + i for i in face.corners])
                )
        return self

    def paired(self) -> "Mesh":
        """This left-hand part together with its mirror image."""
        vertices = [
            Vertex(
                flip(v.position),
                flip(v.skin),
                flip(v.normal),
                {bone.replace("Left", "Right"): w for bone, w in v.weights.items()},
            )
            for v in self.vertices
        ]
        return Mesh().join(self, Mesh(vertices, self.faces).inside_out())

    def inside_out(self) -> "Mesh":
        faces = [replace(face, corners=face.corners[::-1]) for face in self.faces]
        return Mesh(list(self.vertices), faces)

    def skinned(self, weigh: Callable[[Vector], Weights]) -> "Mesh":
        vertices = [replace(v, weights=weigh(v.position)) for v in self.vertices]
        return Mesh(vertices, list(self.faces))

    def moved(self, move: Callable[[Vector], Vector]) -> "Mesh":
        vertices = [replace(v, position=move(v.position)) for v in self.vertices]
        return Mesh(vertices, list(self.faces))

    def recoloured(self, swaps: Mapping[Colour, Colour]) -> "Mesh":
        faces = [replace(f, colour=swaps.get(f.colour, f.colour)) for f in self.faces]
        return Mesh(list(self.vertices), faces)

    def creased(self, group: Callable[[int], int]) -> "Mesh":
        """With each face in the shading group that is given for its index."""
        faces = [replace(face, group=group(i)) for i, face in enumerate(self.faces)]
        return Mesh(list(self.vertices), faces)

    def with_normals(self) -> "Mesh":
        sums = [Vector() for _ in self.vertices]
        for face in self.faces:
            facing = normal([self.at(i) for i in face.corners])
            for i in face.corners:
                sums[i] += facing
        pairs = zip(self.vertices, sums, strict=True)
        return Mesh(
            [replace(v, normal=n.normalized()) for v, n in pairs], list(self.faces)
        )

    def compact(self) -> "Mesh":
        """Without the vertices that no face uses."""
        used = sorted({i for face in self.faces for i in face.corners})
        new = {old: i for i, old in enumerate(used)}
        faces = [replace(f, corners=[new[i] for i in f.corners]) for f in self.faces]
        return Mesh([self.vertices[i] for i in used], faces)

    def triangles(self) -> list[Face]:
        """Clips the ear that is shortest on the skin, so all layers fold alike."""

        def ear(loop: Loop, i: int) -> tuple[float, float, float]:
            a, b = (self.vertices[loop[j % len(loop)]].skin for j in (i - 1, i + 1))
            # Ties are broken in a way that is the same on the left and the right.
            slant = abs(a.x) * a.z + abs(b.x) * b.z
            return round((a - b).length, 5), round(slant, 5), a.y * a.z + b.y * b.z

        result = []
        for face in self.faces:
            loop = list(face.corners)
            while len(loop) >= 3:
                _, i = min((ear(loop, i), i) for i in range(len(loop)))
                corners = [loop[i - 1], loop[i], loop[(i + 1) % len(loop)]]
                a, b, c = (self.at(corner) for corner in corners)
                if (b - a).cross(c - a).length > 1e-8:
                    result.append(replace(face, corners=corners))
                del loop[i]
        return result
