#!/usr/bin/env python3
"""Make the corpora that builtin:en learns from. Folders that are whole are kept.

Those of teachers.py are SYNTHETIC speech, and those of base_recordings.py are real.
scripts/experiments/base-voice lists what SOURCES holds.
Run it with the Python of scripts/experiments/peer/install.
"""

from __future__ import annotations

import argparse
import functools
import importlib
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import base_recordings
import base_texts
import common
import teachers

RATE = 22050
LONGEST_PAUSE_SECONDS = 0.35
DITHER_DB = -72  # Against the speech. The log-mel of digital silence would lie far from all else.
ESPEAK_EVERY = 8  # One English clip in so many has espeak-ng's reading as its transcript.


class Speaker(NamedTuple):
    name: str
    teacher: str
    minutes: float
    scale: float = 1  # Of the formants and the pitch, by resampling.
    pitch: float = 1  # Of the pitch alone.
    pace: float = 1
    is_damaged: bool = False  # The same person in worse recordings shows that noise is no part of a voice.


SYNTHETIC = {
    "ava": [Speaker("ava", "hibari", 720), Speaker("ava", "hibari", 20, is_damaged=True)],
    "ben": [Speaker("ben", "am_michael", 20)],
    "freya": [Speaker("freya", "bf_emma", 16)],
    "oliver": [Speaker("oliver", "bm_daniel", 16)],
    # They show that a question rises whoever asks it.
    "others": [
        Speaker("hibari-lowest", "hibari", 12, scale=0.82, pitch=0.65, pace=1.08),
        Speaker("hibari-lower", "hibari", 12, scale=0.87, pitch=0.8, pace=0.92),
        Speaker("hibari-low", "hibari", 8, scale=0.94, pitch=0.9, pace=1.15),
        Speaker("hibari-high", "hibari", 8, scale=1.1, pitch=1.1, pace=0.85),
        *(
            Speaker(f"kokoro-{voice}", voice, 1)
            for voice in ("af_bella", "af_sarah", "am_fenrir", "am_puck", "am_onyx", "bm_george")
        ),
        Speaker("hibari-lowest", "hibari", 8, scale=0.82, pitch=0.65, pace=1.08, is_damaged=True),
        Speaker("hibari-lower", "hibari", 8, scale=0.87, pitch=0.8, pace=0.92, is_damaged=True),
    ],
}


class Clip(NamedTuple):
    speaker: str
    text: str
    samples: Any  # At RATE.
    language: str = ""


def resampled(samples: Any, rate: float) -> Any:
    return importlib.import_module("soxr").resample(samples, rate, RATE)


def damaged(samples: Any, seed: int) -> Any:
    """With steady noise of some colour, or sampled at 16 kHz, or both."""
    numpy, soxr = map(importlib.import_module, ("numpy", "soxr"))
    chance = numpy.random.default_rng(seed)
    if seed % 3 != 0:
        gains = numpy.fft.rfftfreq(len(samples), 1 / RATE).clip(100) ** -chance.uniform(0.2, 1.1)
        noise = numpy.fft.irfft(numpy.fft.rfft(chance.normal(size=len(samples))) * gains, len(samples))
        samples = samples + noise * samples.std() / noise.std() * 10 ** (-chance.uniform(15, 40) / 20)
    return samples if seed % 3 == 1 else resampled(soxr.resample(samples, RATE, 16000), 16000)


@functools.cache
def texts_from(sources: Path) -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        return base_texts.collect(sources / "metadata.csv", sources / "1155.txt", Path(scratch))


