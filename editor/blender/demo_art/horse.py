"""The horse's coat, face and hair."""

from dataclasses import replace
from itertools import pairwise

from art.curves import ease, ramp
from art.mesh import Mesh, Weights
from art.palette import Colour as C
from art.shapes import X, Y, Z, blob, circle, loft, points, tube
from mathutils import Vector

from .horse_form import BARREL, HEAD, NECK, rings, spot
from .horse_rig import JOINTS, LEG_X, LEGS
from .horse_tack import bridle, rein, saddle
from .piece import placed, tilted

COAT, HAIR, SOCK = C.GINGER_LIGHT, C.CREAM, C.WHITE


def horse() -> Mesh:
    return Mesh().join(
        _on("Body", _barrel().join(saddle())),
        _neck().join(_mane()).skinned(_neck_weights),
        _on("Head", _head().join(bridle())),
        _on("LeftEar", _ear()).paired(),
        _leg("Fore").paired(),
        _leg("Hind").paired(),
        _tail(),
        rein().paired(),
    )


def _on(bone: str, mesh: Mesh) -> Mesh:
    return mesh.skinned(lambda _: {bone: 1.0})


def _barrel() -> Mesh:
    return loft(rings(BARREL, 14), COAT, Vector((0, 0.72, 1.02)), Vector((0, -0.65, 1)))


def _neck() -> Mesh:
    return loft(rings(NECK, 12), COAT)


def _neck_weights(point: Vector) -> Weights:
    along = (point - JOINTS["Neck"][1]).dot(Vector((0, -0.56, 0.83)))
    neck, head = ease(along, -0.05, 0.25), ease(along, 0.45, 0.68)
    return {"Body": 1 - neck, "Neck": neck - head, "Head": head}


def _head() -> Mesh:
    sides = 14
    mesh = loft(
        rings(HEAD, sides), COAT, Vector((0, -0.68, 1.72)), Vector((0, -1.262, 1.36))
    )
    for i, face in enumerate(mesh.faces):
        # The caps come last: row 6 is the back of the skull and row 7 the nose.
        row, column = divmod(i, sides)
        muzzle = row in (4, 5, 7)
        blaze = row in (1, 2, 3) and column in (0, sides - 1)
        if muzzle or blaze:
            mesh.faces[i] = replace(face, colour=C.CREAM if muzzle else SOCK)
    eye = Mesh().join(
        blob(Vector(), (0.022, 0.05, 0.056), C.WHITE, 8, 3),
        blob(Vector((0.008, -0.005, 0)), (0.019, 0.043, 0.05), C.INK, 8, 3),
        blob(Vector((0.024, -0.018, 0.017)), (0.006, 0.011, 0.011), C.WHITE, 5, 1),
    )
    centre = spot(HEAD, 2.05, 62, -0.006)
    half = placed(tilted(eye, 0, -18), (centre.x, centre.y), centre.z, -24)
    half.join(
        blob(spot(HEAD, 5.75, 42, -0.008), (0.02, 0.022, 0.024), C.UMBER_SHADE, 6, 2)
    )
    for degrees, end in ((-14, 1.9), (14, 1.75)):
        path = [
            spot(HEAD, at, degrees * at, lift)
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
            spot(NECK, at, 0, -0.04) - Y * 0.05,
            spot(NECK, at - 0.05, side * 4, 0.03),
            spot(NECK, at - 0.4, side * 16, 0.075),
            spot(NECK, at - 0.85, side * 55, 0.03),
        ]
        mesh.join(tube(path, (0.08, 0.078), (HAIR, SOCK)[i % 2], 6))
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
