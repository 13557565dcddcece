"""One closed surface: a pear of a trunk, a wide head, thin limbs and flat feet."""

from functools import cache
from itertools import pairwise
from math import cos, radians, sin, tau

from art.curves import oval
from art.mesh import Loop, Mesh, flip
from art.shapes import X, Y, Z, circle
from art.skin import SKIN
from mathutils import Vector

from .rig import ABOVE_ARM, ALONG_ARM, LEG_X, WRIST, on_arm, skin_weights

AROUND = 20
HEIGHT = 1.55

# Crotch to crown: height, half width, front depth, back depth, shift backwards.
TRUNK = (
    (0.520, 0.182, 0.100, 0.098, 0),
    (0.590, 0.194, 0.172, 0.128, 0),
    (0.655, 0.200, 0.214, 0.137, 0),
    (0.725, 0.197, 0.228, 0.134, 0),
    (0.800, 0.183, 0.220, 0.120, 0),
    (0.875, 0.160, 0.188, 0.105, 0.005),
    (0.945, 0.137, 0.146, 0.093, 0.01),
    (1.010, 0.120, 0.112, 0.084, 0.016),
    (1.066, 0.114, 0.092, 0.078, 0.02),
    (1.103, 0.115, 0.080, 0.073, 0.02),
    (1.137, 0.115, 0.068, 0.066, 0.02),
    (1.164, 0.108, 0.056, 0.056, 0.02),
    (1.180, 0.078, 0.050, 0.051, 0.018),
    (1.198, 0.052, 0.046, 0.047, 0.015),
    (1.232, 0.054, 0.048, 0.048, 0.01),
    (1.246, 0.112, 0.108, 0.072, 0),
    (1.270, 0.165, 0.146, 0.102, 0),
    (1.303, 0.189, 0.159, 0.124, 0),
    (1.340, 0.191, 0.154, 0.137, 0),
    (1.385, 0.181, 0.142, 0.143, 0),
    (1.435, 0.174, 0.137, 0.143, 0),
    (1.480, 0.157, 0.125, 0.131, 0),
    (1.515, 0.123, 0.099, 0.105, 0),
    (1.540, 0.069, 0.056, 0.060, 0),
)
ARMPIT_ROW = 8
# Shoulder to wrist: distance from the shoulder, and radius.
ARM = (
    (0.022, 0.041),
    (0.075, 0.035),
    (0.160, 0.030),
    (0.245, 0.028),
    (0.285, 0.031),
    (0.325, 0.029),
    (0.420, 0.029),
    (0.520, 0.023),
    (WRIST, 0.022),
)
# Thigh to ankle: height, shift backwards, half width, half depth.
LEG = (
    (0.475, 0.000, 0.074, 0.079),
    (0.420, -0.004, 0.063, 0.067),
    (0.365, -0.009, 0.051, 0.054),
    (0.330, -0.012, 0.048, 0.051),
    (0.290, -0.006, 0.046, 0.049),
    (0.225, 0.006, 0.046, 0.050),
    (0.140, 0.014, 0.035, 0.037),
    (0.092, 0.014, 0.035, 0.041),
)
# The rings fan round the heel: (y, z) on top, (y, z) below, half width.
FOOT = (
    ((-0.036, 0.076), (0.072, 0.040), 0.041),
    ((-0.050, 0.067), (0.068, 0.004), 0.046),
    ((-0.075, 0.058), (-0.010, 0.000), 0.053),
    ((-0.135, 0.046), (-0.125, 0.000), 0.069),
    ((-0.200, 0.038), (-0.200, 0.000), 0.076),
    ((-0.242, 0.029), (-0.242, 0.004), 0.056),
)
# Front to back: length, and spread towards the back.
FINGERS = ((0.1, -0.24), (0.112, 0.0), (0.094, 0.26))


