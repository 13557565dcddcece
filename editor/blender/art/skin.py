"""The body's one continuous surface, from which the garments are cut as well."""

from functools import cache
from itertools import pairwise
from math import cos, radians, sin, tau

from mathutils import Vector

from .curves import oval
from .mesh import Loop, Mesh
from .palette import Colour
from .physique import ARM_Z
from .rig import LEG_X, SIDES, skin_weights
from .shapes import X, Y, Z, circle

SKIN = Colour.SKIN
AROUND = 20

# Crotch to crown: height, half width, front depth, back depth, forward tilt.
TRUNK = (
    (0.800, 0.168, 0.072, 0.092, 0),
    (0.885, 0.162, 0.090, 0.112, 0),
    (0.940, 0.150, 0.092, 0.101, 0),
    (1.000, 0.134, 0.088, 0.082, 0),
    (1.060, 0.128, 0.089, 0.078, 0),
    (1.125, 0.135, 0.100, 0.084, 0),
    (1.185, 0.143, 0.110, 0.091, 0),
    (1.228, 0.148, 0.108, 0.093, 0),
    (1.268, 0.154, 0.097, 0.091, 0),
    (1.306, 0.154, 0.080, 0.082, 0),
    (1.338, 0.146, 0.059, 0.068, 0),
    (1.351, 0.116, 0.052, 0.062, 0.002),
    (1.362, 0.082, 0.047, 0.057, 0.003),
    (1.380, 0.049, 0.043, 0.050, 0.006),
    (1.415, 0.046, 0.044, 0.049, 0.012),
    (1.425, 0.066, 0.086, 0.056, 0.027),
    (1.441, 0.091, 0.111, 0.071, 0.025),
    (1.467, 0.110, 0.121, 0.093, 0.017),
    (1.500, 0.121, 0.124, 0.113, 0.008),
    (1.540, 0.125, 0.122, 0.127, 0),
    (1.585, 0.125, 0.121, 0.132, 0),
    (1.630, 0.114, 0.111, 0.122, 0),
    (1.665, 0.091, 0.089, 0.099, 0),
    (1.690, 0.052, 0.051, 0.057, 0),
)
ARMPIT_ROW = 7
# Shoulder to wrist: distance from the middle, half depth, half height.
ARM = (
    (0.190, 0.054, 0.055),
    (0.235, 0.051, 0.051),
    (0.305, 0.046, 0.046),
    (0.370, 0.040, 0.039),
    (0.410, 0.038, 0.037),
    (0.450, 0.041, 0.039),
    (0.510, 0.040, 0.037),
    (0.590, 0.030, 0.026),
    (0.630, 0.028, 0.022),
)
# Thigh to ankle: height, shift backwards, half width, half depth.
LEG = (
    (0.745, 0.002, 0.080, 0.087),
    (0.650, -0.003, 0.073, 0.079),
    (0.545, -0.006, 0.059, 0.063),
    (0.500, -0.009, 0.054, 0.058),
    (0.455, -0.006, 0.052, 0.056),
    (0.405, 0.003, 0.054, 0.058),
    (0.335, 0.010, 0.056, 0.061),
    (0.230, 0.013, 0.044, 0.047),
    (0.145, 0.015, 0.035, 0.038),
    (0.100, 0.014, 0.035, 0.042),
)
# The rings fan round the heel: (y, z) on top, (y, z) below, half width.
FOOT = (
    ((-0.036, 0.086), (0.066, 0.040), 0.038),
    ((-0.046, 0.078), (0.060, 0.004), 0.041),
    ((-0.062, 0.068), (0.000, 0.000), 0.043),
    ((-0.100, 0.050), (-0.090, 0.000), 0.049),
    ((-0.140, 0.038), (-0.140, 0.000), 0.048),
    ((-0.168, 0.029), (-0.168, 0.004), 0.033),
)
# Index to little finger: length, and spread towards the back.
FINGERS = ((0.072, -0.06), (0.080, 0.0), (0.074, 0.05), (0.060, 0.11))


