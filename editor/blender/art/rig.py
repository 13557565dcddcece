"""The skeleton, and how much each bone moves a point of the skin."""

from collections.abc import Sequence
from dataclasses import dataclass

from mathutils import Vector

from .chains import Chain
from .curves import ease, lerp
from .mesh import Weights, flip, mix
from .physique import ARM_Z
from .proportions import Proportions

SIDES = (("Left", 1), ("Right", -1))
LEG_X = 0.092

# Chains of bones: the parent, the names, and the joints from root to tip.
_SPINE = (
    None,
    ("Hips", "Spine", "Chest", "Neck", "Head"),
    [(0, 0, z) for z in (0.89, 1.0, 1.13, 1.35, 1.425, 1.7)],
)
_ARM = (
    "Chest",
    ("Shoulder", "Arm", "ForeArm", "Hand"),
    [(x, 0, ARM_Z) for x in (0.035, 0.165, 0.41, 0.63, 0.79)],
)
_LEG = (
    "Hips",
    ("UpLeg", "Leg", "Foot", "ToeBase"),
    [
        (LEG_X, y, z)
        for y, z in (
            (0, 0.85),
            (-0.008, 0.475),
            (0.015, 0.085),
            (-0.1, 0.02),
            (-0.175, 0.02),
        )
    ],
)
# Only a worn pair of wings has weights on these.
_WING = (
    "Chest",
    ("Wing", "WingTip"),
    [(0.035, 0.11, 1.22), (0.29, 0.17, 1.29), (0.555, 0.23, 1.36)],
)


@dataclass(frozen=True)
class Bone:
    parent: str | None
    head: Vector
    tail: Vector


class Skeleton(dict[str, Bone]):
    """A build's bones by name, parents first."""

    def __init__(self, build: Proportions) -> None:
        super().__init__()
        self.build = build


def skeleton(build: Proportions, own: Sequence[Chain] = ()) -> Skeleton:
    """With the chains that an item has of its `own`."""
    bones = Skeleton(build)
    chains = [
        ("", _SPINE),
        *((side, limb) for limb in (_ARM, _LEG, _WING) for side, _ in SIDES),
    ]
    for side, (parent, names, coordinates) in chains:
        joints = [build.fit(Vector(xyz)) for xyz in coordinates]
        if side == "Right":
            joints = [flip(joint) for joint in joints]
        for i, name in enumerate(names):
            bones[side + name] = Bone(parent, joints[i], joints[i + 1])
            parent = side + name
    for chain in own:
        parent, joints = chain.parent, [build.fit(joint) for joint in chain.joints]
        for i, name in enumerate(chain.bones()):
            bones[name] = Bone(parent, joints[i], joints[i + 1])
            parent = name
    return bones


def hand_over(weights: Weights, *steps: tuple[str, float]) -> Weights:
    """Each bone in turn takes its share of the point from those before it."""
    for bone, share in steps:
        weights = mix((weights, 1 - share), ({bone: 1.0}, share))
    return weights


def skin_weights(point: Vector) -> Weights:
    x, y, z = abs(point.x), point.y, point.z
    side = "Left" if point.x > 0 else "Right"
    if z < 0.93:
        return _leg_weights(side, x, y, z)

    # The jaw line slopes: the chin is lower than the nape.
    skull = z - 0.3 * y
    above_armpit = max(ease(z, 1.16, 1.26), ease(x, 0.17, 0.19)) * (z > 1.1)
    return hand_over(
        {"Hips": 1.0},
        ("Spine", ease(z, 0.93, 1.06)),
        ("Chest", ease(z, 1.05, 1.19)),
        (side + "Shoulder", ease(x, 0.04, 0.15) * ease(z, 1.19, 1.33) * 0.8),
        (side + "Arm", ease(x, 0.11, 0.215) * above_armpit),
        (side + "ForeArm", ease(x, 0.36, 0.46)),
        (side + "Hand", ease(x, 0.6, 0.66)),
        ("Neck", ease(z, 1.345, 1.395) * ease(x, 0.11, 0.06)),
        ("Head", ease(skull, 1.385, 1.425) * (x < 0.2)),
    )


def _leg_weights(side: str, x: float, y: float, z: float) -> Weights:
    thigh = ease(z, 0.93, 0.75)
    if z > 0.76:
        thigh *= lerp(0.6, 1, ease(x, 0, 0.08))
    if x < 1e-4:
        return {"Hips": 1 - thigh, "LeftUpLeg": thigh / 2, "RightUpLeg": thigh / 2}
    return hand_over(
        {"Hips": 1.0},
        (side + "UpLeg", thigh),
        (side + "Leg", ease(z, 0.545, 0.405)),
        (side + "Foot", ease(z, 0.14, 0.06)),
        (side + "ToeBase", ease(y, -0.065, -0.135) * (z < 0.1)),
    )
