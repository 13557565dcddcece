"""The items of each slot. An item's file is named after its function."""

from collections.abc import Callable, Sequence

from . import (
    cloth,
    coats,
    disguises,
    eyewear,
    hair,
    hats,
    pants,
    robe,
    shoes,
    trailing,
    weapons,
    wings,
)
from .backpack import backpack
from .chains import Chain
from .mesh import Mesh
from .proportions import Proportions

# Skinned items that are modelled on the doll and stretch with each build.
SLOTS: dict[str, Sequence[Callable[[], Mesh]]] = {
    "hair": hair.ITEMS,
    "cloth": cloth.ITEMS,
    "coat": coats.ITEMS,
    "pants": pants.ITEMS,
    "shoes": shoes.ITEMS,
    "face": (trailing.scarf,),
    "back": (trailing.cape, trailing.tail),
}

# Only the doll has a file of these. The game tailors them to other bodies.
MODELLED_ONCE = frozenset(
    ["long_hair", "scarf", "cape", "tail", *(item.__name__ for item in coats.ITEMS)]
)

# The bones that items have of their own.
CHAINS: dict[str, Sequence[Chain]] = {
    "ponytail": [hair.PONYTAIL],
    "long_hair": hair.LONG_HAIR,
    "pleated_skirt": pants.SKIRT,
    "robe": robe.HEM,
    "scarf": trailing.SCARF,
    "cape": trailing.CAPE,
    "tail": [trailing.TAIL],
}

# Skinned items that fit themselves to a build, since stretching would spoil them.
MADE_TO_MEASURE: dict[str, Sequence[Callable[[Proportions], Mesh]]] = {
    "face": disguises.ITEMS,
    "back": (*wings.ITEMS, backpack),
}

# The rigid slots that all builds share, each with the bone that carries it.
SHARED: dict[str, tuple[str, Sequence[Callable[[], Mesh]]]] = {
    "hat": ("Head", hats.ITEMS),
    "eyes": ("Head", eyewear.ITEMS),
    "weapon": ("RightHand", weapons.ITEMS),
}


def names(slot: str) -> list[str]:
    if slot in SHARED:
        return [item.__name__ for item in SHARED[slot][1]]
    items = (*SLOTS.get(slot, ()), *MADE_TO_MEASURE.get(slot, ()))
    return [item.__name__ for item in items]


def fitted(slot: str, build: Proportions) -> dict[str, Mesh]:
    """The items of a skinned slot by name, in the size of `build`."""
    stretched = {item.__name__: item().moved(build.fit) for item in SLOTS[slot]}
    return stretched | {
        item.__name__: item(build) for item in MADE_TO_MEASURE.get(slot, ())
    }
