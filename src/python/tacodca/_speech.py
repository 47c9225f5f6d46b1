"""What a voice has said."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tacodca import _native
from tacodca._calls import StrPath, call

Floats = NDArray[np.float32]


class SpeechWarning(UserWarning):
    """The text was spoken, but not all as it was written."""


class Word(NamedTuple):
    """As it was written. Times are in seconds, and `line` is where its sentence begins."""

    text: str
    start: float
    end: float
    line: int


class Cue(NamedTuple):
    """A subtitle of one line or two."""

    text: str
    start: float
    end: float


class Mark(NamedTuple):
    """When the speech reaches an SSML `<mark>`."""

    name: str
    time: float


@dataclass(frozen=True, eq=False, repr=False)
class Speech:
    """Sound with its timing. As the last value of a notebook's cell it is a player."""

    wave: Floats
    """Mono, [samples], within -1 and 1."""
    sample_rate: int
    mel: Floats
    """The log-mel, [bands, frames]."""
    words: list[Word]
    cues: list[Cue]
    marks: list[Mark]
    stopped: bool
    """False if a sentence was cut off at its length limit."""
    tokens: list[str]
    stop_probabilities: Floats
    """The stop token's probability at each decoder step."""
    _weights: Floats
    """Rows of step, token and weight. A long text's attention is nearly all zeros, so it is kept sparse."""

    @cached_property
    def attention(self) -> Floats:
        """[decoder steps, tokens], with the sentences along the diagonal."""
        dense = np.zeros((len(self.stop_probabilities), len(self.tokens)), np.float32)
        steps, tokens = self._weights[:, :2].astype(int).T
        dense[steps, tokens] = self._weights[:, 2]
        return dense

    @property
    def seconds(self) -> float:
        return len(self.wave) / self.sample_rate

    def save(self, path: StrPath) -> None:
        """Writes .wav, .flac, .ogg, .opus or .mp3 by the extension. That of another format is refused."""
        call(lambda: _native.write_sound(path, self.wave, self.sample_rate))

    def subtitles(self, format: Literal["srt", "vtt"] = "srt") -> str:
        """The cues as the text of an SRT or WebVTT file."""
        if format not in ("srt", "vtt"):
            raise ValueError(f'unknown format "{format}"; choose srt or vtt')
        return _native.subtitles_of(self.cues, format == "vtt")

    def __repr__(self) -> str:
        return f"<Speech: {self.seconds:.2f} s at {self.sample_rate} Hz, {len(self.words)} words>"

    def _repr_html_(self) -> str:
        sound = base64.b64encode(_native.encode_wav(self.wave, self.sample_rate)).decode()
        return f'<audio controls src="data:audio/wav;base64,{sound}"></audio>'


def joined(parts: Sequence[Speech]) -> Speech:
    sizes = np.array([(len(part.stop_probabilities), len(part.tokens), 0) for part in parts], np.float32)
    return Speech(
        np.concatenate([part.wave for part in parts]),
        parts[0].sample_rate,
        np.ascontiguousarray(np.concatenate([part.mel for part in parts], axis=1)),
        [word for part in parts for word in part.words],
        [cue for part in parts for cue in part.cues],
        [mark for part in parts for mark in part.marks],
        all(part.stopped for part in parts),
        [token for part in parts for token in part.tokens],
        np.concatenate([part.stop_probabilities for part in parts]),
        np.concatenate([part._weights + before for part, before in zip(parts, sizes.cumsum(0) - sizes)]),
    )
