#!/usr/bin/env python3
"""Cut Debian's festvox-ru (real Russian speech with phone times) into a corpus for measuring alignment.

Writes the LJSpeech layout with phones as the text, lab/ID.lab with each phone's times, and held_out.txt.
"""

from __future__ import annotations

import argparse
import bisect
import math
import statistics
import wave
from pathlib import Path

import common
from common import Phone

PAUSE = "pau"
MIN_SECONDS, MAX_SECONDS = 1.0, 4.6
TARGET_SECONDS = 2.0  # Most single phrases are so short and even that a straight line aligns them.
EDGE_SECONDS = 0.1  # Of the pause on each side of a clip.
HOLD_OUT_EVERY = 20  # Recordings, with all of their clips.
MIN_HELD_OUT = 64
SAMPLE_RATE, HOP_SIZE = 16000, 256
MAX_STRAIGHT_LINE = 0.85


def parse_festival_labels(text: str) -> list[Phone]:
    """Parses lines of `END COLOUR PHONE` under a `#`, and joins neighbouring pauses."""
    phones: list[Phone] = []
    for line in text.partition("#")[2].strip().splitlines():
        end, _, name = line.split()
        if phones and name == phones[-1].name == PAUSE:
            phones[-1] = phones[-1]._replace(end=float(end))
        else:
            phones.append(Phone(phones[-1].end if phones else 0.0, float(end), name))
    return phones


def with_short_edges(phones: list[Phone]) -> list[Phone]:
    """Takes at most half of the pause at each end, so that no two clips share a sample."""
    first, *middle, last = phones
    lead, tail = (min(EDGE_SECONDS, (pause.end - pause.start) / 2) for pause in (first, last))
    return [first._replace(start=first.end - lead), *middle, last._replace(end=last.start + tail)]


def cut_at_pauses(phones: list[Phone]) -> list[list[Phone]]:
    """Joins phrases until they reach TARGET_SECONDS or no more fit. What gives no clip is dropped."""
    pauses = [index for index, phone in enumerate(phones) if phone.name == PAUSE]
    clips = []
    used_up_to = 0
    for start in pauses:
        if start < used_up_to:
            continue
        longest = None
        for end in (pause for pause in pauses if pause > start):
            clip = with_short_edges(phones[start : end + 1])
            seconds = clip[-1].end - clip[0].start
            if MIN_SECONDS <= seconds <= MAX_SECONDS:
                longest, used_up_to = clip, end
            if seconds >= TARGET_SECONDS:
                break
        if longest:
            clips.append(longest)
    return clips


def straight_line(phones: list[Phone], r: int) -> float:
    """The share of decoder steps at which a line from the first token to the last is within one token."""
    steps = math.ceil((1 + round(phones[-1].end * SAMPLE_RATE) // HOP_SIZE) / r)
    ends = [phone.end for phone in phones[:-1]]
    hits = 0
    for step in range(steps):
        labelled = bisect.bisect_right(ends, (step * r + (r - 1) / 2) * HOP_SIZE / SAMPLE_RATE)
        hits += abs(round(step * (len(phones) - 1) / max(steps - 1, 1)) - labelled) <= 1
    return hits / steps


def write_clip(corpus: Path, name: str, recording: Path, clip: list[Phone]) -> None:
    with wave.open(str(recording)) as source, wave.open(str(corpus / "wavs" / f"{name}.wav"), "wb") as target:
        first, last = (round(seconds * source.getframerate()) for seconds in (clip[0].start, clip[-1].end))
        source.setpos(first)
        target.setparams(source.getparams())
        target.writeframes(source.readframes(last - first))
    offset = clip[0].start
    common.write_lab(corpus, name, (Phone(p.start - offset, p.end - offset, p.name) for p in clip))


def fill(corpus: Path, scratch: Path) -> None:
    root = common.unpack_debian_packages(["festvox-ru"], scratch)
    voice = common.only_match(root, "usr/share/festival/voices/russian/*")
    texts: dict[str, str] = {}
    held_out = []
    for number, labels in enumerate(sorted((voice / "lab").glob("*.lab")), start=1):
        recording = voice / "wav" / f"{labels.stem}.wav"
        for part, clip in enumerate(cut_at_pauses(parse_festival_labels(labels.read_text("utf-8"))), start=1):
            name = f"{labels.stem}_{part:02}"
            write_clip(corpus, name, recording, clip)
            texts[name] = " ".join(phone.name for phone in clip)
            if number % HOLD_OUT_EVERY == 0:
                held_out.append(name)
    if len(held_out) < MIN_HELD_OUT:
        raise common.CorpusError(f"the package has changed: it gives only {len(held_out)} held-out clips")

    common.write_metadata(corpus, texts)
    common.write_lines(corpus / "held_out.txt", held_out)
    credits = [
        "Recordings and labels: Nickolay V. Shmyrev's Russian voice for Festival (Debian's festvox-ru).",
        "Changes: cut at pauses into short clips, with the labels shifted to match.",
        "The package's copyright file follows.\n",
        common.only_match(root, "usr/share/doc/festvox-ru/copyright").read_text("utf-8"),
    ]
    common.write_lines(corpus / "CREDITS", credits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to make")
    out = parser.parse_args().out
    common.make_corpus(out, "festvox_ru.py", fill)

    held_out = [common.read_lab(out, name) for name in (out / "held_out.txt").read_text("utf-8").split()]
    for r in (2, 3):
        score = statistics.mean(straight_line(phones, r) for phones in held_out)
        print(f"straight_line at r = {r}: {score:.3f} on {len(held_out)} held-out clips")
        if score > MAX_STRAIGHT_LINE:
            raise common.CorpusError(f"over {MAX_STRAIGHT_LINE}, these clips cannot show that a model aligns")


if __name__ == "__main__":
    common.run_script(main)
