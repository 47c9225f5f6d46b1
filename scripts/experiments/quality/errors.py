"""Word and character error rates."""

from __future__ import annotations

import importlib
import re
from collections.abc import Sequence
from typing import NamedTuple


class Rates(NamedTuple):
    """In percent."""

    words: float
    characters: float


def plain(text: str) -> str:
    """Lower case, with no punctuation but the apostrophe inside a word."""
    return " ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower()))


def edits(said: Sequence[str], heard: Sequence[str]) -> int:
    return int(importlib.import_module("rapidfuzz.distance").Levenshtein.distance(said, heard))


def error_rates(said: list[str], heard: list[str]) -> Rates:
    pairs = [(plain(one), plain(other)) for one, other in zip(said, heard)]
    return Rates(
        100
        * sum(edits(one.split(), other.split()) for one, other in pairs)
        / sum(len(one.split()) for one, _ in pairs),
        100 * sum(edits(one, other) for one, other in pairs) / sum(len(one) for one, _ in pairs),
    )


def longest_gaps(said: str, heard: str) -> tuple[int, int]:
    """The most letters that one misheard stretch lacks, and adds: the worst skip and repeat.

    Not words, because a recogniser often runs words together.
    """
    ours, theirs = plain(said).split(), plain(heard).split()
    changes = importlib.import_module("rapidfuzz.distance").Levenshtein.opcodes(ours, theirs)
    balances = [0]
    for kind, first, end, first_heard, end_heard in changes:
        if kind == "equal":
            balances.append(0)
        else:
            balances[-1] += len("".join(theirs[first_heard:end_heard])) - len("".join(ours[first:end]))
    return -min(balances), max(balances)
