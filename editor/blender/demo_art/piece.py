"""A part of the level: how it looks and how it collides, which move together."""

from dataclasses import dataclass, field
from typing import Self

from art.mesh import Face, Mesh
from art.palette import Colour
from art.pose import turn
from art.shapes import Z, loft
from mathutils import Vector
from mathutils.geometry import normal

from .blocks import Point, Span, box, disc, prism

# Collision shapes are never drawn.
UNSEEN = Colour.STEEL


@dataclass
class Piece:
    """Modelled standing on the origin and facing -Y."""

    look: Mesh = field(default_factory=Mesh)
    # Closed, convex shapes.
    solids: list[Mesh] = field(default_factory=list)
    # Closed shapes round cloth, roofs and treetops. They stop only the camera.
    canopies: list[Mesh] = field(default_factory=list)

    def add(self, *parts: "Mesh | Piece") -> Self:
        for part in parts:
            if isinstance(part, Piece):
                self.look.join(part.look)
                self.solids += part.solids
                self.canopies += part.canopies
            else:
                self.look.join(part)
        return self

    def add_solid(self, *parts: Mesh) -> Self:
        """Adds parts that are simple enough to be their own collision shapes."""
        self.solids += parts
        return self.add(*parts)

    def boxed(self, x: Span, y: Span, z: Span) -> Self:
        self.solids.append(box(x, y, z, UNSEEN))
        return self

    def rounded(self, radius: float, height: float, sides: int = 6) -> Self:
        self.solids.append(prism(disc(radius, sides), (0, height), UNSEEN))
        return self

    def at(self, spot: Point, z: float = 0, yaw: float = 0, size: float = 1) -> "Piece":
        """A copy, without the faces that it stands on. A yaw of 90 faces +X."""
        return Piece(
            placed(without_underside(self.look), spot, z, yaw, size),
            [placed(solid, spot, z, yaw, size) for solid in self.solids],
            [placed(canopy, spot, z, yaw, size) for canopy in self.canopies],
        )


def spire(sides: int, tip: float, *rows: tuple[float, float]) -> Mesh:
    """A closed, unseen shape: rows of height and radius, and a point at `tip`."""
    rings = [[Vector((x, y, z)) for x, y in disc(r, sides)] for z, r in rows]
    mesh = loft(rings, UNSEEN, end=Z * tip)
    mesh.faces.append(Face(list(range(sides))[::-1], UNSEEN))
    return mesh


def placed(
    mesh: Mesh, spot: Point, z: float = 0, yaw: float = 0, size: float = 1
) -> Mesh:
    rotation, shift = turn(yaw=yaw), Vector((*spot, z))
    return mesh.moved(lambda p: rotation @ p * size + shift)


def tilted(mesh: Mesh, pitch: float, roll: float = 0) -> Mesh:
    rotation = turn(pitch, roll)
    return mesh.moved(lambda p: rotation @ p)


def without_underside(mesh: Mesh) -> Mesh:
    def hidden(corners: list[Vector]) -> bool:
        return all(abs(p.z) < 1e-5 for p in corners) and normal(corners).z < 0

    faces = [f for f in mesh.faces if not hidden([mesh.at(i) for i in f.corners])]
    return Mesh(list(mesh.vertices), faces)