@cache
def skin() -> Mesh:
    mesh = Mesh()
    rows = [mesh.ring(_trunk_ring(row)) for row in range(len(TRUNK))]
    for a, b in pairwise(rows):
        mesh.bridge(a, b, SKIN)
    mesh.cap(rows[-1], Vector((0, 0.003, 1.7)), SKIN)

    [crotch] = mesh.ring([Vector((0, 0.005, 0.775))])
    half = AROUND // 2
    for _, sign in SIDES:
        start = 0 if sign > 0 else half
        hip = [rows[0][(start + i) % AROUND] for i in range(half + 1)]
        _leg(mesh, [crotch, *hip[::-1]], sign)
        _arm(mesh, _armhole(mesh, rows, start + half // 2, sign), sign)
    return mesh.compact().skinned(skin_weights).with_normals()


def _trunk_ring(row: int) -> list[Vector]:
    z, width, front, back, tilt = TRUNK[row]
    ring = []
    for i in range(AROUND):
        s, c = oval(tau * i / AROUND, 2.2)
        # The lowest ring rises over each thigh, along the crease of the hip.
        rise = 0.035 * abs(s) if row == 0 else 0
        ring.append(
            Vector((width * s, -c * (front if c > 0 else back), z - tilt * c + rise))
        )
    return ring


def _armhole(mesh: Mesh, rows: list[Loop], column: int, sign: int) -> Loop:
    """Opens a round hole, two faces wide and three high, in the side of the chest."""
    steps = (
        (0, 0),
        (0, 1),
        (1, 1),
        (2, 1),
        (3, 1),
        (3, 0),
        (3, -1),
        (2, -1),
        (1, -1),
        (0, -1),
    )
    loop = [rows[ARMPIT_ROW + up][column + across] for up, across in steps]
    inside = {rows[ARMPIT_ROW + up][column] for up in (1, 2)}
    mesh.faces = [face for face in mesh.faces if inside.isdisjoint(face.corners)]
    for i, index in enumerate(loop):
        angle = tau * i / len(loop)
        x = 0.152 - 0.005 * cos(angle)
        mesh.at(index)[:] = (
            sign * x,
            sign * 0.054 * sin(angle),
            ARM_Z - 0.06 * cos(angle),
        )
    return loop


def _arm(mesh: Mesh, loop: Loop, sign: int) -> None:
    for x, depth, height in ARM:
        ring = circle(Vector((sign * x, 0, ARM_Z)), Z * height, Y * depth, len(loop))
        loop = mesh.grow(loop, ring, SKIN)
    _hand(mesh, loop, sign)


def _hand(mesh: Mesh, wrist: Loop, sign: int) -> None:
    def palm(x: float, width: float, thickness: float) -> list[Vector]:
        top = [(-1, 0.55), (-0.5, 0.95), (0, 1), (0.5, 0.95), (1, 0.55)]
        outline = top + [(y, -z) for y, z in reversed(top)]
        return [
            Vector((sign * x, y * width, ARM_Z + z * thickness)) for y, z in outline
        ]

    heel = mesh.grow(wrist, palm(0.652, 0.036, 0.021), SKIN)
    middle = mesh.grow(heel, palm(0.688, 0.044, 0.020), SKIN)
    thumb = min(
        mesh.faces[-len(heel) :], key=lambda f: sum(mesh.at(i).y for i in f.corners)
    )
    mesh.faces.remove(thumb)
    _finger(
        mesh, thumb.corners, Vector((sign * 0.7, -0.7, -0.35)), X * sign, 0.064, 0.0135
    )

    knuckles = mesh.grow(middle, palm(0.722, 0.045, 0.014), SKIN)
    # Turn the ring to start on an edge of the hand, so that opposite points pair up.
    while abs(mesh.at(knuckles[0]).y - mesh.at(knuckles[-1]).y) > 1e-5:
        knuckles = knuckles[1:] + knuckles[:1]
    roots = [[knuckles[j] for j in (i, i + 1, -i - 2, -i - 1)] for i in range(4)]
    roots.sort(key=lambda root: sum(mesh.at(i).y for i in root))
    for root, (length, spread) in zip(roots, FINGERS, strict=True):
        _finger(mesh, root, Vector((sign, spread, -0.25)), -Z, length, 0.0115)


def _finger(
    mesh: Mesh, loop: Loop, heading: Vector, curl: Vector, length: float, radius: float
) -> None:
    """Fingers have no bones, so they are modelled with a relaxed curl."""
    centre = sum((mesh.at(i) for i in loop), Vector()) / len(loop)
    for step, size in ((0.42, 1.0), (0.46, 0.86)):
        heading = heading.normalized()
        centre = centre + heading * length * step
        across = heading.cross(curl).normalized() * radius * size
        loop = mesh.grow(loop, circle(centre, across.cross(heading), across, 6), SKIN)
        heading = heading + curl * 0.5
    mesh.cap(loop, centre + heading.normalized() * length * 0.11, SKIN)


def _leg(mesh: Mesh, loop: Loop, sign: int) -> None:
    middle = X * sign * LEG_X
    for z, y, width, depth in LEG:
        ring = circle(middle + Y * y + Z * z, X * width, Y * depth, len(loop))
        loop = mesh.grow(loop, ring, SKIN)
    for top, bottom, width in FOOT:
        a, b = Vector((0, *top)), Vector((0, *bottom))
        outline = (
            oval(radians(30 * i), 2.2 if abs(i - 6) > 3 else 3.2) for i in range(12)
        )
        ring = [middle + X * s * width + b.lerp(a, (c + 1) / 2) for s, c in outline]
        loop = mesh.grow(loop, ring, SKIN)
    # The tip lies towards the big toe.
    mesh.cap(loop, Vector((sign * (LEG_X - 0.01), -0.178, 0.015)), SKIN)
