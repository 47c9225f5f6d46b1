"""Trains the part-of-speech tagger, and the classifier that chooses a homograph's reading, in about a minute.

    homographs.py WHEELS TREEBANK HOMOGRAPHS

TREEBANK is a clone of UniversalDependencies/UD_English-EWT, and HOMOGRAPHS one of
google-research-datasets/WikipediaHomographData, of which only data/train is read.
The features are those of src/text/english/homographs.cpp.
"""

from __future__ import annotations

import collections
import csv
import difflib
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import dictionary
import network
import numpy as np

TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*|\d[\d,.]*\d|\S")
TAGS = ["NN", "NNS", "NNP", "VB", "VBZ", "VBG", "VBD", "VBN", "JJ", "RB", "DT", "IN", "PRP", "MD", "other"]
LIKE_TAGS = {"NNPS": "NNP", "VBP": "VB", "JJR": "JJ", "JJS": "JJ", "PRP$": "DT", "TO": "MD", "CD": "JJ"}
TAGGER_WINDOW = range(-4, 4)
TOPIC_REACH = 12
EVERYDAY_WEIGHT = 3


class Example(NamedTuple):
    tokens: list[str]
    place: int
    label: str  # A label that the word's entry lacks means its usual reading.
    weight: float = 1


def tokens_of(text: str) -> list[str]:
    """The program sees numbers as words."""
    return ["seven" if token[0].isdigit() else token for token in TOKEN.findall(text.replace("’", "'"))]


def word_at(tokens: list[str], place: int) -> str:
    return tokens[place].lower() if 0 <= place < len(tokens) else ""


def shape_at(tokens: list[str], place: int) -> str:
    if not word_at(tokens, place)[:1].isalpha():
        return "sign"
    if not tokens[place][0].isupper():
        return "lower"
    return (
        "title" if word_at(tokens, place - 1)[:1].isalpha() or word_at(tokens, place - 1) == "," else "first"
    )


def token_features(tokens: list[str], place: int) -> list[str]:
    word = word_at(tokens, place)
    return [f"w {word}", f"3 {word[-3:]}", f"{shape_at(tokens, place)} {word[-1:]}"]


def tagger_features(tokens: list[str], place: int) -> list[str]:
    return [feature for offset in TAGGER_WINDOW for feature in token_features(tokens, place + offset)]


def read_treebank(folder: Path) -> Iterator[tuple[list[str], list[int]]]:
    """A contraction is one token, with the tag of its first part."""
    for file in sorted(folder.glob("not-to-release/sources/*/*.conllu")):
        for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
            tokens: list[str] = []
            tags: list[int] = []
            for number, form, _, _, tag, *_ in (
                row.split("\t") for row in block.splitlines() if row[0].isdigit()
            ):
                if tokens and re.fullmatch("(?i)n['’]t|['’](s|d|m|ll|re|ve)", form):
                    tokens[-1] += form.replace("’", "'")
                elif number.isdigit():
                    tokens += tokens_of(form)
                    tag = LIKE_TAGS.get(tag, tag)
                    tags += [TAGS.index(tag if tag in TAGS else "other")] * (len(tokens) - len(tags))
            yield tokens, tags


def train_tagger(treebank: Path) -> network.Network:
    sentences = list(read_treebank(treebank))
    counts = collections.Counter(
        feature
        for tokens, _ in sentences
        for place in range(-1, len(tokens))
        for feature in token_features(tokens, place)
    )
    known = (feature for feature, count in counts.items() if count >= 3)
    tagger = network.Network(known, 3 * len(TAGGER_WINDOW), 16, [128, len(TAGS)])
    rows = []
    for tokens, _ in sentences:
        places = range(TAGGER_WINDOW[0], len(tokens) + TAGGER_WINDOW[-1])
        ids = [row for place in places for row in tagger.encode(token_features(tokens, place))]
        rows += [ids[3 * place : 3 * (place + len(TAGGER_WINDOW))] for place in range(len(tokens))]
    # The tagged word is often hidden, so that the tagger learns to judge by its neighbours.
    hiding = np.array([(0.5, 0.3, 0) if offset == 0 else (0.12, 0.1, 0) for offset in TAGGER_WINDOW]).ravel()

    def hide(batch: network.Indices) -> network.Indices:
        return np.where(tagger.random.random(batch.shape) < hiding, 0, batch).astype(np.int32)

    labels = np.array([tag for _, tags in sentences for tag in tags], np.int32)
    tagger.train(np.array(rows, np.int32), labels, 8, 1e-2, hide)
    return tagger


def sense_labels(folder: Path, entries: dict[str, dictionary.Entry]) -> dict[str, str]:
    """The label of our reading for each sense of the data set: the pairing in which they are most alike."""

    def likeness(ours: str, theirs: str) -> float:
        theirs = re.sub(f"'([^ˌ]*?)({dictionary.VOWEL})", r"\1ˈ\2", theirs.replace("ɚ", "əɹ"))
        plain = (re.sub("[ˌː]", "", ipa.replace("ɜ", "ə").replace("ᵻ", "ə")) for ipa in (ours, theirs))
        return difflib.SequenceMatcher(None, *plain).ratio()  # type: ignore[call-overload, no-any-return]

    labels: dict[str, str] = {}
    with (folder / "data" / "wordids.tsv").open(encoding="utf-8") as file:
        for word, group in itertools.groupby(
            csv.DictReader(file, delimiter="\t"), lambda row: row["homograph"]
        ):
            senses = {row["wordid"]: row["pronunciation"] for row in group}
            _, best = max(
                (
                    sum(likeness(entries[word][label], ipa) for label, ipa in zip(order, senses.values())),
                    order,
                )
                for order in itertools.permutations(entries[word], len(senses))
            )
            labels.update(zip(senses, best))
    return labels


