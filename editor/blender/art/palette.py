"""The colours, and where each one lies in the shared texture."""

from collections.abc import Mapping
from enum import Enum

CELLS = 8
CELL_PIXELS = 16
SIZE = CELLS * CELL_PIXELS


class Colour(Enum):
    """sRGB colours. They fill the texture's cells in this order, up to 64."""

    SKIN = 0xF0B690
    SKIN_SHADE = 0xDE9772
    BLUSH = 0xF0A285
    LIP = 0xA8483F
    IRIS = 0x3F7F78
    INK = 0x2B2026
    WHITE = 0xFBF5EA
    CREAM = 0xEADCC0
    CHESTNUT = 0x6B3F28
    CHESTNUT_LIGHT = 0x7F4E31
    GINGER = 0xB5532A
    GINGER_LIGHT = 0xC96835
    BLONDE = 0xD6A548
    BLONDE_LIGHT = 0xE6BC60
    RAVEN = 0x2F2A3A
    RAVEN_LIGHT = 0x3D374D
    COCOA = 0x3F2922
    COCOA_LIGHT = 0x4E3329
    CORAL = 0xDD6250
    BRICK = 0xB0443A
    MUSTARD = 0xE5AC3C
    OCHRE = 0xC48B2B
    TEAL = 0x3A948C
    TEAL_DARK = 0x2A716E
    DENIM = 0x476A96
    DENIM_DARK = 0x385479
    DENIM_LIGHT = 0x8FABC8
    NAVY = 0x343F61
    OLIVE = 0x747F48
    OLIVE_DARK = 0x5A6438
    PLUM = 0x7C4468
    PLUM_DARK = 0x5F3252
    ROSE = 0xEBA3A8
    LILAC = 0xB9A3D4
    SAND = 0xCDAE7C
    TAN = 0xAD7344
    LEATHER = 0x7A4729
    CHARCOAL = 0x403A3E
    GOLD = 0xF0C65A
    STONE = 0xC4B196
    STONE_LIGHT = 0xD0BFA5
    STONE_DARK = 0xB39F86
    MORTAR = 0x857561
    TERRACOTTA = 0xBC7A58
    TERRACOTTA_LIGHT = 0xC88B67
    SLATE = 0x7F9694
    GRASS = 0x84A254
    GRASS_DARK = 0x77974D
    LEAF = 0x5E8C48
    LEAF_DARK = 0x426F45
    LEAF_LIGHT = 0x95B04F
    BARK = 0x6C4D38
    GLOW = 0xFFE6A0
    UMBER = 0x925E42
    UMBER_SHADE = 0x784830
    STEEL = 0xBCC4CC
    STEEL_DARK = 0x8993A0
    INDIGO = 0x5351A0
    INDIGO_DARK = 0x3D3B7A
    CRYSTAL = 0x7FE0E0
    ROSE_DARK = 0xD98792
    # Looks like CORAL, but has a cell of its own, so that a repaint can show stripes.
    CORAL_STRIPE = 0xDD6251


def pixels(repaint: Mapping[Colour, Colour] | None = None) -> list[float]:
    """The texture as RGBA floats, bottom row first, as Blender wants it."""
    colours = [(repaint or {}).get(colour, colour) for colour in Colour]
    result: list[float] = []
    for y in range(SIZE):
        for x in range(SIZE):
            cell = y // CELL_PIXELS * CELLS + x // CELL_PIXELS
            colour = colours[cell] if cell < len(colours) else Colour.STONE
            result += [byte / 255 for byte in colour.value.to_bytes(3)] + [1.0]
    return result


def triangle_uvs(colour: Colour) -> list[tuple[float, float]]:
    """A triangle in mid-cell. A single point would give the engine no tangents."""
    row, column = divmod(list(Colour).index(colour), CELLS)
    corners = ((0.4, 0.4), (0.6, 0.4), (0.5, 0.6))
    return [((column + u) / CELLS, (row + v) / CELLS) for u, v in corners]
