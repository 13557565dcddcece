"""Poses, and the two-bone solvers that place the feet and hands."""

from dataclasses import dataclass, field
from math import acos, radians, sin, tau

from mathutils import Euler, Matrix, Quaternion, Vector

from .rig import SIDES, Skeleton
from .shapes import X, Y, Z


def turn(pitch: float = 0, roll: float = 0, yaw: float = 0) -> Quaternion:
    """Degrees about X (leans forward), Y (leans left) and Z (turns left)."""
    return Euler((radians(pitch), radians(roll), radians(yaw))).to_quaternion()


@dataclass
class Pose:
    """Rotations from the T-pose, in the armature's axes, each on top of its parent's."""

    hips_shift: Vector = field(default_factory=Vector)
    rotations: dict[str, Quaternion] = field(default_factory=dict)

    def matrix(self, bones: Skeleton, name: str) -> Matrix:
        """Takes a point that a bone carries from the T-pose to this pose."""
        bone = bones[name]
        rotation = self.rotations.get(name, turn()).to_matrix().to_4x4()
        own = Matrix.Translation(bone.head) @ rotation @ Matrix.Translation(-bone.head)
        if bone.parent is None:
            return Matrix.Translation(self.hips_shift) @ own
        return self.matrix(bones, bone.parent) @ own

    def blend(self, rotations: dict[str, Quaternion], share: float) -> None:
        """Turns these bones `share` of the way to their new rotations."""
        for name, rotation in rotations.items():
            self.rotations[name] = self.rotations[name].slerp(rotation, share)

    def flap(self, phase: float, sweep: float, beat: float) -> None:
        """Beats the wings `beat` degrees each way about `sweep` degrees back."""
        for side, sign in SIDES:
            # The tips trail the roots.
            root, tip = (beat * sin(tau * (phase - lag)) for lag in (0, 0.14))
            # Raised much above their rest, the wings would cross behind the head.
            lift = (root - beat * 0.6) * 0.45
            self.rotations |= {
                side + "Wing": turn(0, -sign * lift, sign * (sweep + root)),
                side + "WingTip": turn(0, -sign * tip * 0.3, sign * tip * 0.7),
            }

    def hang_arm(
        self, side: str, sign: int, out: float, swing: float, elbow: float
    ) -> None:
        """Lowers an arm to `out` degrees from the body and swings it forward."""
        droop = 7
        self.rotations |= {
            side + "Shoulder": turn(roll=sign * droop, yaw=-sign * swing * 0.12),
            side + "Arm": turn(roll=-sign * droop)
            @ turn(-swing)
            @ turn(roll=sign * (90 - out)),
            side + "ForeArm": turn(yaw=-sign * elbow),
            side + "Hand": turn(roll=sign * 8),
        }

    def plant_foot(
        self, bones: Skeleton, side: str, ankle: Vector, pitch: float, yaw: float
    ) -> None:
        """Reaches for `ankle` with the knee as a hinge that points along the foot."""
        root, hips = bones["Hips"].head, self.rotations["Hips"]
        upper, lower = bones[side + "UpLeg"], bones[side + "Leg"]
        thigh, shin = upper.tail - upper.head, lower.tail - lower.head
        reach = ankle - (root + self.hips_shift + hips @ (upper.head - root))

        a, b = thigh.length, shin.length
        cosine = (reach.length_squared - a * a - b * b) / (2 * a * b)
        knee = Quaternion(X, max(acos(min(cosine, 1)) - thigh.angle(shin), 0))
        leg = (
            _frame(reach, turn(yaw=yaw) @ X) @ _frame(thigh + knee @ shin, X).inverted()
        )
        self.rotations |= {
            side + "UpLeg": hips.inverted() @ leg,
            side + "Leg": knee,
            side + "Foot": (leg @ knee).inverted() @ turn(pitch, yaw=yaw),
        }

    def reach(
        self, bones: Skeleton, side: str, wrist: Vector, elbow: Vector, hand: Quaternion
    ) -> dict[str, Quaternion]:
        """The rotations that put the wrist there, with the elbow pointing that way."""
        upper, lower = bones[side + "Arm"], bones[side + "ForeArm"]
        arm, forearm = upper.tail - upper.head, lower.tail - lower.head
        shoulder = self.matrix(bones, side + "Shoulder")
        reach = wrist - shoulder @ upper.head

        a, b = arm.length, forearm.length
        cosine = (reach.length_squared - a * a - b * b) / (2 * a * b)
        bend = Quaternion(Y.cross(arm).normalized(), acos(min(max(cosine, -1), 1)))
        whole = _frame(reach, elbow) @ _frame(arm + bend @ forearm, Y).inverted()
        return {
            side + "Arm": shoulder.to_quaternion().inverted() @ whole,
            side + "ForeArm": bend,
            side + "Hand": (whole @ bend).inverted() @ hand,
        }


def hand_turn(sign: int, fingers: Vector, palm: Vector) -> Quaternion:
    """Turns a hand from the T-pose, so that its fingers and palm face those ways."""
    return _frame(fingers, palm) @ _frame(X * sign, -Z).inverted()


def _frame(along: Vector, hinge: Vector) -> Quaternion:
    y = along.normalized()
    z = hinge.cross(y).normalized()
    return Matrix((y.cross(z), y, z)).transposed().to_quaternion()