def read_split(folder: Path, split: str) -> Iterator[tuple[str, str, str, str]]:
    """The text before the homograph, the homograph, the text after it, and its sense."""
    for path in sorted((folder / "data" / split).glob("*.tsv")):
        with path.open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                text, start, end = row["sentence"].encode(), int(row["start"]), int(row["end"])
                yield text[:start].decode(), text[start:end].decode(), text[end:].decode(), row["wordid"]


def read_examples(folder: Path, entries: dict[str, dictionary.Entry]) -> list[Example]:
    labels = sense_labels(folder, entries)
    examples = [
        Example([*tokens_of(before), word, *tokens_of(after)], len(tokens_of(before)), labels[sense])
        for before, word, after, sense in read_split(folder, "train")
    ]
    for line in Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines():
        for mark in re.finditer("/([A-Z])", "" if line.startswith("#") else line):
            before, whole = (tokens_of(re.sub("/[A-Z]", "", text)) for text in (line[: mark.start()], line))
            examples.append(Example(whole, len(before) - 1, mark[1], EVERYDAY_WEIGHT))
    return [example for example in examples if len(entries.get(word_at(*example[:2]), {})) > 1]


def classifier_features(tokens: list[str], place: int, tagger: network.Network) -> dict[str, float]:
    """Those that begin with the word are its own. The rest are shared, even by words with no example."""
    rows = np.array(
        [tagger.encode(tagger_features(tokens, place + offset)) for offset in (-1, 0, 1)], np.int32
    )
    word, values = word_at(tokens, place), {}
    for tag, before, own, after in zip(TAGS, *tagger.activations(rows)[-1]):
        values[f"log {tag}"] = max(own, -8) / 4
        values[f"is {tag}"] = values[f"{word}: is {tag}"] = np.exp(own)
        values[f"after {tag}"], values[f"before {tag}"] = np.exp(before), np.exp(after)
    two_back, back, _, ahead, two_ahead = (word_at(tokens, place + offset) for offset in range(-2, 3))
    shapes = [f"shape{offset} {shape_at(tokens, place + offset)}" for offset in (-1, 0, 1)]
    for name in (
        "bias",
        f"< {back}",
        f"> {ahead}",
        f"<< {two_back}",
        f"< {two_back} {back}",
        f"> {ahead} {two_ahead}",
        *shapes,
    ):
        values[name] = values[f"{word}: {name}"] = 1
    for near in range(max(0, place - TOPIC_REACH), min(len(tokens), place + TOPIC_REACH + 1)):
        if near != place and len(tokens[near]) > 2:
            values[f"{word}: near {word_at(tokens, near)[:5]}"] = 0.5
    return values


def train_classifier(
    examples: list[Example], entries: dict[str, dictionary.Entry], tagger: network.Network
) -> dict[str, float]:
    """Logistic regression, in which a word's usual reading scores 0."""
    names: dict[str, int] = collections.defaultdict(lambda: len(names))
    cells: list[tuple[int, int, float]] = []
    absent, truth = np.full((len(examples), 4), -1e9), np.zeros((len(examples), 4))
    for index, (tokens, place, label, _) in enumerate(examples):
        labels = list(entries[word_at(tokens, place)])
        absent[index, : len(labels)] = 0
        truth[index, labels.index(label) if label in labels else 0] = 1
        features = classifier_features(tokens, place, tagger).items()
        for column, other in enumerate(labels[1:], 1):
            cells += [
                (4 * index + column, names[f"{other} {name}"], value)
                for name, value in features
                if abs(value) > 0.01
            ]
    scores_at, weights_at, values = (np.array(column) for column in zip(*cells))
    importance = np.array([[example.weight] for example in examples])
    weights = np.zeros(len(names), np.float32)
    optimizer = network.Adam([weights])
    for step in range(200):
        scores = absent + np.bincount(scores_at, weights[weights_at] * values, truth.size).reshape(
            truth.shape
        )
        error = (importance * (np.exp(network.log_softmax(scores.astype(np.float32))) - truth)).ravel()
        gradient = np.bincount(weights_at, error[scores_at] * values) + 0.2 * weights
        optimizer.step([gradient.astype(np.float32)], 0.2 * (1 - step / 200))
    return {name: float(weights[index]) for name, index in names.items() if abs(weights[index]) > 0.05}


def save_classifier(weights: dict[str, float]) -> None:
    table = network.Network(weights, 1, 1, [])
    table.weights[0][:] = 0
    table.weights[0][table.encode(weights), 0] = list(weights.values())
    network.save(dictionary.DATA / "homographs.bin", table, [])


def main(wheels: Path, treebank: Path, homographs: Path) -> None:
    entries = dictionary.read_entries(dictionary.open_wheels(wheels), british=False)
    tagger = train_tagger(treebank)
    network.save(dictionary.DATA / "tagger.bin", tagger, TAGS)
    save_classifier(train_classifier(read_examples(homographs, entries), entries, tagger))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
