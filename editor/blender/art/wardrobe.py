"""The items of each slot. An item's file is named after its function."""

from collections.abc import Callable, Sequence

from . import cloth, disguises, eyewear, hair, hats, pants, shoes, weapons, wings
from .backpack import backpack
from .mesh import Mesh
from .proportions import Proportions

# Skinned items that are modelled on the doll and stretch with each build.
SLOTS: dict[str, Sequence[Callable[[], Mesh]]] = {
    "hair": hair.ITEMS,
    "cloth": cloth.ITEMS,
    "pants": pants.ITEMS,
    "shoes": shoes.ITEMS,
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
    return [item.__name__ for item in {**SLOTS, **MADE_TO_MEASURE}[slot]]


def fitted(slot: str, build: Proportions) -> dict[str, Mesh]:
    """The items of a skinned slot by name, in the size of `build`."""
    if slot in SLOTS:
        return {item.__name__: item().moved(build.fit) for item in SLOTS[slot]}
    return {item.__name__: item(build) for item in MADE_TO_MEASURE[slot]}
