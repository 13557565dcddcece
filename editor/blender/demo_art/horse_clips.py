"""The horse's loops. Each is a function from a phase, 0 to 1, to a stance."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import acos, atan2, cos, degrees, pi, sin, sqrt, tau

from art.curves import ease, lerp
from art.pose import turn
from art.shapes import Y, Z
from mathutils import Quaternion, Vector

from .horse_rig import JOINTS, PARTS

# A galloping hoof is down for an eighth of a second, so it needs many keys.
FPS = 60
HOOVES = ("LeftHind", "LeftFore", "RightHind", "RightFore")


@dataclass
class Stance:
    """Each bone's rotation and shift from rest, in its parent's axes."""

    rotations: dict[str, Quaternion] = field(default_factory=dict)
    shifts: dict[str, Vector] = field(default_factory=dict)

    def plant(self, leg: str, step: Vector, pitch: float) -> None:
        """Moves a hoof by `step` from rest, and tips it. The body must be posed."""
        top, knee, fetlock = (JOINTS[leg + part][1] for part in PARTS)
        pivot, body = JOINTS["Body"][1], self.rotations["Body"]
        hoof = fetlock + step
        # The top of the leg slides up and down in the body, as a shoulder blade does.
        # That keeps a leg straight while it bears weight.
        carried = pivot + self.shifts["Body"] + body @ (top - pivot)
        length = (top - fetlock).length
        upright = sqrt(max(length**2 - (hoof.y - carried.y) ** 2, 0))
        height = lerp(fetlock.z + upright, carried.z, ease(step.z, 0, 0.2))
        start = Vector((top.x, carried.y, min(height, hoof.z + upright)))
        self.shifts[leg + "Upper"] = body.inverted() @ (start - carried)

        a, b, reach = (knee - top).length, (fetlock - knee).length, hoof - start
        cosine = (a * a + reach.length_squared - b * b) / (2 * a * reach.length)
        bend = degrees(acos(min(cosine, 1))) * (1 if "Hind" in leg else -1)
        upper = turn(_swing(reach) + bend - _swing(knee - top))
        lower = turn(_swing(reach - upper @ (knee - top)) - _swing(fetlock - knee))
        self.rotations |= {
            leg + "Upper": body.inverted() @ upper,
            leg + "Lower": upper.inverted() @ lower,
            leg + "Hoof": lower.inverted() @ turn(pitch),
        }


def _swing(limb: Vector) -> float:
    """Degrees back from hanging straight down."""
    return degrees(atan2(limb.y, -limb.z))


@dataclass(frozen=True)
class Gait:
    """Lengths are in metres and angles in degrees."""

    speed: float
    frames: int
    stance: float  # The share of the cycle that a hoof is on the ground.
    landings: tuple[float, float, float, float]  # The phase for each of `HOOVES`.
    spread: float  # Keeps the fore and hind hooves from meeting.
    lift: float
    curl: float
    beats: int  # How often the body rises in a cycle.
    crouch: float
    bob: float
    rock: float
    neck: float
    tail: float

    def __call__(self, phase: float) -> Stance:
        def wave(lag: float) -> float:
            return cos(tau * (self.beats * phase - lag))

        sway = sin(tau * phase)
        stance = Stance(
            {
                "Body": turn(self.rock * wave(0.55)),
                "Neck": turn(self.neck + (3 + self.rock) * wave(0.45)),
                "Head": turn(-self.neck * 0.9 - 3 * wave(0.55)),
                "Tail": turn(self.tail + (2 + self.rock) * wave(0.1), 0, 8 * sway),
                "TailTip": turn(self.tail * 0.3 + 3 * self.rock * wave(0.3), 7 * sway),
                "LeftEar": turn(-self.neck + 5 * wave(0.7)),
                "RightEar": turn(-self.neck + 5 * wave(0.75)),
            },
            {"Body": Z * (self.bob * wave(0.87) - self.crouch)},
        )
        for leg, landing in zip(HOOVES, self.landings, strict=True):
            step, pitch = self._hoof((phase - landing) % 1)
            step.y += self.spread if "Hind" in leg else -self.spread
            stance.plant(leg, step, pitch)
        return stance

    def _hoof(self, phase: float) -> tuple[Vector, float]:
        stride = self.speed * self.frames / FPS
        travel = stride * self.stance
        if phase < self.stance:
            return Y * (stride * phase - travel / 2), 0
        t = (phase - self.stance) / (1 - self.stance)
        # Leaving and landing while moving backwards avoids a jerk at either end.
        drift = min(stride - travel, 1.0) * t * (1 - t) * (1 - 2 * t)
        y = travel * (0.5 - ease(t, 0, 1)) + drift
        up = sin(pi * t)
        return Y * y + Z * self.lift * up**0.8, self.curl * up * ease(t, 1, 0.3)


def idle(phase: float) -> Stance:
    breath = sin(2 * tau * phase)

    def flick(at: float) -> float:
        return ease(phase, at, at + 0.03) * ease(phase, at + 0.12, at + 0.05)

    stance = Stance(
        {
            "Body": turn(0.4 * breath),
            "Neck": turn(2 - 3 * cos(tau * phase), 0, 5 * sin(tau * phase)),
            "Head": turn(1.5 * breath, 0, 6 * sin(tau * phase - 0.6)),
            "Tail": turn(0, 0, 18 * breath),
            "TailTip": turn(0, -16 * sin(2 * tau * phase - 1)),
            "LeftEar": turn(-25 * flick(0.2), 20 * flick(0.2)),
            "RightEar": turn(-25 * flick(0.65), -20 * flick(0.65)),
        },
        {"Body": Z * 0.006 * breath},
    )
    for leg in HOOVES:
        stance.plant(leg, Vector(), 0)
    return stance


walk = Gait(
    speed=1.6,
    frames=46,
    stance=0.54,
    landings=(0, 0.25, 0.5, 0.75),
    spread=0,
    lift=0.11,
    curl=45,
    beats=2,
    crouch=0.025,
    bob=0.01,
    rock=0.8,
    neck=6,
    tail=8,
)
gallop = Gait(
    speed=7,
    frames=30,
    stance=7 / 30,
    landings=(0, 10 / 30, 4 / 30, 14 / 30),
    spread=0.08,
    lift=0.3,
    curl=95,
    beats=1,
    crouch=0.04,
    bob=0.05,
    rock=5,
    neck=18,
    tail=48,
)

# Each clip, with its length in frames.
CLIPS: dict[str, tuple[Callable[[float], Stance], int]] = {
    "idle": (idle, 4 * FPS),
    "walk": (walk, walk.frames),
    "gallop": (gallop, gallop.frames),
}
