#!/usr/bin/env python3
"""Make the corpora that builtin:en learns from, a folder for each speaker. Folders that are whole are kept.

Kathleen's are real recordings, and the others are SYNTHETIC speech from two Piper voices. Resampling, and the
sound of a room, make more speakers of each. Run it with the Python of scripts/experiments/peer/install.
"""

from __future__ import annotations

import argparse
import functools
import importlib
import os
import random
import re
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import base_texts
import common

RATE = 22050
PAUSE_SECONDS = 0.3  # Between two sentences.


class Speaker(NamedTuple):
    name: str
    source: str  # "kathleen", or a Piper voice.
    minutes: float
    pitch: float = 1  # Formants move with it.
    pace: float = 1
    tilt: float = 0  # A first-order filter's coefficient: over 0 is brighter.
    reverberation_seconds: float = 0
    noise_db: float = -100  # Against the speech.


# Training draws a speaker in proportion to the root of its clips, so each one more takes time from the first.
SPEAKERS = (
    Speaker("ava", "ljspeech", 140, pace=0.92),
    Speaker("ben", "john", 30),
    Speaker("kathleen", "kathleen", 60),
    Speaker("ava-high", "ljspeech", 7, pitch=1.1, pace=1.15, tilt=-0.4, noise_db=-38),
    Speaker("ben-low", "john", 7, pitch=0.9, pace=1.05, tilt=0.5, noise_db=-40),
    Speaker("kathleen-low", "kathleen", 7, pitch=0.8, pace=0.8, reverberation_seconds=0.2),
)


def recordings(corpus: Path, speaker: Speaker) -> Iterator[tuple[str, Any]]:
    rows = [line.split("|") for line in (corpus / "metadata.csv").read_text("utf-8").splitlines()]
    random.Random(speaker.name).shuffle(rows)
    for name, text in rows:
        samples, rate = importlib.import_module("soundfile").read(
            corpus / "wavs" / f"{name}.wav", always_2d=True
        )
        yield text, importlib.import_module("soxr").resample(samples.mean(1), rate, RATE)


def synthetic_speech(texts: dict[str, list[str]], speaker: Speaker) -> Iterator[tuple[str, Any]]:
    numpy, piper, onnx = map(importlib.import_module, ("numpy", "piper", "onnxruntime"))
    download = functools.partial(
        importlib.import_module("huggingface_hub").hf_hub_download, "rhasspy/piper-voices"
    )
    name = f"en/en_US/{speaker.source}/medium/en_US-{speaker.source}-medium.onnx"
    voice = piper.PiperVoice.load(download(name), download(f"{name}.json"))
    options = onnx.SessionOptions()
    options.intra_op_num_threads = 1
    voice.session = onnx.InferenceSession(download(name), options)
    # Less variation than Piper's default, since what the text cannot predict is learnt as blur.
    settings = piper.SynthesisConfig(
        length_scale=speaker.pitch / speaker.pace, noise_scale=0.4, noise_w_scale=0.3, normalize_audio=False
    )
    pause = numpy.zeros(round(PAUSE_SECONDS * RATE))
    for text in base_texts.draw(texts, speaker.name):
        spoken = re.sub(r"\s*(--+|[(]|[)](?!\W))\s*|[)] |\.\.\. ", ", ", text).replace('"', "").strip(", ")
        chunks = [chunk.audio_float_array for chunk in voice.synthesize(spoken, settings)]
        yield text, numpy.concatenate([part for chunk in chunks for part in (chunk, pause)])


def record(samples: Any, speaker: Speaker, seed: int) -> Any:
    """As the speaker's pitch, microphone and room have it."""
    numpy, signal = map(importlib.import_module, ("numpy", "scipy.signal"))
    samples = importlib.import_module("soxr").resample(samples, RATE * speaker.pitch, RATE)
    samples = signal.lfilter([1, -speaker.tilt], 1, samples)
    if speaker.reverberation_seconds:
        taps = round(speaker.reverberation_seconds * RATE)
        room = numpy.random.default_rng(zlib.crc32(speaker.name.encode())).normal(size=taps)
        room *= 1e-3 ** (numpy.arange(taps) / taps)
        samples += signal.fftconvolve(samples, 0.2 * room / numpy.linalg.norm(room))[: len(samples)]
    noise = signal.lfilter([0.6], [1, -0.8], numpy.random.default_rng(seed).normal(size=len(samples)))
    # Every speaker has some, since no recording has digital silence.
    samples += noise * samples.std() * 10 ** (max(speaker.noise_db, -62) / 20)
    return samples * 0.9 / abs(samples).max()


def fill(corpus: Path, speaker: Speaker, speech: Iterator[tuple[str, Any]]) -> None:
    rows: dict[str, str] = {}
    seconds = 0.0
    for text, samples in speech:
        name, sound = f"{speaker.name}_{len(rows):05}", record(samples, speaker, len(rows))
        importlib.import_module("soundfile").write(corpus / "wavs" / f"{name}.wav", sound, RATE)
        rows[name] = f"{speaker.name}|{text}"
        seconds += len(sound) / RATE
        if seconds >= speaker.minutes * 60:
            break
    common.write_metadata(corpus, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kathleen", type=Path, help="the corpus that kathleen.py makes")
    parser.add_argument("ljspeech", type=Path, help="LJSpeech's metadata.csv")
    parser.add_argument("book", type=Path, help="a novel as plain text, for its dialogue")
    parser.add_argument("out", type=Path, help="where the folders are made")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        texts = base_texts.collect(args.ljspeech, args.book, Path(scratch))

    def make(speaker: Speaker) -> None:
        is_real = speaker.source == "kathleen"
        speech = recordings(args.kathleen, speaker) if is_real else synthetic_speech(texts, speaker)
        common.make_corpus(
            args.out / speaker.name, repr(speaker), lambda corpus, _: fill(corpus, speaker, speech)
        )

    with ThreadPoolExecutor(args.threads) as pool:
        list(pool.map(make, SPEAKERS))


if __name__ == "__main__":
    common.run_script(main)
