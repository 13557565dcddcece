"""Writes the demo's sounds to data/demo/sounds: `python editor/sound/build.py`.

The files are mono, 16-bit WAV. The game plays each at gain 1, so their levels are
set here. The same code gives the same bytes.
"""

import struct
import wave
from collections.abc import Callable
from pathlib import Path
from random import Random

import sounds
from synth import RATE, Signal, fade, high_pass

FOLDER = Path(__file__).resolve().parents[2] / "data" / "demo" / "sounds"

# File name: (peak in decibels below full scale, function that makes the sound).
SOUNDS: dict[str, tuple[float, Callable[[Random], Signal]]] = {
    "step_1": (-18, lambda rng: sounds.step(rng, 1.0)),
    "step_2": (-15.5, lambda rng: sounds.step(rng, 0.9)),
    "step_3": (-14, lambda rng: sounds.step(rng, 1.12)),
    "hoof_1": (-11, lambda rng: sounds.hoof(rng, 1.0)),
    "hoof_2": (-12, lambda rng: sounds.hoof(rng, 0.82)),
    "shot_1": (-5, lambda rng: sounds.shot(rng, 1.0)),
    "shot_2": (-5, lambda rng: sounds.shot(rng, 1.13)),
    "blast_1": (-1, sounds.blast),
    "thud_1": (-8, lambda rng: sounds.thud(rng, 1.0)),
    "thud_2": (-8, lambda rng: sounds.thud(rng, 0.88)),
    "thud_3": (-8, lambda rng: sounds.thud(rng, 1.15)),
    "hit_1": (-8, lambda rng: sounds.hit(rng, 1.0)),
    "hit_2": (-8, lambda rng: sounds.hit(rng, 1.18)),
    "clang_1": (-8, sounds.clang),
    "cloth_1": (-16, lambda rng: sounds.cloth(rng, 1.0)),
    "cloth_2": (-16, lambda rng: sounds.cloth(rng, 0.85)),
    "whoosh_1": (-13, sounds.whoosh),
    "button_1": (-17, lambda _: sounds.button()),
    "refuse_1": (-15, lambda _: sounds.refuse()),
    "start_1": (-9, lambda _: sounds.start()),
    "win_1": (-8, lambda _: sounds.win()),
    "lose_1": (-12, lambda _: sounds.lose()),
}


def finish(signal: Signal, peak_decibels: float) -> list[int]:
    """16-bit samples with no DC offset, that start and end at zero."""
    signal = fade(high_pass(signal, 30), 0.0003, 0.03)
    gain = 32_767 * 10 ** (peak_decibels / 20) / max(map(abs, signal))
    return [round(x * gain) for x in signal]


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, (peak_decibels, make) in SOUNDS.items():
        # Each sound has its own seed, so that changing one leaves the others alone.
        samples = finish(make(Random(name)), peak_decibels)
        with wave.open(str(FOLDER / f"{name}.wav"), "wb") as file:
            file.setnchannels(1)
            file.setsampwidth(2)
            file.setframerate(RATE)
            file.writeframes(struct.pack(f"={len(samples)}h", *samples))
        print(f"{name}.wav: {len(samples) / RATE:.2f} s")


if __name__ == "__main__":
    main()
