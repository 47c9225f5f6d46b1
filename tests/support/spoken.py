"""A corpus of synthetic speech from flite, for what needs a pitch and formants."""

import random
import subprocess

from support import tones

WORDS = ["lemon", "river", "morning", "yellow", "window", "seven", "marble", "noon", "rain", "shallow"]
RECIPE = """\
[data]
path = "{name}"
cache_dir = "cache"
held_out = 3

[audio]
preset = "speecht5"

[text]
input = "characters"
language = "en"

[model]
size = "tiny"

[train]
steps = 10
precision = "fp32"
gradual = [[0, 6, 4]]
"""


def make_corpus(corpus, clips):
    """Returns its recipe, which lies beside it. The first clips are shorter than a vocoder's segment."""
    chance = random.Random(clips)
    (corpus / "wavs").mkdir(parents=True)
    texts = {f"short{number}": word for number, word in enumerate(WORDS[-3:])}
    texts |= {f"clip{number}": " ".join(chance.sample(WORDS, 3)) for number in range(clips - len(texts))}
    for name, text in texts.items():
        pace = ["--setf", "duration_stretch=0.6"] if name.startswith("short") else []
        sound = corpus / "wavs" / f"{name}.wav"
        subprocess.run(["flite", "-voice", "slt", *pace, "-t", text, "-o", sound], check=True)
    tones.write_transcripts(corpus, texts)
    recipe = corpus.with_suffix(".toml")
    recipe.write_text(RECIPE.format(name=corpus.name))
    return recipe
