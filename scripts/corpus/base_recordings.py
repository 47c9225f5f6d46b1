"""The real recordings that the base voice learns from. Each function yields clips in a fixed order."""

from __future__ import annotations

import collections
import csv
import importlib
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import kathleen

# The panel of strangers, on which fine-tuning is tuned and judged.
UNHEARD_READERS = {"19", "163", "460", "8629", "7367", "2416"}
# Common Voice's names, which are also espeak-ng's. The first have more clips taken.
MAJOR_LANGUAGES = ("de", "es", "fr", "it", "pl", "pt", "ru")
LANGUAGES = (
    "ca",
    "cs",
    "cy",
    "el",
    "et",
    "eu",
    "fa",
    "fi",
    "hu",
    "id",
    "lv",
    "nl",
    "ro",
    "sl",
    "sv-SE",
    "tr",
)


class Recording(NamedTuple):
    speaker: str
    text: str
    file: Path
    language: str = ""  # Empty for English.


def kathleens(source: Path) -> Iterator[Recording]:
    """Without her test prompts."""
    for take in list(kathleen.last_takes(source).values())[: -kathleen.TEST_PROMPTS]:
        yield Recording("kathleen", take.with_suffix(".txt").read_text("utf-8").strip(), take)


def librispeech(source: Path, seconds_each: float = 220) -> Iterator[Recording]:
    """Each reader's shortest clips of five words or more, as those are most often whole sentences."""
    readers = collections.defaultdict(list)
    for table in sorted(source.rglob("*.trans.txt")):
        for name, text in (line.split(" ", 1) for line in table.read_text("utf-8").splitlines()):
            reader = name.partition("-")[0]
            if reader not in UNHEARD_READERS and len(text.split()) >= 5:
                file = table.with_name(f"{name}.flac")
                readers[reader].append(Recording(f"librispeech-{reader}", f"{text.capitalize()}.", file))
    for clips in readers.values():
        seconds = 0.0
        for clip in sorted(clips, key=lambda clip: len(clip.text)):
            yield clip
            seconds += importlib.import_module("soundfile").info(clip.file).duration
            if seconds >= seconds_each:
                break


def other_languages(common_voice: Path, nathalie: Path) -> Iterator[Recording]:
    """Common Voice's people have a few seconds each, so those of a language count as one speaker."""
    for language in MAJOR_LANGUAGES + LANGUAGES:
        with (common_voice / language / "validated.tsv").open(encoding="utf-8") as table:
            rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
        random.Random(language).shuffle(rows)
        for row in rows[: 100 if language in MAJOR_LANGUAGES else 60]:
            file = common_voice / language / "clips" / row["path"]
            yield Recording(f"common-voice-{language}", row["sentence"], file, language.partition("-")[0])
    for line in (nathalie / "metadata.csv").read_text("utf-8").splitlines():
        name, text = line.split("|")[:2]
        if (file := nathalie / "verified" / f"{name}.flac").is_file():
            yield Recording("nathalie", text, file, "nl")
