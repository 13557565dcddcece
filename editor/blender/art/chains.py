"""Chains of bones that an item has and the body lacks. The game swings them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from mathutils import Vector
from mathutils.geometry import intersect_point_line

from .curves import ease
from .mesh import Weights, flip, mix


@dataclass(frozen=True)
class Chain:
    name: str
    parent: str
    joints: Sequence[Vector]  # From the root to the tip.

    def bones(self) -> list[str]:
        return [f"{self.name}{i + 1}" for i in range(len(self.joints) - 1)]

    def mirrored(self) -> "Chain":
        name, parent = (n.replace("Left", "Right") for n in (self.name, self.parent))
        return Chain(name, parent, [flip(joint) for joint in self.joints])

    def weights(self, point: Vector) -> Weights:
        """Each bone takes over from the last across its joint."""

        def nearest(index: int, a: Vector, b: Vector) -> tuple[float, float]:
            share = intersect_point_line(point, a, b)[1]
            distance = (point - a.lerp(b, min(max(share, 0), 1))).length
            return distance, index + share

        spans = enumerate(pairwise(self.joints))
        _, along = min(nearest(i, a, b) for i, (a, b) in spans)
        weights = {self.parent: 1.0}
        for i, bone in enumerate(self.bones()):
            share = ease(along, i - 0.3 * (i > 0), i + 0.3)
            weights = mix((weights, 1 - share), ({bone: 1.0}, share))
        return weights


def paired(*chains: Chain) -> list[Chain]:
    return [*chains, *(chain.mirrored() for chain in chains)]


def shares(x: float, places: Sequence[float]) -> list[float]:
    """Divides a point between the two neighbours that it lies between."""
    result = [0.0] * len(places)
    x = min(max(x, places[0]), places[-1])
    i = max(i for i, place in enumerate(places[:-1]) if place <= x)
    result[i + 1] = (x - places[i]) / (places[i + 1] - places[i])
    result[i] = 1 - result[i + 1]
    return result
