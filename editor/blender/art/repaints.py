"""Copies of the palette with some cells repainted, for the game to put in its place."""

from .palette import Colour

# By the file's path within a build's folder: the cells, and their new colours.
REPAINTS: dict[str, dict[Colour, Colour]] = {
    "cloth/t_shirt_striped.png": {
        Colour.CORAL: Colour.WHITE,
        Colour.CORAL_STRIPE: Colour.TEAL_DARK,
        Colour.BRICK: Colour.TEAL_DARK,
        Colour.WHITE: Colour.CORAL,
    },
}
