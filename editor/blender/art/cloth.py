"""Tops. They are the outermost layer at the waist."""

from math import cos, radians, sin

from mathutils import Vector

from .curves import ease, lerp, ramp
from .layers import TOP_AT_WAIST, WAIST
from .mesh import Mesh
from .palette import Colour
from .robe import robe
from .shapes import X, Y, Z, blob, circle, cord, loft, points, tube
from .surface import Surface
from .tailor import (
    Region,
    above,
    ahead,
    armholes,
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
    polygon,
    seam,
    within,
)

Keys = tuple[tuple[float, float], ...]


def _fabric(colour: Colour, hem: float, *openings: Region) -> Mesh:
    return cut(colour, above(hem), below(1.388), *openings)


def _fit(fabric: Mesh, trunk: Keys, sleeve: Keys) -> Mesh:
    """Sets the gap to the skin: by height on the trunk, by reach on the sleeves."""

    def gap(p: Vector) -> float:
        if p.z < WAIST + 0.02:
            return max(ramp(p.z, *trunk), TOP_AT_WAIST)
        on_arm = ease(abs(p.x), 0.14, 0.19)
        return lerp(ramp(p.z, *trunk), ramp(abs(p.x), *sleeve), on_arm)

    return inflate(fabric, gap)


def _bow(centre: Vector, colour: Colour) -> Mesh:
    wing = points(
        (0, 0, 0), (0.014, -0.003, 0.001), (0.04, -0.001, 0.005), (0.047, 0, 0.005)
    )
    tail = points(
        (0, 0, 0),
        (0.008, -0.008, -0.018),
        (0.022, -0.022, -0.052),
        (0.026, -0.024, -0.066),
    )
    half = tube(wing, [0.009, 0.02], colour, 4, 0.45, [Y])
    half.join(tube(tail, [0.006, 0.011], colour, 4, 0.35, [Y]))
    knot = blob(-Y * 0.004, (0.01, 0.009, 0.01), colour, 6, 2)
    return half.paired().join(knot).moved(lambda p: p + centre)


def t_shirt() -> Mesh:
    neck, sleeve = neckline(0.068), within(0.305)
    fabric = _fabric(Colour.CORAL, 0.925, neck, sleeve)
    fabric = paint(fabric, Colour.BRICK, below(0.94))
    for low, high in ((0.97, 1.0), (1.03, 1.06), (1.093, 1.125), (1.155, 1.185)):
        fabric = paint(fabric, Colour.CORAL_STRIPE, above(low), below(high))
    fabric = paint(fabric, Colour.CORAL_STRIPE, beyond(0.235), within(0.262))
    shirt = _fit(
        fabric,
        ((1.0, 0.025), (1.06, 0.026), (1.2, 0.012), (1.36, 0.01)),
        ((0.19, 0.012), (0.3, 0.018)),
    )
    surface = Surface(shirt)

    # A sun, with every other point of its outline drawn out into a ray.
    def sun(radii: tuple[float, float], colour: Colour, lift: float) -> Mesh:
        outline = (p * radii[i % 2] for i, p in enumerate(circle(Vector(), X, Z, 20)))
        ring = [surface.front(p.x, 1.2 + p.z, lift) for p in outline]
        return surface.pin(
            loft([ring], colour, end=surface.front(0, 1.2, lift + 0.002))
        )

    return hemmed(shirt).join(
        patch(shirt, Colour.WHITE, 0.004, border(neck, 0.016)),
        patch(shirt, Colour.WHITE, 0.003, border(sleeve, 0.02)),
        sun((0.058, 0.036), Colour.MUSTARD, 0.0025),
        sun((0.028, 0.028), Colour.WHITE, 0.0045),
    )


def tank_top() -> Mesh:
    neck = neckline(0.098, forward=0.035)
    armhole = armholes(0.07)
    fabric = _fabric(Colour.WHITE, 0.985, neck, armhole)
    for z in (1.035, 1.1, 1.16):
        fabric = paint(fabric, Colour.NAVY, above(z), below(z + 0.025))
    for opening in (neck, armhole):
        fabric = paint(fabric, Colour.NAVY, border(opening, 0.011))
    top = _fit(fabric, ((1.0, 0.021), (1.18, 0.009), (1.3, 0.007)), ((0, 0.007),))
    return hemmed(top).join(patch(top, Colour.NAVY, 0.002, below(1.0)))


def hoodie() -> Mesh:
    main, rib = Colour.MUSTARD, Colour.OCHRE
    fabric = _fabric(main, 0.9, neckline(0.064), within(0.622))
    fabric = paint(paint(fabric, rib, below(0.94)), rib, beyond(0.59))
    top = _fit(
        seam(fabric, below(0.956), beyond(0.572)),
        ((0.94, 0.021), (0.956, 0.035), (1.06, 0.04), (1.2, 0.022), (1.36, 0.012)),
        ((0.19, 0.017), (0.41, 0.023), (0.572, 0.026), (0.59, 0.008)),
    )
    surface = Surface(top)
    pocket = [
        ahead(),
        above(0.968),
        below(1.075),
        within(0.098),
        left_of((0.1, 1.0), (0.058, 1.075)),
    ]
    string = [surface.front(0.028, z, 0.005) for z in (1.335, 1.29, 1.25, 1.2)]
    return hemmed(top).join(
        patch(top, rib, 0.006, *pocket),
        surface.pin(cord(string, 0.004, Colour.WHITE)).paired(),
        _hood(main, rib).skinned(lambda _: {"Chest": 1.0}),
    )


