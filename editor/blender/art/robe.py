"""A top that reaches the shins. It is worn without pants."""

from dataclasses import replace
from math import copysign

from mathutils import Vector

from .curves import ease, lerp, ramp
from .mesh import Mesh, Weights, mix
from .palette import Colour
from .rig import skin_weights
from .shapes import Y, blob, loft, tube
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
# A quarter of the skirt's outline, from the middle to the side.
QUARTER = ((0, 1), (0.09, 1), (0.27, 1), (0.52, 0.95), (0.77, 0.75), (0.94, 0.4))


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
        _lining(skirt),
    )


def _ring(z: float, width: float, front: float, back: float) -> list[Vector]:
    half = [(x, -y * front) for x, y in QUARTER] + [(1, 0)]
    half += [(x, y * back) for x, y in reversed(QUARTER)]
    outline = half + [(-x, y) for x, y in reversed(half[1:-1])]
    return [Vector((x * width, y, z)) for x, y in outline]


def _weights(p: Vector) -> Weights:
    """Each half follows its own leg, so only the strip between the legs stretches."""
    left = ease(p.x, -0.07, 0.07)
    reach = max(abs(p.x), 0.001)
    sides = ((1, left), (-1, 1 - left))
    return mix(
        *((skin_weights(Vector((copysign(reach, s), 0, p.z))), w) for s, w in sides)
    )


def _skirt() -> Mesh:
    skirt = loft([_ring(*row) for row in reversed(SKIRT)], MAIN).skinned(_weights)
    around = len(_ring(*SKIRT[0]))
    skirt.faces[:around] = [replace(f, colour=TRIM) for f in skirt.faces[:around]]
    return skirt


def _lining(skirt: Mesh) -> Mesh:
    hem = SKIRT[-1][0]

    def inset(p: Vector) -> Vector:
        # Not sideways in the middle, where a stride would shear it through the skirt.
        outward = Vector((p.x * ease(abs(p.x), 0.12, 0.2), p.y, 0))
        return p - outward * 0.06 * ease(p.z, hem, hem + 0.03)

    inner = skirt.inside_out().moved(inset)
    faces = [f for f in inner.faces if all(inner.at(i).z < 0.9 for i in f.corners)]
    return Mesh(inner.vertices, [replace(face, colour=LINING) for face in faces])


def _sash_ends(surface: Surface) -> Mesh:
    ends = blob(surface.front(0.07, 1.012, 0.008), (0.02, 0.014, 0.022), SASH, 6, 2)
    for drift, tip in ((0.0, 0.77), (0.2, 0.81)):
        heights = (1.005, 0.98, 0.94, 0.885, 0.82, tip)
        path = [surface.front(0.068 + drift * (1 - z), z, 0.007) for z in heights]
        ends.join(tube(path, [0.01, 0.014, 0.016, 0.018], SASH, 4, 0.3, [Y]))
    return surface.pin(ends)
