"""Preparing a corpus and judging a voice: `init`, `check`, `eval`, `align` and `export --mels`."""

from __future__ import annotations

import json
import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tacodca import _native
from tacodca._calls import StrPath, assignments, call, existing, thread_count


@dataclass(frozen=True)
class _Findings(Mapping[str, Any]):
    """Maps the fields of the command's `--json` to their values. `str()` gives what the command prints."""

    passed: bool
    """Whether the program's status would be 0."""
    _text: str
    _fields: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return self._text


class CheckResult(_Findings):
    """What `check` found."""

    @property
    def problems(self) -> list[dict[str, Any]]:
        return list(self["problems"])

    @property
    def suspects(self) -> list[dict[str, Any]]:
        """Every clip, the likeliest to have a wrong transcript first. Empty without a model."""
        return list(self.get("suspects", []))


class Evaluation(_Findings):
    """What `evaluate` found. It has `passed` if the voice is aligned and has not regressed."""

    @property
    def aligned(self) -> bool:
        return bool(self["aligned"])

    @property
    def regressions(self) -> list[str]:
        """What is worse than in the baseline, in words."""
        if "regressions" not in self:
            raise ValueError("there are no regressions without a baseline; give evaluate() one")
        return list(self["regressions"])

    def save(self, path: StrPath) -> None:
        """Writes a baseline, for `evaluate` or `tacodca eval --baseline`."""
        call(lambda: _native.write_json(path, json.dumps(self._fields) + "\n"))


class Durations(NamedTuple):
    """The mel frames of each token of a clip, which add up to the trimmed clip's."""

    id: str
    tokens: list[str]
    frames: list[int]


@dataclass(frozen=True, eq=False)
class TeacherForced:
    """What a voice predicts for a clip when it is fed the clip's own frames."""

    id: str
    tokens: list[str] = field(repr=False)
    mel: NDArray[np.float32] = field(repr=False)
    """[bands, frames], in step with `wave`."""
    attention: NDArray[np.float32] = field(repr=False)
    """[decoder steps, tokens]. Weights under 0.002 are 0."""
    r: int
    """Frames in a decoder step."""
    wave: NDArray[np.float32] = field(repr=False)
    """The recording, trimmed and cleaned as for training."""
    sample_rate: int


def init(
    data: StrPath,
    out: StrPath = "recipe.toml",
    *,
    overrides: Mapping[str, object] | None = None,
    from_scratch: bool = False,
    force: bool = False,
    threads: int | None = None,
) -> Path:
    """Looks at a corpus and writes a short recipe for it, whose path it returns."""
    count, written = thread_count(threads), assignments(overrides)
    existing(data)
    call(lambda: _native.init(data, out, written, bool(from_scratch), bool(force), count), count)
    return Path(out)


def check(
    recipe: StrPath,
    model: StrPath | None = None,
    *,
    overrides: Mapping[str, object] | None = None,
    device: str = "cpu",
    threads: int | None = None,
) -> CheckResult:
    """Lists every problem in a recipe's corpus. A `model`, such as "builtin:en", ranks transcripts too."""
    count = thread_count(threads)
    inputs = (existing(recipe), _optional(model), assignments(overrides))
    text, fields, passed = call(lambda: _native.check(*inputs, count, _native.choose_device(device)), count)
    return CheckResult(passed, json.loads(text), json.loads(fields))


def evaluate(
    model: StrPath,
    *,
    recipe: StrPath | None = None,
    overrides: Mapping[str, object] | None = None,
    baseline: StrPath | None = None,
    sentences: StrPath | None = None,
    encoding: str = "auto",
    thresholds: Mapping[str, float] | None = None,
    tolerances: Mapping[str, float] | None = None,
    long_text: Literal[0, 10, 100] = 100,
    weights: Literal["auto", "fp32", "bf16", "int8"] = "auto",
    junit: StrPath | None = None,
    plot: StrPath | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Evaluation:
    """Scores a voice on held-out clips and long texts, and holds it to a `baseline` file if one is given."""
    count = thread_count(threads)
    inputs = (
        existing(model),
        _optional(recipe),
        assignments(overrides),
        _optional(baseline),
        _optional(sentences),
    )
    options = (encoding, assignments(thresholds), assignments(tolerances), operator.index(long_text), weights)
    text, fields, passed = call(
        lambda: _native.evaluate(
            *inputs, *options, junit or "", plot or "", count, _native.choose_device(device)
        ),
        count,
    )
    return Evaluation(passed, json.loads(text), json.loads(fields))


def align(
    model: StrPath,
    out: StrPath,
    *,
    recipe: StrPath | None = None,
    overrides: Mapping[str, object] | None = None,
    force: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> list[Durations]:
    """Writes each clip's TextGrid and `durations.jsonl` into the folder `out`, and returns the durations."""
    count, folder = thread_count(threads), Path(out)
    inputs = (existing(model), _optional(recipe), assignments(overrides))
    call(lambda: _native.align(*inputs, folder, bool(force), count, _native.choose_device(device)), count)
    return [Durations(**json.loads(line)) for line in (folder / "durations.jsonl").read_bytes().splitlines()]


def teacher_force(
    model: StrPath,
    *,
    recipe: StrPath | None = None,
    overrides: Mapping[str, object] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[TeacherForced]:
    """Goes through every usable clip of a corpus, the training clips first, holding only a few at a time."""
    count = thread_count(threads)
    inputs = (existing(model), _optional(recipe), assignments(overrides))
    corpus = call(lambda: _native.ForcedCorpus(*inputs, count, _native.choose_device(device)), count)
    return (
        TeacherForced(name, tokens, np.ascontiguousarray(mel.T), attention, r, wave, sample_rate)
        for index in range(corpus.batch_count())
        for name, tokens, mel, attention, r, wave, sample_rate in call(partial(corpus.batch, index), count)
    )


def _optional(path: StrPath | None) -> StrPath:
    return "" if path is None else existing(path)
