"""Crouching, still and on the move. The head is 0.45 m lower than in `idle`."""

from dataclasses import replace
from math import cos, sin, tau

from mathutils import Vector

from .gaits import pivot_shift, step, walk
from .pose import Pose, turn
from .rig import SIDES, Skeleton
from .shapes import X

# The feet keep the timing of `walk`, so that the two blend. They move at 0.9 m/s.
_SNEAK = replace(walk, front=0.27, back=0.27, lift=0.06, heel_strike=14, toe_off=40)


def _hunched(shift: Vector, nod: float, sway: float, twist: float) -> Pose:
    """Most of the lean is in the back, because an overlay tips with the hips."""
    pose = Pose(Vector((0, 0.11, -0.365)) + shift)
    pose.rotations = {
        "Hips": turn(16, -sway, -twist),
        "Spine": turn(16 + nod, sway, twist),
        "Chest": turn(12 + nod, sway * 0.5, twist * 0.8),
        "Neck": turn(-14 - nod, 0, -twist * 0.4),
        "Head": turn(-22 - nod, -sway * 0.5, -twist * 0.4),
    }
    return pose


def crouch(bones: Skeleton, phase: float) -> Pose:
    sway, breath = sin(tau * phase), sin(2 * tau * phase)
    pose = _hunched(Vector((0.01 * sway, 0, 0.003 * breath)), -0.7 * breath, sway, 10)
    glance = turn(yaw=7 * sin(tau * phase - 0.8))
    pose.rotations["Head"] = pose.rotations["Head"] @ glance
    # The left foot is flat and ahead. The right is behind, on its ball.
    feet = ((0.06, -0.1, 0, 8), (-0.06, 0.16, 32, -14))
    for (side, sign), (x, y, pitch, yaw) in zip(SIDES, feet, strict=True):
        pose.hang_arm(side, sign, 30 + breath, 36 + 5 * sign, 74 + 2 * breath)
        step(pose, bones, side, sign, Vector((x, y, 0)), pitch, yaw)
    return pose


def crouch_walk(bones: Skeleton, phase: float) -> Pose:
    support = sin(tau * (phase - 0.05))
    dip = cos(2 * tau * (phase - 0.08))
    shift = Vector((0.025 * support, 0, -0.011 * dip))
    pose = _hunched(shift, 0.8 * dip, 3 * support, 7 * cos(tau * phase))
    for side, sign in SIDES:
        own = (phase + (0 if sign > 0 else 0.5)) % 1
        swing, late = (-cos(tau * (own - lag)) for lag in (0.02, 0.1))
        pose.hang_arm(side, sign, 32, 34 + 11 * swing, 76 + 6 * late)
        shift, pitch = _SNEAK.foot(own)
        shift += X * sign * 0.04 + pivot_shift(bones, side, sign, pitch, sign * 4)
        step(pose, bones, side, sign, shift, pitch, sign * 4)
    return pose
