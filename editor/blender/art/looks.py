"""What sets one face apart from another."""

from dataclasses import dataclass

from .palette import Colour


@dataclass(frozen=True)
class Looks:
    """Sizes are factors of the doll's features."""

    # Pairs of the doll's colour and the one that takes its place.
    colours: tuple[tuple[Colour, Colour], ...] = ()
    eye_width: float = 1.0
    eye_height: float = 1.0
    brow_weight: float = 1.0
    brow_drop: float = 0.0  # In metres.
    nose_width: float = 1.0
    bearded: bool = False


RUGGED = Looks(
    colours=(
        (Colour.SKIN, Colour.UMBER),
        (Colour.SKIN_SHADE, Colour.UMBER_SHADE),
        (Colour.IRIS, Colour.CHESTNUT),
        (Colour.COCOA_LIGHT, Colour.COCOA),
        (Colour.LIP, Colour.WHITE),
    ),
    eye_width=0.9,
    eye_height=0.72,
    brow_weight=1.9,
    brow_drop=0.011,
    nose_width=1.55,
    bearded=True,
)
