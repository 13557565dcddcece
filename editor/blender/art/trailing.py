"""A cape, a scarf and a tail. They are modelled on the doll alone, and swing."""

from itertools import pairwise
from math import cos, radians, sin

from mathutils import Vector

from .chains import Chain, shares
from .mesh import Face, Mesh, Weights, mix
from .palette import Colour
from .shapes import X, Y, Z, blob, points, tube

# From the collar to the hem: height, half width, and how far back the middle and
# the edges are.
CAPE_ROWS = (
    (1.385, 0.085, 0.1, 0.035),
    (1.345, 0.15, 0.145, 0.075),
    (1.26, 0.185, 0.165, 0.115),
    (1.08, 0.21, 0.178, 0.128),
    (0.9, 0.235, 0.195, 0.142),
    (0.72, 0.255, 0.21, 0.155),
    (0.58, 0.268, 0.222, 0.165),
    (0.54, 0.272, 0.225, 0.168),
)
CAPE_COLUMNS = (-0.85, 0.0, 0.85)


def _cape_point(row: tuple[float, float, float, float], across: float) -> Vector:
    z, width, middle, edge = row
    return Vector((across * width, middle + (edge - middle) * across**2, z))


def _cape_chain(name: str, across: float) -> Chain:
    rows = (*CAPE_ROWS[2:6], CAPE_ROWS[-1])
    return Chain(name, "Chest", [_cape_point(row, across) for row in rows])


CAPE = [
    _cape_chain(name, across)
    for name, across in zip(
        ("RightCape", "Cape", "LeftCape"), CAPE_COLUMNS, strict=True
    )
]
SCARF = [
    Chain(
        "LeftScarf",
        "Chest",
        points(
            (0.04, 0.125, 1.39),
            (0.05, 0.178, 1.3),
            (0.055, 0.188, 1.17),
            (0.06, 0.19, 1.02),
        ),
    ),
    Chain(
        "RightScarf",
        "Chest",
        points(
            (-0.04, -0.095, 1.35),
            (-0.045, -0.14, 1.27),
            (-0.05, -0.155, 1.18),
            (-0.05, -0.158, 1.08),
        ),
    ),
]
TAIL = Chain(
    "Tail",
    "Hips",
    points(
        (0, 0.12, 0.89),
        (0, 0.21, 0.85),
        (0, 0.3, 0.78),
        (0, 0.4, 0.73),
        (0, 0.51, 0.73),
        (0, 0.62, 0.79),
    ),
)


def cape() -> Mesh:
    main, lining, trim = Colour.BRICK, Colour.PLUM_DARK, Colour.GOLD
    columns = [i / 4 for i in range(-4, 5)]
    outside = Mesh()
    rows = [
        outside.ring(
            _cape_point(row, across) + Y * 0.012 * (i % 2) * (1.385 - row[0]) * 2
            for i, across in enumerate(columns)
        )
        for row in CAPE_ROWS
    ]
    for high, low in pairwise(rows):
        colour = trim if low is rows[-1] else main
        for i in range(len(columns) - 1):
            corners = [high[i], high[i + 1], low[i + 1], low[i]]
            outside.faces.append(Face(corners, colour))
    inside = outside.inside_out().recoloured({main: lining})

    def weights(p: Vector) -> Weights:
        row = min(CAPE_ROWS, key=lambda row: abs(row[0] - p.z))
        own = [
            c.weights(_cape_point(row, x))
            for c, x in zip(CAPE, CAPE_COLUMNS, strict=True)
        ]
        return mix(*zip(own, shares(p.x / row[1], CAPE_COLUMNS), strict=True))

    cord = points(
        (0.085, 0.04, 1.383),
        (0.082, -0.02, 1.376),
        (0.045, -0.072, 1.35),
        (0, -0.092, 1.33),
    )
    collar = tube(cord, [0.011, 0.009], trim, 4, facing=[Z]).paired()
    collar.join(blob(cord[-1], (0.018, 0.01, 0.018), trim, 6, 1))
    cloth = outside.join(inside.moved(lambda p: p - Y * 0.004)).skinned(weights)
    return cloth.join(collar.skinned(lambda _: {"Chest": 1.0}))


def scarf() -> Mesh:
    main, stripe = Colour.TEAL, Colour.CREAM
    mesh = Mesh()
    angles = [radians(a) for a in range(0, 360, 45)]
    profile = ((0.062, 0.035), (0.1, 0.018), (0.108, -0.01), (0.084, -0.016))
    rings = [
        mesh.ring(
            Vector((r * sin(a), 0.016 - r * 1.08 * cos(a), 1.376 + up - 0.018 * cos(a)))
            for a in angles
        )
        for r, up in profile
    ]
    for high, low in pairwise(rings):
        mesh.bridge(low, high, main)
    mesh = mesh.skinned(lambda _: {"Chest": 1.0})
    for chain in SCARF:
        first, *middle, last = chain.joints
        path = [
            first + Z * 0.01,
            first,
            *middle,
            last + Z * 0.04,
            last,
            last - Z * 0.004,
        ]
        end = tube(path, [0.026, 0.036, 0.038, 0.04, 0.04], main, 4, 0.2, [Y])
        end.faces[12:16] = [Face(face.corners, stripe) for face in end.faces[12:16]]
        mesh.join(end.skinned(chain.weights))
    return mesh


def tail() -> Mesh:
    path = [Vector((0, 0.07, 0.9)), *TAIL.joints]
    fur = tube(
        path, [0.022, 0.042, 0.066, 0.076, 0.058], Colour.GINGER_LIGHT, 8, facing=[X]
    )
    for i, face in enumerate(fur.faces):
        if min(fur.at(corner).y for corner in face.corners) > 0.46:
            fur.faces[i] = Face(face.corners, Colour.WHITE)
    return fur.skinned(TAIL.weights)
