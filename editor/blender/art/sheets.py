"""What each contact sheet shows: who wears what, in which pose, seen from where."""

from collections.abc import Sequence
from dataclasses import dataclass

from .clips import CLIPS
from .pose import Pose, turn
from .rig import SIDES, Skeleton
from .wardrobe import SHARED, SLOTS, names

_SLOTS = (*SLOTS, *SHARED)
SHEETS = ("body", *_SLOTS, "heads", "backs", "skirts", "outfits", "clips", "sprawl")
# The middle, width and height of the part to show, where it is not the whole figure.
CLOSE_UPS = {
    "hair": (1.59, 0.56, 0.48),
    "hat": (1.68, 0.62, 0.66),
    "eyes": (1.55, 0.36, 0.34),
    "face": (1.54, 0.36, 0.36),
    "heads": (1.63, 0.5, 0.54),
    "weapon": (0.95, 1.5, 2.0),
    "cloth": (1.12, 0.8, 0.72),
    "back": (1.25, 1.55, 1.2),
    "backs": (1.3, 1.25, 1.05),
    "pants": (0.54, 0.9, 1.08),
    "shoes": (0.19, 0.56, 0.42),
    "skirts": (0.8, 1.1, 1.75),
    "clips": (0.9, 1.6, 1.9),
}


@dataclass(frozen=True)
class Figure:
    items: Sequence[str]
    pose: Pose
    yaw: float


def figures(sheet: str, bones: Skeleton) -> list[list[Figure]]:
    """The rows of a sheet."""
    standing, running = _pose(bones, "idle", 0.13), _pose(bones, "run", 0.42)
    if sheet in _SLOTS:
        views = [(standing, -15), (standing, 75), (standing, 170)]
        if sheet in ("back", "weapon"):
            views.append((running, -130))
        return [[Figure([name], *view) for name in names(sheet)] for view in views]
    if sheet == "body":
        views = [(standing, 0), (standing, 90), (Pose(), 35), (standing, 180)]
        return [[Figure([], *view) for view in (*views, (running, 40))]]
    if sheet == "heads":
        return [
            [
                Figure([top, eyes, _pick("face", i + row)], standing, 35 - 20 * row)
                for i, top in enumerate((*names("hair"), *names("hat")))
            ]
            for row, eyes in enumerate(names("eyes"))
        ]
    if sheet == "backs":
        return [
            [
                Figure([back, top, "ponytail"], standing, (150, 100, 25)[i % 3])
                for i, top in enumerate(names("cloth"))
            ]
            for back in names("back")
        ]
    if sheet == "skirts":
        poses = [_pose(bones, "walk", 0), _pose(bones, "run", 0), running]
        poses += [_pose(bones, clip, 0.5) for clip in ("jump", "ride", "loot")]
        return [
            [Figure([*skirt, "sneakers"], pose, yaw) for pose in poses]
            for skirt in (["robe"], ["pleated_skirt", "t_shirt"])
            for yaw in (50, 160)
        ]
    if sheet == "clips":
        cells = [
            Figure(_outfit(i, 1), _pose(bones, clip, 0.4), (35, 145)[i % 2])
            for i, clip in enumerate(CLIPS)
        ]
        return [cells[i : i + 6] for i in range(0, len(cells), 6)]
    views = [(standing, 20), (running, -125)]
    if sheet == "sprawl":
        views = [(_sprawl(bones), -15), (_sprawl(bones), 165)]
    return [
        [Figure(_outfit(i, 2 * row), *view) for i in range(6)]
        for row, view in enumerate(views)
    ]


def _pose(bones: Skeleton, clip: str, phase: float) -> Pose:
    pose = CLIPS[clip].pose(bones, phase)
    # The hips stay where they are, which keeps a rider or a jumper in the cell.
    return Pose(rotations=pose.rotations)


def _pick(slot: str, index: int) -> str:
    return names(slot)[index % len(names(slot))]


def _outfit(index: int, shuffle: int) -> list[str]:
    slots = ("hair", "cloth", "pants", "shoes", "back", "eyes" if index % 2 else "face")
    outfit = {slot: _pick(slot, index + n * shuffle) for n, slot in enumerate(slots)}
    if outfit["cloth"] == "robe":
        del outfit["pants"]
    return list(outfit.values())


def _sprawl(bones: Skeleton) -> Pose:
    """Joints bent about as far as a ragdoll bends them."""
    pose = _pose(bones, "idle", 0)
    pose.rotations |= {
        "Spine": turn(18, 10),
        "Chest": turn(10, 8, 20),
        "Head": turn(-15, -15),
    }
    limbs = ((-55, 100, turn(-80, -20), 105), (20, 20, turn(25, 35), 30))
    for (side, sign), (arm, elbow, thigh, knee) in zip(SIDES, limbs, strict=True):
        pose.rotations |= {
            side + "Arm": turn(roll=sign * arm, yaw=-25),
            side + "ForeArm": turn(yaw=-sign * elbow),
            side + "UpLeg": thigh,
            side + "Leg": turn(knee),
            side + "Foot": turn(sign * 28),
        }
    return pose
