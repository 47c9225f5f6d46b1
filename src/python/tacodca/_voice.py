"""Text to speech with a trained voice."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tacodca import _native
from tacodca._calls import StrPath, call, existing, thread_count
from tacodca._speech import Cue, Floats, Mark, Speech, SpeechWarning, Word

Format = Literal["text", "markdown", "ssml"]
SENTENCES_PER_BATCH = 32


def load(
    model: StrPath = "builtin:en",
    *,
    vocoder: StrPath | None = None,
    weights: Literal["fp32", "bf16", "int8"] = "fp32",
    device: str = "cpu",
    threads: int | None = None,
) -> Voice:
    """Loads a voice file, a checkpoint, a run folder or "builtin:en".

    `vocoder` takes the place of the voice's own: "griffin-lim", another model, or a converted HiFi-GAN.
    Each call uses `threads` threads; by default, every core that the process is allowed.
    """
    count = thread_count(threads)
    existing(model)
    if vocoder is not None and vocoder != "griffin-lim":
        existing(vocoder)
    native = call(lambda: _native.Voice(model, vocoder or "", weights, _native.choose_device(device)), count)
    _warn(filter(None, [call(native.warning)]))
    return Voice(native, count)


class Voice:
    """Made by `load`. Any number of threads may use one at once, and each hears what it would alone."""

    def __init__(self, native: _native.Voice, threads: int) -> None:
        self._native = native
        self._threads = threads

    @property
    def sample_rate(self) -> int:
        return self._native.sample_rate

    @property
    def hop_size(self) -> int:
        """Samples for each frame of a mel."""
        return self._native.hop_size

    @property
    def speakers(self) -> list[str]:
        """Empty unless the voice was trained with model.multi_speaker."""
        return self._native.speakers

    def __repr__(self) -> str:
        return f"<Voice: {self.sample_rate} Hz{''.join(', ' + name for name in self.speakers)}>"

    def speak(
        self,
        text: str,
        *,
        format: Format = "text",
        speaker: str | None = None,
        rate: float = 1,
        pitch: float = 0,
        seed: int = 1,
        drop_unknown: bool = False,
        split: bool = True,
    ) -> Speech:
        """Speaks a text, as `tacodca synth` does.

        `rate` runs from 0.25 to 4, and `pitch` from -12 to 12 semitones. Another `seed` gives another
        reading. A word that the voice cannot say raises ValueError, unless `drop_unknown` is set.
        """
        reading = self._reading(speaker, rate, pitch, seed, drop_unknown, split)
        self._read(reading, text, format)
        parts = list(self._spoken(reading, SENTENCES_PER_BATCH))
        wave = np.concatenate([part.wave for part in parts])
        wave /= max(1, wave.max(), -wave.min())
        return Speech(
            wave,
            self.sample_rate,
            np.ascontiguousarray(np.concatenate([part.mel for part in parts], axis=1)),
            [word for part in parts for word in part.words],
            [cue for part in parts for cue in part.cues],
            [mark for part in parts for mark in part.marks],
            all(part.stopped for part in parts),
        )

    def stream(
        self,
        text: str | Iterable[str],
        *,
        format: Format = "text",
        speaker: str | None = None,
        rate: float = 1,
        pitch: float = 0,
        seed: int = 1,
        drop_unknown: bool = False,
    ) -> Iterator[Speech]:
        """Yields each sentence, with the silence before it, as soon as it is spoken. None is kept.

        Times count from the start of the stream. Plain `text` may come in parts that are cut anywhere, as a
        language model's tokens are; a word that cannot be said is then refused only after the rest.
        """
        reading = self._reading(speaker, rate, pitch, seed, drop_unknown, True)
        if isinstance(text, (str, bytes)) or format != "text":
            self._read(reading, text if isinstance(text, (str, bytes)) else "".join(text), format)
            sentences = self._spoken(reading, 1)
        else:
            sentences = self._spoken_as_written(reading, iter(text))
        return (replace(sentence, wave=_native.limit_peaks(sentence.wave)) for sentence in sentences)

    def mel(self, wave: ArrayLike, sample_rate: int) -> Floats:
        """The log-mel of mono sound, [bands, frames], as the voice's recordings were analysed; untrimmed."""
        samples = _checked_floats(wave, "wave", "[samples]", 1)
        frames = call(lambda: self._native.mel_of(samples, operator.index(sample_rate)))
        return np.ascontiguousarray(frames.T)

    def vocode(self, mel: ArrayLike, *, pitch: float = 0) -> Floats:
        """The `frames * hop_size` samples of a log-mel, [bands, frames]."""
        frames = np.ascontiguousarray(_checked_floats(mel, "mel", "[bands, frames]", 2).T)
        if frames.shape[1] != self._native.bands:
            raise ValueError(f"mel has {frames.shape[1]} bands; give [{self._native.bands}, frames]")
        return call(lambda: self._native.vocode(frames, float(pitch)), self._threads)

    def _reading(
        self, speaker: str | None, rate: float, pitch: float, seed: int, drop_unknown: bool, split: bool
    ) -> _native.Reading:
        options = (float(rate), float(pitch), operator.index(seed) % 2**64, bool(split), bool(drop_unknown))
        return call(lambda: _native.Reading(self._native, speaker or "", *options, self._threads))

    @staticmethod
    def _read(reading: _native.Reading, text: object, format: Format) -> None:
        checked = _checked_text(text)
        _warn(call(lambda: reading.read(checked, format)), depth=2)

    def _spoken(self, reading: _native.Reading, count: int) -> Iterator[Speech]:
        while reading.has_sentences():
            wave, frames, words, cues, marks, cut_off = call(lambda: reading.speak(count), self._threads)
            _warn((f"the text at line {line} did not stop, and was cut off" for line in cut_off), depth=2)
            yield Speech(
                wave,
                self.sample_rate,
                np.ascontiguousarray(frames.T),
                [Word(*word) for word in words],
                [Cue(*cue) for cue in cues],
                [Mark(*mark) for mark in marks],
                not cut_off,
            )

    def _spoken_as_written(self, reading: _native.Reading, parts: Iterator[str]) -> Iterator[Speech]:
        for part in parts:
            call(partial(reading.add, _checked_text(part)))
            yield from self._spoken(reading, 1)
        call(reading.finish)
        yield from self._spoken(reading, 1)
        _warn(call(reading.check), depth=2)


def _warn(messages: Iterable[str], depth: int = 1) -> None:
    """`depth` is how many of the package's own frames have led here."""
    for message in messages:
        warnings.warn(message, SpeechWarning, stacklevel=2 + depth)


def _checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    text.encode()  # A lone surrogate gets Python's own error, which says where it is.
    return text


def _checked_floats(values: ArrayLike, name: str, shape: str, dimensions: int) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind != "f":
        raise TypeError(f"{name} must hold floats, not {array.dtype}; divide 16-bit samples by 32768")
    if array.ndim != dimensions or array.size == 0:
        raise ValueError(f"{name} has the shape {list(array.shape)}; give {shape}")
    floats = np.ascontiguousarray(array, np.float32)
    if not np.isfinite(floats).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return floats
