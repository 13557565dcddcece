"""A blow: an `Act` whose right arm swings in one plane.

The thumb and the knuckles stay in that plane, so a sword cuts with its edge.
"""

from dataclasses import dataclass, field
from math import cos, radians

from mathutils import Quaternion

from .acting import Act
from .curves import ease
from .keys import Keys, sample
from .pose import Pose, hand_turn, turn
from .rig import Skeleton
from .shapes import X, Y

# Seconds to leave the arm's pose in `idle`, and to come back to it.
BLEND = 0.1
# The values of `Blow.swing` that are nearest to that pose.
HANGING = (-86, 16, 0, -14)


@dataclass(frozen=True)
class Blow(Act):
    """The swing is in the world's axes, so the trunk's turn does not spoil the aim."""

    # Roll and yaw, as `turn` takes them. With neither, the swing is straight down.
    plane: Keys = field(default_factory=dict)
    # The line from shoulder to wrist, up from ahead; the elbow's bend; the wrist's bend
    # towards the thumb; the line's angle out of the plane, towards the palm; and the
    # elbow's swivel outwards.
    swing: Keys = field(default_factory=dict)
    pivots: bool = True

    def __call__(self, bones: Skeleton, phase: float) -> Pose:
        time = phase * self.length
        pose = super().__call__(bones, phase)
        share = ease(time, 0, BLEND) * ease(time, self.length, self.length - BLEND)
        pose.blend(self._swung_arm(pose, bones, time), share)
        return pose

    def _swung_arm(
        self, pose: Pose, bones: Skeleton, time: float
    ) -> dict[str, Quaternion]:
        keys = {0: HANGING, **self.swing, self.length: HANGING}
        angle, bend, cock, aside, swivel = sample(keys, time, 5)
        plane = turn(0, *self._at(self.plane, time, 2))
        line = plane @ turn(-angle) @ turn(yaw=aside)

        shoulder = bones["RightArm"].head
        reach = (bones["RightHand"].head - shoulder).length * cos(radians(bend / 2))
        wrist = pose.matrix(bones, "RightShoulder") @ shoulder - line @ Y * reach
        elbow = line @ turn(roll=90 + swivel) @ X
        knuckles = line @ turn(-bend / 2 - cock)
        hand = hand_turn(-1, knuckles @ -Y, knuckles @ X)
        return pose.reach(bones, "Right", wrist, elbow, hand)
