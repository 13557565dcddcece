"""A top that reaches the shins. It is worn without pants."""

from itertools import pairwise
from math import atan2

from mathutils import Vector

from .chains import Chain, paired, shares
from .curves import ease, lerp, ramp
from .mesh import Face, Mesh, Weights, mix
from .palette import Colour
from .rig import LEG_X, skin_weights
from .shapes import Y, blob, tube
from .surface import Surface
from .tailor import (
    above,
    ahead,
    below,
    beyond,
    border,
    cut,
    hemmed,
    inflate,
    left_of,
    neckline,
    paint,
    patch,
    seam,
    within,
)

MAIN, LINING, TRIM, SASH = Colour.INDIGO, Colour.INDIGO_DARK, Colour.GOLD, Colour.BRICK
# Waist to hem, level with the skin's rings: height, half width, front and back depth.
SKIRT = (
    (1.0, 0.146, 0.1, 0.095),
    (0.94, 0.168, 0.108, 0.118),
    (0.885, 0.183, 0.11, 0.131),
    (0.82, 0.194, 0.11, 0.131),
    (0.745, 0.2, 0.114, 0.128),
    (0.65, 0.204, 0.116, 0.122),
    (0.545, 0.208, 0.118, 0.116),
    (0.5, 0.21, 0.12, 0.114),
    (0.455, 0.212, 0.12, 0.116),
    (0.405, 0.215, 0.119, 0.122),
    (0.295, 0.222, 0.118, 0.135),
    (0.26, 0.225, 0.118, 0.139),
)
# The heights between which the halves of the skirt part.
SLIT = (0.745, 0.545)
# A quarter of the skirt's outline, from the middle to the side.
QUARTER = ((0, 1), (0.08, 1), (0.27, 1), (0.52, 0.95), (0.77, 0.75), (0.94, 0.4))


def robe() -> Mesh:
    neck, sleeve = neckline(0.064), within(0.6)
    fabric = cut(MAIN, above(0.985), below(1.388), neck, sleeve)
    fabric = paint(seam(fabric, below(1.04)), TRIM, beyond(0.572))

    def gap(p: Vector) -> float:
        trunk = ramp(p.z, (1.04, 0.016), (1.07, 0.022), (1.2, 0.015), (1.36, 0.011))
        arm = ramp(abs(p.x), (0.19, 0.015), (0.41, 0.018), (0.6, 0.04))
        return lerp(trunk, arm, ease(abs(p.x), 0.14, 0.19))

    top = inflate(fabric, gap)
    skirt = _skirt()
    return hemmed(top).join(
        patch(top, TRIM, 0.005, border(neck, 0.024)),
        patch(top, TRIM, 0.003, ahead(), above(1.04), left_of((0.013, 1), (0.015, 2))),
        patch(top, SASH, 0.006, below(1.04)),
        _sash_ends(Surface(Mesh().join(top, skirt))),
        skirt,
    )


def _ring(z: float, width: float, front: float, back: float) -> list[Vector]:
    """The left half of the outline, from the front to the back."""
    half = [(x, -y * front) for x, y in QUARTER] + [(1, 0)]
    half += [(x, y * back) for x, y in reversed(QUARTER)]
    # Just off the middle, so that the halves' inner walls do not lie on each other.
    gap = 0.002 * ease(z, *SLIT)
    return [Vector((max(x * width, gap), y, z)) for x, y in half]


def _weights(p: Vector) -> Weights:
    """The halves share both legs above the slit. Below it each follows its own."""
    left = lerp(ease(p.x, -0.07, 0.07), p.x > 0, ease(p.z, *SLIT))
    reach = max(abs(p.x), 0.001)
    sides = ((1, left), (-1, 1 - left))
    # The lining stays on the leg.
    if p.z > 0.43 or reach < 0.01 or (reach - LEG_X) ** 2 + p.y**2 < 0.05**2:
        return mix(*((skin_weights(Vector((reach * s, 0, p.z))), w) for s, w in sides))
    angles = [atan2(chain.joints[-1].x, -chain.joints[-1].y) for chain in HEM[:4]]
    bones = [chain.bones()[0] for chain in (HEM[:4] if p.x > 0 else HEM[4:])]
    return dict(zip(bones, shares(atan2(reach, -p.y), angles), strict=True))


# They hang on the shins, so that the robe follows the legs with no springs too.
HEM = paired(
    *(
        Chain(f"LeftRobe{name}", "LeftLeg", [_ring(*SKIRT[row])[i] for row in (7, -1)])
        for name, i in (("Front", 2), ("Fore", 5), ("Aft", 7), ("Back", 10))
    )
)


def _skirt() -> Mesh:
    """Slit in front and behind, like a riding coat, so no stride stretches it."""
    half = Mesh()
    rings = [half.ring(_ring(*row)) for row in reversed(SKIRT)]
    for row, (low, high) in enumerate(pairwise(rings)):
        slit = half.at(low[0]).z < SLIT[0] - 0.01
        for i in range(len(low) - 1):
            edge = i == 0 or (slit and i == len(low) - 2)
            corners = [low[i], low[i + 1], high[i + 1], high[i]]
            half.faces.append(Face(corners, TRIM if edge or row == 0 else MAIN))
        if slit:
            wall = [low[-1], low[0], high[0], high[-1]]
            half.faces.append(Face(wall, LINING if row else TRIM, 1))
    half.cap(rings[0][::-1], Vector((LEG_X, 0.01, SKIRT[-1][0] + 0.06)), LINING, 2)
    return half.paired().skinned(_weights)


def _sash_ends(surface: Surface) -> Mesh:
    ends = blob(surface.front(0.07, 1.012, 0.008), (0.02, 0.014, 0.022), SASH, 6, 2)
    for drift, tip in ((0.0, 0.77), (0.2, 0.81)):
        heights = (1.005, 0.98, 0.94, 0.885, 0.82, tip)
        path = [surface.front(0.068 + drift * (1 - z), z, 0.007) for z in heights]
        ends.join(tube(path, [0.01, 0.014, 0.016, 0.018], SASH, 4, 0.3, [Y]))
    return surface.pin(ends)
