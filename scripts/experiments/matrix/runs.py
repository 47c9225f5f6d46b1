"""Which runs the matrix has, and what is kept of each."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

PRECISIONS = ("fp32", "bf16", "fp16")


class Run(NamedTuple):
    group: str
    seed: int
    changes: tuple[str, ...]
    control: str = ""  # A variant of tests/regression/control.
    steps: int = 4000

    @property
    def name(self) -> str:
        return f"{self.group}-{self.seed}"

    @property
    def settings(self) -> list[str]:
        return [f"train.seed={self.seed}", f"train.steps={self.steps}", "vocoder.steps=0", *self.changes]


FP16, BF16 = "train.precision=fp16", "train.precision=bf16"
# What a trainer without our defaults does: one fixed limit on the gradient, and a rate that never falls.
NO_SPIKE_LIMIT = (BF16, "train.spike_limit=1e30", "train.final_rate_fraction=1")
MATRIX = [
    Run(precision, seed, (f"train.precision={precision}",)) for seed in (1, 2, 3) for precision in PRECISIONS
]
VARIANTS = [
    *(Run("control", seed, (FP16,), "coqui-attention") for seed in range(1, 6)),
    Run("r1", 1, (BF16, "train.gradual=[[0,6,16],[1200,4,16],[1600,2,16],[2000,1,16]]"), steps=2500),
    # The schedule of a public report of NaN in Coqui TTS, with 1/15 of its steps and 1/4 of its batches.
    Run("ddc", 1, (FP16, "train.gradual=[[0,6,16],[1000,4,16],[2000,2,8]]", "train.ddc_r=6"), steps=3000),
    *(
        Run("plain-encoder", seed, (BF16, "train.final_rate_fraction=1"), "plain-encoder", 1500)
        for seed in (1, 2, 3)
    ),
    *(Run("no-spike-limit", seed, NO_SPIKE_LIMIT, steps=1500) for seed in (1, 2, 3)),
]
RUNS = MATRIX + VARIANTS


class Result(NamedTuple):
    curve: list[tuple[int, float]]  # Step, within_one_token.
    straight_line: float
    aligned: bool
    held_out_loss: float
    stage_starts: list[int]  # Steps done when r changed.
    steps: int
    skipped: int
    non_finite_losses: int
    rollbacks: int
    diverged: bool
    least_loss_scale: float
    version: int = 1


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def summarise(folder: Path, diverged: bool) -> Result:
    steps, scores = read_lines(folder / "metrics.jsonl"), read_lines(folder / "evaluations.jsonl")
    last = scores[-1] if scores else {}
    return Result(
        curve=[(row["step"], round(row["within_one_token"], 4)) for row in scores],
        straight_line=last.get("straight_line", 0),
        aligned=last.get("aligned", False),
        held_out_loss=last.get("loss", 0),
        stage_starts=[row["step"] for row, following in zip(steps, steps[1:]) if row["r"] != following["r"]],
        steps=len(steps),
        skipped=sum(row["skipped"] for row in steps),
        non_finite_losses=sum(row["loss"] is None for row in steps),
        rollbacks=len(read_lines(folder / "rollbacks.jsonl")),
        diverged=diverged,
        least_loss_scale=min((row["loss_scale"] for row in steps), default=0),
    )
