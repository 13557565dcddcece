"""The horse's skin and tack."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import cos, radians, sin

from art.curves import ease, ramp
from art.mesh import Face, Mesh, Weights
from art.palette import Colour as C
from art.shapes import X, Y, Z, blob, circle, cord, loft, points, tube
from mathutils import Vector

from .horse_rig import JOINTS, LEG_X, LEGS, SEAT
from .piece import placed, tilted

COAT, HAIR, SOCK = C.GINGER_LIGHT, C.CREAM, C.WHITE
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


def horse() -> Mesh:
    return Mesh().join(
        _on("Body", _barrel().join(_saddle())),
        _neck().join(_mane()).skinned(_neck_weights),
        _on("Head", _head().join(_bridle())),
        _on("LeftEar", _ear()).paired(),
        _leg("Fore").paired(),
        _leg("Hind").paired(),
        _tail(),
        _rein().paired(),
    )


def _on(bone: str, mesh: Mesh) -> Mesh:
    return mesh.skinned(lambda _: {bone: 1.0})


def _frame(sections: Sequence[Section], i: int) -> tuple[Vector, Vector, Vector]:
    """A section's middle, and its half-axes towards the crest and the side."""
    y, z, width, depth = sections[i]
    a, b = sections[max(i - 1, 0)], sections[min(i + 1, len(sections) - 1)]
    along = Vector((0, b[0] - a[0], b[1] - a[1])).normalized()
    return Vector((0, y, z)), along.cross(X) * depth, X * width


def _rings(sections: Sequence[Section], sides: int) -> list[list[Vector]]:
    frames = (_frame(sections, i) for i in range(len(sections)))
    return [circle(middle, up, -side, sides) for middle, up, side in frames]


def _spot(
    sections: Sequence[Section], at: float, degrees: float, lift: float = 0
) -> Vector:
    """A point on the skin: `at` counts sections, and `degrees` run from the crest."""
    i = min(int(at), len(sections) - 2)
    pairs = zip(_frame(sections, i), _frame(sections, i + 1), strict=True)
    middle, up, side = (a.lerp(b, at - i) for a, b in pairs)
    out = up * cos(radians(degrees)) + side * sin(radians(degrees))
    return middle + out + out.normalized() * lift


def _barrel() -> Mesh:
    return loft(
        _rings(BARREL, 14), COAT, Vector((0, 0.72, 1.02)), Vector((0, -0.65, 1))
    )


def _neck() -> Mesh:
    return loft(_rings(NECK, 12), COAT)


def _neck_weights(point: Vector) -> Weights:
    along = (point - JOINTS["Neck"][1]).dot(Vector((0, -0.56, 0.83)))
    neck, head = ease(along, -0.05, 0.25), ease(along, 0.45, 0.68)
    return {"Body": 1 - neck, "Neck": neck - head, "Head": head}


def _head() -> Mesh:
    sides = 14
    mesh = loft(
        _rings(HEAD, sides), COAT, Vector((0, -0.68, 1.72)), Vector((0, -1.262, 1.36))
    )
    for i, face in enumerate(mesh.faces):
        row, column = divmod(i, sides)
        muzzle = row in (4, 5, 7)
        blaze = row in (1, 2, 3) and column in (0, sides - 1)
        if muzzle or blaze:
            mesh.faces[i] = replace(face, colour=C.CREAM if muzzle else SOCK)
    eye = Mesh().join(
        blob(Vector(), (0.022, 0.05, 0.056), C.WHITE, 8, 3),
        blob(Vector((0.011, -0.008, 0)), (0.017, 0.037, 0.044), C.INK, 8, 3),
        blob(Vector((0.024, -0.018, 0.017)), (0.006, 0.011, 0.011), C.WHITE, 5, 1),
    )
    centre = _spot(HEAD, 2.05, 62, -0.006)
    half = placed(tilted(eye, 0, -18), (centre.x, centre.y), centre.z, -24)
    half.join(
        blob(_spot(HEAD, 5.75, 42, -0.008), (0.02, 0.022, 0.024), C.UMBER_SHADE, 6, 2)
    )
    for degrees, end in ((-14, 1.9), (14, 1.75)):
        path = [
            _spot(HEAD, at, degrees * at, lift)
            for at, lift in ((0, 0), (0.6, 0.025), (1.2, 0.025), (end + 0.1, 0.012))
        ]
        mesh.join(tube(path, (0.06, 0.06), HAIR, 6, 0.6, [Z]))
    return mesh.join(half.paired())


def _ear() -> Mesh:
    root = JOINTS["LeftEar"][1]
    path = [
        root + p
        for p in points(
            (-0.01, 0, -0.05), (0, 0, 0.01), (0.02, 0, 0.09), (0.04, -0.01, 0.2)
        )
    ]
    inner = [
        p - Y * 0.02
        for p in (path[0].lerp(path[1], 0.9), path[2], path[2].lerp(path[3], 0.7))
    ]
    return tube(path, (0.04, 0.052), COAT, 6, 0.65, [Y]).join(
        tube(inner, (0.03,), C.ROSE, 4, 0.7, [Y])
    )


def _mane() -> Mesh:
    """Fat locks that sweep back from the crest, and fall to either side in turn."""
    mesh = Mesh()
    for i in range(7):
        at, side = 4 - 0.42 * i, (-1, 1)[i % 2]
        path = [
            _spot(NECK, at, 0, -0.04) - Y * 0.05,
            _spot(NECK, at - 0.05, side * 4, 0.03),
            _spot(NECK, at - 0.4, side * 14, 0.055),
            _spot(NECK, at - 0.85, side * 40, 0.025),
        ]
        mesh.join(tube(path, (0.072, 0.066), (HAIR, SOCK)[i % 2], 6))
    return mesh


