"""The horse's cross-sections, which its coat and its tack are both fitted to."""

from collections.abc import Sequence
from math import cos, radians, sin

from art.shapes import X, circle
from mathutils import Vector

# A cross-section: its middle's y and z, and its half-width and half-depth.
Section = tuple[float, float, float, float]

BARREL: list[Section] = [
    (0.68, 1.02, 0.14, 0.15),
    (0.58, 1.01, 0.23, 0.245),
    (0.42, 1.0, 0.265, 0.275),
    (0.22, 0.975, 0.25, 0.275),
    (0.0, 0.96, 0.25, 0.285),
    (-0.24, 0.97, 0.25, 0.29),
    (-0.44, 0.99, 0.24, 0.28),
    (-0.58, 1.0, 0.18, 0.21),
]
NECK: list[Section] = [
    (-0.36, 0.98, 0.17, 0.24),
    (-0.47, 1.16, 0.175, 0.235),
    (-0.58, 1.33, 0.145, 0.195),
    (-0.68, 1.49, 0.125, 0.165),
    (-0.78, 1.63, 0.11, 0.135),
]
HEAD: list[Section] = [
    (-0.71, 1.7, 0.1, 0.11),
    (-0.79, 1.65, 0.155, 0.175),
    (-0.9, 1.585, 0.16, 0.18),
    (-1.01, 1.52, 0.125, 0.14),
    (-1.09, 1.465, 0.118, 0.125),
    (-1.17, 1.415, 0.125, 0.128),
    (-1.235, 1.375, 0.09, 0.095),
]


def _frame(sections: Sequence[Section], i: int) -> tuple[Vector, Vector, Vector]:
    """A section's middle, and its half-axes towards the crest and the side."""
    y, z, width, depth = sections[i]
    a, b = sections[max(i - 1, 0)], sections[min(i + 1, len(sections) - 1)]
    along = Vector((0, b[0] - a[0], b[1] - a[1])).normalized()
    return Vector((0, y, z)), along.cross(X) * depth, X * width


def rings(sections: Sequence[Section], sides: int) -> list[list[Vector]]:
    frames = (_frame(sections, i) for i in range(len(sections)))
    return [circle(middle, up, -side, sides) for middle, up, side in frames]


def spot(
    sections: Sequence[Section], at: float, degrees: float, lift: float = 0
) -> Vector:
    """A point on the skin: `at` counts sections, and `degrees` run from the crest."""
    i = min(int(at), len(sections) - 2)
    pairs = zip(_frame(sections, i), _frame(sections, i + 1), strict=True)
    middle, up, side = (a.lerp(b, at - i) for a, b in pairs)
    out = up * cos(radians(degrees)) + side * sin(radians(degrees))
    return middle + out + out.normalized() * lift
