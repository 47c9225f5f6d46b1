"""Times training on a GPU, and holds it to the targets for that card."""

from __future__ import annotations

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

PRECISIONS = ("fp32", "bf16", "fp16")
SENTENCES = Path(__file__).resolve().parents[2] / "src" / "record" / "script.txt"
H100_OR_FASTER = ("H100", "H200", "B200", "B300")


class Target(NamedTuple):
    name: str
    found: float
    on_any_gpu: float
    on_h100: float

    def least(self, device: str) -> float:
        return self.on_h100 if any(name in device for name in H100_OR_FASTER) else self.on_any_gpu


class Benchmark:
    def __init__(self, program: Path, dry_run: bool) -> None:
        self.program = program
        self.dry_run = dry_run
        self.device = "cpu" if dry_run else "cuda"
        self.card = ""

    def call(self, *words: object) -> Any:
        command = [str(word) for word in (self.program, *words, "--json")]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    def speeds(self, r: int, batch: int, precision: str, *options: str) -> list[float]:
        """Frames a second on the fused path, and then on the reference if that was timed."""
        size = ["--size", "tiny", "--tokens", 8, "--frames", 12] if self.dry_run else []
        work = ["-r", r, "--batch", batch, "--precision", precision, *size, *options]
        result = self.call("bench", "--device", self.device, *work)
        self.card = result["device"]
        found = [
            result["frames"] / statistics.median(result[key])
            for key in ("seconds", "reference_seconds")
            if result[key]
        ]
        figures = ", reference ".join(f"{speed:,.0f}" for speed in found)
        print(f"{self.card}, r = {r}, batch {batch}, {' '.join([precision, *options])}: {figures} frames/s")
        return found

    def steps(self) -> list[Target]:
        """The full model, on one batch of random clips."""
        targets = []
        for r in (2, 1):
            fused, reference = map(max, zip(*(self.speeds(r, 64, precision) for precision in PRECISIONS)))
            name = f"times the reference at r = {r}, each in its quickest precision"
            targets.append(Target(name, fused / reference, 2, 10))
        full, *halves = (self.speeds(1, 128, precision, "--fused-only")[0] for precision in PRECISIONS)
        self.speeds(1, 128, "fp16", "--fused-only", "--no-graphs")
        for key in ("attention=gmm", "attention=location", "architecture=tacotron"):
            self.speeds(2, 64, "bf16", "--fused-only", f"--set=model.{key}")
        self.speeds(2, 64, "bf16", "--fused-only", "--set=train.optimizer=soap")
        self.speeds(2, 64, "bf16", "--work=vocoder", "--set=vocoder.batch_size=64")
        return [
            *targets,
            Target("frames/s at r = 1 and batch 128", max(halves), 15_000, 300_000),
            Target("times fp32 in 16 bits", max(halves) / full, 1, 1.3),
        ]

    def fine_tune(self, folder: Path) -> list[Target]:
        """What most users run: init's recipe, with SOAP, forcing and the loader. The speech is synthetic."""
        texts = SENTENCES.read_text().splitlines()[: 20 if self.dry_run else None]
        corpus, recipe = folder / "corpus", folder / "voice.toml"
        rows = corpus / "metadata.csv"
        corpus.mkdir()
        rows.write_text("".join(f"take{index}|{text}\n" for index, text in enumerate(texts)))
        self.call("synth", "builtin:en", "--text-file", rows, "--each-line", corpus / "wavs", "--kinds=wav")
        self.call("init", corpus, "-o", recipe)
        epoch = self.call("bench", "--device", self.device, "--work=epoch", "--recipe", recipe)

        def seconds_on(device: str, run: str) -> float:
            steps = ["--set=train.steps=2", "--set=vocoder.steps=2"] if self.dry_run else []
            start = time.monotonic()
            self.call("train", recipe, "--out", folder / run, "--device", device, *steps)
            seconds = time.monotonic() - start
            print(f"the default fine-tune on {len(texts)} sentences takes {seconds:.0f} s on {device}")
            return seconds

        gain = seconds_on("cpu", "host") / seconds_on(self.device, "device")
        return [
            Target("% of an epoch not spent waiting for data", 100 * (1 - epoch["waiting_share"]), 90, 90),
            Target("times this host's CPU in the default fine-tune", gain, 1, 1.5),
        ]


def meets(targets: list[Target], card: str) -> bool:
    for target in targets:
        print(f"{target.found:,.2f} {target.name} (at least {target.least(card):,g})")
    return all(target.found >= target.least(card) for target in targets)


def run(program: Path, dry_run: bool) -> bool:
    """Whether the targets are met. A dry run has none to meet."""
    benchmark = Benchmark(program, dry_run)
    with tempfile.TemporaryDirectory() as folder:
        targets = benchmark.steps() + benchmark.fine_tune(Path(folder))
    return meets(targets, benchmark.card) or dry_run
