"""A generated corpus whose durations are known exactly: each phone is a chord of its own."""

import array
import cmath
import functools
import math
import random
import wave
from pathlib import Path

RATE, HOP = 8000, 128
PHONES = {name: frames for name, frames in zip("abcdefghijkl", (3, 14, 5, 9, 4, 16, 7, 3, 11, 6, 13, 4))}
PAUSE, PAUSE_FRAMES = "pau", 6
SILENT = "xyz"  # Written, and never spoken.
RECIPE = """\
[data]
path = "{name}"
cache_dir = "cache"
reference_times = "{name}/lab"
held_out = {held_out}

[vocoder]
steps = 0

[audio]
preset = "tacotron2"
sample_rate = 8000
fft_size = 256
window_size = 256
hop_size = 128
bands = 20
max_hz = 4000
trim = false
denoise = false  # A held chord is steady, as noise is.

[text]
input = "phones"

[model]
size = "tiny"
frame_dropout = 0

[train]
steps = 40
precision = "fp32"
attention_forcing = 0
gradual = [[0, 6, 8], [20, 3, 6]]
"""


def chord(phone):
    index = list(PHONES).index(phone)
    return [200 + 130 * index, 1900 + 170 * (index * 5 % 12)]


@functools.cache
def sound_of(phone):
    """A second of it, with faint noise."""
    noise = random.Random(phone)
    tones = chord(phone) if phone != PAUSE else []
    return array.array(
        "h",
        (
            round(noise.gauss(0, 60) + sum(6000 * math.sin(2 * math.pi * hz * i / RATE) for hz in tones))
            for i in range(RATE)
        ),
    )


def phone_heard(path, start, end):
    """Whose chord is loudest between these times."""
    with wave.open(str(path)) as sound:
        samples = array.array("h", sound.readframes(round(end * RATE)))[round(start * RATE) :]
    blocks = [samples[first : first + HOP] for first in range(0, len(samples), HOP)]

    def level(hz):
        return sum(
            abs(sum(x * cmath.exp(2j * math.pi * hz * i / RATE) for i, x in enumerate(block)))
            for block in blocks
        )

    return max(PHONES, key=lambda phone: math.prod(map(level, chord(phone))))


def sentence(chance, length):
    """Quick and slow phones come in streaks, so that no straight line fits."""
    phones, quick = [PAUSE], chance.random() < 0.5
    while len(phones) < length - 1:
        quick ^= chance.random() < 0.2
        phones.append(chance.choice([p for p in PHONES if p != phones[-1] and (PHONES[p] < 7) == quick]))
    return [*phones, PAUSE]


def with_silent_letters(phones, chance):
    return [
        letter
        for phone in phones
        for letter in [*chance.choices(SILENT, k=chance.choice((0, 0, 0, 1, 2))), phone]
    ]


def write_clip(corpus, name, phones, chance, unmarked_pauses=False):
    samples, times = array.array("h"), []
    for phone in phones:
        first = len(samples)
        if phone not in SILENT:
            count = round(HOP * PHONES.get(phone, PAUSE_FRAMES) * chance.uniform(0.85, 1.15))
            start = chance.randrange(RATE - count)
            samples += sound_of(phone)[start : start + count]
            if unmarked_pauses and phone != PAUSE and chance.random() < 0.1:
                samples += sound_of(PAUSE)[: HOP * chance.randint(10, 50)]
        times.append(f"{first / RATE} {len(samples) / RATE} {phone}\n")
    with wave.open(str(corpus / "wavs" / f"{name}.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    (corpus / "lab" / f"{name}.lab").write_text("".join(times))


def write_transcripts(corpus, texts):
    (corpus / "metadata.csv").write_text("".join(f"{name}|{text}\n" for name, text in texts.items()))


def read_transcripts(corpus):
    return dict(line.split("|") for line in (corpus / "metadata.csv").read_text().splitlines())


def make_corpus(corpus: Path, clips, lengths=(8, 20), held_out=4, ordinary=False):
    """Returns its recipe, which lies beside it. `ordinary` adds silent letters and unmarked pauses."""
    chance = random.Random(clips)
    for folder in ("wavs", "lab"):
        (corpus / folder).mkdir(parents=True)
    texts = {}
    for number in range(clips):
        phones = sentence(chance, chance.randint(*lengths))
        phones = with_silent_letters(phones, chance) if ordinary else phones
        write_clip(corpus, f"clip{number}", phones, chance, unmarked_pauses=ordinary)
        texts[f"clip{number}"] = " ".join(phones)
    write_transcripts(corpus, texts)
    recipe = corpus.with_suffix(".toml")
    recipe.write_text(RECIPE.format(name=corpus.name, held_out=held_out))
    return recipe