def synthetic_clips(folder: str, sources: Path) -> Iterator[Clip]:
    for speaker in SYNTHETIC[folder]:
        is_damaged = speaker.is_damaged
        teacher, seconds = teachers.Teacher(speaker.teacher, sources / "kokoro"), 0.0
        # A few minutes would otherwise hold too few questions to learn from.
        more_questions = 1 if speaker.minutes > 60 else 2
        texts = base_texts.draw(texts_from(sources), speaker.name + is_damaged * "damaged", more_questions)
        for index, text in enumerate(texts):
            spoken = (
                re.sub(r"\s*(--+|[(]|[)](?!\W))\s*|[)] |\.\.\. ", ", ", text).replace('"', "").strip(", ")
            )
            sound = teacher.speak(spoken, speaker.pace / speaker.scale, speaker.pitch)
            samples = resampled(sound, teachers.RATE * speaker.scale)
            language = (
                "en" if speaker.teacher.startswith("b") and index % 3 == 0 else ""
            )  # espeak-ng's British.
            yield Clip(speaker.name, text, damaged(samples, index) if is_damaged else samples, language)
            seconds += len(samples) / RATE
            if seconds >= 60 * speaker.minutes:
                break


def real_clips(recordings: Iterable[base_recordings.Recording]) -> Iterator[Clip]:
    for speaker, text, file, language in recordings:
        samples, rate = importlib.import_module("soundfile").read(file, always_2d=True, dtype="float32")
        yield Clip(speaker, text, resampled(samples.mean(1), rate), language)


def with_short_pauses(samples: Any) -> Any:
    """A long pause would teach attention to wait, and LibriSpeech's transcripts do not even mark them."""
    numpy = importlib.import_module("numpy")
    size = RATE // 100
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    levels = 10 * numpy.log10(numpy.convolve((frames**2).mean(1), numpy.ones(3) / 3, "same") + 1e-12)
    floor, loud = numpy.percentile(levels, (5, 95))
    is_sound = levels > min(max(loud - 42, floor + 8), loud - 20)
    is_kept = numpy.convolve(is_sound, numpy.ones(round(100 * LONGEST_PAUSE_SECONDS)))[: len(frames) + 17][
        17:
    ]
    return frames[is_kept > 0].ravel()


@functools.cache
def espeak() -> Any:
    return importlib.import_module("piper.phonemize_espeak").EspeakPhonemizer()


def espeak_reading(text: str, language: str) -> str:
    """Each word's IPA in braces, with the punctuation between them."""
    text = re.sub(r"\.\.\.|…", ",", text)  # Or the words on its two sides would be joined.
    ipa = " ".join("".join(sentence) for sentence in espeak().phonemize(language, text))
    words = re.sub(r"[^\s.,;:!?]+", r"{\g<0>}", re.sub(r'["\-_^\d]', "", unicodedata.normalize("NFC", ipa)))
    return " ".join(words.split())


def fill(clips: Iterable[Clip], corpus: Path, _scratch: Path) -> None:
    numpy = importlib.import_module("numpy")
    rows: dict[str, str] = {}
    for speaker, text, samples, language in clips:
        name, sound = f"{speaker}_{len(rows):05}", with_short_pauses(samples)
        dither = numpy.random.default_rng(len(rows)).normal(size=len(sound)) * 10 ** (DITHER_DB / 20)
        sound = sound + dither * sound.std()
        importlib.import_module("soundfile").write(
            corpus / "wavs" / f"{name}.wav", sound * 0.9 / abs(sound).max(), RATE
        )
        if language or len(rows) % ESPEAK_EVERY == 0:
            text = espeak_reading(text, language or "en-us")
        rows[name] = f"{speaker}|{text}"
    common.write_metadata(corpus, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("out", type=Path, help="where the folders are made")
    parser.add_argument(
        "--only", nargs="+", metavar="FOLDER", help="so that two processes can share the work"
    )
    args = parser.parse_args()
    sources = args.sources
    folders = {
        "kathleen": real_clips(base_recordings.kathleens(sources / "kathleen")),
        "librispeech": real_clips(base_recordings.librispeech(sources / "librispeech")),
        "languages": real_clips(
            base_recordings.other_languages(sources / "common-voice", sources / "nathalie")
        ),
    } | {name: synthetic_clips(name, sources) for name in SYNTHETIC}
    for name in args.only or folders:
        recipe = repr(SYNTHETIC[name]) if name in SYNTHETIC else f"base_speech.py {name}"
        common.make_corpus(args.out / name, recipe, functools.partial(fill, folders[name]))


if __name__ == "__main__":
    common.run_script(main)
