"""Trains the model that guesses words which no dictionary has, in about six minutes of one core.

    letter_to_sound.py WHEELS

It reads a word from its end, since endings decide the stress, and gives each letter none, one or two phones.
tests/text/letter_to_sound_test.cpp scores it on the words of `dictionary.held_out`, which are left out.
"""

from __future__ import annotations

import collections
import re
import sys
from pathlib import Path

import dictionary
import network
import numpy as np

LETTERS_BEFORE, LETTERS_AFTER, SOUNDS_AFTER = 7, 6, 4
SILENT = "-"


def align(words: dict[str, list[str]]) -> dict[str, list[str]]:
    """The phones of each letter, by Viterbi training. Words of one shape are aligned together."""
    bare = {word: [phone.lstrip("ˈˌ") for phone in phones] for word, phones in words.items()}
    ids = {phone: index + 1 for index, phone in enumerate(sorted({p for ps in bare.values() for p in ps}))}
    shapes = collections.defaultdict(list)
    for word, phones in words.items():
        if len(phones) <= 2 * len(word):
            shapes[len(word), len(phones)].append(word)
    groups = [
        (
            group,
            np.array([list(w.encode()) for w in group]) - 97,
            np.array([[0, 0, *map(ids.get, bare[w])] for w in group]),
        )
        for group in shapes.values()
    ]
    # counts[letter, first phone, second phone], with 0 for none. Words with a phone for each letter seed it.
    counts = np.full((26, len(ids) + 1, len(ids) + 1), 0.01)
    for _, letters, sounds in groups:
        if letters.shape[1] == sounds.shape[1] - 2:
            np.add.at(counts[:, 0], (letters, sounds[:, 2:]), 1)
    counts[:, 0, 0] = 0.1 * counts.sum(axis=(1, 2))
    aligned = {}
    for rounds_left in reversed(range(4)):
        scores = np.log(counts / counts.sum(axis=(1, 2), keepdims=True))
        counts = np.full_like(counts, 0.01)
        for group, letters, sounds in groups:
            best = np.full(sounds.shape, -1e9)
            best[:, 1] = 0
            choices = []
            for letter in letters.T[..., None]:
                first, second, two_back = sounds[:, :-1], sounds[:, 1:], np.roll(best, 1, axis=1)[:, :-1]
                none = best[:, 1:] + scores[letter, 0, 0]
                one = best[:, :-1] + scores[letter, 0, second]
                two = two_back - 1e9 * (first == 0) + scores[letter, first, second]
                options = np.stack([none, one, two])
                # Rounding settles the tie between the letters of "ll" the same way in every word.
                choices.append(options.round(6).argmax(axis=0))
                best[:, 1:] = options.max(axis=0)
            rows, ends = np.arange(len(group)), [np.full(len(group), sounds.shape[1] - 2)]
            for letter, choice in zip(letters.T[::-1], choices[::-1]):
                end, taken = ends[-1], choice[rows, ends[-1]]
                np.add.at(
                    counts, (letter, sounds[rows, end] * (taken > 1), sounds[rows, end + 1] * (taken > 0)), 1
                )
                ends.append(end - taken)
            for word, cuts in zip(group if rounds_left == 0 else [], np.array(ends[::-1]).T.tolist()):
                aligned[word] = ["".join(words[word][a:b]) or SILENT for a, b in zip(cuts, cuts[1:])]
    return aligned


def features(word: str, sounds: list[str], is_name: bool) -> list[list[str]]:
    """For each letter, as src/text/english/letter_to_sound.cpp makes them."""
    padded = "#" * LETTERS_BEFORE + word + "#" * LETTERS_AFTER
    rows, after, vowels, stressed = [], ["/"] * SOUNDS_AFTER, 0, 0
    for index in reversed(range(len(word))):
        letters = padded[index : index + LETTERS_BEFORE + 1 + LETTERS_AFTER]
        rows.append([*letters, *after, f"{min(vowels, 4)}{stressed}", "name" if is_name else "word"])
        after = ["/" + sounds[index], *after[:-1]]
        vowels += re.search(dictionary.VOWEL, sounds[index]) is not None
        stressed |= "ˈ" in sounds[index]
    return rows[::-1]


def main(wheels: Path) -> None:
    words = dictionary.plain_words(dictionary.read_entries(dictionary.open_wheels(wheels), british=False))
    for word in dictionary.held_out(words):
        del words[word]
    aligned = align({word: dictionary.PHONE.findall(ipa) for word, (ipa, _) in words.items()})
    counts = collections.Counter(sound for sounds in aligned.values() for sound in sounds)
    labels = {sound: index for index, sound in enumerate(sorted(s for s in counts if counts[s] >= 30))}
    aligned = {word: sounds for word, sounds in aligned.items() if all(sound in labels for sound in sounds)}
    names: dict[str, int] = collections.defaultdict(lambda: len(names))
    rows = np.fromiter(
        (
            names[name]
            for w, sounds in aligned.items()
            for row in features(w, sounds, words[w][1])
            for name in row
        ),
        np.int32,
    )
    targets = np.array([labels[sound] for sounds in aligned.values() for sound in sounds], np.int32)
    print(f"{len(aligned)} words, {len(labels)} sounds", flush=True)
    model = network.Network(names, len(rows) // len(targets), 16, [448, 288, len(labels)])
    model.train(np.array(model.encode(names), np.int32)[rows].reshape(len(targets), -1), targets, 8, 5e-3)
    network.save(dictionary.DATA / "letter_to_sound.bin", model, list(labels))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
