"""The time from clips to a fine-tuned voice, with `init`'s defaults."""

from __future__ import annotations

import random
import subprocess
import tempfile
import time
import wave
from pathlib import Path
from typing import Any

from peer.timers import ONLY_AVX2, ROOT, Timer

CORPUS = ROOT / "corpora" / "asterisk-en"


def take_minutes(minutes: float, corpus: Path) -> None:
    rows = (CORPUS / "metadata.csv").read_text("utf-8").splitlines()
    random.Random(1).shuffle(rows)  # They are sorted by kind.
    taken, seconds = [], 0.0
    while seconds < 60 * minutes:
        taken.append(rows.pop())
        with wave.open(str(CORPUS / "wavs" / f"{taken[-1].partition('|')[0]}.wav")) as file:
            seconds += file.getnframes() / file.getframerate()
    (corpus / "metadata.csv").write_text("\n".join(taken) + "\n", "utf-8")
    (corpus / "wavs").symlink_to(CORPUS / "wavs")


class FineTuneTimer(Timer):
    """Times `init` and `train` with an empty feature cache, in the first round alone."""

    def __init__(self, program: Path, threads: int, minutes: float, **environment: str) -> None:
        super().__init__([program, "--threads", threads], **environment)
        self.minutes = minutes

    def measure(self) -> dict[str, Any]:
        if self.rounds:
            return self.rounds[0]
        with tempfile.TemporaryDirectory() as scratch:
            take_minutes(self.minutes, Path(scratch))
            start = time.perf_counter()
            for words in ("init . -o voice.toml --set data.cache_dir=cache", "train voice.toml --out run"):
                command = [self.command[0], *words.split(), *self.command[1:]]
                subprocess.run(command, cwd=scratch, env=self.environment, capture_output=True, check=True)
            return {"seconds": [time.perf_counter() - start]}


def make_timers(program: Path, threads: int) -> dict[str, Timer]:
    subprocess.run([ROOT / "scripts" / "corpus" / "asterisk.py", CORPUS], check=True, capture_output=True)
    return {
        f"{name}{held}": FineTuneTimer(program, threads, minutes, **environment)
        for name, minutes in (("Ten minutes", 10), ("One minute", 1))
        for held, environment in (("", {}), (", held to AVX2", ONLY_AVX2))
    }


def print_table(timers: dict[str, Timer]) -> None:
    print("| Speech | Seconds to a voice |\n| --- | --- |")
    for name, timer in timers.items():
        print(f"| {name} | {timer.seconds:.0f} |")
