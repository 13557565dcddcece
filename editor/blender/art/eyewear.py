"""Eyewear, modelled on the doll's head. It is rigid, and every build shares it.

Fronts stay under the fringes and behind the helmet's nose guard. Arms and straps lie
close to the skull, so that hair and hats cover them.
"""

from collections.abc import Sequence
from math import cos, radians, sin

from mathutils import Vector

from .curves import ramp
from .face import EYE_X, EYE_Z
from .mesh import Face, Mesh
from .palette import Colour
from .shapes import X, Y, Z, circle, loft, points, tube
from .skin import skin
from .surface import Surface

Outline = list[tuple[float, float]]


def _front(x: float, z: float, lift: float = 0.0) -> Vector:
    """A point measured from the left eye, on a plane that wraps a little."""
    return Vector((EYE_X + x, -0.131 + 0.24 * x - lift, EYE_Z + z))


def _ring(outline: Outline, size: float, lift: float) -> list[Vector]:
    return [_front(x * size, z * size, lift) for x, z in outline]


def _oval(width: float, height: float, sides: int) -> Outline:
    return [(p.x, p.y) for p in circle(Vector(), X * width, Y * height, sides)]


def _lens(
    outline: Outline, rim: Colour, glass: Colour, depth: float, inner: float = 0.8
) -> Mesh:
    """A closed rim round a lens that bulges and has a glint on it."""
    edge = _ring(outline, inner, 0.004)
    rings = [_ring(outline, 1, -depth), _ring(outline, 1, 0.003), edge]
    frame = loft(rings, rim, start=_front(0, 0, -depth))
    frame = frame.creased(lambda i: i // len(outline))
    return frame.join(loft([edge], glass, end=_front(0, 0, 0.006)))


def _glints() -> Mesh:
    """They slant the same way on both lenses, as a reflection does."""
    glints = Mesh()
    streak = ((-0.016, -0.004), (-0.009, -0.004), (0.001, 0.012), (-0.006, 0.012))
    for side in (1, -1):
        corners = [_front(x * side, z, 0.0068) for x, z in streak]
        ring = glints.ring(Vector((p.x * side, p.y, p.z)) for p in corners)
        glints.faces.append(Face(ring, Colour.WHITE))
    return glints


def _arm(hinge: Vector, radius: float, colour: Colour) -> Mesh:
    path = points((0.112, -0.1, 1.547), (0.131, -0.03, 1.551), (0.127, 0.022, 1.548))
    return tube([hinge, *path], [radius, radius], colour, 3, facing=[X])


def _bridge(gap: float, z: float, radius: float, colour: Colour) -> Mesh:
    end = _front(gap - EYE_X, z)
    middle = Vector((0, end.y, end.z + 0.004))
    rings = [
        circle(centre, -Y * radius, -Z * radius, 3)
        for centre in (end - X * 2 * gap, middle, end)
    ]
    return loft(rings, colour)


def round_glasses() -> Mesh:
    wire = Colour.OCHRE
    outline = _oval(0.039, 0.036, 10)
    section = ((1, -0.003), (0.94, 0.004), (0.82, -0.002), (1, -0.003))
    rim = loft([_ring(outline, *row) for row in section], wire)
    side = rim.join(_arm(_front(0.034, 0.008), 0.004, wire))
    return side.paired().join(_bridge(0.018, 0.004, 0.0038, wire))


def sunglasses() -> Mesh:
    frame = Colour.INK
    outline = [
        (0.046, 0.03),
        (-0.005, 0.031),
        (-0.04, 0.024),
        (-0.036, -0.008),
        (-0.021, -0.028),
        (0.002, -0.032),
        (0.027, -0.026),
        (0.039, -0.004),
    ]
    side = _lens(outline, frame, Colour.NAVY, 0.004)
    side.join(_arm(_front(0.036, 0.02), 0.007, frame))
    return side.paired().join(_bridge(0.017, 0.012, 0.006, frame), _glints())


def heart_glasses() -> Mesh:
    frame = Colour.CORAL
    half = [(0.034, -0.011), (0.044, 0.013), (0.034, 0.033), (0.014, 0.035)]
    outline = [(0.0, -0.042), *half, (0.0, 0.021), *((-x, z) for x, z in half[::-1])]
    side = _lens(outline, frame, Colour.PLUM_DARK, 0.004, 0.76)
    side.join(_arm(_front(0.038, 0.013), 0.005, frame))
    return side.paired().join(_bridge(0.013, 0.009, 0.005, frame), _glints())


def _strap(spots: Sequence[tuple[float, float]], width: float, colour: Colour) -> Mesh:
    """A band on the skull, through spots given as degrees from the nose and height."""
    head = Surface(skin())
    strap = Mesh()
    for i, (angle, z) in enumerate(spots):
        out = X * sin(radians(angle)) - Y * cos(radians(angle))
        heights = (z - width / 2, z + width / 2)
        strap.ring(head.hit(Z * h, out) + out * 0.006 for h in heights)
        if i:
            strap.faces.append(Face([2 * i - 2, 2 * i, 2 * i + 1, 2 * i - 1], colour))
    return strap


def goggles() -> Mesh:
    cup = _lens(_oval(0.045, 0.037, 10), Colour.OCHRE, Colour.CRYSTAL, 0.036, 0.76)
    spots = [(48 + 22 * i, min(1.538 + 0.014 * i, 1.564)) for i in range(7)]
    side = cup.join(_strap(spots, 0.024, Colour.CHARCOAL))
    return side.paired().join(_bridge(0.011, 0.002, 0.007, Colour.CHARCOAL), _glints())


def eye_patch() -> Mesh:
    head = Surface(skin())

    def on_eye(x: float, z: float, lift: float) -> Vector:
        return head.front(EYE_X + x, EYE_Z + z, lift)

    shield = [(0.033, 0.012), (0.02, 0.028), (-0.008, 0.033), (-0.031, 0.024)]
    shield += [(-0.032, -0.006), (-0.019, -0.027), (0.004, -0.033), (0.027, -0.02)]
    rings = [
        [on_eye(x * size, z * size, lift) for x, z in shield]
        for size, lift in ((1.06, 0), (1, 0.007), (0.6, 0.011))
    ]
    patch = loft(rings, Colour.INK, end=on_eye(0, 0, 0.011))
    rays = enumerate(circle(Vector(), Z, -X, 10))
    outline = [p * (0.007 if i % 2 else 0.017) for i, p in rays]
    star = [on_eye(p.x, p.z, 0.0125) for p in outline]
    # It dips to the patch, rises across the forehead, and passes over both ears.
    front = ((-80, 1.622), (-45, 1.61), (22, 1.548), (45, 1.538), (90, 1.558))
    heights = ((-180, 1.585), *front, (180, 1.585))
    spots = [(a, ramp(a, *heights)) for a in range(-180, 181, 12)]
    return patch.join(
        loft([star], Colour.GOLD, end=on_eye(0, 0, 0.015)),
        _strap(spots, 0.009, Colour.INK),
    )


ITEMS = (round_glasses, sunglasses, heart_glasses, goggles, eye_patch)
