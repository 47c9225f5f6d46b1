"""builtin:en on a corpus by someone whom it never heard: flite's synthetic speaker, whose times are known."""

import random
import re
import shutil
import statistics
import subprocess
import unittest

from support import tones
from support.program import ROOT, ProgramTest, command, read_lines

SENTENCES = (ROOT / "recipes" / "everyday-sentences.txt").read_text().splitlines()[:20]
VOWELS = ("aa", "ae", "ah", "ao", "aw", "ax", "ay", "eh", "er", "ey", "ih", "iy", "ow", "oy", "uh", "uw")


def middles_of_vowels(intervals):
    """In IPA a vowel may take several tokens: its stress, a glide and its length."""
    spelling = "".join(token[:1] or " " for _, _, token in intervals)
    vowels = re.finditer("[ˈˌ]?([ae]ɪ|[ao]ʊ|ɔɪ|[iɪᵻɛæɑɔʊuʌəɐɚɜ]ː?)", spelling)
    return [(float(intervals[m.start()][0]) + float(intervals[m.end() - 1][1])) / 2 for m in vowels]


def is_vowel(phone):
    return phone in VOWELS


@unittest.skipUnless(shutil.which("flite"), "flite, which speaks the corpus, is not on the PATH")
class Stranger(ProgramTest):
    clips = 0

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.corpus, cls.recipe = cls.folder / "corpus", cls.folder / "voice.toml"
        (cls.corpus / "wavs").mkdir(parents=True)
        cls.texts, cls.phone_ends = {f"clip{n}": text for n, text in enumerate(SENTENCES)}, {}
        for name, text in cls.texts.items():
            # A pause that the transcript does not mark.
            paused = re.sub(r"^((?:\w+ ){3}\w+) ", r"\1, ", text)
            words = [
                "flite",
                "-voice",
                "awb",
                "-psdur",
                "-t",
                paused,
                "-o",
                cls.corpus / "wavs" / f"{name}.wav",
            ]
            printed = subprocess.run(words, check=True, capture_output=True, text=True).stdout
            cls.phone_ends[name] = [
                (phone, float(end)) for phone, end in re.findall(r"(\w+):([\d.]+)", printed)
            ]
        tones.write_transcripts(cls.corpus, cls.texts)
        cls.json("init", cls.corpus, "-o", cls.recipe)

    def test_eval_and_export_take_the_default_speaker_from_a_recipe_or_a_folder(self):
        for corpus in (["--recipe", self.recipe], ["--set", f"data.path={self.corpus}"]):
            scores = self.json("eval", "builtin:en", *corpus, "--long-text=0", status=(0, 1))
            self.assertEqual(list(scores["speakers"]), ["ava"])
        exported = self.json("export", "builtin:en", "--recipe", self.recipe, "--mels", self.out)
        self.assertEqual(exported["clips"], len(self.texts))

    def test_check_finds_exactly_the_swapped_transcripts(self):
        by_length = sorted(self.texts, key=lambda name: len(self.texts[name]))
        first = random.Random(1).randrange(len(by_length) - 1)
        one, other = by_length[first : first + 2]
        corpus = shutil.copytree(self.corpus, self.out)
        tones.write_transcripts(corpus, {**self.texts, one: self.texts[other], other: self.texts[one]})
        words = ("check", self.recipe, "--set", f"data.path={corpus}", "--model", "builtin:en")
        suspects = self.json(*words)["suspects"]
        self.assertEqual({suspect["id"] for suspect in suspects[:2]}, {one, other})
        self.assertEqual([suspect["likely_wrong"] for suspect in suspects], [True] * 2 + [False] * 18)

    def test_align_finds_the_vowels_where_they_were_spoken(self):
        result = self.call(command("align", "builtin:en", "--recipe", self.recipe, "-o", self.out))
        self.assertNotIn("warning", result.stderr)
        errors = []
        for row in read_lines(self.out / "durations.jsonl"):
            grid = (self.out / f"{row['id']}.TextGrid").read_text()
            intervals = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"', grid)
            found = middles_of_vowels(intervals)
            ends = self.phone_ends[row["id"]]
            known = [(start + end) / 2 for (_, start), (phone, end) in zip(ends, ends[1:]) if is_vowel(phone)]
            if len(found) == len(known):  # The two dictionaries may differ.
                errors += [abs(a - b) for a, b in zip(found, known)]
        self.assertGreater(len(errors), 100)
        self.assertLess(statistics.median(errors), 0.04)
        self.assertLess(statistics.quantiles(errors, n=20)[-1], 0.12)
