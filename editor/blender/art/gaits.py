"""Standing, walking and running: loops that are worked out from their phase."""

from dataclasses import dataclass, replace
from math import asin, cos, degrees, pi, sin, tau

from mathutils import Vector

from .curves import ease, lerp
from .layers import SOLE
from .pose import Pose, turn
from .rig import SIDES, Skeleton
from .shapes import X, Y, Z

# The back edge of the longest shoe's sole, which the foot lands on.
HEEL_Y = 0.085
TOE_LENGTH = 0.11
# Where the left foot stands in `idle`, from its place in the T-pose.
IDLE_FOOT = Vector((0.012, -0.015, 0))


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
    wing_sweep: float
    wing_beat: float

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
        pose.flap(phase, self.wing_sweep, self.wing_beat)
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
            step(pose, bones, side, sign, *self.foot(own))
        return pose

    def foot(self, phase: float) -> tuple[Vector, float]:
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


def step(
    pose: Pose,
    bones: Skeleton,
    side: str,
    sign: int,
    shift: Vector,
    pitch: float,
    yaw: float = 0,
) -> None:
    """Rolls the foot on its ball or its heel, so that no part dips under the floor."""
    foot = bones[side + "Foot"]
    pivot = foot.tail if pitch > 0 else Vector((foot.head.x, HEEL_Y, -SOLE))
    roll = pivot + turn(pitch) @ (foot.head - pivot) - foot.head
    ankle = foot.head + turn(yaw=yaw) @ roll + shift + Z * SOLE
    pose.plant_foot(bones, side, ankle, pitch, sign * 5 + yaw)
    # The toes straighten only as fast as the foot's height makes room for them.
    room = degrees(asin(min(abs(shift.z) / TOE_LENGTH, 1)))
    pose.rotations[side + "ToeBase"] = turn(-max(pitch - room, 0))


def pivot_shift(
    bones: Skeleton, side: str, sign: int, pitch: float, yaw: float
) -> Vector:
    """The shift for `step` that keeps the ball of a turning foot on one spot."""
    ball = bones[side + "Foot"].tail - bones[side + "Foot"].head
    tipped = turn(max(pitch, 0)) @ ball
    ankle = turn(yaw=yaw) @ (ball - tipped)
    moved = ankle + turn(yaw=sign * 5 + yaw) @ tipped
    return (turn(yaw=sign * 5) @ ball - moved).xy.to_3d()


def idle_arm(sign: int, phase: float) -> tuple[float, float, float]:
    """An arm's angles for `Pose.hang_arm`."""
    breath, glance = sin(2 * tau * phase), sin(tau * phase - 0.8)
    return 14.5 + 0.8 * breath, -2 + 1.5 * sign * glance, 16 + 2 * breath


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
    pose.flap(2 * phase, 18, 8)
    for side, sign in SIDES:
        pose.hang_arm(side, sign, *idle_arm(sign, phase))
        step(pose, bones, side, sign, IDLE_FOOT * sign, 0)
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
    wing_sweep=24,
    wing_beat=9,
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
    wing_sweep=27,
    wing_beat=16,
)

_backwards = replace(
    walk,
    front=0.27,
    back=0.39,
    heel_strike=12,
    toe_off=44,
    crouch=0.03,
    lean=1,
    twist=3,
    arm_swing=13,
    elbow=30,
)


def walk_back(bones: Skeleton, phase: float) -> Pose:
    """A walk in reverse, timed so that each foot is down when it is in `walk`."""
    pose = _backwards(bones, (walk.stance - phase) % 1)
    pose.flap(phase, _backwards.wing_sweep, _backwards.wing_beat)
    return pose


def run_back(bones: Skeleton, phase: float) -> Pose:
    gait = replace(run, lift=0.15, lean=0, twist=4, arm_swing=20, toe_off=48)
    return gait(bones, (run.stance - phase) % 1)


@dataclass(frozen=True)
class SideRun:
    """A run with the legs turned to one side, while the chest faces ahead."""

    way: int  # 1 is to the left.

    def __call__(self, bones: Skeleton, phase: float) -> Pose:
        gait = replace(run, lean=4, twist=4, arm_swing=18)
        pose = gait(bones, phase)
        for name, yaw in (("Hips", 60), ("Spine", -25), ("Chest", -25), ("Neck", -10)):
            pose.rotations[name] = turn(yaw=self.way * yaw) @ pose.rotations[name]
        for side, sign in SIDES:
            shift, pitch = gait.foot((phase + (0 if sign > 0 else 0.5)) % 1)
            rest = X * bones[side + "Foot"].head.x
            place = turn(yaw=self.way * 90) @ (shift + rest * 0.9)
            step(pose, bones, side, sign, place - rest, pitch, self.way * 75)
        return pose


@dataclass(frozen=True)
class Sidestep:
    """Steps across, with the hips facing forward so that an aimed weapon does too."""

    way: int  # 1 is to the left.

    def __call__(self, bones: Skeleton, phase: float) -> Pose:
        # 1 with the feet wide apart, and -1 with them crossed.
        apart = self.way * cos(tau * (phase - 0.05))
        late = self.way * cos(tau * (phase - 0.13))
        dip = cos(2 * tau * (phase - 0.06))
        twist = self.way * (3 - 4 * apart)
        pose = Pose(-Z * (0.06 + 0.02 * apart + 0.018 * dip))
        pose.rotations = {
            "Hips": turn(3, self.way * (1 + 2 * late), twist),
            "Spine": turn(2 + dip, self.way * (2 - 2 * late), -twist * 0.5),
            "Chest": turn(0.8 * dip, 0, -twist * 0.4),
            "Neck": turn(-2, -self.way, self.way * 3),
            "Head": turn(-2 - dip, -self.way, self.way * 5),
        }
        pose.flap(phase, walk.wing_sweep, walk.wing_beat)
        for side, sign in SIDES:
            leads = sign * self.way
            pose.hang_arm(side, sign, 23 + 3 * late, -leads * (4 - 7 * late), 34)
            own = (phase + (0 if sign > 0 else 0.5)) % 1
            ahead, height, pitch = self._foot(own)
            # The trailing foot crosses in front of the leading one.
            lane = 0.18 if leads > 0 else -0.15
            shift = Vector((sign * 0.06 + self.way * ahead, lane, height))
            step(pose, bones, side, sign, shift, pitch, self.way * 24 - sign * 5)
        return pose

    @staticmethod
    def _foot(phase: float) -> tuple[float, float, float]:
        """How far along its way the foot is, its height, and its pitch."""
        stance, travel = walk.stance, walk.front + walk.back
        if phase < stance:
            t = phase / stance
            return travel * (0.5 - t), 0, 24 * ease(t, 0.35, 0) + 30 * ease(t, 0.55, 1)
        t = (phase - stance) / (1 - stance)
        drift = travel * (1 - stance) / stance * t * (1 - t) * (1 - 2 * t)
        ahead = travel * (ease(t, 0, 1) - 0.5) - drift
        return ahead, 0.055 * sin(pi * t), lerp(30, 24, t)
