"""Prints the share of the homograph data's evaluation split that the program reads right.

    measure.py WHEELS HOMOGRAPHS PROGRAM

The arguments are as for homographs.py, and PROGRAM is tacodca. A reading is right when, of the word's
readings in the dictionary, it is the one that stands for the labelled sense.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path

import dictionary
import homographs


def plain(ipa: str) -> str:
    """Without what espeak-ng's conventions add to the dictionary's."""
    return re.sub("ɹ+", "ɹ", ipa.replace("ɾ", "t").replace("ɚ", "əɹ").replace("ɜː", "ɜːɹ"))


def main(wheels: Path, folder: Path, program: Path) -> None:
    entries = dictionary.read_entries(dictionary.open_wheels(wheels), british=False)
    labels = homographs.sense_labels(folder, entries)
    rows = list(homographs.read_split(folder, "eval"))
    # One run reads them all, with a word that none of them has in a paragraph between each two.
    text = "\n\nxyzzy\n\n".join(before + word + after for before, word, after, _ in rows)
    command = [str(program), "text", "builtin:en", "--json", "--drop-unknown"]
    output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    sentences: list[list[dict[str, str]]] = [[]]
    for spoken in json.loads(output)["words"]:
        if spoken["text"] == "xyzzy":
            sentences.append([])
        else:
            sentences[-1].append(spoken)
    right = 0
    for (before, word, _, sense), words in zip(rows, sentences, strict=True):
        pattern = re.compile(rf"(?i)(?<![^\W\d_]){word}(?![^\W\d_])")
        found = [spoken["ipa"] for spoken in words for _ in pattern.findall(spoken["text"])]
        said = "".join(found[len(pattern.findall(before)) :][:1])
        meant = entries.get(word.lower(), {}).get(labels[sense]) or dictionary.usual(entries[word.lower()])
        right += re.search(f"(^| ){plain(meant)}(ᵻ?z|s)?( |$)", plain(said)) is not None
    print(f"{right} of {len(rows)} are right: {right / len(rows):.1%}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
