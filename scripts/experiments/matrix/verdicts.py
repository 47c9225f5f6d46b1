"""The matrix as a table, and against its targets."""

from __future__ import annotations

import math
from statistics import median

from matrix.runs import PRECISIONS, RUNS, Result, Run

ALIGNED, HELD, FINAL = 0.93, 0.90, 0.95
GRACE_STEPS = 200  # After a change of r.


def first_aligned(result: Result) -> float:
    return next((step for step, score in result.curve if score >= ALIGNED), math.inf)


def least_after(result: Result) -> float:
    """The lowest score from the first that passed ALIGNED, or NaN if none did."""
    return min(
        (
            score
            for step, score in result.curve
            if step >= first_aligned(result)
            and not any(0 < step - start <= GRACE_STEPS for start in result.stage_starts)
        ),
        default=math.nan,
    )


def final(result: Result) -> float:
    return result.curve[-1][1] if result.curve else math.nan


def by_group(results: dict[str, Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for run in RUNS:
        if run.name in results:
            groups.setdefault(run.group, []).append(results[run.name])
    return groups


def table(results: dict[str, Result]) -> str:
    def span(values: list[float]) -> str:
        ends = sorted({min(values), max(values)})
        return "–".join(f"{value:.0f}" if math.isfinite(value) else "never" for value in ends)

    def lowest(values: list[float], form: str) -> str:
        return format(min(values), form) if all(map(math.isfinite, values)) else "never"

    lines = [
        "| Runs | Seeds | Steps | Reaches 0.93 at | Lowest after | Lowest final "
        "| Skipped | Rollbacks | Held-out loss |",
        "| --- " * 9 + "|",
    ]
    for name, group in by_group(results).items():
        cells = [
            name,
            str(len(group)),
            span([result.steps for result in group]),
            span([first_aligned(result) for result in group]),
            lowest([least_after(result) for result in group], ".2f"),
            lowest([final(result) for result in group], ".3f"),
            span([result.skipped for result in group]),
            str(sum(result.rollbacks for result in group)),
            f"{median(result.held_out_loss for result in group):.4f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def judge(results: dict[str, Result], runs: list[Run]) -> list[tuple[bool, str]]:
    missing = [run.name for run in runs if run.name not in results]
    if missing:
        return [(False, f"not run yet: {' '.join(missing)}")]
    groups = by_group(results)
    ours = [result for precision in PRECISIONS for result in groups[precision]]
    judged = [
        (all(final(result) >= FINAL for result in ours), f"every run of ours ends at {FINAL} or more"),
        (not any(r.non_finite_losses or r.rollbacks or r.diverged for r in ours), "no NaN and no rollback"),
        (all(result.skipped < 0.005 * result.steps for result in ours), "under 0.5% of steps are skipped"),
        (
            all(least_after(result) >= HELD for result in ours),
            f"once past {ALIGNED}, none falls under {HELD}",
        ),
    ]
    steps = {name: median(map(first_aligned, groups[name])) for name in PRECISIONS}
    loss = {name: median(result.held_out_loss for result in groups[name]) for name in PRECISIONS}
    for name in ("bf16", "fp16"):
        in_time = steps[name] - steps["fp32"] <= max(200, 0.1 * steps["fp32"])
        judged.append((in_time, f"{name} aligns at step {steps[name]:.0f}, and fp32 at {steps['fp32']:.0f}"))
        change = loss[name] / loss["fp32"] - 1
        judged.append((abs(change) <= 0.02, f"{name}'s loss is within 2% of fp32's ({change:+.2%})"))
    for name in sorted({"r1", "ddc"} & groups.keys()):
        judged.append((groups[name][0].aligned and final(groups[name][0]) >= ALIGNED, f"{name} ends aligned"))
    return judged
