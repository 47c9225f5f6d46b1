"""Times training steps of the full model, and holds them to the targets for an H100."""

from __future__ import annotations

import json
import statistics
import subprocess
from pathlib import Path

PRECISIONS = ("fp32", "bf16", "fp16")


def run(program: Path, dry_run: bool) -> bool:
    """Whether the targets are met, or are not this device's."""
    where = "--device cpu --size tiny --tokens 8 --frames 12" if dry_run else "--device cuda"
    device = ""

    def speeds(r: int, batch: int, precision: str, *options: str) -> list[float]:
        """Frames a second on the fused path, and then on the reference if that was timed."""
        nonlocal device
        words = [*f"bench --json -r {r} --batch {batch} --precision {precision} {where}".split(), *options]
        result = json.loads(subprocess.run([program, *words], stdout=subprocess.PIPE, check=True).stdout)
        device = result["device"]
        found = [
            result["frames"] / statistics.median(result[key])
            for key in ("seconds", "reference_seconds")
            if result[key]
        ]
        figures = ", reference ".join(f"{speed:,.0f}" for speed in found)
        print(f"{device}, r = {r}, batch {batch}, {' '.join([precision, *options])}: {figures} frames/s")
        return found

    targets = {}
    for r in (2, 1):
        fused, reference = map(max, zip(*(speeds(r, 64, precision) for precision in PRECISIONS)))
        targets[f"times the reference at r = {r}, each in its quickest precision"] = (fused / reference, 10.0)
    full, *halves = (speeds(1, 128, precision, "--fused-only")[0] for precision in PRECISIONS)
    half = max(halves)
    speeds(1, 128, "fp16", "--fused-only", "--no-graphs")
    for model in ("attention=gmm", "attention=location", "architecture=tacotron"):
        speeds(2, 64, "bf16", "--fused-only", f"--set=model.{model}")
    speeds(2, 64, "bf16", "--work=vocoder", "--set=vocoder.batch_size=64")
    targets |= {
        "frames/s at r = 1 and batch 128": (half, 300_000),
        "times fp32 in 16 bits": (half / full, 1.3),
    }
    for name, (found, wanted) in targets.items():
        print(f"{found:,.2f} {name} (on an H100, at least {wanted:,g})")
    return "H100" not in device or all(found >= wanted for found, wanted in targets.values())
