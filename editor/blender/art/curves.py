"""Small functions that shape one number by another."""

from itertools import pairwise
from math import copysign, cos, sin


def lerp(a: float, b: float, t: float) -> float:
    return a + (b - a) * t


def ease(x: float, start: float, end: float) -> float:
    """Goes smoothly from 0 at `start` to 1 at `end`; either may be the larger."""
    t = min(max((x - start) / (end - start), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def ramp(x: float, *keys: tuple[float, float]) -> float:
    """Straight lines through (x, value) keys in rising x, level beyond the ends."""
    if x <= keys[0][0]:
        return keys[0][1]
    for (x0, a), (x1, b) in pairwise(keys):
        if x <= x1:
            return lerp(a, b, (x - x0) / (x1 - x0))
    return keys[-1][1]


def oval(angle: float, squareness: float = 2.0) -> tuple[float, float]:
    """Sine and cosine of a unit circle that gets boxier as `squareness` passes 2."""
    s, c = round(sin(angle), 9), round(cos(angle), 9)
    power = 2 / squareness
    return copysign(abs(s) ** power, s), copysign(abs(c) ** power, c)
