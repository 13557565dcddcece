"""The looping clips. Each is a function from a phase, 0 to 1, to a pose."""

from collections.abc import Callable
from dataclasses import dataclass
from math import asin, cos, degrees, pi, sin, tau

from mathutils import Vector

from .curves import ease, lerp
from .layers import SOLE
from .pose import Pose, turn
from .rig import SIDES, Skeleton
from .shapes import X, Y, Z

FPS = 30
# The back edge of the longest shoe's sole, which the foot lands on.
HEEL_Y = 0.085
TOE_LENGTH = 0.11


@dataclass(frozen=True)
class Gait:
    """Lengths are in metres and angles in degrees."""

    stance: float  # The share of the cycle that a foot is on the floor.
    front: float  # How far ahead the foot lands,
    back: float  # and how far behind it leaves.
    lift: float
    lift_early: float  # Above 0, the heel kicks up behind.
    heel_strike: float
    toe_off: float
    crouch: float
    bob: float
    lowest: float  # The phase at which the hips are lowest.
    lean: float
    twist: float
    arm_out: float
    arm_swing: float
    elbow: float

    def __call__(self, bones: Skeleton, phase: float) -> Pose:
        stride = cos(tau * phase)
        support = sin(tau * (phase + 0.25 - self.stance / 2))
        dip = cos(2 * tau * (phase - self.lowest))
        pose = Pose(X * 0.014 * support - Z * (self.crouch + self.bob * dip))
        pose.rotations = {
            "Hips": turn(self.lean * 0.6, -3 * support, -self.twist * stride),
            "Spine": turn(self.lean * 0.4 + dip, 2.5 * support, self.twist * stride),
            "Chest": turn(0.8 * dip, 1.2 * support, self.twist * stride),
            "Neck": turn(-self.lean * 0.3, 0, -self.twist * 0.5 * stride),
            "Head": turn(
                -self.lean * 0.4 - dip, -0.7 * support, -self.twist * 0.4 * stride
            ),
        }
        for side, sign in SIDES:
            own = (phase + (0 if sign > 0 else 0.5)) % 1
            swing = -cos(tau * (own + self.lift_early * 0.12 - 0.02))
            # The forearm trails the upper arm a little.
            elbow = self.elbow - 11 * cos(tau * (own - 0.08))
            pose.hang_arm(
                side,
                sign,
                self.arm_out,
                self.arm_swing * swing - self.elbow * 0.12,
                elbow,
            )
            _step(pose, bones, side, sign, *self._foot(own))
        return pose

    def _foot(self, phase: float) -> tuple[Vector, float]:
        """The foot's shift from rest, and its pitch."""
        travel = self.front + self.back
        if phase < self.stance:
            t = phase / self.stance
            pitch = self.toe_off * ease(t, 0.55, 1.3) / ease(1, 0.55, 1.3)
            pitch -= self.heel_strike * ease(t, 0.22, 0)
            return Y * (travel * t - self.front), pitch
        t = (phase - self.stance) / (1 - self.stance)
        # Leaving and landing while moving backwards avoids a jerk at either end.
        drift = min(travel * (1 - self.stance) / self.stance, 0.6)
        y = lerp(self.back, -self.front, ease(t, 0, 1)) + drift * t * (1 - t) * (
            1 - 2 * t
        )
        arc = sin(pi * t)
        z = self.lift * arc * lerp(1, arc, 0.4) * (1 + self.lift_early * (1 - 2 * t))
        pitch = lerp(
            self.toe_off, -self.heel_strike, ease(t, 0.15, 0.95)
        ) + self.lift * 110 * arc * (1 - t)
        return Y * y + Z * z, pitch


def _step(
    pose: Pose,
    bones: Skeleton,
    side: str,
    sign: int,
    shift: Vector,
    pitch: float,
) -> None:
    """Rolls the foot on its ball or its heel, so that no part dips under the floor."""
    foot = bones[side + "Foot"]
    pivot = foot.tail if pitch > 0 else Vector((foot.head.x, HEEL_Y, -SOLE))
    ankle = pivot + turn(pitch) @ (foot.head - pivot) + shift + Z * SOLE
    pose.plant_foot(bones, side, ankle, pitch, sign * 5)
    # The toes straighten only as fast as the foot's height makes room for them.
    room = degrees(asin(min(shift.z / TOE_LENGTH, 1)))
    pose.rotations[side + "ToeBase"] = turn(-max(pitch - room, 0))


def idle(bones: Skeleton, phase: float) -> Pose:
    sway, breath = sin(tau * phase), sin(2 * tau * phase)
    glance = sin(tau * phase - 0.8)
    pose = Pose(X * 0.013 * sway - Z * (0.0035 - 0.001 * breath))
    pose.rotations = {
        "Hips": turn(1, -1.2 * sway, 1.5 * sway),
        "Spine": turn(-0.5 * breath, 1.2 * sway),
        "Chest": turn(-1 - 1.2 * breath, 1.0 * sway, -1.5 * sway),
        "Neck": turn(2 + 0.7 * breath, 0, 2 * glance),
        "Head": turn(-2 + 0.6 * breath, -1.5 * glance, 4 * glance),
    }
    for side, sign in SIDES:
        pose.hang_arm(
            side, sign, 14.5 + 0.8 * breath, -2 + 1.5 * sign * glance, 16 + 2 * breath
        )
        _step(pose, bones, side, sign, Vector((sign * 0.012, -sign * 0.015, 0)), 0)
    return pose


walk = Gait(
    stance=0.6,
    front=0.285,
    back=0.375,
    lift=0.045,
    lift_early=0.0,
    heel_strike=18,
    toe_off=46,
    crouch=0.019,
    bob=0.012,
    lowest=0.01,
    lean=3,
    twist=5,
    arm_out=16,
    arm_swing=21,
    elbow=22,
)
run = Gait(
    stance=0.32,
    front=0.25,
    back=0.39,
    lift=0.23,
    lift_early=0.5,
    heel_strike=8,
    toe_off=58,
    crouch=0.046,
    bob=0.032,
    lowest=0.14,
    lean=12,
    twist=8,
    arm_out=21,
    arm_swing=35,
    elbow=92,
)

Clip = Callable[[Skeleton, float], Pose]
# Each clip with its length in frames, in the order they are exported.
CLIPS: dict[str, tuple[Clip, int]] = {
    "idle": (idle, 120),
    "walk": (walk, 30),
    "run": (run, 20),
}
