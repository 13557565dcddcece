"""Hats, modelled on the doll's bald head. They are rigid, and every build shares them."""

from math import cos, radians, sin

from mathutils import Vector

from .curves import ease
from .mesh import Mesh
from .palette import Colour
from .pose import turn
from .shapes import X, Y, Z, circle, lathe, loft, points, tube


def _worn(hat: Mesh, height: float, tilt: float) -> Mesh:
    """Sets a hat that is modelled round the origin on the head, tipped back."""
    seat = Vector((0, 0.006, height))
    return hat.moved(lambda p: seat + turn(-tilt) @ Vector((p.x, p.y * 1.03, p.z)))


def straw_hat() -> Mesh:
    straw, weave = Colour.BLONDE_LIGHT, Colour.BLONDE
    hat = lathe(
        16,
        (0.004, 0.1, weave),
        (-0.004, 0.135, weave),
        (-0.026, 0.245, weave),
        (-0.017, 0.247, weave),
        (-0.01, 0.226, straw),
        (0.008, 0.138, Colour.TEAL),
        (0.042, 0.133, straw),
        (0.088, 0.118, straw),
        (0.114, 0.082, straw),
        (0.122, 0, straw),
    )
    return _worn(hat, 1.607, 11)


def wizard_hat() -> Mesh:
    felt, shade = Colour.INDIGO, Colour.INDIGO_DARK
    hat = lathe(
        16,
        (0.004, 0.1, shade),
        (-0.004, 0.135, shade),
        (-0.02, 0.225, felt),
        (-0.009, 0.226, felt),
        (0.01, 0.141, Colour.BRICK),
        (0.048, 0.129, felt),
        (0.11, 0.099, felt),
        (0.19, 0.063, felt),
        (0.25, 0.042, felt),
        (0.3, 0.024, felt),
        (0.37, 0, felt),
    )

    def droop(p: Vector) -> Vector:
        bend = turn(-62 * ease(p.z, 0.12, 0.4), 25 * ease(p.z, 0.15, 0.4))
        return Z * 0.17 + bend @ (p - Z * 0.17)

    centre = Vector((0, -0.139, 0.038))
    rays = circle(Vector(), Z + Y * 0.3, -X, 10)
    outline = [centre + p * (0.015 if i % 2 else 0.034) for i, p in enumerate(rays)]
    star = loft([outline], Colour.GOLD, centre + Y * 0.012, centre - Y * 0.009)
    return _worn(hat.moved(droop).join(star), 1.607, 10)


def helmet() -> Mesh:
    steel, dark = Colour.STEEL, Colour.STEEL_DARK
    dome = lathe(
        14,
        (0.002, 0.105, dark),
        (-0.004, 0.143, Colour.OCHRE),
        (0.028, 0.142, Colour.OCHRE),
        (0.029, 0.134, steel),
        (0.072, 0.119, steel),
        (0.108, 0.082, steel),
        (0.128, 0.02, Colour.OCHRE),
        (0.168, 0, Colour.OCHRE),
    )
    horn = points(
        (0.09, 0, 0.055),
        (0.118, 0, 0.06),
        (0.17, -0.004, 0.076),
        (0.203, -0.012, 0.12),
        (0.2, -0.024, 0.195),
    )
    nasal = points(
        (0, -0.13, 0.05), (0, -0.143, 0.024), (0, -0.143, -0.058), (0, -0.145, -0.078)
    )
    dome.join(
        tube(horn, [0.031, 0.026, 0.017], Colour.CREAM, 6, 1, [Y]).paired(),
        tube(nasal, [0.019, 0.011], Colour.OCHRE, 4, 0.4, [Y]),
        _neck_guard(dark),
    )
    return _worn(dome, 1.598, 7)


def _neck_guard(colour: Colour) -> Mesh:
    """A plate that flares over the ears and the nape."""
    rings = []
    for angle in (radians(64 + 29 * i) for i in range(9)):
        out = Vector((sin(angle), -cos(angle), 0))
        low = -0.1 - 0.018 * ease(cos(angle), 0.44, 0)
        profile = ((0.002, 0.133), (-0.05, 0.155), (low, 0.164), (-0.03, 0.118))
        rings.append([out * radius + Z * z for z, radius in profile])
    first, last = (sum(ring, Vector()) / 4 for ring in (rings[0], rings[-1]))
    plate = loft(rings, colour, first, last)
    return plate.creased(lambda i: (0, 0, 1, 1)[i % 4] if i < 32 else 2)


ITEMS = (straw_hat, wizard_hat, helmet)
