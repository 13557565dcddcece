"""Shoes. The left one is modelled, then mirrored."""

from dataclasses import replace

from mathutils import Vector

from .curves import ease, lerp
from .layers import ANKLE, SHOES_AT_SHIN, SOLE
from .mesh import Mesh
from .palette import Colour
from .rig import LEG_X, skin_weights
from .shapes import X, Y, Z, blob, cord, loft, tube
from .surface import Surface
from .tailor import (
    Region,
    above,
    ahead,
    behind,
    below,
    border,
    clip,
    cut,
    hemmed,
    inflate,
    paint,
    patch,
)

# The bare foot from above, heel to toe: y and half width.
FOOTPRINT = (
    (0.064, 0.018),
    (0.05, 0.033),
    (0.01, 0.042),
    (-0.065, 0.047),
    (-0.1, 0.05),
    (-0.14, 0.049),
    (-0.168, 0.035),
    (-0.177, 0.016),
)


def _leather(colour: Colour, *regions: Region) -> Mesh:
    return cut(colour, lambda p: p.x, below(0.45), *regions)


def _fit(leather: Mesh, room: float) -> Mesh:
    """Roomy round the foot, snug where pants must pass over, flat on the sole."""
    shoe = inflate(leather, lambda p: lerp(SHOES_AT_SHIN, room, ease(p.z, ANKLE, 0.06)))
    return shoe.moved(lambda p: Vector((p.x, p.y, max(p.z, 0.002))))


def _sole(colour: Colour, margin: float, height: float) -> Mesh:
    """Built in rows across the foot, so that it bends with the toes."""
    rings = []
    for y, width in FOOTPRINT:
        y += margin * (ease(y, 0.01, 0.068) - ease(y, -0.14, -0.18))
        half = X * (width + margin)
        low, high = Vector((LEG_X, y, -SOLE)), Vector((LEG_X, y, height))
        rings.append([low + half, high + half, high - half, low - half])
    sole = loft(rings, colour)
    sole.faces = [replace(face, group=i % 2) for i, face in enumerate(sole.faces)]
    last = len(sole.vertices) - 4
    for end in ([3, 2, 1, 0], [last + i for i in range(4)]):
        sole.faces.append(replace(sole.faces[0], corners=end))
    return sole.skinned(skin_weights)


def _laces(shoe: Mesh, colour: Colour) -> Mesh:
    surface = Surface(shoe)
    rows = (
        [surface.top(LEG_X + x, y, 0.002) for x in (-0.02, 0, 0.02)]
        for y in (-0.058, -0.078, -0.098)
    )
    return surface.pin(*(cord(row, 0.0038, colour, Z) for row in rows))


def sneakers() -> Mesh:
    shoe = paint(_leather(Colour.CORAL, below(0.118)), Colour.WHITE, ahead(-0.125))
    shoe = _fit(paint(shoe, Colour.WHITE, above(0.1)), 0.012)
    return (
        hemmed(shoe)
        .join(_sole(Colour.WHITE, 0.016, 0.024), _laces(shoe, Colour.WHITE))
        .paired()
    )


def tall_boots() -> Mesh:
    leather = paint(_leather(Colour.LEATHER, below(0.385)), Colour.TAN, ahead(-0.14))
    boot = _fit(leather, 0.012)
    buckle = blob(
        Vector((LEG_X + 0.046, 0.014, 0.107)), (0.005, 0.014, 0.014), Colour.GOLD, 4, 2
    )
    return (
        hemmed(boot)
        .join(
            _sole(Colour.COCOA, 0.017, 0.02),
            patch(boot, Colour.TAN, 0.005, above(0.335)),
            patch(boot, Colour.COCOA, 0.003, above(0.1), below(0.118)),
            Surface(boot).pin(buckle),
        )
        .paired()
    )


def sandals() -> Mesh:
    foot = _fit(_leather(Colour.TAN), 0.005)
    straps = (
        clip(foot, ahead(-0.112), behind(-0.14)),
        clip(foot, ahead(-0.058), behind(-0.08), below(0.1)),
        clip(foot, above(0.1), below(0.12)),
        clip(foot, behind(0.004), ahead(0.026), below(0.1), above(0.006)),
    )
    buckle = blob(
        Vector((LEG_X + 0.043, 0.014, 0.11)), (0.004, 0.011, 0.011), Colour.GOLD, 6, 2
    )
    sole = _sole(Colour.LEATHER, 0.009, 0.009)
    return sole.join(*map(hemmed, straps), Surface(foot).pin(buckle)).paired()


def mary_janes() -> Mesh:
    foot = _fit(_leather(Colour.INK, below(0.1)), 0.01)

    def opening(p: Vector) -> float:
        return float(
            min(0.06, 0.042 + (p.y + 0.1) * 0.2) - p.z + ease(p.y, -0.09, -0.13) * 0.03
        )

    sock = inflate(
        _leather(Colour.WHITE, below(0.23), border(opening, 0.006)), lambda _: 0.004
    )
    return (
        hemmed(clip(foot, opening))
        .join(
            hemmed(paint(sock, Colour.ROSE, above(0.205))),
            hemmed(clip(foot, border(opening, 0), ahead(-0.045), behind(-0.064))),
            _sole(Colour.TAN, 0.013, 0.012),
        )
        .paired()
    )


def bunny_slippers() -> Mesh:
    fur = Colour.ROSE
    slipper = _fit(_leather(fur, below(0.086)), 0.014)
    head = blob(Vector((LEG_X, -0.128, 0.044)), (0.066, 0.078, 0.05), fur, 10, 4)
    head = head.moved(lambda p: Vector((p.x, p.y, max(p.z, 0.002))))
    surface = Surface(head)
    nose = blob(surface.front(LEG_X, 0.052), (0.011, 0.008, 0.008), Colour.BRICK, 4, 1)
    for side in (-1, 1):
        root = Vector((LEG_X + side * 0.024, -0.128, 0.08))
        ear = [
            root + Vector((side * 0.25, -0.1, 1)) * step
            for step in (0, 0.015, 0.05, 0.072, 0.082)
        ]
        eye = surface.front(LEG_X + side * 0.026, 0.068)
        head.join(
            tube(ear, [0.01, 0.018, 0.012], Colour.WHITE, 4, 0.5, [Y]),
            blob(eye, (0.007, 0.007, 0.009), Colour.INK, 4, 1),
        )
    tail = blob(Vector((LEG_X, 0.086, 0.05)), (0.018, 0.018, 0.018), Colour.WHITE, 5, 2)
    # Weighed as if on the floor, so that the ears follow the toes and not the shin.
    trimmings = head.join(nose, tail).skinned(lambda p: skin_weights(p - Z * p.z))
    return hemmed(slipper).join(_sole(Colour.WHITE, 0.018, 0.012), trimmings).paired()


ITEMS = (sneakers, tall_boots, sandals, mary_janes, bunny_slippers)
