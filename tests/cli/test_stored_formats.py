"""Files that a released version stored. They are never made again: add a folder for each new version."""

import array
import shutil
import wave

from support.program import ROOT, ProgramTest, command, read_lines

TEXT = "pau a b c pau"


def npy_values(path):
    return array.array("f", path.read_bytes()[10:].partition(b"\n")[2])


def samples_of(path):
    with wave.open(str(path)) as sound:
        return array.array("h", sound.readframes(sound.getnframes()))


class SourceFilter1(ProgramTest):
    """A tiny vocoder, and what it made of a word of flite's synthetic speech."""

    stored = ROOT / "tests" / "cli" / "stored" / "source-filter1"

    def test_it_sounds_as_it_did(self):
        vocoder = self.stored / "vocoder.safetensors"
        self.call(command("mel", self.stored / "in.wav", "--resynth", self.out, "--vocoder", vocoder))
        now, then = samples_of(self.out), samples_of(self.stored / "out.wav")
        self.assertEqual(len(now), len(then))
        self.assertLess(max(abs(a - b) for a, b in zip(now, then)), 0.02 * max(then))


class StoredRun:
    """A checkpoint at step 30 of 40, its recipe, and the losses of its last ten steps."""

    def test_the_checkpoint_resumes_under_its_recipe(self):
        (self.out / "checkpoints").mkdir(parents=True)
        shutil.copy(self.stored / "step-000000030.safetensors", self.out / "checkpoints")
        recipe = shutil.copy(self.stored / "recipe.toml", self.folder)
        self.assertEqual(self.json("train", recipe, "--out", self.out, "--resume")["step"], 40)
        rows, expected = read_lines(self.out / "metrics.jsonl"), read_lines(self.stored / "metrics.jsonl")
        self.assertEqual([row["step"] for row in rows], list(range(31, 41)))
        for row, then in zip(rows, expected):
            self.assertAlmostEqual(row["loss"], then["loss"], delta=1e-3)


class Soap1(StoredRun, ProgramTest):
    """A run with SOAP, attention forcing and the phone loss."""

    stored = ROOT / "tests" / "cli" / "stored" / "soap1"


class Version1(StoredRun, ProgramTest):
    stored = ROOT / "tests" / "cli" / "stored" / "version1"

    def test_the_voice_and_the_checkpoint_say_what_they_said(self):
        for model in ("voice.safetensors", "step-000000030.safetensors"):
            self.call(command("synth", self.stored / model, "--text", TEXT, "--mel", self.out), (0, 3))
            now, then = npy_values(self.out), npy_values(self.stored / "said.npy")
            self.assertEqual(len(now), len(then))
            self.assertTrue(all(abs(a - b) < 1e-3 for a, b in zip(now, then)))
