"""Body builds. Everything is modelled once, then reshaped to fit each build."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mathutils import Vector

from .curves import ramp
from .looks import RUGGED, Looks
from .physique import heavy, slight

# Landmarks of the figure as it is modelled.
ANKLE, HIP, CHEST, SHOULDER, CHIN = 0.1, 0.85, 1.2, 1.36, 1.4
SHOULDER_X = 0.165


@dataclass(frozen=True)
class Proportions:
    """A build's folder name, and its sizes as factors of the modelled figure."""

    name: str
    leg_length: float = 1.0
    torso_length: float = 1.0
    arm_length: float = 1.0
    hip_width: float = 1.0
    shoulder_width: float = 1.0
    depth: float = 1.0
    head_size: float = 1.0
    physique: Callable[[Vector], Vector] = slight
    looks: Looks = field(default_factory=Looks)

    def fit(self, point: Vector) -> Vector:
        """Moves a point of the skin, a garment or the skeleton onto this build."""
        x, y, z = self.physique(point)
        head = self.head_size
        height = (
            min(z, ANKLE)
            + (min(max(z, ANKLE), HIP) - ANKLE) * self.leg_length
            + (min(max(z, HIP), CHIN) - HIP) * self.torso_length
            + max(z - CHIN, 0) * head
        )
        hips, shoulders = self.hip_width, self.shoulder_width
        width = ramp(
            z, (HIP, hips), (CHEST, shoulders), (SHOULDER, shoulders), (CHIN, head)
        )
        arms = self.arm_length
        reach = ramp(z, (HIP, hips), (CHEST, arms), (SHOULDER, arms), (CHIN, head))
        depth = ramp(
            z, (ANKLE, 1), (HIP, self.depth), (SHOULDER, self.depth), (CHIN, head)
        )
        trunk = min(max(x, -SHOULDER_X), SHOULDER_X)
        return Vector((trunk * width + (x - trunk) * reach, y * depth, height))


DOLL = Proportions("doll")
BURLY = Proportions(
    "burly", leg_length=1.08, torso_length=1.12, physique=heavy, looks=RUGGED
)
BUILDS = (DOLL, BURLY)
