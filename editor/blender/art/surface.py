"""Finds spots on a mesh, to pin details to it."""

from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc

from .mesh import Mesh, Weights, mix
from .palette import Colour
from .shapes import X, Y, Z, circle, loft


class Surface:
    def __init__(self, mesh: Mesh) -> None:
        self._vertices = list(mesh.vertices)
        self._triangles = [face.corners for face in mesh.triangles()]
        positions = [vertex.position for vertex in mesh.vertices]
        self._tree = BVHTree.FromPolygons(positions, self._triangles)

    def hit(self, origin: Vector, direction: Vector) -> Vector:
        # The nudge keeps rays off the centre seam, where they could slip through.
        point = self._tree.ray_cast(origin + Vector((1e-5, 2e-5, 3e-5)), direction)[0]
        if point is None:
            raise ValueError(f"no surface from {origin} towards {direction}")
        return point

    def front(self, x: float, z: float, lift: float = 0.0) -> Vector:
        return self.hit(Vector((x, -1, z)), Y) - Y * lift

    def top(self, x: float, y: float, lift: float = 0.0) -> Vector:
        return self.hit(Vector((x, y, 2)), -Z) + Z * lift

    def weights(self, point: Vector) -> Weights:
        """The weights at the nearest spot, which make a detail move with it."""
        spot, _, triangle, _ = self._tree.find_nearest(point)
        corners = [self._vertices[i] for i in self._triangles[triangle]]
        shares = poly_3d_calc([corner.position for corner in corners], spot)
        return mix(*zip((corner.weights for corner in corners), shares, strict=True))

    def pin(self, *details: Mesh) -> Mesh:
        return Mesh().join(*details).skinned(self.weights)

    def button(
        self, x: float, z: float, radius: float, colour: Colour, lift: float = 0.0
    ) -> Mesh:
        outline = circle(Vector((x, 0, z)), X * radius, Z * radius, 6)
        ring = [self.front(p.x, p.z, lift + 0.001) for p in outline]
        return self.pin(loft([ring], colour, end=self.front(x, z, lift + 0.005)))
