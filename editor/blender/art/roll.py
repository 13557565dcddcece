"""A dive roll over the left shoulder, which keeps a weapon in the right hand clear."""

from dataclasses import dataclass, field
from functools import cache

from .acting import Act, Touch
from .keys import Keys
from .mesh import Vertex
from .pose import Pose, turn
from .rig import SIDES, Skeleton
from .skin import skin

TRAVEL = 2.6
LENGTH = 1.1
# Room for clothes, and for the dip of a turning body between two frames.
CLEARANCE = 0.008


@dataclass(frozen=True)
class Tumble(Act):
    """An `Act` that turns head over heels, so its legs cannot always follow the floor."""

    contact: Keys = field(default_factory=dict)  # 1 rests the trunk on the floor.
    # The share that these take over from the foot's keys, then the bend of the hip,
    # the knee and the ankle, and the thigh's spread.
    left_leg: Keys = field(default_factory=dict)
    right_leg: Keys = field(default_factory=dict)

    def _trunk(self, pose: Pose, bones: Skeleton, time: float) -> None:
        super()._trunk(pose, bones, time)
        # The seat's skin moves with the thighs, so they must be posed first.
        self._legs(pose, bones, time)
        gap = _lowest_skin(pose, bones) - CLEARANCE
        [contact] = self._at(self.contact, time, 1)
        pose.hips_shift.z -= gap * contact if gap > 0 else gap

    def _legs(self, pose: Pose, bones: Skeleton, time: float) -> None:
        super()._legs(pose, bones, time)
        legs = (self.left_leg, self.right_leg)
        for (side, sign), keys in zip(SIDES, legs, strict=True):
            share, hip, knee, ankle, spread = self._at(keys, time, 5)
            free = {
                side + "UpLeg": turn(-hip) @ turn(roll=-sign * spread),
                side + "Leg": turn(knee),
                side + "Foot": turn(ankle),
                side + "ToeBase": turn(),
            }
            pose.blend(free, share)


@cache
def _trunk_skin() -> list[Vertex]:
    """From the seat to the crown, and out to the tips of the shoulders."""
    vertices = skin().vertices
    return [v for v in vertices if v.position.z > 0.75 and abs(v.position.x) < 0.2]


def _lowest_skin(pose: Pose, bones: Skeleton) -> float:
    matrices = {name: pose.matrix(bones, name) for name in bones}
    heights = []
    for vertex in _trunk_skin():
        point = bones.build.fit(vertex.position)
        weights = vertex.weights.items()
        heights.append(sum((matrices[n] @ point).z * w for n, w in weights))
    return float(min(heights))


# The hand lands at 0.37 s, the shoulder at 0.47 s, and the feet at 0.7 and 0.73 s.
roll = Tumble(
    LENGTH,
    hips={
        0.1: (0, -0.05, -0.14),
        0.16: (0, -0.23, -0.15),
        7 / 30: (0, -0.52, -0.08),
        0.3: (0, -0.81, -0.04),
        0.4: (0, -1.28, -0.2),
        0.5: (0, -1.76, -0.5),
        0.6: (0, -2.07, -0.72),
        0.7: (0, -2.27, -0.7),
        0.8: (0, -2.41, -0.49),
        0.92: (0, -2.53, -0.2),
        1.02: (0, -2.585, -0.03),
        LENGTH: (0, -TRAVEL),
    },
    pelvis={
        0.1: (24,),
        0.22: (52,),
        0.3: (88,),
        0.4: (140,),
        0.5: (208,),
        0.6: (278,),
        0.7: (328,),
        0.8: (371,),
        0.9: (377,),
        LENGTH: (360,),
    },
    back={
        0.1: (16,),
        0.22: (16, 0, -8),
        0.33: (36, -6, -22),
        0.43: (62, -14, -30),
        0.55: (64, -6, -12),
        0.7: (44,),
        0.78: (42,),
        0.84: (34,),
        0.98: (10,),
    },
    head={
        0.12: (-18,),
        0.22: (-16,),
        0.33: (36, -14, -10),
        0.42: (54, -30, -14),
        0.58: (50, -10),
        0.72: (16,),
        0.85: (-22,),
        1: (-6,),
    },
    left_arm={
        0.07: (6, -8, 20),
        0.25: (30, 114, 24, -6),
        0.45: (26, 20, 92, -75),
        0.54: (46, 34, 62, -26),
        0.64: (34, 54, 54, -4),
        0.78: (16, 76, 30),
        0.94: (8, 26, 30),
    },
    right_arm={
        0.09: (12, -8, 36),
        0.26: (36, 36, 50, 30),
        0.42: (36, 26, 36, 62),
        0.62: (38, 34, 46, 58),
        0.8: (26, 46, 44, 20),
        0.96: (12, 18, 30),
    },
    left_hand={0.45: (-18, -17), 0.7: ()},
    right_hand={0.1: (), 0.36: (35, 0, -25), 0.62: (35, 0, -25), 0.86: ()},
    left_foot={
        0.1: (),
        0.2: (0, 0, 0, 48),
        7 / 30: (0, 0, 0.008, 58),
        0.3: (0, -0.16, 0.25, 100),
        0.55: (0, -TRAVEL, 0.4, -40),
        0.7: (0, -TRAVEL, 0, -16),
        0.76: (0, -TRAVEL),
        LENGTH: (0, -TRAVEL),
    },
    right_foot={
        0.08: (),
        0.2: (0, 0, 0, 52),
        0.3: (0, -0.16, 0.35, 100),
        0.62: (0, -TRAVEL, 0.4, -40),
        22 / 30: (0, -TRAVEL, 0, -12),
        0.78: (0, -TRAVEL),
        LENGTH: (0, -TRAVEL),
    },
    left_leg={
        7 / 30: (0, 30, 14, 30, 3),
        0.3: (1, 46, 18, 42, 3),
        0.43: (1, 78, 66, 35, 6),
        0.55: (1, 100, 104, 15, 8),
        0.62: (1, 108, 112, 0, 8),
        0.7: (0, 108, 112, 0, 8),
    },
    right_leg={
        0.2: (0, 24, 36, 20, 3),
        0.28: (1, 26, 34, 40, 3),
        0.43: (1, 56, 80, 35, 6),
        0.55: (1, 88, 112, 15, 8),
        0.65: (1, 114, 116, -5, 8),
        22 / 30: (0, 120, 116, 0, 8),
    },
    contact={0.36: (), 13 / 30: (1,), 0.68: (1,), 0.76: ()},
    touches=[
        Touch(
            "Left",
            share={0.2: (), 11 / 30: (1,), 0.4: (1,), 0.54: ()},
            spot={0.2: (0.25, -1.15, 0.55), 11 / 30: (0.31, -1.515, 0.009)},
            fingers=(0.18, -1, 0),
            palm=(0, 0, -1),
            elbow=(1, 1.6, -0.8),
        )
    ],
    on_floor=False,
    pivots=True,
)
