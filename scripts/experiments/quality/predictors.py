"""Models that predict what listeners would say of some clips. Nothing may be trained on them."""

from __future__ import annotations

import contextlib
import functools
import importlib
import statistics
import sys
import types
from pathlib import Path
from typing import Any

RATE = 16000
LEVEL = 0.05  # RMS. The predictors' scores move with the level.


def import_without(name: str, unused: str) -> Any:
    """Imports a package that names another, which it needs only for what is not called here."""
    if unused in sys.modules:
        return importlib.import_module(name)
    sys.modules[unused] = types.ModuleType(unused)
    try:
        return importlib.import_module(name)
    finally:
        del sys.modules[unused]


def levelled(sound: Path) -> Any:
    """Without the silence at its ends, of which recordings have more than synthetic speech."""
    librosa = importlib.import_module("librosa")
    samples, rate = librosa.load(sound, sr=None)
    # librosa's trim leaves up to a window of a lead-in, and Distill-MOS takes digital silence for a dropout.
    samples = importlib.import_module("numpy").trim_zeros(samples)
    samples, _ = librosa.effects.trim(librosa.resample(samples, orig_sr=rate, target_sr=RATE), top_db=40)
    return (samples * LEVEL / max(float((samples**2).mean()) ** 0.5, 1e-9)).clip(-1, 1)


def windows(sounds: list[Path], seconds: float) -> Any:
    """The clips end to end, as [windows, samples]. The last window is filled from the first clip."""
    numpy = importlib.import_module("numpy")
    joined, size = numpy.concatenate([levelled(sound) for sound in sounds]), round(seconds * RATE)
    return numpy.resize(joined, (-(-len(joined) // size), size))


@functools.cache
def distill_mos_model() -> Any:
    with contextlib.redirect_stdout(None):  # It announces its weights.
        return import_without("distillmos", "torchaudio").ConvTransformerSQAModel().eval()


def distill_mos(sounds: list[Path]) -> float:
    """Naturalness, from 1 to 5 (Stahl and Gamper 2025)."""
    torch, model = importlib.import_module("torch"), distill_mos_model()
    with torch.inference_mode():
        return statistics.mean(float(model(torch.tensor(window)[None])) for window in windows(sounds, 7.68))


def dnsmos(sounds: list[Path]) -> float:
    """DNSMOS P.808, from 1 to 5 (Reddy et al. 2021). It was made for noise suppression."""
    run = importlib.import_module("speechmos.dnsmos").run
    return statistics.mean(float(run(window, RATE)["p808_mos"]) for window in windows(sounds, 9.01))


def likenesses(sounds: list[Path], references: list[Path]) -> tuple[float, float]:
    """Cosines to the references' speaker embedding: the mean of each clip's, and that of the clips together.

    An embedding of two or three seconds is noisy, so even real recordings score lower by the first.
    """
    numpy = importlib.import_module("numpy")
    encoder = import_without("resemblyzer", "webrtcvad").VoiceEncoder("cpu", verbose=False)
    speaker = encoder.embed_speaker([levelled(sound) for sound in references])
    mean = numpy.mean([encoder.embed_utterance(levelled(sound)) for sound in sounds], axis=0)
    return float(mean @ speaker), float(mean @ speaker / numpy.linalg.norm(mean))


def likeness(sounds: list[Path], references: list[Path]) -> float:
    return likenesses(sounds, references)[0]