def _tail() -> Mesh:
    mesh = Mesh()
    for x, drop, size, colour in (
        (0, 0, 1, HAIR),
        (0.06, 0.14, 0.7, SOCK),
        (-0.06, 0.1, 0.7, SOCK),
    ):
        path = points(
            (0, 0.6, 1.12),
            (0, 0.71, 1.18),
            (x * 0.5, 0.84, 1.16),
            (x, 0.93, 0.98),
            (x * 1.2, 0.93, 0.74 + drop / 2),
            (x * 1.6, 1.0, 0.44 + drop),
        )
        mesh.join(tube(path, [r * size for r in (0.045, 0.085, 0.115, 0.1)], colour, 7))

    def weights(point: Vector) -> Weights:
        tip = ease(point.z, 1.1, 0.8)
        return {"Tail": 1 - tip, "TailTip": tip}

    return mesh.skinned(weights)


def _leg(leg: str) -> Mesh:
    top, knee, fetlock = LEGS[leg]
    thigh = 1.25 if leg == "Hind" else 1.0
    # Height, half-width, half-depth, and the colour up to the next row.
    rows = (
        (0.0, 0.092, 0.105, C.COCOA_LIGHT),
        (0.085, 0.08, 0.088, SOCK),
        (0.08, 0.096, 0.104, SOCK),
        (0.17, 0.07, 0.074, SOCK),
        (0.3, 0.055, 0.058, COAT),
        (knee[1] - 0.06, 0.058, 0.062, COAT),
        (knee[1], 0.07, 0.076, COAT),
        (knee[1] + 0.08, 0.066, 0.074 * thigh, COAT),
        (0.72, 0.092, 0.118 * thigh, COAT),
        (0.9, 0.108, 0.155 * thigh, COAT),
        (1.05, 0.07, 0.12 * thigh, COAT),
    )
    line = (
        (0, fetlock[0] - 0.02),
        fetlock[::-1],
        knee[::-1],
        (0.75, top[0] + 0.01),
        top[::-1],
    )
    mesh = Mesh()
    loops = [
        mesh.ring(circle(Vector((LEG_X, ramp(z, *line), z)), X * width, Y * depth, 8))
        for z, width, depth, _ in rows
    ]
    for i, (a, b) in enumerate(pairwise(loops)):
        mesh.bridge(a, b, rows[i][3], min(i, 2))
    mesh.cap(loops[0][::-1], Vector((LEG_X, line[0][1], 0)), C.COCOA, 3)
    mesh.cap(loops[-1], Vector((LEG_X - 0.04, top[0], 1.14)), COAT, 2)

    def weights(point: Vector) -> Weights:
        body = ease(point.z, 0.8, 1.1)
        upper = ease(point.z, knee[1] - 0.07, knee[1] + 0.07)
        lower = ease(point.z, 0.09, 0.22)
        name = "Left" + leg
        return {
            "Body": body,
            name + "Upper": upper - body,
            name + "Lower": lower - upper,
            name + "Hoof": 1 - lower,
        }

    return mesh.skinned(weights)


def _strap(sections: Sequence[Section], span: tuple[float, float], colour: C) -> Mesh:
    """A band right round the head or the barrel."""
    rings = [
        [_spot(sections, at, -360 * i / 14, 0.008) for i in range(14)] for at in span
    ]
    return loft(rings, colour)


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
            _spot(BARREL, at, degrees, out if raised else -0.01)
            for degrees, raised in columns
        )
        for at, out in rows
    ]
    for a, b in pairwise(lines):
        for i in range(len(columns) - 1):
            mesh.faces.append(Face([a[i], a[i + 1], b[i + 1], b[i]], colour))
    return mesh


def _saddle() -> Mesh:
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
    strap = [_spot(BARREL, 4.45, degrees, 0.03) for degrees in (55, 78, 100)]
    hook = strap[-1]
    iron = [
        hook + Vector((0, y, z))
        for y, z in ((0, 0), (0.055, -0.1), (-0.055, -0.1), (0, 0))
    ]
    stirrup = cord(strap, 0.016, C.CHESTNUT, Y).join(cord(iron, 0.011, C.GOLD))
    return mesh.join(stirrup.paired())


def _bit() -> Vector:
    return _spot(HEAD, 3.85, 105, 0.012)


def _bridle() -> Mesh:
    cheek = [_spot(HEAD, at, 105, 0.006) for at in (1.1, 2, 3, 3.85)]
    half = cord(cheek, 0.014, C.TEAL_DARK).join(
        blob(_bit(), (0.014, 0.03, 0.03), C.GOLD, 6, 2)
    )
    return half.paired().join(
        _strap(HEAD, (3.65, 4.05), C.TEAL_DARK), _strap(HEAD, (1.0, 1.25), C.TEAL_DARK)
    )


def _rein() -> Mesh:
    path = [
        _bit(),
        *points((0.18, -0.84, 1.33), (0.2, -0.6, 1.29), (0.17, -0.38, 1.33)),
        SEAT + Vector((0.02, -0.22, 0.06)),
    ]

    def weights(point: Vector) -> Weights:
        head = ramp(point.y, (-1.0, 1), (-0.35, 0))
        return {"Head": head, "Body": 1 - head}

    return cord(path, 0.011, C.CHESTNUT, Z).skinned(weights)
