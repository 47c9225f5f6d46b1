"""How builtin:en sounds. When it is meant to change, TACODCA_PIN=1 records it anew.

Rounding differs between processors and matrix libraries, so each comparison has a little room. A change of
one frame in a pause, of one token in a word or of a tenth of a semitone is far outside it.
The record is in FP32, since rounding to integers moves the pulses' phase by another amount on each processor.
"""

import json
import math
import os
import statistics
import subprocess
from pathlib import Path

from cli.test_stored_formats import npy_values, samples_of
from support.program import ProgramTest, command

PINNED = Path(__file__).parent / "pinned"
PLAIN = "Dr. Hale paid $3.50 for the map. Was it worth it?\n\nNobody knows."
MARKDOWN = "# The *gate*\n\nSee [the guide](https://example.com) first.\n\n- Oil it\n- Lock it\n"
SSML = (
    'Ready?<break time="400ms"/><mark name="go"/>Turn <prosody rate="80%" pitch="+3st" volume="-6dB">the big'
    '</prosody> <mark name="key"/>key. '
    '<voice name="ben">It is <say-as interpret-as="digits">42</say-as>.</voice>'
)
CASES = {
    "plain": (PLAIN,),
    "markdown": (MARKDOWN, "--format", "markdown", "--speaker", "kathleen"),
    "ssml": (SSML, "--format", "ssml"),
    "stream": (PLAIN, "--stream", "--rate", 1.25, "--pitch", -2, "--seed", 3),
}


def correlation(first, second):
    return sum(a * b for a, b in zip(first, second)) / math.hypot(*first) / math.hypot(*second)


class PinnedSound(ProgramTest):
    clips = 0

    def record(self, text, *options):
        self.out.mkdir(exist_ok=True)
        files = ("-o", "a.wav", "--mel", "a.npy", "--words", "a.json", "--subtitles", "a.vtt")
        words = command("synth", "builtin:en", *options, *files, "--lead-in", 0)
        subprocess.run(words, input=text.encode(), cwd=self.out, capture_output=True, check=True)
        mel, samples = npy_values(self.out / "a.npy"), samples_of(self.out / "a.wav")
        return {
            "lengths": [len(mel), len(samples)],
            "mel": [round(value, 3) for value in mel[::97]],
            "samples": list(samples[::211]),
            "times": json.loads((self.out / "a.json").read_text()),
            "cues": [line for line in (self.out / "a.vtt").read_text().splitlines() if "-->" not in line],
        }

    def test_mels_samples_and_times_are_as_recorded(self):
        for name, case in CASES.items():
            with self.subTest(name):
                now, file = self.record(*case, "--weights", "fp32"), PINNED / f"{name}.json"
                if "TACODCA_PIN" in os.environ:
                    file.write_text(json.dumps(now, separators=(",", ":")) + "\n")
                then = json.loads(file.read_text())
                self.assertEqual((now["lengths"], now["cues"]), (then["lengths"], then["cues"]))
                self.assertLess(max(abs(a - b) for a, b in zip(now["mel"], then["mel"])), 0.01)
                self.assertGreater(correlation(now["samples"], then["samples"]), 0.999)
                self.assertAlmostEqual(math.hypot(*now["samples"]) / math.hypot(*then["samples"]), 1, 2)
                for kind in ("words", "marks"):
                    rows = [times.get(kind, []) for times in (now["times"], then["times"])]
                    self.assertEqual(len(rows[0]), len(rows[1]))
                    for row, pinned in zip(*rows):
                        for key, value in pinned.items():
                            self.assertAlmostEqual(row[key], value, delta=0.002, msg=row)

    def test_the_default_integers_give_nearly_the_sound_of_fp32(self):
        sounds = []
        for weights in ("auto", "fp32"):
            self.record("She sells fresh fish at the station.", "--weights", weights)
            self.json("mel", self.out / "a.wav", "-o", self.out / "heard.npy")
            sounds.append([max(value, -8) for value in npy_values(self.out / "heard.npy")])
        self.assertEqual(len(sounds[0]), len(sounds[1]))
        self.assertLess(statistics.median(abs(a - b) for a, b in zip(*sounds)), 0.1)
