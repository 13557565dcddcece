"""The saddle, bridle and reins."""

from collections.abc import Sequence
from itertools import pairwise

from art.curves import ramp
from art.mesh import Face, Mesh, Weights
from art.palette import Colour as C
from art.shapes import Y, Z, blob, cord, loft, points, tube
from mathutils import Vector

from .horse_form import BARREL, HEAD, Section, spot
from .horse_rig import SEAT


def _strap(sections: Sequence[Section], span: tuple[float, float], colour: C) -> Mesh:
    """A band right round the head or the barrel."""
    start, end = span
    rows = ((start, -0.01), (start, 0.008), (end, 0.008), (end, -0.01))
    rings = [
        [spot(sections, at, -360 * i / 14, lift) for i in range(14)]
        for at, lift in rows
    ]
    return loft(rings, colour).creased(lambda i: i // 14)


def _pad(span: tuple[float, float], reach: float, lift: float, colour: C) -> Mesh:
    """A layer over the back, down to `reach` degrees, whose edges sink into the coat."""
    start, end = span
    rows = [
        (start, -0.01),
        *((start + 0.03 + (end - start - 0.06) * i / 3, lift) for i in range(4)),
        (end, -0.01),
    ]
    columns = [
        (reach + 2, False),
        *((reach * (1 - i / 4), True) for i in range(9)),
        (-reach - 2, False),
    ]
    mesh = Mesh()
    lines = [
        mesh.ring(
            spot(BARREL, at, degrees, out if raised else -0.01)
            for degrees, raised in columns
        )
        for at, out in rows
    ]
    for a, b in pairwise(lines):
        for i in range(len(columns) - 1):
            mesh.faces.append(Face([a[i], a[i + 1], b[i + 1], b[i]], colour))
    return mesh


def saddle() -> Mesh:
    mesh = Mesh().join(
        _pad((2.65, 5.25), 96, 0.012, C.GOLD),
        _pad((2.8, 5.1), 87, 0.022, C.TEAL),
        _pad((3.25, 4.85), 58, 0.04, C.LEATHER),
        _strap(BARREL, (4.05, 4.35), C.LEATHER),
        blob(SEAT - Z * 0.045, (0.15, 0.22, 0.045), C.LEATHER, 8, 2),
    )
    for y, width, rise in ((0.19, 0.16, 0.05), (-0.21, 0.11, 0.04)):
        arc = ((-1.1, -0.11), (-0.8, -0.02), (0, rise), (0.8, -0.02), (1.1, -0.11))
        path = [SEAT + Vector((x * width, y, z - 0.015)) for x, z in arc]
        mesh.join(tube(path, (0.04, 0.048, 0.04), C.CHESTNUT, 6, facing=[Y]))
    strap = [spot(BARREL, 4.45, degrees, 0.03) for degrees in (55, 78, 100)]
    hook = strap[-1]
    iron = [
        hook + Vector((0, y, z))
        for y, z in ((0, 0), (0.055, -0.1), (-0.055, -0.1), (0, 0))
    ]
    stirrup = cord(strap, 0.016, C.CHESTNUT, Y).join(cord(iron, 0.011, C.GOLD))
    return mesh.join(stirrup.paired())


def _bit() -> Vector:
    return spot(HEAD, 3.85, 105, 0.012)


def bridle() -> Mesh:
    cheek = [spot(HEAD, at, 105, 0.006) for at in (1.1, 2, 3, 3.85)]
    half = cord(cheek, 0.014, C.TEAL_DARK).join(
        blob(_bit(), (0.014, 0.03, 0.03), C.GOLD, 6, 2)
    )
    return half.paired().join(
        _strap(HEAD, (3.65, 4.05), C.TEAL_DARK), _strap(HEAD, (1.0, 1.25), C.TEAL_DARK)
    )


def rein() -> Mesh:
    path = [
        _bit(),
        *points((0.18, -0.84, 1.33), (0.2, -0.6, 1.29), (0.17, -0.38, 1.33)),
        SEAT + Vector((0.02, -0.22, 0.06)),
    ]

    def weights(point: Vector) -> Weights:
        head = ramp(point.y, (-1.0, 1), (-0.35, 0))
        return {"Head": head, "Body": 1 - head}

    return cord(path, 0.011, C.CHESTNUT, Z).skinned(weights)
