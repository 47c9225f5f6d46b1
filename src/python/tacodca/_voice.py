"""Text to speech with a trained voice."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tacodca import _native
from tacodca._calls import StrPath, call, existing, thread_count
from tacodca._speech import Cue, Floats, Mark, Speech, SpeechWarning, Word, joined

Format = Literal["text", "markdown", "ssml"]
SENTENCES_PER_BATCH = 32


def load(
    model: StrPath = "builtin:en",
    *,
    vocoder: StrPath | None = None,
    lexicon: StrPath | None = None,
    weights: Literal["auto", "fp32", "bf16", "int8"] = "auto",
    device: str = "cpu",
    threads: int | None = None,
) -> Voice:
    """Loads a voice file, a checkpoint, a run folder or "builtin:en".

    `vocoder` takes the place of the voice's own: "griffin-lim", another model, or a converted HiFi-GAN.
    `lexicon` is a file of pronunciations that overrule the voice's own.
    Each call uses `threads` threads; by default, every core that the process is allowed.
    """
    count = thread_count(threads)
    existing(model)
    if vocoder is not None and vocoder != "griffin-lim":
        existing(vocoder)
    if lexicon is not None:
        existing(lexicon)
    files = (model, vocoder or "", lexicon or "")
    native = call(lambda: _native.Voice(*files, weights, _native.choose_device(device)), count)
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
    def r(self) -> int:
        """Frames for each decoder step."""
        return self._native.r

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
        sound: bool = True,
    ) -> Speech:
        """Speaks a text, as `tacodca synth` does.

        `rate` runs from 0.25 to 4, and `pitch` from -12 to 12 semitones. Another `seed` gives another
        reading. A word that the voice cannot say raises ValueError, unless `drop_unknown` is set.
        Without `sound` nothing is vocoded: `wave` is empty, and the mel has no lead-in.
        """
        narrator = self._narrator(speaker, rate, pitch, seed, drop_unknown, split, sound, SENTENCES_PER_BATCH)
        self._read(narrator, text, format)
        return joined(list(self._spoken(narrator)))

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
        narrator = self._narrator(speaker, rate, pitch, seed, drop_unknown, True, True, 1)
        if isinstance(text, (str, bytes)) or format != "text":
            self._read(narrator, text if isinstance(text, (str, bytes)) else "".join(text), format)
            return self._spoken(narrator)
        return self._spoken_as_written(narrator, iter(text))

    def mel(self, wave: ArrayLike, sample_rate: int) -> Floats:
        """The log-mel of mono sound, [bands, frames], as the voice's recordings were analysed; untrimmed."""
        samples = _checked_floats(wave, "wave", "[samples]", 1)
        frames = call(lambda: self._native.mel_of(samples, operator.index(sample_rate)))
        return np.ascontiguousarray(frames.T)

    def save_mel_settings(self, path: StrPath) -> None:
        """Writes, as JSON, all that another vocoder must agree with to take this voice's mels."""
        call(lambda: self._native.save_mel_settings(path))

    def vocode(self, mel: ArrayLike, *, pitch: float = 0) -> Floats:
        """The `frames * hop_size` samples of a log-mel, [bands, frames]."""
        frames = np.ascontiguousarray(_checked_floats(mel, "mel", "[bands, frames]", 2).T)
        if frames.shape[1] != self._native.bands:
            raise ValueError(f"mel has {frames.shape[1]} bands; give [{self._native.bands}, frames]")
        return call(lambda: self._native.vocode(frames, float(pitch)), self._threads)

    def _narrator(
        self,
        speaker: str | None,
        rate: float,
        pitch: float,
        seed: int,
        drop_unknown: bool,
        split: bool,
        sound: bool,
        batch_size: int,
    ) -> _native.Narrator:
        manner = (speaker or "", float(rate), float(pitch), operator.index(seed) % 2**64)
        choices = (bool(split), bool(drop_unknown), bool(sound), batch_size)
        return call(lambda: _native.Narrator(self._native, *manner, *choices))

    @staticmethod
    def _read(narrator: _native.Narrator, text: object, format: Format) -> None:
        call(partial(narrator.read, _checked_text(text), format))
        _warn(narrator.take_warnings(), depth=2)

    def _spoken(self, narrator: _native.Narrator) -> Iterator[Speech]:
        while True:
            sentence = call(narrator.next_sentence, self._threads)
            _warn(narrator.take_warnings(), depth=2)
            if sentence is None:
                return
            wave, frames, words, cues, marks, stopped, tokens, stops, weights = sentence
            yield Speech(
                wave,
                self.sample_rate,
                np.ascontiguousarray(frames.T),
                [Word(*word) for word in words],
                [Cue(*cue) for cue in cues],
                [Mark(*mark) for mark in marks],
                stopped,
                tokens,
                stops,
                weights,
            )

    def _spoken_as_written(self, narrator: _native.Narrator, parts: Iterator[str]) -> Iterator[Speech]:
        for part in parts:
            call(partial(narrator.add, _checked_text(part)))
            yield from self._spoken(narrator)
        call(narrator.finish)
        yield from self._spoken(narrator)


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
