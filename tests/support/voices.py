"""A voice that takes a second to make. It is untrained, so every sentence runs to its length limit."""

import random

from support import tones
from support.program import ROOT

# The stored vocoder was made for these mels.
OWN_VOCODER = ROOT / "tests" / "cli" / "stored" / "source-filter1" / "vocoder.safetensors"
RECIPE = """\
[data]
path = "{name}"
cache_dir = "cache"
columns = ["id", "speaker", "text"]
held_out = 2

[vocoder]
steps = 0

[audio]
preset = "speecht5"
trim = false

[text]
input = "characters"
language = "en"

[model]
size = "tiny"
multi_speaker = true

[train]
steps = 2
precision = "fp32"
gradual = [[0, 6, 4]]
"""


def make_corpus(corpus):
    """English letters over tones, by ann and bo. Returns its recipe, which lies beside it."""
    chance = random.Random(1)
    for folder in ("wavs", "lab"):
        (corpus / folder).mkdir(parents=True)
    words = [
        "the",
        "quick",
        "brown",
        "fox,",
        "jumps",
        "over",
        "a",
        "lazy",
        "dog",
        "-",
        "why?",
        "it's",
        "(so)",
        "calm!",
    ]
    rows = []
    for number in range(12):
        tones.write_clip(corpus, f"clip{number}", tones.sentence(chance, 16), chance)
        text = " ".join((words * 2)[number : number + 7])
        rows.append(f"clip{number}|{('ann', 'bo')[number % 2]}|{text}.\n")
    (corpus / "metadata.csv").write_text("".join(rows))
    recipe = corpus.with_suffix(".toml")
    recipe.write_text(RECIPE.format(name=corpus.name))
    return recipe
