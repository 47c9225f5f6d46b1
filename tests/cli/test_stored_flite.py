"""A run of two speakers with text.input = "flite", stored when flite's own lexicon gave the phones."""

import shutil

from cli.test_stored_formats import npy_values
from support import tones
from support.program import ROOT, ProgramTest, command

STORED = ROOT / "tests" / "cli" / "stored" / "flite2"
TEXT = "The red fish, {HH AE1 D} tacos."
# Some of these words are read otherwise now, with phones that the stored voice lacks.
SENTENCES = [
    "The red fish swam.",
    "Close the door, please.",
    "He had two tacos.",
    "Is the WiFi on?",
    "We made it of lead.",
    "Siobhan said so.",
    "The cat is at home.",
    "A rouge bag fell.",
]


def make_corpus(corpus):
    """Tones stand in for the speech."""
    tones.make_corpus(corpus, 16)
    rows = [f"clip{n}|{SENTENCES[n // 2]}|{('ann', 'bob')[n % 2]}\n" for n in range(16)]
    (corpus / "metadata.csv").write_text("audio_file|text|speaker_name\n" + "".join(rows))


class Flite2(ProgramTest):
    def test_each_speaker_says_what_they_said(self):
        for speaker in ("ann", "bob"):
            voice = STORED / "voice.safetensors"
            self.call(
                command("synth", voice, "--text", TEXT, "--speaker", speaker, "--mel", self.out), (0, 3)
            )
            now, then = npy_values(self.out), npy_values(STORED / f"{speaker}.npy")
            self.assertEqual(len(now), len(then))
            self.assertTrue(all(abs(a - b) < 1e-3 for a, b in zip(now, then)))

    def test_the_checkpoint_resumes_with_every_clip(self):
        make_corpus(self.folder / "english")
        (self.out / "checkpoints").mkdir(parents=True)
        shutil.copy(STORED / "step-000000010.safetensors", self.out / "checkpoints")
        shutil.copy(STORED / "lexicon.txt", self.folder)
        recipe = shutil.copy(STORED / "recipe.toml", self.folder)
        result = self.call(command("train", recipe, "--out", self.out, "--resume"))
        self.assertTrue((self.out / "checkpoints" / "step-000000012.safetensors").exists())
        self.assertIn("16 usable clips", result.stdout + result.stderr)

    def test_it_gains_todays_readings_and_shows_them(self):
        voice, text = STORED / "voice.safetensors", "Close it, Zorblax. Zorblax had tacos."
        words = self.json("text", voice, "--text", text)["words"]
        self.assertEqual([word["text"] for word in words], text.split())
        self.assertEqual(words[0], {"text": "Close", "ipa": "klˈoʊz", "guessed": False})
        self.assertEqual([word["guessed"] for word in words[1:]], [False, True, True, False, False])
        listed = self.call(command("text", voice, "--text", text, "--guessed")).stdout
        self.assertEqual(listed, f"Zorblax\t{words[2]['ipa']} # 2\n")
