"""A training step of each architecture and attention, beside Coqui's counterpart."""

from __future__ import annotations

from pathlib import Path

from peer.timers import PeerTimer, Timer

MODELS = {
    "Tacotron, DCA": ("architecture", "tacotron"),
    "Tacotron2, GMM": ("attention", "gmm"),
    "Tacotron2, location-sensitive": ("attention", "location"),
}


def make_timers(program: Path, threads: int) -> dict[str, Timer]:
    timers: dict[str, Timer] = {}
    for name, (key, value) in MODELS.items():
        options = ["--work", "step", "--threads", threads]
        timers[name] = Timer(
            [
                program,
                "bench",
                "--json",
                "--fused-only",
                "--repeats",
                1,
                *options,
                f"--set=model.{key}={value}",
            ]
        )
        timers[f"Coqui's {name}"] = PeerTimer([*options, f"--{key}", value], OMP_NUM_THREADS=str(threads))
    return timers


def print_table(timers: dict[str, Timer]) -> None:
    print("| Step, batch 16, r = 2, fp32 | tacodca | Coqui | Ours over theirs |\n" + "| --- " * 4 + "|")
    for name in MODELS:
        ours, theirs = timers[name], timers[f"Coqui's {name}"]
        print(f"| {name} | {ours} | {theirs} | {ours.rate / theirs.rate:.2f}× |")
