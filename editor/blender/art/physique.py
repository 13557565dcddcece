"""Reshapes the modelled figure: each physique moves a point of skin, cloth or bone."""

from math import copysign

from mathutils import Vector

from .curves import ease, ramp

ARM_Z = 1.288

# Factors by height. All end at 1, so that the skull still takes the shared hats.
WIDTH = (
    (0.1, 1.22),
    (0.335, 1.3),
    (0.885, 1.3),
    (1.0, 1.47),
    (1.06, 1.52),
    (1.228, 1.46),
    (1.338, 1.42),
    (1.38, 1.52),
    (1.415, 1.5),
    (1.425, 1.34),
    (1.467, 1.12),
    (1.54, 1.0),
)
FRONT = (
    (0.1, 1.06),
    (0.335, 1.28),
    (0.8, 1.32),
    (0.94, 1.6),
    (1.0, 1.78),
    (1.06, 1.76),
    (1.125, 1.52),
    (1.228, 1.4),
    (1.38, 1.38),
    (1.425, 1.12),
    (1.5, 1.0),
)
BACK = (
    (0.1, 1.06),
    (0.335, 1.32),
    (0.885, 1.22),
    (1.0, 1.36),
    (1.306, 1.42),
    (1.38, 1.36),
    (1.45, 1.0),
)
# Metres up, by height: high shoulders that slope into a short neck.
RISE = ((1.2, 0.0), (ARM_Z, 0.01), (1.36, 0.042), (1.4, 0.03))
# By distance from the middle: the arm's girth, and metres outwards.
GIRTH = ((0.19, 1.42), (0.27, 1.54), (0.41, 1.38), (0.48, 1.48), (0.63, 1.16))
REACH = ((0.0, 0.0), (0.165, 0.074), (0.63, 0.11), (0.8, 0.127))


def slight(point: Vector) -> Vector:
    """The figure as it is modelled."""
    return point


def heavy(point: Vector) -> Vector:
    """A barrel chest, a belly, thick limbs, a bull neck and a square jaw."""
    x, y, z = point
    # The jaw line slopes: the chin is lower than the nape.
    level = z - 0.3 * y * ease(z, 1.3, 1.38)
    # What stands far off the body, such as a ponytail, is shifted but not stretched.
    near = min(max(y, -0.16), 0.14)
    trunk = Vector(
        (
            x * ramp(level, *WIDTH),
            y + near * (ramp(level, *(FRONT if y < 0 else BACK)) - 1),
            z + ramp(z, *RISE),
        )
    )
    girth = ramp(abs(x), *GIRTH)
    arm = Vector(
        (
            x + copysign(ramp(abs(x), *REACH), x),
            y * girth,
            # The build's longer torso adds the rest of the arm's height.
            ARM_Z + ramp(ARM_Z, *RISE) + (z - ARM_Z) * girth * 0.92,
        )
    )
    on_arm = ease(abs(x), 0.13, 0.19) * ease(z, 1.1, 1.19) * ease(z, 1.43, 1.39)
    return trunk.lerp(arm, on_arm)
