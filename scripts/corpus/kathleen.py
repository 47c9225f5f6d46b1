#!/usr/bin/env python3
"""Make a corpus from Kathleen's recordings of the CMU ARCTIC prompts (CC0), with one take of each prompt.

The last 100 prompts are the test set, and go into a corpus of their own, so that no run validates on them.
"""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

import common

REPOSITORY = "https://github.com/rhasspy/dataset-voice-kathleen"
TEST_PROMPTS = 100
HOLD_OUT_EVERY = 25


def last_takes(source: Path) -> dict[str, Path]:
    """By prompt. The files are named PROMPT_TIME.wav."""
    takes = {take.stem.rpartition("_")[0]: take for take in sorted(source.glob("data/arctic_*.wav"))}
    if len(takes) <= TEST_PROMPTS:
        raise common.CorpusError(f"{source} lacks the recordings; give a clone of {REPOSITORY}")
    return takes


def fill(corpus: Path, source: Path, is_test: bool) -> None:
    takes = last_takes(source)
    prompts = list(takes)[-TEST_PROMPTS:] if is_test else list(takes)[:-TEST_PROMPTS]
    for prompt in prompts:
        shutil.copyfile(takes[prompt], corpus / "wavs" / f"{prompt}.wav")
    texts = {prompt: takes[prompt].with_suffix(".txt").read_text("utf-8").strip() for prompt in prompts}
    common.write_metadata(corpus, texts)
    if not is_test:
        common.write_lines(corpus / "held_out.txt", prompts[::HOLD_OUT_EVERY])
    common.write_lines(corpus / "CREDITS", [f"Recordings: Kathleen, from {REPOSITORY} (CC0 1.0)."])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help=f"a clone of {REPOSITORY}")
    parser.add_argument("out", type=Path, help="the folder to make")
    parser.add_argument("--test", action="store_true", help="write the test set instead")
    args = parser.parse_args()
    recipe = "kathleen.py --test" if args.test else "kathleen.py"
    common.make_corpus(args.out, recipe, lambda corpus, _: fill(corpus, args.source, args.test))


if __name__ == "__main__":
    common.run_script(main)
