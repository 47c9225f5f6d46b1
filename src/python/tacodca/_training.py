"""Training from a recipe."""

from __future__ import annotations

import json
from collections.abc import Mapping
from concurrent.futures import wait
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Callable, Literal

from tacodca import _native
from tacodca._calls import StrPath, assignments, call, existing, is_builtin, start, thread_count


@dataclass(frozen=True)
class TrainResult:
    """What `tacodca train --json` prints, and the run folder, which `load` takes."""

    folder: Path
    status: Literal["finished", "stopped", "diverged", "not aligning", "not fit to use"]
    step: int
    skipped_steps: int
    rollbacks: int
    precision: str
    device: str
    kernels: str
    diagnosis: str
    vocoder: dict[str, Any] | None
    scores: dict[str, Any] | None = field(repr=False)


class TrainingError(RuntimeError):
    """The run diverged or did not align. Its folder is kept."""

    def __init__(self, result: TrainResult) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return self.result.diagnosis


def train(
    recipe: StrPath,
    out: StrPath,
    *,
    overrides: Mapping[str, object] | None = None,
    resume: bool = False,
    from_model: StrPath | None = None,
    vocoder_only: bool = False,
    on_step: Callable[[int], bool | None] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> TrainResult:
    """Trains a voice and then its vocoder into the folder `out`, as `tacodca train` does.

    `overrides` maps keys such as "train.steps" to values. `on_step` is given each step's number, on another
    thread, and stops the run by returning True. That, an exception in it and Ctrl-C all save the run first,
    so that `resume=True` goes on exactly.
    """
    count = thread_count(threads)
    existing(recipe)
    settings = dict(overrides or {})
    source = "" if from_model is None else existing(from_model)
    if is_builtin(source) and not vocoder_only:
        settings["train.from"], source = source, ""
    written = assignments(settings)
    interruptions: list[BaseException] = []

    def should_stop(step: int) -> bool:
        try:
            return bool(interruptions or (on_step and on_step(step)))
        except BaseException as error:
            interruptions.append(error)
            return True

    def work() -> str:
        chosen = _native.choose_device(device)
        return _native.train(
            recipe, written, out, bool(resume), source, bool(vocoder_only), count, chosen, should_stop
        )

    running = start(work, count)
    try:
        wait([running])
    except BaseException as interruption:
        interruptions.append(interruption)
        wait([running])
    if interruptions:
        raise interruptions[0] from running.exception()
    printed = {**json.loads(running.result()), "folder": Path(out)}
    result = TrainResult(**{entry.name: printed[entry.name] for entry in fields(TrainResult)})
    if result.diagnosis:
        raise TrainingError(result)
    return result


def export(model: StrPath, out: StrPath) -> None:
    """Writes a run's voice and its vocoder as one file, with no optimiser and no paths."""
    existing(model)
    call(lambda: _native.export_voice(model, out))
