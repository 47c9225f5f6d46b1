"""A training step of each architecture and attention, beside Coqui's counterpart."""

from __future__ import annotations

from pathlib import Path

from peer.timers import PeerTimer, Timer, bench_command

MODELS = {
    "Tacotron, DCA": ("architecture", "tacotron"),
    "Tacotron2, GMM": ("attention", "gmm"),
    "Tacotron2, location-sensitive": ("attention", "location"),
}


def make_timers(program: Path, threads: int) -> dict[str, Timer]:
    timers: dict[str, Timer] = {}
    for name, (key, value) in MODELS.items():
        timers[name] = Timer(bench_command(program, threads, "--repeats", 1, f"--set=model.{key}={value}"))
        options = ["--work", "step", "--threads", threads, f"--{key}", value]
        timers[f"Coqui's {name}"] = PeerTimer(options, OMP_NUM_THREADS=str(threads))
    return timers


def print_table(timers: dict[str, Timer]) -> None:
    print("| Step, batch 16, r = 2, fp32 | tacodca | Coqui | Ours over theirs |\n" + "| --- " * 4 + "|")
    for name in MODELS:
        ours, theirs = timers[name], timers[f"Coqui's {name}"]
        print(f"| {name} | {ours} | {theirs} | {ours.rate / theirs.rate:.2f}× |")
