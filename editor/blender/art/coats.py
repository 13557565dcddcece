"""What is worn over a top. The game lets each out for the top under it."""

from .curves import ramp
from .mesh import Mesh
from .palette import Colour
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
    within,
)


def _fit(fabric: Mesh) -> Mesh:
    return inflate(
        fabric, lambda p: ramp(p.z, (1.0, 0.036), (1.2, 0.024), (1.36, 0.018))
    )


def _open_front(start: tuple[float, float], end: tuple[float, float]) -> Region:
    """All but the front between a line and its mirror image."""
    gap = left_of(start, end)
    return lambda p: max(-gap(p), p.y)


def waistcoat() -> Mesh:
    main, trim = Colour.PLUM, Colour.GOLD
    front, armhole = _open_front((0, 1.1), (0.075, 1.36)), armholes(0.075)
    fabric = cut(main, above(0.965), below(1.388), neckline(0.078), armhole, front)
    coat = _fit(paint(fabric, trim, ahead(-0.03), border(front, 0.012)))
    surface = Surface(coat)
    return hemmed(coat).join(
        patch(
            coat,
            trim,
            0.003,
            ahead(),
            above(1.03),
            below(1.045),
            beyond(0.055),
            within(0.11),
        ),
        *(surface.button(0, z, 0.008, trim) for z in (0.99, 1.03, 1.07)),
    )


def open_jacket() -> Mesh:
    main, trim = Colour.BRICK, Colour.WHITE
    front, neck = _open_front((0.04, 0.95), (0.055, 1.36)), neckline(0.075)
    fabric = cut(main, above(0.955), below(1.388), neck, within(0.5), front)
    fabric = paint(paint(fabric, trim, beyond(0.465)), trim, below(0.985))
    coat = inflate(
        fabric, lambda p: ramp(p.z, (1.0, 0.036), (1.2, 0.026), (1.36, 0.022))
    )
    return hemmed(coat).join(patch(coat, trim, 0.006, border(neck, 0.028)))


def breastplate() -> Mesh:
    main, trim = Colour.STEEL, Colour.GOLD
    neck, armhole = neckline(0.085), armholes(0.075)
    fabric = cut(main, above(1.0), below(1.388), neck, armhole)
    for opening in (neck, armhole):
        fabric = paint(fabric, trim, border(opening, 0.012))
    plate = _fit(fabric)
    return hemmed(plate).join(
        patch(plate, trim, 0.005, below(1.035)),
        patch(plate, trim, 0.004, ahead(), above(1.035), within(0.008)),
    )


ITEMS = (waistcoat, open_jacket, breastplate)
