"""Keyframed clips. Every key is an offset from the first pose of `idle`.

Each part of the body has its own keys, so that one can trail another. A part starts
and ends at no offset, unless it has a key at that end of the clip.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mathutils import Matrix, Vector

from .curves import ease
from .gaits import IDLE_FOOT, idle, idle_arm, pivot_shift, step
from .keys import Keys, Values, sample
from .pose import Pose, hand_turn, turn
from .proportions import HIP
from .rig import SIDES, Skeleton, skin_weights
from .shapes import Z
from .skin import TRUNK

# Room for clothes between the skin and the floor.
CLOTHES = 0.02
KNEE_RADIUS = 0.075
# From the wrist to the middle of the palm: along the hand, and through it.
PALM_ALONG, PALM_THROUGH = 0.08, 0.045
WING_TIP_LAG = 0.07


@dataclass(frozen=True)
class Touch:
    """Lays a palm on a spot. Directions are the T-pose's if `bone` carries the spot."""

    side: str
    share: Keys  # 0 leaves the arm to its own keys, and 1 takes it over.
    spot: Keys
    fingers: Values
    palm: Values
    elbow: Values
    bone: str | None = None


@dataclass(frozen=True)
class Act:
    """Times are in seconds, angles in degrees and lengths in the doll's metres."""

    length: float
    hips: Keys = field(default_factory=dict)  # x, y, z
    # These three take pitch, roll and yaw, as `turn` does.
    pelvis: Keys = field(default_factory=dict)
    back: Keys = field(default_factory=dict)
    head: Keys = field(default_factory=dict)
    # Out, forward, elbow, outward twist, shrug.
    left_arm: Keys = field(default_factory=dict)
    right_arm: Keys = field(default_factory=dict)
    # Outward twist, towards the palm, towards the thumb.
    left_hand: Keys = field(default_factory=dict)
    right_hand: Keys = field(default_factory=dict)
    # x, y, z, pitch, yaw
    left_foot: Keys = field(default_factory=dict)
    right_foot: Keys = field(default_factory=dict)
    wings: Keys = field(default_factory=dict)  # Back, up, and the tips back.
    kneel: Keys = field(default_factory=dict)  # 1 holds the right knee on the floor.
    touches: Sequence[Touch] = ()
    on_floor: bool = True
    pivots: bool = False  # The feet turn on their balls, and not on their ankles.

    def __call__(self, bones: Skeleton, phase: float) -> Pose:
        time = phase * self.length
        pose = idle(bones, 0)
        self._trunk(pose, bones, time)
        self._legs(pose, bones, time)
        if (kneel := self._at(self.kneel, time, 1)[0]) > 0:
            pose.hips_shift += _onto_knee(pose, bones) * kneel
            self._legs(pose, bones, time)
        self._arms(pose, time)
        for touch in self.touches:
            self._touch(pose, bones, touch, time)
        self._wings(pose, time)
        return pose

    def _at(self, keys: Keys, time: float, size: int = 3) -> list[float]:
        padded = dict(keys)
        if min(keys, default=1) > 0:
            padded[0] = ()
        if max(padded) < self.length:
            padded[self.length] = ()
        return sample(padded, time, size)

    def _trunk(self, pose: Pose, bones: Skeleton, time: float) -> None:
        for name, keys, share in (
            ("Hips", self.pelvis, 1),
            ("Spine", self.back, 0.5),
            ("Chest", self.back, 0.5),
            ("Neck", self.head, 0.4),
            ("Head", self.head, 0.6),
        ):
            angles = (angle * share for angle in self._at(keys, time))
            pose.rotations[name] = turn(*angles) @ pose.rotations[name]
        pose.hips_shift += Vector(self._at(self.hips, time)) * _size(bones)
        if self.on_floor:
            pose.hips_shift.z += max(CLOTHES - _lowest(pose, bones), 0)

    def _legs(self, pose: Pose, bones: Skeleton, time: float) -> None:
        feet = (self.left_foot, self.right_foot)
        for (side, sign), keys in zip(SIDES, feet, strict=True):
            *offset, pitch, yaw = self._at(keys, time, 5)
            shift = IDLE_FOOT * sign + Vector(offset) * _size(bones)
            if self.pivots:
                shift += pivot_shift(bones, side, sign, pitch, yaw)
            step(pose, bones, side, sign, shift, pitch, yaw)

    def _arms(self, pose: Pose, time: float) -> None:
        arms = ((self.left_arm, self.left_hand), (self.right_arm, self.right_hand))
        for (side, sign), (arm, hand) in zip(SIDES, arms, strict=True):
            *offsets, twist, shrug = self._at(arm, time, 5)
            angles = (a + b for a, b in zip(idle_arm(sign, 0), offsets, strict=True))
            pose.hang_arm(side, sign, *angles)
            spin, curl, cock = self._at(hand, time)
            for name, extra in (
                ("Shoulder", turn(roll=-sign * shrug)),
                ("Arm", turn(roll=sign * shrug) @ turn(-twist)),
                ("Hand", turn(-spin) @ turn(0, sign * curl, -sign * cock)),
            ):
                pose.rotations[side + name] = pose.rotations[side + name] @ extra

    def _touch(self, pose: Pose, bones: Skeleton, touch: Touch, time: float) -> None:
        spot = Vector(sample(touch.spot, time, 3))
        if touch.bone is None:
            carrier, spot = Matrix(), spot * _size(bones)
        else:
            carrier, spot = pose.matrix(bones, touch.bone), bones.build.fit(spot)
        fingers, palm, elbow = (
            carrier.to_quaternion() @ Vector(way).normalized()
            for way in (touch.fingers, touch.palm, touch.elbow)
        )
        wrist = carrier @ spot - fingers * PALM_ALONG - palm * PALM_THROUGH
        hand = hand_turn(dict(SIDES)[touch.side], fingers, palm)
        [share] = self._at(touch.share, time, 1)
        arm = pose.reach(bones, touch.side, wrist, elbow, hand)
        pose.blend(arm, min(max(share, 0), 1))

    def _wings(self, pose: Pose, time: float) -> None:
        back, up, fold = self._at(self.wings, time)
        # The tips bend against the beat, and are straight again at either end.
        trail = Vector(self._at(self.wings, time - WING_TIP_LAG, 2))
        trail -= Vector((back, up))
        trail *= 0.8 * ease(time, 0, 0.1) * ease(time, self.length, self.length - 0.1)
        trail.x += fold
        for side, sign in SIDES:
            for name, (yaw, lift) in (("Wing", (back, up)), ("WingTip", trail)):
                extra = turn(0, -sign * lift, sign * yaw)
                pose.rotations[side + name] = pose.rotations[side + name] @ extra


def _size(bones: Skeleton) -> float:
    return float(bones["LeftUpLeg"].head.z / HIP)


def _lowest(pose: Pose, bones: Skeleton) -> float:
    """The height of the lowest skin down the middle of the trunk and head."""
    matrices = {name: pose.matrix(bones, name) for name in bones}
    heights = []
    for z, _, front, back, _ in TRUNK:
        for point in (Vector((0, -front, z)), Vector((0, back, z))):
            fitted = bones.build.fit(point)
            weights = skin_weights(point).items()
            heights.append(sum((matrices[n] @ fitted).z * w for n, w in weights))
    return float(min(heights))


def _onto_knee(pose: Pose, bones: Skeleton) -> Vector:
    """The shift of the hips that rests the right knee on the floor."""
    hip, knee, ankle = (
        pose.matrix(bones, name) @ bones[name].head
        for name in ("RightUpLeg", "RightLeg", "RightFoot")
    )
    drop = ankle.z - KNEE_RADIUS * _size(bones)
    ahead = (knee - ankle).xy.to_3d().normalized()
    rest = ankle + ahead * ((knee - ankle).length_squared - drop**2) ** 0.5 - Z * drop
    return rest + (hip - rest).normalized() * (hip - knee).length - hip