@cache
def skin() -> Mesh:
    mesh = Mesh()
    rows = [mesh.ring(_trunk_ring(row)) for row in range(len(TRUNK))]
    for a, b in pairwise(rows):
        mesh.bridge(a, b, SKIN)
    mesh.cap(rows[-1], Z * HEIGHT, SKIN)

    [crotch] = mesh.ring([Vector((0, 0.003, 0.5))])
    half = AROUND // 2
    for sign, start in ((1, 0), (-1, half)):
        hip = [rows[0][(start + i) % AROUND] for i in range(half + 1)]
        _leg(mesh, [crotch, *hip[::-1]], sign)
        _arm(mesh, _armhole(mesh, rows, start + half // 2, sign), sign)
    return mesh.compact().skinned(skin_weights).with_normals()


def _sided(point: Vector, sign: int) -> Vector:
    return point if sign > 0 else flip(point)


def _trunk_ring(row: int) -> list[Vector]:
    z, width, front, back, shift = TRUNK[row]
    ring = []
    for i in range(AROUND):
        s, c = oval(tau * i / AROUND, 2.2)
        # The lowest ring rises over each thigh, along the crease of the hip.
        rise = 0.025 * abs(s) if row == 0 else 0
        depth = front if c > 0 else back
        ring.append(Vector((width * s, shift - c * depth, z + rise)))
    return ring


def _armhole(mesh: Mesh, rows: list[Loop], column: int, sign: int) -> Loop:
    """Opens a round hole, two faces wide and three high, in the side of the chest."""
    steps = [(0, 0), *((up, 1) for up in range(4)), (3, 0)]
    steps += [(up, -1) for up in (3, 2, 1, 0)]
    loop = [rows[ARMPIT_ROW + up][column + across] for up, across in steps]
    inside = {rows[ARMPIT_ROW + up][column] for up in (1, 2)}
    mesh.faces = [face for face in mesh.faces if inside.isdisjoint(face.corners)]
    for i, index in enumerate(loop):
        s, c = sin(tau * i / len(loop)), cos(tau * i / len(loop))
        x, y = 0.123 - 0.008 * c, 0.02 + sign * 0.045 * s
        mesh.at(index)[:] = (sign * x, y, 1.119 - 0.051 * c)
    return loop


def _arm(mesh: Mesh, loop: Loop, sign: int) -> None:
    for along, radius in ARM:
        ring = circle(on_arm(along), ABOVE_ARM * radius, Y * radius, len(loop))
        loop = mesh.grow(loop, [_sided(point, sign) for point in ring], SKIN)
    _hand(mesh, loop, sign)


def _hand(mesh: Mesh, wrist: Loop, sign: int) -> None:
    """Three fingers and a thumb, with the palm down."""

    def palm(along: float, width: float, thickness: float) -> list[Vector]:
        top = [(-1, 0.6), (-0.34, 1), (0.34, 1), (1, 0.6)]
        outline = top + [(y, -z) for y, z in reversed(top)]
        ring = (on_arm(WRIST + along, y * width, z * thickness) for y, z in outline)
        return [_sided(point, sign) for point in ring]

    out, down = _sided(ALONG_ARM, sign), _sided(-ABOVE_ARM, sign)
    heel = mesh.grow(wrist, palm(0.022, 0.033, 0.019), SKIN)
    middle = mesh.grow(heel, palm(0.056, 0.043, 0.019), SKIN)
    thumb = min(
        mesh.faces[-len(heel) :], key=lambda f: sum(mesh.at(i).y for i in f.corners)
    )
    mesh.faces.remove(thumb)
    _finger(mesh, thumb.corners, out * 0.55 - Y * 0.85 + down * 0.3, out, 0.078)

    knuckles = mesh.grow(middle, palm(0.09, 0.044, 0.014), SKIN)
    # Turn the ring to start on an edge of the hand, so that opposite points pair up.
    while abs(mesh.at(knuckles[0]).y - mesh.at(knuckles[-1]).y) > 1e-5:
        knuckles = knuckles[1:] + knuckles[:1]
    roots = [[knuckles[j] for j in (i, i + 1, -i - 2, -i - 1)] for i in range(3)]
    roots.sort(key=lambda root: sum(mesh.at(i).y for i in root))
    for root, (length, spread) in zip(roots, FINGERS, strict=True):
        _finger(mesh, root, out + Y * spread + down * 0.2, down, length)


def _finger(
    mesh: Mesh, loop: Loop, heading: Vector, curl: Vector, length: float
) -> None:
    """It ends in a round pad, like a frog's."""
    centre = sum((mesh.at(i) for i in loop), Vector()) / len(loop)
    for step, radius in ((0.55, 0.01), (0.22, 0.017), (0.15, 0.015)):
        heading = heading.normalized()
        centre = centre + heading * length * step
        across = heading.cross(curl).normalized() * radius
        loop = mesh.grow(loop, circle(centre, across.cross(heading), across, 5), SKIN)
        heading = heading + curl * 0.25
    mesh.cap(loop, centre + heading.normalized() * length * 0.08, SKIN)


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
    mesh.cap(loop, middle + Vector((0, -0.258, 0.015)), SKIN)
