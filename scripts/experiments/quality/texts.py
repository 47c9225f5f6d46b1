"""Split a book's lines into what the synthetic voice is trained on, and what it is tested on."""

from __future__ import annotations

import random
import re
import string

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


def sentences(lines: list[str]) -> list[str]:
    """In order. Abbreviations and initials are left out, since a recogniser spells them in its own way."""
    found = re.split(r"(?<=[a-z]{4}[.?!]) (?=[A-Z])", " ".join(lines))
    return [
        text
        for text in found
        if re.fullmatch(r"[A-Z][A-Za-z ,;'-]{30,190}[.?!]", text) and not re.search("[A-Z]{2}", text)
    ]


def passage(source: list[str], first: int, characters: int) -> str:
    """Sentences from the `first` on, cut at the end of a word, with a full stop."""
    text = " ".join(source[first:])
    return text[: text.index(" ", characters)].rstrip(",;.?!-") + "."


def hard_inputs() -> list[str]:
    single = [
        "Kettle",
        "Kettle. ",
        "A",
        "I",
        "No",
        "Yes.",
        "Oh!",
        "Why?",
        "Stop",
        "eight",
        "Mississippi",
        "strengths",
        "hmm",
        "X",
        "antidisestablishmentarianism",
    ]
    repeated = [
        " ".join([word] * count) + end
        for word in ("no", "the", "buffalo", "very, ", "ha")
        for count, end in ((3, "."), (7, ""), (16, "."))
    ]
    digits = [
        "0",
        "7",
        "42",
        "1984",
        "0000000000",
        "111111111111111",
        "555-0142",
        "3.14159265358979",
        "1 2 3 4 5 6 7 8 9 10",
        "9" * 40,
    ]
    unfinished = [
        "The gate is open",
        "and then",
        "Would you rather walk, or",
        "It was a dark and stormy night,",
        "He said:",
        "Wait for the last ferry -",
        "well...",
        "this one has no capital and no stop and goes on for rather a long while before it simply ends",
        "(in brackets)",
        "A B C D E F G",
    ]
    return single + repeated + digits + unfinished


def odd_inputs(count: int) -> list[str]:
    """Up to four words, letters, numbers or strings of random letters, amid random punctuation."""
    chance = random.Random(1)
    words = re.findall("[A-Za-z]+", " ".join(hard_inputs()))
    marks = ("", "", "", ".", ",", "?", "!", "...", ":", ";", " -", "--", '"', ")", "?!")

    def part() -> str:
        letters = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(1, 7)))
        number = str(chance.randrange(10 ** chance.randint(1, 5)))
        return chance.choice((chance.choice(words), letters, letters.upper(), number)) + chance.choice(marks)

    return [" ".join(part() for _ in range(chance.randint(1, 4))) for _ in range(count)]