def _hood(colour: Colour, lining: Colour) -> Mesh:
    """A rolled edge round the neck, and a pouch that hangs down the back."""
    angles = [radians(a) for a in range(0, 361, 30)]
    path = [
        Vector(
            (
                0.092 * sin(a),
                0.02 - 0.092 * cos(a),
                1.368 - 0.022 * cos(a) - 0.012 * cos(2 * a),
            )
        )
        for a in angles
    ]
    radii = [0.017 + 0.014 * sin(a / 2) for a in angles[1:-1]]
    pouch = points(
        (0, 0.085, 1.385),
        (0, 0.105, 1.36),
        (0, 0.122, 1.31),
        (0, 0.124, 1.26),
        (0, 0.12, 1.225),
        (0, 0.112, 1.21),
    )
    return tube(path, radii, lining, 6, 1.0, [Z]).join(
        tube(pouch, [0.098, 0.098, 0.072, 0.036], colour, 8, 0.44, [Y])
    )


def blazer() -> Mesh:
    main, trim = Colour.TEAL, Colour.TEAL_DARK
    neck = neckline(0.06)
    fabric = _fabric(main, 0.885, neck, within(0.618))
    fabric = paint(fabric, Colour.WHITE, beyond(0.59))
    fabric = paint(
        fabric, Colour.WHITE, ahead(), above(1.125), left_of((0, 1.125), (0.062, 1.36))
    )
    top = _fit(
        seam(fabric, beyond(0.586)),
        ((0.885, 0.028), (1.0, 0.023), (1.2, 0.015), (1.34, 0.014), (1.37, 0.008)),
        ((0.19, 0.021), (0.3, 0.014), (0.586, 0.016), (0.59, 0.007)),
    )
    surface = Surface(top)
    lapel = polygon((0, 1.125), (0.094, 1.285), (0.056, 1.338))
    flap = polygon((0.06, 0.965), (0.122, 0.965), (0.122, 0.99), (0.06, 0.99))
    knot = [
        surface.front(0, z, 0.003)
        for z in (1.352, 1.338, 1.318, 1.27, 1.228, 1.19, 1.16)
    ]
    tie = tube(knot, [0.014, 0.007, 0.014, 0.018, 0.014], Colour.BRICK, 4, 0.35, [Y])
    return hemmed(top).join(
        patch(top, trim, 0.006, ahead(), *lapel),
        patch(top, trim, 0.004, ahead(), *flap),
        patch(top, trim, 0.002, ahead(), below(1.125), within(0.003)),
        surface.pin(tie, _collar(Colour.WHITE)),
        *(surface.button(0.016, z, 0.009, Colour.GOLD) for z in (1.03, 1.09)),
    )


def _collar(colour: Colour) -> Mesh:
    """A folded shirt collar that opens at the throat."""
    angles = [radians(a) for a in (14, 50, 90, 135, 180, 225, 270, 310, 346)]
    rings = []
    for a in angles:
        out = Vector((sin(a), -cos(a), 0))
        tip = ease(cos(a), 0.5, 1)
        base = Vector((0, 0.004, 1.378 - 0.014 * cos(a)))
        flare = X * sin(a) * 0.06 * tip
        rings.append(
            [
                base + out * 0.048 - Z * 0.014,
                base + out * 0.056 + Z * 0.017,
                base + out * (0.082 + 0.008 * tip) + flare - Z * (0.01 + 0.024 * tip),
            ]
        )
    ends = [sum(ring, Vector()) / 3 for ring in (rings[0], rings[-1])]
    return loft(rings, colour, *ends)


def blouse() -> Mesh:
    main = Colour.LILAC
    neck, sleeve = neckline(0.066), within(0.33)
    fabric = seam(_fabric(main, 0.915, neck, sleeve), beyond(0.275))
    fabric = paint(fabric, Colour.WHITE, beyond(0.305))
    fabric = paint(fabric, Colour.WHITE, below(0.926))
    top = _fit(
        fabric,
        ((0.915, 0.044), (1.0, 0.021), (1.06, 0.019), (1.2, 0.012), (1.36, 0.01)),
        ((0.15, 0.012), (0.19, 0.028), (0.235, 0.04), (0.275, 0.036), (0.305, 0.009)),
    )
    surface = Surface(top)
    return hemmed(top).join(
        patch(top, Colour.WHITE, 0.005, border(neck, 0.042)),
        patch(top, Colour.PLUM, 0.004, above(1.0), below(1.04)),
        surface.pin(_bow(surface.front(0, 1.315, 0.012), Colour.PLUM)),
        *(surface.button(0, z, 0.007, Colour.WHITE) for z in (1.09, 1.15, 1.21)),
    )


ITEMS = (t_shirt, tank_top, hoodie, blazer, blouse, robe)
