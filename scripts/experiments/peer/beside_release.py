"""The time to a voice from scratch, on espeak-ng's phones, beside the first release with its defaults."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from matrix.runs import read_lines

from peer.timers import ROOT, Timer, Words

RELEASE = "d672e3858a44d3d28686352853465b252f59fe87"
CORPUS = ROOT / "corpora" / "kathleen"
# Chosen on other sentences than the test's. The release has no vocoder, and validates as often.
SHORT_RUN = {
    "model.attention_rnn_dim": 128,
    "model.prenet_dim": 64,
    "model.postnet_layers": 0,
    "train.steps": 2200,
    "train.gradual": [[0, 2, 8]],
    "train.attention_forcing": 0.9,
    "train.cepstral_weight": 4,
    "train.phone_loss": 0,
    "train.eval_every_steps": 1000,
    "vocoder.steps": 0,
}


def run(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def build_release() -> Path:
    folder = ROOT / ".cache" / "release"
    folder.mkdir(exist_ok=True)
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    run(folder / "scripts" / "setup", "--cpu")
    return folder / "build" / "tacodca"


class TrainingTimer(Timer):
    """Times `train` on the recipe that `init` writes, in the first round alone. `judge` scores the voice."""

    def __init__(self, program: Path, judge: Path, threads: int, options: Words) -> None:
        super().__init__([program, "init", CORPUS, *options])
        self.judge, self.threads = judge, threads

    def measure(self) -> dict[str, Any]:
        if self.rounds:
            return self.rounds[0]
        with tempfile.TemporaryDirectory() as scratch:
            recipe, voice = f"{scratch}/recipe.toml", f"{scratch}/run"
            run(*self.command, "-o", recipe, f"--set=data.cache_dir={scratch}/cache")
            start = time.perf_counter()
            run(self.command[0], "train", recipe, "--out", voice, "--threads", self.threads)
            seconds = time.perf_counter() - start
            last = read_lines(Path(voice, "evaluations.jsonl"))[-1]
            listen = [ROOT / "scripts" / "experiments" / "listen", "--program", self.judge, "--only-wer"]
            heard = run(*listen, voice, "--vocoder", "griffin-lim")
        return dict(last, seconds=[seconds], wer=float(re.findall(r"WER ([\d.]+)", heard)[-1]))


def make_timers(program: Path, threads: int) -> dict[str, Timer]:
    if not CORPUS.is_dir() or not shutil.which("espeak-ng"):
        print(f"skipped: the time to a voice needs espeak-ng and {CORPUS}", file=sys.stderr)
        return {}
    both = [f"--set=data.held_out_list={CORPUS}/held_out.txt", "--set=text.input=espeak"]
    both.append("--set=text.language=en-us")
    today = ["--from-scratch", *(f"--set={key}={value}" for key, value in SHORT_RUN.items())]
    return {
        "The first release": TrainingTimer(build_release(), program, threads, both),
        "tacodca": TrainingTimer(program, program, threads, both + today),
    }


def print_table(timers: dict[str, Timer]) -> None:
    print("| From scratch | Steps | Minutes | `mcd_dtw` | WER | Times as fast |\n" + "| --- " * 6 + "|")
    for name, timer in timers.items():
        ratio = timers["The first release"].seconds / timer.seconds
        scores = f"{timer.most('mcd_dtw'):.2f} | {timer.most('wer'):.1f}"
        print(f"| {name} | {timer.most('step'):,.0f} | {timer.seconds / 60:.1f} | {scores} | {ratio:.1f} |")
