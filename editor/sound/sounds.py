"""One function for each kind of sound in the demo. `build.py` sets their levels.

`pitch` multiplies a sound's frequencies, so that its variants differ.
"""

from random import Random

from synth import (
    Signal,
    fade,
    glide,
    horn,
    low_pass,
    mix,
    noise,
    ring,
    saturate,
    strike,
)

# Notes, in hertz.
C4, E4, F4, F_SHARP4, G4 = 261.63, 329.63, 349.23, 369.99, 392.00
C5, E5, G5, C6 = 523.25, 659.26, 783.99, 1046.50


def step(rng: Random, pitch: float) -> Signal:
    """A soft shoe on stone: the heel, then the sole with a little grit."""
    heel = strike(noise(rng, 0.15, 220 * pitch, 1200 * pitch), 0.002, 0.013)
    weight = strike(glide(0.15, 260 * pitch, 130 * pitch, 0.015), 0.002, 0.018)
    sole = strike(noise(rng, 0.1, 600, 2400 * pitch), 0.005, 0.018)
    return mix((0, 1, heel), (0, 0.7, weight), (0.04 / pitch, 0.25, sole))


def hoof(rng: Random, pitch: float) -> Signal:
    """A hollow wooden clop: the hoof's edge lands just before its flat."""
    modes = [(1, 1, 0.017), (1.58, 0.5, 0.011), (2.7, 0.25, 0.006), (0.35, 0.4, 0.02)]
    shell = ring(0.14, 600 * pitch, modes)
    tap = strike(noise(rng, 0.14, 500, 2600), 0.0005, 0.009)
    knock = mix((0, 1, shell), (0, 0.5, tap))
    return mix((0, 0.4, knock), (0.021, 1, knock))


def shot(rng: Random, pitch: float) -> Signal:
    """A cork gun: a snap, a falling pop, the barrel's note and a puff of air."""
    snap = strike(noise(rng, 0.05, 1000, 4500), 0.0003, 0.005)
    pop = strike(glide(0.25, 1100 * pitch, 190 * pitch, 0.013), 0.0005, 0.03)
    barrel = ring(0.25, 460 * pitch, [(1, 1, 0.035), (3, 0.25, 0.015)])
    air = strike(low_pass(noise(rng, 0.25, 400, 5000), 4000, 700), 0.004, 0.05)
    return saturate(
        mix((0, 0.6, snap), (0, 1, pop), (0, 0.4, barrel), (0, 0.2, air)), 1.4
    )


def blast(rng: Random) -> Signal:
    """A cartoon bomb: a crack, a low thump, a roar that darkens and falling bits."""
    crack = strike(noise(rng, 0.2, 500, 3500), 0.0005, 0.025)
    thump = strike(glide(1.3, 220, 52, 0.05), 0.002, 0.2)
    roar = strike(low_pass(noise(rng, 1.3, 110, 1800), 2000, 180), 0.006, 0.33)
    boom = saturate(mix((0, 0.5, crack), (0, 0.85, thump), (0, 0.9, roar)), 1.3)
    bits = [
        (start, 0.07 * (1.2 - start), hoof(rng, 1 + rng.random() * 1.5))
        for start in (0.42, 0.53, 0.59, 0.72, 0.81, 0.97)
    ]
    return fade(low_pass(mix((0, 1, boom), *bits), 5000), 0.0005, 0.4)


def thud(rng: Random, pitch: float) -> Signal:
    """A stuffed body lands, then a limb. Laptops play the stuffing, not the weight."""
    weight = strike(glide(0.24, 230 * pitch, 95 * pitch, 0.025), 0.002, 0.04)
    stuffing = strike(noise(rng, 0.24, 280 * pitch, 700 * pitch), 0.003, 0.035)
    body = low_pass(saturate(mix((0, 0.7, weight), (0, 1, stuffing)), 1.5), 1800)
    return mix((0, 1, body), (0.07 + rng.random() * 0.03, 0.2, body))


