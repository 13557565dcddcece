"""The sprint: a run on the balls of the feet, with the heels kicked up and high knees."""

from math import cos, tau

from mathutils import Vector

from .gaits import Gait, pivot_shift, step
from .keys import sample
from .pose import Pose
from .rig import SIDES, Skeleton

# A leg that turns this fast sags between two frames, so the foot stands this much higher.
SAG = 0.005


class Sprint(Gait):
    """A `Gait` with its own path for the feet, and arms that pump."""

    def __call__(self, bones: Skeleton, phase: float) -> Pose:
        pose = super().__call__(bones, phase)
        for side, sign in SIDES:
            # The elbow opens as it drives back, and closes as the hand comes up.
            ahead = -sign * cos(tau * (phase + 0.1))
            late = -sign * cos(tau * (phase + 0.04))
            swing = self.arm_swing * ahead
            out = self.arm_out - 2 * ahead
            pose.hang_arm(side, sign, out, swing + 2, self.elbow + 10 * late)
            # The heel rises so far that a plain `step` would drag the ball sideways.
            shift, pitch = self.foot((phase + (0 if sign > 0 else 0.5)) % 1)
            shift += pivot_shift(bones, side, sign, pitch, 0)
            step(pose, bones, side, sign, shift, pitch)
        return pose

    def foot(self, phase: float) -> tuple[Vector, float]:
        # Back, up and pitch. No one arc both kicks the heel up and drives the knee.
        keys = {
            0: (-self.front, 0, 6),
            0.07: (0, 0, 6),
            0.15: (0, 0, 22),
            self.stance: (self.back, 0, self.toe_off),
            0.34: (0.66, 0.15, 92),
            0.5: (0.5, 0.42, 122),
            0.63: (0.19, 0.38, 92),
            0.76: (-0.22, 0.3, 38),
            0.89: (-0.41, 0.13, 0),
            1: (-self.front, 0, 6),
        }
        back, up, pitch = sample(keys, phase, 3)
        if phase <= self.stance:
            back = (self.front + self.back) * phase / self.stance - self.front
            return Vector((0, back, SAG)), pitch
        return Vector((0, back, up)), pitch


# At 16 frames a cycle, a foot is down for 4 and moves back at 5.5 m/s.
sprint = Sprint(
    stance=0.25,
    front=0.25,
    back=0.4833,
    # `Sprint.foot` has keys in place of these three.
    lift=0,
    lift_early=0,
    heel_strike=0,
    toe_off=60,
    crouch=0.05,
    bob=0.03,
    lowest=0.11,
    lean=25,
    twist=10,
    arm_out=28,
    arm_swing=58,
    elbow=90,
    wing_sweep=27,
    wing_beat=16,
)
