"""Split a book's lines into what the synthetic voice is trained on, and what it is tested on."""

from __future__ import annotations

import random
import re

TRAINING_LINES = 3600
PHRASES = 500
HELD_OUT_SHARE = 0.1


def split(lines: list[str]) -> tuple[list[str], list[str]]:
    """Training lines, and the end of the book in order, which no training line comes from."""
    plain = [line for line in lines if line.isascii()]
    cut = round(len(plain) * (1 - HELD_OUT_SHARE))
    chance = random.Random(1)
    training = chance.sample(plain[:cut], min(TRAINING_LINES, cut))
    # A voice that has only heard long clips does not learn to stop after one word.
    for line in training[:PHRASES]:
        words = re.findall(r"[A-Za-z']+", line)
        first = chance.randrange(len(words))
        phrase = " ".join(words[first : first + chance.choice([1, 1, 2, 3])])
        training.append(phrase + chance.choice(["", "."]))
    return training, plain[cut:]
