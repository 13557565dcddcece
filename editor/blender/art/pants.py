"""Pants. They go under the top and over the shoes."""

from math import atan2, degrees, radians, sin, tau

from mathutils import Vector

from .chains import Chain, paired, shares
from .curves import ease, lerp, oval, ramp
from .layers import ANKLE, KNEE, PANTS_AT_SHIN, PANTS_AT_WAIST, WAIST
from .mesh import Face, Mesh, Weights, mix
from .palette import Colour
from .shapes import loft
from .surface import Surface
from .tailor import (
    above,
    ahead,
    behind,
    below,
    beyond,
    clip,
    cut,
    hemmed,
    inflate,
    paint,
    patch,
    polygon,
    seam,
    within,
)


def _fabric(colour: Colour, hem: float) -> Mesh:
    return cut(colour, below(WAIST), above(hem))


def _fit(fabric: Mesh, *leg: tuple[float, float]) -> Mesh:
    """Sets the gap to the skin by height, from the hem up."""

    def gap(p: Vector) -> float:
        wanted = ramp(p.z, *leg, (0.87, PANTS_AT_WAIST))
        # There is little room between the thighs.
        room = lerp(
            0.014, wanted, max(ease(abs(p.x), 0.01, 0.07), ease(p.z, 0.65, 0.5))
        )
        return max(wanted, PANTS_AT_SHIN) if p.z < KNEE + 0.01 else min(wanted, room)

    return inflate(fabric, gap)


def _belt(pants: Mesh, colour: Colour) -> Mesh:
    return patch(pants, colour, 0.003, above(0.955), below(0.983)).join(
        patch(
            pants,
            Colour.GOLD,
            0.006,
            ahead(),
            above(0.951),
            below(0.987),
            within(0.019),
        )
    )


def _back_pockets(pants: Mesh, colour: Colour) -> Mesh:
    outline = polygon(
        (0.04, 0.85), (0.075, 0.835), (0.11, 0.85), (0.11, 0.92), (0.04, 0.92)
    )
    return patch(pants, colour, 0.003, behind(), *outline)


def jeans() -> Mesh:
    pants = _fit(
        _fabric(Colour.DENIM, ANKLE),
        (0.145, 0.019),
        (0.335, 0.017),
        (0.5, 0.015),
        (0.745, 0.01),
    )
    pocket = polygon((0.135, 0.885), (0.135, 0.94), (0.075, 0.94), (0.09, 0.905))
    return hemmed(pants).join(
        _belt(pants, Colour.LEATHER),
        _back_pockets(pants, Colour.DENIM_DARK),
        patch(pants, Colour.DENIM_DARK, 0.002, ahead(), *pocket),
        patch(pants, Colour.DENIM_LIGHT, 0.005, below(0.17)),
    )


def shorts() -> Mesh:
    pants = _fit(_fabric(Colour.SAND, 0.59), (0.59, 0.022), (0.745, 0.012))
    return hemmed(pants).join(
        _belt(pants, Colour.NAVY),
        _back_pockets(pants, Colour.TAN),
        patch(pants, Colour.CREAM, 0.005, below(0.622)),
    )


def cargo_pants() -> Mesh:
    main, trim = Colour.OLIVE, Colour.OLIVE_DARK
    fabric = paint(_fabric(main, 0.195), trim, below(0.23))
    pants = _fit(
        seam(fabric, below(0.255)),
        (0.23, 0.017),
        (0.255, 0.034),
        (0.335, 0.03),
        (0.5, 0.03),
        (0.745, 0.018),
    )
    side = clip(pants, beyond(0.125), ahead(0.045), behind(-0.05))
    return hemmed(pants).join(
        _belt(pants, Colour.CHARCOAL),
        patch(side, main, 0.016, above(0.56), below(0.65)),
        patch(side, trim, 0.021, above(0.65), below(0.685)),
        patch(pants, trim, 0.004, ahead(-0.035), above(0.42), below(0.53)),
    )


