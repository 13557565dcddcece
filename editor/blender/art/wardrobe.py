"""The items of each slot. An item's file is named after its function."""

from collections.abc import Callable, Sequence

from . import cloth, hair, pants, shoes
from .mesh import Mesh

SLOTS: dict[str, Sequence[Callable[[], Mesh]]] = {
    "hair": hair.ITEMS,
    "cloth": cloth.ITEMS,
    "pants": pants.ITEMS,
    "shoes": shoes.ITEMS,
}
