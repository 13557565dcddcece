"""Sources, envelopes and filters that the demo's sounds are made from.

Times are in seconds and frequencies in hertz. No function changes its input.
"""

import math
from collections.abc import Sequence
from random import Random

RATE = 44_100
Signal = list[float]


def times(seconds: float) -> list[float]:
    """The time of each sample."""
    return [i / RATE for i in range(round(seconds * RATE))]


def noise(rng: Random, seconds: float, low: float, high: float) -> Signal:
    """Noise between two frequencies. Its RMS is that of a sine, so gains compare."""
    white = [rng.random() * 2 - 1 for _ in times(seconds)]
    band = low_pass(high_pass(white, low), high)
    gain = math.sqrt(len(band) / (2 * sum(x * x for x in band)))
    return [x * gain for x in band]


def glide(seconds: float, start: float, end: float, settle: float) -> Signal:
    """A sine whose pitch goes from `start` to `end`, 63% of the way in `settle`."""
    return [
        math.sin(
            math.tau * (end * t - (start - end) * settle * math.expm1(-t / settle))
        )
        for t in times(seconds)
    ]


def ring(
    seconds: float, pitch: float, modes: Sequence[tuple[float, float, float]]
) -> Signal:
    """A struck object. Each mode is (multiple of `pitch`, gain, decay time)."""
    return [
        sum(
            gain * math.exp(-t / decay) * math.sin(math.tau * pitch * multiple * t)
            for multiple, gain, decay in modes
        )
        for t in times(seconds)
    ]


def horn(seconds: float, pitch: float, droop: float = 0.0) -> Signal:
    """A toy horn note with vibrato. `droop` is the part of its pitch that it loses."""
    note = []
    phase = 0.0
    for t in times(seconds):
        vibrato = 0.008 * min(1.0, t / 0.4) * math.sin(math.tau * 5.5 * t)
        phase += math.tau * pitch * (1 + vibrato - droop * (t / seconds) ** 2) / RATE
        # Upper harmonics follow the breath, as in brass.
        brightness = 0.35 + 0.25 * math.exp(-t / 0.25) - 0.3 * math.exp(-t / 0.015)
        note.append(sum(brightness**n * math.sin((n + 1) * phase) for n in range(7)))
    return fade(strike(note, 0.006, 0.9), 0.01, seconds * 0.4)


def strike(signal: Signal, attack: float, decay: float) -> Signal:
    """Rises and dies away exponentially, with these two time constants."""
    return [
        x * -math.expm1(-i / RATE / attack) * math.exp(-i / RATE / decay)
        for i, x in enumerate(signal)
    ]


def fade(signal: Signal, rise: float, fall: float) -> Signal:
    """Starts and ends at exactly zero, because a jump is heard as a click."""
    last = len(signal) - 1
    return [
        x
        * math.sin(math.pi / 2 * min(1, i / RATE / rise, (last - i) / RATE / fall)) ** 2
        for i, x in enumerate(signal)
    ]


def mix(*layers: tuple[float, float, Signal]) -> Signal:
    """Adds layers, each given as (start time, gain, signal)."""
    total: Signal = []
    for start, gain, signal in layers:
        first = round(start * RATE)
        total += [0.0] * (first + len(signal) - len(total))
        for i, x in enumerate(fade(signal, 0.0003, 0.01), first):
            total[i] += gain * x
    return total


def saturate(signal: Signal, drive: float) -> Signal:
    """Rounds the peaks. The added harmonics let small speakers suggest low tones."""
    return [math.tanh(x * drive) for x in signal]


def low_pass(signal: Signal, start: float, end: float | None = None) -> Signal:
    """Two-pole Butterworth filter. With `end`, its cutoff slides there from `start`."""
    return [low for low, _ in _split(signal, start, end or start)]


def high_pass(signal: Signal, cutoff: float) -> Signal:
    """Two-pole Butterworth filter."""
    return [high for _, high in _split(signal, cutoff, cutoff)]


def _split(signal: Signal, start: float, end: float) -> list[tuple[float, float]]:
    """(low, high) parts. A state-variable filter stays stable as its cutoff moves."""
    parts = []
    band_state = low_state = 0.0
    for i, x in enumerate(signal):
        g = math.tan(math.pi * start * (end / start) ** (i / len(signal)) / RATE)
        feedback = g + math.sqrt(2)
        high = (x - feedback * band_state - low_state) / (1 + g * feedback)
        band = g * high + band_state
        low = g * band + low_state
        band_state, low_state = band + g * high, low + g * band
        parts.append((low, high))
    return parts
