"""How a voice's pitch moves. librosa's pYIN tracks it, so that no voice is judged by its own tracker."""

from __future__ import annotations

import importlib
import statistics
from pathlib import Path
from typing import Any

RATE = 8000
HOP = 80
ENDING_FRAMES = 12  # Voiced ones, of 10 ms each.
RISE_SEMITONES = 3


def semitones(sound: Path) -> Any:
    """The pitch of each voiced frame, over 1 Hz."""
    librosa, numpy = map(importlib.import_module, ("librosa", "numpy"))
    samples, _ = librosa.load(sound, sr=RATE)
    hz, is_voiced, _ = librosa.pyin(
        samples, fmin=60, fmax=500, sr=RATE, frame_length=512, hop_length=HOP, resolution=0.25
    )
    # pYIN also finds a pitch in the near-silence around speech.
    levels = librosa.feature.rms(y=samples, frame_length=512, hop_length=HOP)[0]
    return 12 * numpy.log2(hz[is_voiced & (levels > 0.03 * levels.max())])


def pitch_range(sounds: list[Path]) -> float:
    """The mean over sentences of the semitones from the 10th percentile of the pitch to the 90th."""
    deciles = [statistics.quantiles(pitch, n=10) for pitch in map(semitones, sounds) if len(pitch) > 1]
    return statistics.mean(float(each[-1] - each[0]) for each in deciles)


def rises(questions: list[Path], statements: list[Path]) -> list[float]:
    """The semitones by which each question ends above the same words as a statement."""

    def ending(sound: Path) -> float:
        return float(importlib.import_module("numpy").median(semitones(sound)[-ENDING_FRAMES:]))

    return [ending(asked) - ending(stated) for asked, stated in zip(questions, statements, strict=True)]
