"""Smooth curves through keyframes."""

from bisect import bisect_right
from collections.abc import Mapping

Values = tuple[float, ...]
# Seconds, and the values then. Values that a key leaves off its end are 0.
Keys = Mapping[float, Values]


def sample(keys: Keys, time: float, size: int) -> list[float]:
    """The `size` values at a time. They stay level before and after the keys."""
    times = sorted(keys)
    rows = [(*keys[t], *[0.0] * size) for t in times]
    return [_spline(times, [row[i] for row in rows], time) for i in range(size)]


def sway(a: Values, b: Values, length: float, lag: float = 0) -> Keys:
    """Keys that go from `a` to `b` and back in a loop of `length`, `lag` late."""
    return {lag + length * i / 2: b if i % 2 else a for i in range(-1, 3)}


def _spline(times: list[float], values: list[float], time: float) -> float:
    """A cubic that never overshoots, so a foot between equal keys stays put."""
    i = bisect_right(times, time) - 1
    if not 0 <= i < len(times) - 1:
        return values[max(i, 0)]

    def slope(k: int) -> float:
        if not 0 < k < len(times) - 1:
            return 0
        before, after = (
            (values[j + 1] - values[j]) / (times[j + 1] - times[j]) for j in (k - 1, k)
        )
        return 2 * before * after / (before + after) if before * after > 0 else 0

    span = times[i + 1] - times[i]
    t = (time - times[i]) / span
    eased = values[i] + (values[i + 1] - values[i]) * t * t * (3 - 2 * t)
    return eased + span * t * (1 - t) * (slope(i) * (1 - t) - slope(i + 1) * t)
