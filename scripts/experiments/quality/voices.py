"""The corpora and the voices of docs/quality.md. Each is made once."""

from __future__ import annotations

import random
import subprocess
import sys
import time
import wave
from pathlib import Path
from typing import NamedTuple

from quality import texts
from quality.speech import ROOT, read_corpus

CORPORA = ROOT / "corpora"
PROMPTS = CORPORA / "asterisk-en"
TEST_SENTENCES = CORPORA / "synthetic-book-test"
TEN_MINUTES = CORPORA / "asterisk-ten-minutes.csv"
TEST_PROMPTS = CORPORA / "asterisk-test.txt"


class Voice(NamedTuple):
    recipe: str
    settings: tuple[str, ...] = ()
    source: str = ""
    """The voice that it starts from."""


ON_PROMPTS = (f"data.path={TEN_MINUTES}", f"data.audio_dir={PROMPTS / 'wavs'}", "data.held_out=4")
VOICES = {
    "dca": Voice("synthetic"),
    "location": Voice(
        "synthetic",
        (
            "model.attention=location",
            "train.precision=fp32",
            "train.steps=2400",
            "train.gradual=[[0, 4, 16], [1200, 3, 16]]",
            "train.guided_attention=0.5",
            "train.eval_every_steps=400",
        ),
        "dca",
    ),
    "fine-tuned": Voice(
        "synthetic",
        (*ON_PROMPTS, "train.steps=1500", "train.gradual=[[0, 2, 16]]", "train.learning_rate=1e-3"),
        "dca",
    ),
    "from-scratch": Voice(
        "synthetic",
        (*ON_PROMPTS, "train.steps=2400", "train.gradual=[[0, 6, 16], [1400, 4, 16], [2000, 3, 16]]"),
    ),
    "quickstart": Voice("quickstart", (f"data.held_out_list={TEST_PROMPTS}",)),
}


def make_corpus(script: str, out: Path, lines: list[str] | None = None) -> None:
    options = []
    if lines:
        out.parent.mkdir(exist_ok=True)
        out.with_suffix(".txt").write_text("\n".join(lines) + "\n")
        options = ["--text", str(out.with_suffix(".txt"))]
    subprocess.run([sys.executable, ROOT / "scripts" / "corpus" / script, out, *options], check=True)


def split_prompts() -> None:
    """60 prompts of four words or more to test on, and ten minutes with other texts to train on."""
    clips = read_corpus(PROMPTS)
    seconds = {}
    for name, clip in clips.items():
        with wave.open(str(clip.sound)) as sound:
            seconds[name] = sound.getnframes() / sound.getframerate()
    names = random.Random(1).sample(
        [name for name in clips if seconds[name] < 8], sum(s < 8 for s in seconds.values())
    )
    test = [
        name
        for name in names
        if len(clips[name].text.split()) >= 4 and not any(c.isdigit() for c in clips[name].text)
    ][:60]
    test_texts = {clips[name].text for name in test}
    rows, total = [], 0.0
    for name in names:
        if clips[name].text not in test_texts and total + seconds[name] <= 600:
            rows.append(f"{name}|{clips[name].text}\n")
            total += seconds[name]
    TEN_MINUTES.write_text("".join(rows))
    TEST_PROMPTS.write_text("\n".join(test) + "\n")


def make_corpora(book: list[str]) -> list[str]:
    """Returns the held-out sentences, of which flite reads the first hundred."""
    training, held_out = texts.split(book)
    sentences = texts.sentences(held_out)
    make_corpus("synthetic.py", CORPORA / "synthetic-book", training)
    make_corpus("synthetic.py", TEST_SENTENCES, sentences[:100])
    make_corpus("asterisk.py", PROMPTS)
    split_prompts()
    return sentences


def trained(name: str, program: Path, out: Path) -> Path:
    """The last checkpoint, so that no test clip has a say in it. OUT/NAME.seconds is how long it took."""
    voice, timing = VOICES[name], out / f"{name}.seconds"
    if not timing.exists():
        command: list[str | Path] = [
            program,
            "train",
            ROOT / "recipes" / f"{voice.recipe}.toml",
            "--out",
            out / name,
            "--threads",
            "1",
        ]
        command += [f"--set={setting}" for setting in (*voice.settings, "vocoder.steps=0")]
        if voice.source:
            command += ["--from", trained(voice.source, program, out)]
        start = time.monotonic()
        if subprocess.run(command, check=False).returncode != 0:
            sys.exit(f"error: the voice {name} was not trained; remove {out / name} to try again")
        timing.write_text(f"{time.monotonic() - start:.0f}\n")
    return max((out / name / "checkpoints").glob("*.safetensors"))
