"""Train the voices of docs/quality.md and listen to them. It takes about two hours of one core.

What has been trained or heard is not done again. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from peer import environment

from quality import picture, reading, texts, voices
from quality.errors import Rates, error_rates
from quality.recogniser import Recogniser
from quality.speech import ROOT, Clip, Speaker, read_corpus

PARTS = ("sentences", "hard", "lengths", "prompts")


class Experiments:
    def __init__(self, args: argparse.Namespace) -> None:
        self.program, self.out = args.program, args.out
        self.sentences = voices.make_corpora(
            [
                line.rpartition("|")[2].strip()
                for line in args.book.read_text("utf-8-sig").splitlines()
                if line.strip()
            ]
        )
        self.recogniser = Recogniser(ROOT / ".cache" / "heard", threads=1)
        self.missed = False

    def target(self, met: bool, text: str) -> None:
        print(f"{'met' if met else 'MISSED'}: {text}", flush=True)
        self.missed |= not met

    def speaker(self, name: str) -> Speaker:
        return Speaker(voices.trained(name, self.program, self.out), self.program)

    def rates(self, label: str, said: list[str], sounds: list[Path]) -> Rates:
        rates = error_rates(said, [self.recogniser.text(sound) for sound in sounds])
        print(f"{label}: {rates.words:.1f}% of words, {rates.characters:.1f}% of characters", flush=True)
        return rates

    def read(self, name: str, label: str, said: list[str], *options: object) -> Rates:
        sounds, results = self.speaker(name).speak(said, self.out / "sound" / f"{name} {label}", *options)
        cut_off = sum(result["stop_reason"] == "limit" for result in results)
        return self.rates(f"{name}, {label}, {cut_off} of {len(said)} cut off", said, sounds)

    def ceiling(self, label: str, clips: list[Clip]) -> Rates:
        sounds = self.speaker("dca").resynthesize([clip.sound for clip in clips], self.out / "sound" / label)
        return self.rates(label, [clip.text for clip in clips], sounds)

    def run_sentences(self) -> None:
        clips = list(read_corpus(voices.TEST_SENTENCES).values())
        self.rates("flite itself", [clip.text for clip in clips], [clip.sound for clip in clips])
        ceiling = self.ceiling("flite through the vocoder", clips)
        rates = self.read("dca", "sentences", self.sentences[:100], "--no-split")
        self.target(rates.words <= ceiling.words + 5, "held-out sentences are within 5 points of the ceiling")
        for rate in (0.8, 1.25):
            self.read(
                "dca", f"30 sentences at rate {rate}", self.sentences[:30], "--no-split", "--rate", rate
            )

    def run_hard(self) -> None:
        stops = reading.stops_on_hard_inputs(self.speaker("dca"), self.out / "sound" / "hard")
        self.target(stops, "no hard input hits the length limit")

    def run_lengths(self) -> None:
        single = self.read("dca", "sentences", self.sentences[:100], "--no-split")
        curves: dict[str, dict[int, float]] = {"dca": {}, "location": {}}
        for name, curve in curves.items():
            for length in (100, 200, 400, 800, 1600):
                count = max(2, 1600 // length)
                passages = [texts.passage(self.sentences, 20 * n, length) for n in range(count)]
                curve[length] = self.read(name, f"{length} characters", passages, "--no-split").characters
            if name == "dca":
                self.target(
                    curve[1600] <= single.characters + 2,
                    "1,600 characters are within 2 points of single sentences",
                )
                curve[16000] = self.read_chapter()
            else:
                chapter = texts.passage(self.sentences, 0, 16000)
                curve[16000] = self.read(name, "16000 characters", [chapter], "--no-split").characters
        (self.out / "length.svg").write_text(
            picture.draw({"DCA": curves["dca"], "Location-sensitive": curves["location"]})
        )

    def read_chapter(self) -> float:
        text, sound = texts.passage(self.sentences, 0, 16000), self.out / "sound" / "chapter.wav"
        self.target(
            reading.reads_in_one_pass(self.speaker("dca"), self.recogniser, text, sound),
            "16,000 characters are read with no skip, no repeat and a natural stop",
        )
        return self.rates("dca, 16000 characters", [text], [sound]).characters

    def run_prompts(self) -> None:
        corpus = read_corpus(voices.PROMPTS)
        clips = [corpus[name] for name in voices.TEST_PROMPTS.read_text().split()]
        self.ceiling("the prompts through the vocoder", clips)
        rates = {
            name: self.read(name, "prompts", [clip.text for clip in clips])
            for name in ("fine-tuned", "from-scratch", "quickstart")
        }
        self.target(
            rates["fine-tuned"].words < rates["from-scratch"].words, "fine-tuning beats training from scratch"
        )


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path, help="LJSpeech's metadata.csv, or any 10,000 lines of English")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tacodca")
    parser.add_argument("--out", type=Path, default=ROOT / "runs" / "quality")
    args = parser.parse_args(arguments)
    if not args.book.is_file():
        parser.error(f"{args.book} is not there")
    environment.enter()
    experiments = Experiments(args)
    for part in args.only or PARTS:
        getattr(experiments, f"run_{part}")()
    for timing in sorted(args.out.glob("*.seconds")):
        print(f"{timing.stem} was trained for {int(timing.read_text()) / 60:.1f} minutes")
    return 1 if experiments.missed else 0
