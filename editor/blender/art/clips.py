"""The lists of clips: those of our bodies, and those of the library. See docs/animation.md."""

from collections.abc import Callable
from dataclasses import dataclass

from . import blows, moves, reactions
from .acting import Act
from .crouching import crouch, crouch_walk
from .gaits import SideRun, Sidestep, idle, run, run_back, walk, walk_back
from .get_up import get_up_back, get_up_front
from .pose import Pose
from .rig import SIDES, Skeleton
from .roll import roll
from .sprint import sprint

FPS = 30
UPPER_BODY = frozenset(
    ["Spine", "Chest", "Neck", "Head"]
    + [
        side + bone
        for side, _ in SIDES
        for bone in ("Shoulder", "Arm", "ForeArm", "Hand")
    ]
)


@dataclass(frozen=True)
class Clip:
    pose: Callable[[Skeleton, float], Pose]  # From a phase, 0 to 1.
    frames: int
    loops: bool = True
    only: frozenset[str] | None = None  # An overlay leaves the other bones alone.

    def at(self, bones: Skeleton, frame: int) -> Pose:
        # A loop's last frame repeats its first.
        shown = frame % self.frames if self.loops else frame
        return self.pose(bones, shown / self.frames)


def _acted(act: Act, loops: bool = False, only: frozenset[str] | None = None) -> Clip:
    return Clip(act, round(act.length * FPS), loops, only)


# In the order they are exported.
CLIPS = {
    "idle": Clip(idle, 120),
    "walk": Clip(walk, 30),
    "run": Clip(run, 20),
    "walk_back": Clip(walk_back, 30),
    "walk_left": Clip(Sidestep(1), 30),
    "walk_right": Clip(Sidestep(-1), 30),
    "jump": _acted(moves.jump),
    "land": _acted(moves.land),
    "aim": _acted(moves.aim, loops=True, only=UPPER_BODY),
    "throw": _acted(moves.throw, only=UPPER_BODY),
    "ride": _acted(moves.ride, loops=True),
    "get_up_back": _acted(get_up_back),
    "get_up_front": _acted(get_up_front),
    "loot": _acted(moves.loot),
    "react_hair": _acted(reactions.react_hair),
    "react_cloth": _acted(reactions.react_cloth),
    "react_pants": _acted(reactions.react_pants),
    "react_shoes": _acted(reactions.react_shoes),
    "react_face": _acted(reactions.react_face),
    "react_back": _acted(reactions.react_back),
    "react_weapon": _acted(reactions.react_weapon),
}

LIBRARY = CLIPS | {
    "run_back": Clip(run_back, 20),
    "run_left": Clip(SideRun(1), 20),
    "run_right": Clip(SideRun(-1), 20),
    "fall": _acted(moves.fall, loops=True),
    "sprint": Clip(sprint, 16),
    "crouch": Clip(crouch, 90),
    "crouch_walk": Clip(crouch_walk, 30),
    "roll": _acted(roll),
    "sword_1": _acted(blows.sword_1),
    "sword_2": _acted(blows.sword_2),
    "sword_3": _acted(blows.sword_3),
    "punch": _acted(blows.punch),
    "aim_two_handed": _acted(moves.aim_two_handed, loops=True, only=UPPER_BODY),
}


def _flap(_: Skeleton, phase: float) -> Pose:
    pose = Pose()
    pose.flap(phase, 24, 14)
    return pose


# A pair of wings plays this on a body that has no wing bones.
WINGS = frozenset(side + bone for side, _ in SIDES for bone in ("Wing", "WingTip"))
WING_CLIPS = {"flap": Clip(_flap, 45, only=WINGS)}
