from collections.abc import Callable, Sequence
from os import PathLike

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeAlias

_Path: TypeAlias = str | PathLike[str]
_Floats: TypeAlias = NDArray[np.float32]

version: str

class Voice:
    def __init__(
        self, model: _Path, vocoder: _Path, lexicon: _Path, weights: str, device: str, /
    ) -> None: ...
    @property
    def sample_rate(self) -> int: ...
    @property
    def hop_size(self) -> int: ...
    @property
    def bands(self) -> int: ...
    @property
    def r(self) -> int: ...
    @property
    def speakers(self) -> list[str]: ...
    def warning(self) -> str: ...
    def save_mel_settings(self, path: _Path, /) -> None: ...
    def mel_of(self, wave: _Floats, sample_rate: int, /) -> _Floats: ...
    def vocode(self, frames: _Floats, semitones: float, /) -> _Floats: ...

class Narrator:
    def __init__(
        self,
        voice: Voice,
        speaker: str,
        rate: float,
        semitones: float,
        seed: int,
        split: bool,
        drop_unknown: bool,
        sound: bool,
        batch_size: int,
        /,
    ) -> None: ...
    def read(self, text: str, format: str, /) -> None: ...
    def add(self, more: str, /) -> None: ...
    def finish(self) -> None: ...
    def take_warnings(self) -> list[str]: ...
    def next_sentence(
        self,
    ) -> (
        tuple[
            _Floats,  # The samples.
            _Floats,  # The mel, [frames, bands].
            list[tuple[str, float, float, int]],  # The words.
            list[tuple[str, float, float]],  # The cues.
            list[tuple[str, float]],  # The marks.
            bool,  # Whether it stopped.
            list[str],  # The tokens.
            _Floats,  # The stop probabilities.
            _Floats,  # The attention, as rows of step, token and weight.
        ]
        | None
    ): ...

class ForcedCorpus:
    def __init__(
        self, model: _Path, recipe: _Path, overrides: Sequence[str], threads: int, device: str, /
    ) -> None: ...
    def batch_count(self) -> int: ...
    def batch(self, index: int, /) -> list[tuple[str, list[str], _Floats, _Floats, int, _Floats, int]]: ...

def default_threads() -> int: ...
def prepare_thread(threads: int, /) -> None: ...
def choose_device(name: str, /) -> str: ...
def export_voice(model: _Path, out: _Path, /) -> None: ...
def write_sound(path: _Path, wave: _Floats, sample_rate: int, /) -> None: ...
def subtitles_of(cues: Sequence[tuple[str, float, float]], webvtt: bool, /) -> str: ...
def encode_wav(wave: _Floats, sample_rate: int, /) -> bytes: ...
def train(
    recipe: _Path,
    overrides: Sequence[str],
    folder: _Path,
    resume: bool,
    from_model: _Path,
    vocoder_only: bool,
    threads: int,
    device: str,
    should_stop: Callable[[int], bool],
    /,
) -> str: ...
def init(
    data: _Path, recipe: _Path, overrides: Sequence[str], from_scratch: bool, force: bool, threads: int, /
) -> None: ...
def check(
    recipe: _Path, model: _Path, overrides: Sequence[str], threads: int, device: str, /
) -> tuple[str, str, bool]: ...
def evaluate(
    model: _Path,
    recipe: _Path,
    overrides: Sequence[str],
    baseline: _Path,
    sentences: _Path,
    encoding: str,
    thresholds: Sequence[str],
    tolerances: Sequence[str],
    long_text: int,
    weights: str,
    junit: _Path,
    plot: _Path,
    threads: int,
    device: str,
    /,
) -> tuple[str, str, bool]: ...
def align(
    model: _Path,
    recipe: _Path,
    overrides: Sequence[str],
    folder: _Path,
    force: bool,
    threads: int,
    device: str,
    /,
) -> None: ...
def write_json(path: _Path, json: str, /) -> None: ...
