"""The skeleton and the skin weights.

Names, spine, rolls and pose all differ from the doll's on purpose: the game must find
the bones by their roles.
"""

from math import cos, radians, sin

from art.curves import ease, lerp
from art.mesh import Weights, flip
from art.rig import Bone, hand_over
from mathutils import Vector

SIDES = (("_l", 1), ("_r", -1))
LEG_X = 0.108
SHOULDER = Vector((0.142, 0.02, 1.125))
# The arms hang in an A-pose.
DROOP = radians(40)
ALONG_ARM = Vector((cos(DROOP), 0, -sin(DROOP)))
ABOVE_ARM = Vector((sin(DROOP), 0, cos(DROOP)))
# Distances from the shoulder.
ELBOW, WRIST, FINGERTIP = 0.285, 0.555, 0.745
EAR_ROOT = Vector((0.172, 0.012, 1.366))
ALONG_EAR = Vector((0.94, 0.3, 0.14))
# Tailoring ignores skin on a second bone this far out, so hair does not wrap the ears.
EAR_BEND, EAR_TIP = 0.05, 0.185


def on_arm(along: float, back: float = 0, up: float = 0) -> Vector:
    """A point measured from the left shoulder, in the arm's own axes."""
    return SHOULDER + ALONG_ARM * along + ABOVE_ARM * up + Vector((0, back, 0))


def skeleton() -> dict[str, Bone]:
    """The bones by name, parents first."""
    bones = {"root": Bone(None, Vector(), Vector((0, 0.2, 0)))}

    def chain(parent: str, names: list[str], joints: list[Vector]) -> None:
        for i, name in enumerate(names):
            bones[name] = Bone(parent, joints[i], joints[i + 1])
            parent = name

    heights = (0.62, 0.72, 0.82, 0.92, 1.02, 1.175, 1.26, 1.55)
    backs = (0, 0, 0.005, 0.012, 0.02, 0.016, 0.004, 0.004)
    chain(
        "root",
        ["pelvis", "spine_01", "spine_02", "spine_03", "spine_04", "neck_01", "head"],
        [Vector((0, y, z)) for y, z in zip(backs, heights, strict=True)],
    )
    arm = [Vector((0.03, 0.02, 1.135)), *map(on_arm, (0, ELBOW, WRIST, FINGERTIP))]
    side_view = (
        (0, 0.585),
        (-0.012, 0.33),
        (0.015, 0.075),
        (-0.14, 0.02),
        (-0.25, 0.02),
    )
    leg = [Vector((LEG_X, y, z)) for y, z in side_view]
    ear = [EAR_ROOT + ALONG_EAR * along for along in (0, EAR_BEND, EAR_TIP)]
    for side, sign in SIDES:
        for parent, names, joints in (
            ("spine_04", ("clavicle", "upperarm", "lowerarm", "hand"), arm),
            ("pelvis", ("thigh", "calf", "foot", "ball"), leg),
            ("head", ("ear_01", "ear_02"), ear),
        ):
            placed = [joint if sign > 0 else flip(joint) for joint in joints]
            chain(parent, [name + side for name in names], placed)
    return bones


def roll(bone: str) -> float:
    """In radians. The two sides are half a turn apart, and not mirror images."""
    return radians({"_l": 60, "_r": -120}.get(bone[-2:], 90))


def skin_weights(point: Vector) -> Weights:
    side = "_l" if point.x > 0 else "_r"
    x, y, z = abs(point.x), point.y, point.z
    reach = Vector((x, y, z)) - SHOULDER
    along = reach.dot(ALONG_ARM)
    # The arm's share ends short of the flank, and widens to take in the fingers.
    radius = lerp(0.095, 0.19, ease(along, 0.3, 0.55))
    on_limb = ease((reach - ALONG_ARM * along).length, radius, radius - 0.04)
    if z < 0.68 and not on_limb:
        return _leg_weights(side, x, y, z)

    # The jaw line slopes: the chin is lower than the nape.
    skull = z - 0.15 * y
    return hand_over(
        {"pelvis": 1.0},
        ("spine_01", ease(z, 0.68, 0.79)),
        ("spine_02", ease(z, 0.76, 0.89)),
        ("spine_03", ease(z, 0.86, 0.99)),
        ("spine_04", ease(z, 0.96, 1.08)),
        ("clavicle" + side, ease(x, 0.035, 0.12) * ease(z, 1.03, 1.15) * 0.8),
        ("upperarm" + side, ease(along, -0.055, 0.05) * on_limb),
        ("lowerarm" + side, ease(along, ELBOW - 0.045, ELBOW + 0.045) * on_limb),
        ("hand" + side, ease(along, WRIST - 0.03, WRIST + 0.03) * on_limb),
        ("neck_01", ease(z, 1.17, 1.215) * ease(x, 0.11, 0.07)),
        ("head", ease(skull, 1.21, 1.25)),
    )


def ear_weights(point: Vector) -> Weights:
    side = "_l" if point.x > 0 else "_r"
    along = (Vector((abs(point.x), point.y, point.z)) - EAR_ROOT).dot(ALONG_EAR)
    return {"ear_02" + side if along > EAR_BEND / 2 else "head": 1.0}


def _leg_weights(side: str, x: float, y: float, z: float) -> Weights:
    # The belly hangs in front of the thighs, and must not swing with them.
    thigh = ease(z, 0.68, 0.44) * lerp(1, 0.3, ease(y, -0.08, -0.18) * (z > 0.4))
    if z > 0.49:
        thigh *= lerp(0.6, 1, ease(x, 0, 0.09))
    if x < 1e-4:
        return {"pelvis": 1 - thigh, "thigh_l": thigh / 2, "thigh_r": thigh / 2}
    return hand_over(
        {"pelvis": 1.0},
        ("thigh" + side, thigh),
        ("calf" + side, ease(z, 0.39, 0.27)),
        ("foot" + side, ease(z, 0.125, 0.055)),
        ("ball" + side, ease(y, -0.1, -0.18) * (z < 0.1)),
    )
