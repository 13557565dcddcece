"""The items of each slot. An item's file is named after its function."""

from collections.abc import Callable, Sequence

from . import cloth, hair, hats, pants, shoes, weapons
from .mesh import Mesh

SLOTS: dict[str, Sequence[Callable[[], Mesh]]] = {
    "hair": hair.ITEMS,
    "cloth": cloth.ITEMS,
    "pants": pants.ITEMS,
    "shoes": shoes.ITEMS,
}

# The rigid slots that all builds share, each with the bone that carries it.
SHARED: dict[str, tuple[str, Sequence[Callable[[], Mesh]]]] = {
    "hat": ("Head", hats.ITEMS),
    "weapon": ("RightHand", weapons.ITEMS),
}
