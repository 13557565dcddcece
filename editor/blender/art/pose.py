"""Poses, and the two-bone solver that plants the feet."""

from dataclasses import dataclass, field
from math import acos, radians

from mathutils import Euler, Matrix, Quaternion, Vector

from .rig import Skeleton
from .shapes import X


def turn(pitch: float = 0, roll: float = 0, yaw: float = 0) -> Quaternion:
    """Degrees about X (leans forward), Y (leans left) and Z (turns left)."""
    return Euler((radians(pitch), radians(roll), radians(yaw))).to_quaternion()


@dataclass
class Pose:
    """Rotations from the T-pose, in the armature's axes, each on top of its parent's."""

    hips_shift: Vector = field(default_factory=Vector)
    rotations: dict[str, Quaternion] = field(default_factory=dict)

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


def _frame(along: Vector, hinge: Vector) -> Quaternion:
    y = along.normalized()
    z = hinge.cross(y).normalized()
    return Matrix((y.cross(z), y, z)).transposed().to_quaternion()
