"""Times training steps of the full model, and holds them to the targets for an H100."""

from __future__ import annotations

import json
import statistics
import subprocess
from pathlib import Path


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
        fused, reference = (max(pair) for pair in zip(speeds(r, 64, "fp32"), speeds(r, 64, "fp16")))
        targets[f"times the reference at r = {r}, each in its quicker precision"] = (fused / reference, 10.0)
    (half,), (full,) = speeds(1, 128, "fp16", "--fused-only"), speeds(1, 128, "fp32", "--fused-only")
    speeds(1, 128, "fp16", "--fused-only", "--no-graphs")
    targets |= {
        "frames/s at r = 1 and batch 128": (half, 300_000),
        "times fp32 in 16 bits": (half / full, 1.3),
    }
    for name, (found, wanted) in targets.items():
        print(f"{found:,.2f} {name} (on an H100, at least {wanted:,g})")
    return "H100" not in device or all(found >= wanted for found, wanted in targets.values())