def hit(rng: Random, pitch: float) -> Signal:
    """A cork on a doll: a slap on cloth and a short rubbery squeak."""
    slap = strike(noise(rng, 0.18, 500, 2200), 0.0008, 0.014)
    body = strike(glide(0.18, 420 * pitch, 180 * pitch, 0.02), 0.001, 0.028)
    squeak = strike(glide(0.16, 480 * pitch, 950 * pitch, 0.05), 0.01, 0.03)
    return saturate(mix((0, 0.8, slap), (0, 1, body), (0.02, 0.35, squeak)), 1.2)


def clang(rng: Random) -> Signal:
    """A tin helmet. Its modes are not harmonics, and the close pair beats."""
    low = [(1, 1, 0.13), (1.017, 0.5, 0.11), (1.59, 0.7, 0.1), (2.31, 0.6, 0.08)]
    high = [(2.93, 0.35, 0.06), (4.17, 0.2, 0.035), (5.6, 0.1, 0.02)]
    tap = strike(noise(rng, 0.05, 700, 4000), 0.0003, 0.006)
    return mix((0, 1, ring(0.6, 690, low + high)), (0, 1, tap))


def cloth(rng: Random, pitch: float) -> Signal:
    """A garment is pulled on, then tugged straight. Slow noise makes it uneven."""
    fibres = low_pass(noise(rng, 0.35, 650 * pitch, 3500 * pitch), 5500)
    folds = noise(rng, 0.35, 15, 70)
    rustle = [x * (0.5 + abs(fold)) for x, fold in zip(fibres, folds, strict=True)]
    half = len(rustle) // 2
    pull, tug = fade(rustle[:half], 0.06, 0.09), fade(rustle[half:], 0.03, 0.14)
    return mix((0, 1, pull), (0.16 / pitch, 0.8, tug))


def whoosh(rng: Random) -> Signal:
    """A throw: air that brightens as the arm speeds up, and darkens after it."""
    swing = fade(low_pass(noise(rng, 0.22, 300, 2000), 300, 2400), 0.17, 0.05)
    flight = fade(low_pass(noise(rng, 0.26, 300, 2000), 2000, 250), 0.05, 0.21)
    return mix((0, 1, swing), (0.14, 1, flight))


def button() -> Signal:
    """A small wooden click."""
    return strike(ring(0.07, 900, [(1, 1, 0.01), (2.1, 0.3, 0.005)]), 0.0008, 1)


def refuse() -> Signal:
    """Two falling marimba notes."""
    modes = [(1, 1, 0.06), (2, 0.3, 0.04), (4, 0.1, 0.02)]
    first, second = (strike(ring(0.28, note, modes), 0.004, 1) for note in (G4, E4))
    return mix((0, 0.9, first), (0.14, 1, second))


def start() -> Signal:
    """A ringside bell, struck twice."""
    low = [(0.5, 0.2, 0.35), (1, 1, 0.3), (1.004, 0.3, 0.3), (2, 0.4, 0.2)]
    high = [(2.76, 0.3, 0.12), (4.07, 0.12, 0.06), (5.4, 0.06, 0.03)]
    bell = fade(ring(1.1, G5, low + high), 0.001, 0.4)
    return mix((0, 0.8, bell), (0.2, 1, bell))


def win() -> Signal:
    """A fanfare that climbs a major chord and holds it."""
    climb = [(0, G4), (0.12, C5), (0.24, E5), (0.36, G5), (0.6, E5)]
    call = [(start, 1.0, horn(0.2 if n == G5 else 0.12, n)) for start, n in climb]
    chord = [(0.72, 0.5, horn(0.8, note)) for note in (C4, E5, G5, C6)]
    return mix(*call, *chord)


def lose() -> Signal:
    """A muted horn falls by semitones and sags on the last."""
    falls = [(0.22 * i, 1.0, horn(0.21, n)) for i, n in enumerate((G4, F_SHARP4, F4))]
    return low_pass(mix(*falls, (0.66, 1, horn(0.6, E4, droop=0.11))), 2200, 900)
