#!/usr/bin/env python3
"""Make a synthetic English corpus, in the LJSpeech layout, with flite's "slt" voice (16 kHz).

Synthetic speech is more regular than a person's. Use it to try things out, not to judge quality.
"""

from __future__ import annotations

import argparse
import functools
import hashlib
import itertools
import math
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import common
import sentences
from common import Phone

DEFAULT_MINUTES = 20
MAX_SENTENCE_CHARACTERS = 1000
SENTENCES_PER_ROUND = 32


def read_sentences(path: Path) -> list[str]:
    """One to a line. Of a line with bars, as in LJSpeech's metadata, the last column is used."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise common.CorpusError(f"{path}: is not UTF-8; save it as UTF-8") from None
    found = []
    for number, line in enumerate(lines, start=1):
        text = " ".join(line.rstrip("| \t").rpartition("|")[2].split())
        if len(text) > MAX_SENTENCE_CHARACTERS or "\0" in text:
            raise common.CorpusError(
                f"{path}:{number}: is not a sentence of up to {MAX_SENTENCE_CHARACTERS} characters; "
                "put one sentence on each line"
            )
        if re.search("[A-Za-z0-9]", text):
            found.append(text)
        elif text:
            common.note(f"warning: {path}:{number}: skipped, because it has no English words")
    if not found:
        raise common.CorpusError(f"{path}: holds no English sentence")
    return found


def speak(flite: str, text: str, wav: Path) -> list[Phone]:
    phones: list[Phone] = []
    for item in common.run([flite, "-voice", "slt", "-psdur", "-t", text, "-o", wav]).split():
        name, _, end = item.rpartition(":")
        phones.append(Phone(phones[-1].end if phones else 0.0, float(end), name))
    if not phones or not wav.is_file():
        raise common.CorpusError(f'flite made no speech for "{text}"')
    return [*phones[:-1], phones[-1]._replace(end=common.wav_seconds(wav))]


def fill(corpus: Path, scratch: Path, source: Iterator[str], minutes: float, as_phones: bool) -> None:
    flite = common.find_program("flite")
    if not flite or "slt" not in common.run([flite, "-lv"]).split():
        raise common.CorpusError('flite with its "slt" voice is not installed; run scripts/setup')
    common.note("Making synthetic speech with flite")
    texts: dict[str, str] = {}
    seconds = 0.0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while seconds < minutes * 60 and (batch := list(itertools.islice(source, SENTENCES_PER_ROUND))):
            wavs = [scratch / f"synthetic_{len(texts) + index + 1:06}.wav" for index in range(len(batch))]
            for text, wav, phones in zip(batch, wavs, pool.map(functools.partial(speak, flite), batch, wavs)):
                if seconds >= minutes * 60:
                    break
                wav.rename(corpus / "wavs" / wav.name)
                seconds += phones[-1].end
                texts[wav.stem] = " ".join(phone.name for phone in phones) if as_phones else text
                if as_phones:
                    common.write_lab(corpus, wav.stem, phones)
    if seconds < minutes * 60 < math.inf:
        common.note(f"warning: the text ran out after {seconds / 60:.1f} minutes")
    common.write_metadata(corpus, texts)
    credit = 'SYNTHETIC speech, not recordings: made by Carnegie Mellon University\'s flite, voice "slt".'
    common.write_lines(corpus / "CREDITS", [credit])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to make")
    parser.add_argument("--minutes", type=float, help=f"default: {DEFAULT_MINUTES}, or all of --text")
    parser.add_argument("--text", type=Path, help="sentences to speak, one to a line (default: generated)")
    parser.add_argument("--seed", type=int, default=0, help="of the generated sentences")
    parser.add_argument("--phones", action="store_true", help="write phones as the text, and lab/ID.lab")
    args = parser.parse_args()
    if args.minutes is not None and not 0 < args.minutes < math.inf:
        parser.error("--minutes must be a positive number")

    minutes = args.minutes or (math.inf if args.text else DEFAULT_MINUTES)
    if args.text:
        lines = read_sentences(args.text)
        source = iter(lines)
        origin = f"--text sha256:{hashlib.sha256('|'.join(lines).encode()).hexdigest()[:16]}"
    else:
        source = sentences.generate(args.seed)
        origin = f"--seed {args.seed}"
    recipe = f"synthetic.py --minutes {minutes:g} {origin}{' --phones' if args.phones else ''}"
    common.make_corpus(
        args.out, recipe, lambda corpus, scratch: fill(corpus, scratch, source, minutes, args.phones)
    )


if __name__ == "__main__":
    common.run_script(main)