def flares() -> Mesh:
    fabric = paint(_fabric(Colour.PLUM, ANKLE), Colour.PLUM_DARK, below(0.145))
    fabric = paint(fabric, Colour.ROSE, above(0.165), below(0.18))
    pants = _fit(
        fabric,
        (ANKLE, 0.054),
        (0.23, 0.036),
        (0.335, 0.018),
        (0.5, 0.012),
        (0.745, 0.008),
    )
    surface = Surface(pants)
    return hemmed(pants).join(
        patch(pants, Colour.PLUM_DARK, 0.003, above(0.958)),
        _back_pockets(pants, Colour.PLUM_DARK),
        *(
            surface.button(0.055, z, 0.008, Colour.GOLD).paired()
            for z in (0.915, 0.942)
        ),
    )


def _pleat(name: str, angle: float) -> Chain:
    s, c = oval(radians(angle), 2.4)
    rows = (
        (0.835, 0.188, 0.112, 0.131),
        (0.745, 0.213, 0.133, 0.146),
        (0.63, 0.24, 0.155, 0.166),
    )
    joints = [
        Vector((w * s, -c * (front if c > 0 else back), z))
        for z, w, front, back in rows
    ]
    return Chain(f"LeftSkirt{name}", "LeftUpLeg", joints)


# Each chain's angle from the front. They hang on the thighs, so that the skirt
# follows the legs with no springs too.
PLEATS = {"Front": 15.0, "Fore": 62.0, "Aft": 118.0, "Back": 165.0}
SKIRT = paired(*(_pleat(name, angle) for name, angle in PLEATS.items()))


def pleated_skirt() -> Mesh:
    """Worn over shorts of its own colour, since a thigh can swing through any skirt."""
    main = Colour.BRICK
    under = _fit(_fabric(main, 0.64), (0.65, 0.005), (0.745, 0.006))
    pleats = 16

    def ring(
        z: float, width: float, front: float, back: float, fold: float
    ) -> list[Vector]:
        result = []
        for i in range(pleats * 2):
            # Pleats crowd in front and behind, where a stride pulls them open.
            angle = -tau * i / (pleats * 2)
            s, c = oval(angle - 0.17 * sin(2 * angle), 2.4)
            size = 1 + (fold if i % 2 else -fold)
            result.append(
                Vector((width * s * size, -c * size * (front if c > 0 else back), z))
            )
        return result

    def half(p: Vector, side: str, sign: int) -> Weights:
        if p.z > 0.8:
            return {side + "UpLeg": 1.0}
        angle = degrees(atan2(max(p.x * sign, 0) / 0.24, -p.y / 0.16))
        bones = [f"{side}Skirt{name}{1 + (p.z < 0.7)}" for name in PLEATS]
        return dict(zip(bones, shares(angle, list(PLEATS.values())), strict=True))

    def weights(p: Vector) -> Weights:
        left = ease(p.x, -0.13, 0.13)
        thighs = mix((half(p, "Left", 1), left), (half(p, "Right", -1), 1 - left))
        share = ease(p.z, 0.93, 0.75)
        return mix(({"Hips": 1.0}, 1 - share), (thighs, share))

    rings = [
        ring(0.895, 0.162, 0.092, 0.112, 0),
        ring(0.835, 0.188, 0.112, 0.131, 0.022),
        ring(0.745, 0.213, 0.133, 0.146, 0.035),
        ring(0.668, 0.231, 0.148, 0.159, 0.05),
        ring(0.652, 0.235, 0.151, 0.162, 0.053),
        ring(0.63, 0.24, 0.155, 0.166, 0.057),
    ]
    skirt = loft(rings, main).skinned(weights)
    for i, face in enumerate(skirt.faces):
        stripe = i // len(rings[0]) == 3
        # Alternating groups crease the pleats.
        skirt.faces[i] = Face(face.corners, Colour.CREAM if stripe else main, i % 2)
    lining = skirt.inside_out().moved(
        lambda p: p - Vector((p.x, p.y, 0)) * 0.02 * ease(p.z, 0.63, 0.65)
    )
    waistband = patch(under, Colour.CHARCOAL, 0.003, above(0.962))
    return hemmed(under).join(waistband, skirt, lining)


ITEMS = (jeans, shorts, cargo_pants, flares, pleated_skirt)
