"""A backpack with a bedroll. It sits below the hood, and its straps go over any top."""

from itertools import pairwise
from math import tau

from mathutils import Vector

from .curves import oval
from .mesh import Face, Mesh, Vertex
from .palette import Colour
from .pose import turn
from .proportions import Proportions
from .shapes import X, Y, Z, blob, lathe, loft, points
from .skin import skin
from .surface import Surface

CANVAS, FLAP, STRAP = Colour.TEAL, Colour.TEAL_DARK, Colour.LEATHER
ON_CHEST = {"Chest": 1.0}


def backpack(build: Proportions) -> Mesh:
    # Scaled as a whole: the build's own fit would warp it.
    back = Vector((0, 0.094, 1.13))
    seat = build.fit(back)
    size = build.fit(Z * 1.7).z / 1.7
    wider = (build.fit(X * 0.135 + Z * back.z).x / 0.135 + size) / 2
    pack = _bag().join(_bedroll()).skinned(lambda _: ON_CHEST)
    pack = pack.moved(lambda p: seat + Vector((p.x * wider, p.y * size, p.z * size)))
    return pack.join(_strap().moved(build.fit).paired())


def _box(
    y: float, colour: Colour, sides: int, *rows: tuple[float, float, float]
) -> Mesh:
    """A soft, closed box from rows of height, half width and half depth."""
    outline = [oval(tau * (i + 0.5) / sides, 3.6) for i in range(sides)]
    rings = [
        [Vector((s * width, y - c * depth, z)) for s, c in outline]
        for z, width, depth in rows
    ]
    low, high = rows[0][0] - 0.006, rows[-1][0] + 0.006
    return loft(rings, colour, Y * y + Z * low, Y * y + Z * high)


def _bag() -> Mesh:
    """In metres from the middle of the back."""
    bag = _box(
        0.075,
        CANVAS,
        8,
        (-0.17, 0.115, 0.065),
        (-0.135, 0.145, 0.092),
        (0.06, 0.132, 0.085),
    )
    flap = _box(
        0.085, FLAP, 8, (0.0, 0.144, 0.088), (0.07, 0.14, 0.086), (0.1, 0.11, 0.06)
    )
    pocket = _box(0.16, Colour.SAND, 8, (-0.135, 0.088, 0.036), (-0.05, 0.086, 0.034))
    clasp = blob(Vector((0, 0.171, 0)), (0.024, 0.012, 0.032), Colour.GOLD, 4, 1)
    pouch = _box(0.09, Colour.SAND, 6, (-0.14, 0.03, 0.042), (-0.045, 0.032, 0.045))
    return bag.join(flap, pocket, clasp, pouch.moved(lambda p: p + X * 0.14).paired())


def _bedroll() -> Mesh:
    blanket, end = Colour.CORAL, Colour.CREAM
    half = lathe(
        7,
        (0, 0.046, blanket),
        (0.075, 0.043, STRAP),
        (0.1, 0.043, blanket),
        (0.175, 0.05, end),
        (0.182, 0.028, blanket),
        (0.19, 0, blanket),
    )
    lying = half.moved(lambda p: turn(roll=90) @ p + Vector((0, 0.14, 0.128)))
    return lying.paired()


def _strap() -> Mesh:
    """Padded from the skin up past the thickest top, so it neither sinks nor floats."""
    body = Surface(skin())
    # A point inside the body, the way out from it, and the height above the skin.
    route = (
        ((0.112, 0, 1.28), (0, 1, 0.6), 0.026),
        ((0.114, 0, 1.3), (0, 0.45, 1), 0.024),
        ((0.114, 0, 1.3), (0, -0.5, 1), 0.025),
        ((0.108, 0, 1.27), (0, -1, 0.4), 0.029),
        ((0.085, 0, 1.2), (0.2, -1, 0), 0.034),
        ((0.06, 0, 1.13), (1, -1, 0), 0.044),
        ((0, 0, 1.1), (1, 0, 0), 0.048),
    )
    ways = [way.normalized() for way in points(*(way for _, way, _ in route))]
    starts = points(*(start for start, _, _ in route))
    path = [body.hit(start, way) for start, way in zip(starts, ways, strict=True)]
    weights = [body.weights(spot) for spot in path]
    lifts = [lift for _, _, lift in route]
    # Both ends lie inside the bag, and move with it.
    path = [Vector((0.085, 0.135, 1.195)), *path, Vector((0.09, 0.135, 1.03))]
    ways, lifts = [Y, *ways, X], [0.02, *lifts, 0.02]
    weights = [ON_CHEST, *weights, ON_CHEST]

    strap, rings = Mesh(), []
    for i, (spot, out, lift) in enumerate(zip(path, ways, lifts, strict=True)):
        along = path[min(i + 1, len(path) - 1)] - path[max(i - 1, 0)]
        across = along.cross(out).normalized() * 0.016
        top, foot = spot + out * lift, spot - out * 0.004
        corners = (foot - across, top - across, top + across, foot + across)
        rings.append([strap.add(Vertex(p, p, weights=weights[i])) for p in corners])
    for a, b in pairwise(rings):
        # The underside shows only where the strap leaves the body for the bag.
        for i in range(4 if a is rings[0] or b is rings[-1] else 3):
            j = (i + 1) % 4
            strap.faces.append(Face([a[i], a[j], b[j], b[i]], STRAP, i))
    return strap
