"""The vocoder that a run trains for itself."""

import shutil
import statistics
import subprocess
import unittest

from cli.test_ranks import MPIRUN, launched
from cli.test_stored_formats import npy_values, samples_of
from support import spoken
from support.program import ROOT, ProgramTest, checkpoints, command, read_lines, tensors

TEXT = "yellow river. seven windows"


def vocoder_steps(count):
    return ["--set", f"vocoder.steps={count}"]


@unittest.skipUnless(shutil.which("flite"), "flite, which speaks the corpus, is not on the PATH")
class Vocoder(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.tones = cls.recipe
        cls.recipe = spoken.make_corpus(cls.folder / "spoken", 24)
        cls.trained = cls.folder / "trained"
        cls.result = cls.json("train", cls.recipe, "--out", cls.trained, *vocoder_steps(200))

    def spoken_by(self, model, *words):
        sound = self.folder / "said.wav"
        self.call(command("synth", model, "--text", TEXT, "-o", sound, *words), (0, 3))
        return samples_of(sound)

    def median_hz(self, sound):
        self.call(command("mel", sound, "--f0", self.folder / "f0.npy"))
        return statistics.median(hz for hz in npy_values(self.folder / "f0.npy") if hz > 0)

    def test_a_run_speaks_through_it_and_exports_both_in_one_file(self):
        self.assertEqual(
            self.result["vocoder"], {"step": 200, "skipped_steps": 0, "rollbacks": 0, "in_use": True}
        )
        own, plain = self.spoken_by(self.trained), self.spoken_by(self.trained, "--vocoder", "griffin-lim")
        self.assertEqual(len(own), len(plain))
        self.assertTrue(own != plain)
        self.call(command("export", self.trained, "-o", self.out))
        self.assertTrue(self.spoken_by(self.out) == own)

    def test_a_voice_keeps_it_however_it_is_named(self):
        own = self.spoken_by(self.trained)
        self.out.mkdir()
        (self.out / "link").symlink_to(self.trained / "best.safetensors")
        for model in (self.trained / "best.safetensors", checkpoints(self.trained)[-1], self.out / "link"):
            self.assertTrue(self.spoken_by(model) == own, model)
            exported = self.call(command("export", model, "-o", self.out / "voice"))
            self.assertNotIn("Griffin-Lim", exported.stderr)
            self.assertTrue(self.spoken_by(self.out / "voice") == own, model)

    def test_a_fine_tune_without_its_own_has_that_of_its_source(self):
        for name, words in (("stopped", ["--stop-after", 1, *vocoder_steps(2)]), ("none", vocoder_steps(0))):
            run = self.out / name
            self.call(self.training("--from", self.trained / "best.safetensors", *words, out=run))
            self.assertTrue(self.spoken_by(run) == self.spoken_by(run, "--vocoder", self.trained), name)

    def test_griffin_lim_is_announced(self):
        self.out.mkdir()
        copy = shutil.copy(self.trained / "best.safetensors", self.out)
        for words in (
            ["synth", copy, "--text", TEXT, "-o", self.out / "a.wav"],
            ["export", copy, "-o", self.out / "voice"],
            ["mel", self.out / "a.wav", "--resynth", self.out / "b.wav"],
        ):
            self.assertIn("Griffin-Lim", self.call(command(*words), (0, 3)).stderr)

    def test_a_stream_is_the_sound_of_the_file(self):
        for options in ([], ["--rate", 0.7, "--pitch", -2]):
            words = command("synth", self.trained, "--text", TEXT, "--stream", *options)
            streamed = subprocess.run(words, capture_output=True, check=False).stdout
            self.assertTrue(streamed == self.spoken_by(self.trained, *options).tobytes())

    def test_a_recording_comes_back_at_its_own_pitch(self):
        clip = self.folder / "spoken" / "wavs" / "clip0.wav"
        self.call(command("mel", clip, "--resynth", self.out, "--vocoder", self.trained))
        self.assertAlmostEqual(self.median_hz(self.out) / self.median_hz(clip), 1, delta=0.05)

    def test_pitch_moves_by_semitones_and_needs_this_vocoder(self):
        hz = []
        for semitones in (0, -2):
            self.spoken_by(self.trained, "--pitch", semitones)
            hz.append(self.median_hz(self.folder / "said.wav"))
        # An untrained voice drones, so the tracker may take up to four periods for one.
        periods = hz[0] * 2 ** (-2 / 12) / hz[1]
        self.assertAlmostEqual(periods / round(periods), 1, delta=0.02)
        words = command("synth", self.trained, "--text", TEXT, "--pitch", 1, "--vocoder", "griffin-lim")
        self.assertIn("--vocoder-only", self.refusal(words))

    def test_the_report_plays_the_recording_griffin_lim_and_the_vocoder(self):
        samples = read_lines(self.trained / "vocoder" / "evaluations.jsonl")[-1]["samples"]
        self.assertEqual(len(samples), 3)
        page = (self.trained / "report.html").read_text()
        for sound in ("recording", "griffin_lim", "file"):
            self.assertGreater(max(samples_of(self.trained / "vocoder" / samples[0][sound])), 500)
            self.assertIn(f'"{sound}":"data:audio/wav', page)

    def test_one_that_has_not_beaten_griffin_lim_is_not_used(self):
        words = self.training(*vocoder_steps(1), "--set", "vocoder.learning_rate=1", "--json")
        self.assertIn('"in_use":false', self.call(words).stdout)
        self.assertTrue(self.spoken_by(self.out) == self.spoken_by(self.out, "--vocoder", "griffin-lim"))

    def test_a_short_run_trains_none_by_default(self):
        self.assertIsNone(self.json("train", self.recipe, "--out", self.out)["vocoder"])

    def test_the_stage_resumes_exactly(self):
        whole, broken = self.out / "whole", self.out / "broken"
        self.call(self.training(*vocoder_steps(12), out=whole))
        self.call(self.training(*vocoder_steps(12), "--stop-after", 15, out=broken))
        self.assertEqual(len(read_lines(broken / "vocoder" / "metrics.jsonl")), 5)
        self.call(self.training(*vocoder_steps(12), "--resume", out=broken))
        self.assert_same_run(whole / "vocoder", broken / "vocoder")

    def test_the_last_steps_are_adversarial_and_resume_exactly(self):
        whole, broken = self.out / "whole", self.out / "broken"
        keys = ("vocoder.adversarial_steps=4", "model.pitch=true")
        words = [*vocoder_steps(6), *(word for key in keys for word in ("--set", key))]
        self.call(self.training(*words, out=whole))
        steps = read_lines(whole / "vocoder" / "metrics.jsonl")
        self.assertEqual(
            [step["grad_norms"]["discriminator"] > 0 for step in steps], 2 * [False] + 4 * [True]
        )
        self.assertEqual([step["adversarial_loss"] > 0 for step in steps], 2 * [False] + 4 * [True])
        self.call(self.training(*words, "--stop-after", 14, out=broken))
        without = self.training(*words, "--resume", "--set", "vocoder.adversarial_steps=0", out=broken)
        self.assertIn("vocoder.adversarial_steps", self.refusal(without))
        self.call(self.training(*words, "--resume", out=broken))
        self.assert_same_run(whole / "vocoder", broken / "vocoder")

    @unittest.skipUnless(MPIRUN, "built without Open MPI")
    def test_two_ranks_take_the_steps_of_one(self):
        words = ["--vocoder-only", "--from", self.trained, *vocoder_steps(4)]
        self.call(self.training(*words, out=self.out / "alone"))
        self.call(launched(self.training(*words, out=self.out / "shared")))
        alone, shared = (
            read_lines(self.out / run / "vocoder" / "metrics.jsonl") for run in ("alone", "shared")
        )
        self.assertEqual(len(shared), 4)
        for expected, row in zip(alone, shared):
            self.assertAlmostEqual(row["loss"], expected["loss"], delta=2e-3)

    def test_a_fine_tuned_voice_starts_from_the_vocoder_of_its_source(self):
        self.call(self.training("--from", self.trained, *vocoder_steps(2)))
        first, again = (read_lines(run / "vocoder" / "metrics.jsonl")[0] for run in (self.trained, self.out))
        self.assertLess(again["loss"], 0.7 * first["loss"])

    def test_a_released_voice_is_given_one_and_keeps_its_weights(self):
        voice = ROOT / "tests" / "cli" / "stored" / "version1" / "voice.safetensors"
        words = ["train", self.tones, "--out", self.out, "--vocoder-only", "--from", voice, *vocoder_steps(3)]
        self.assertEqual(self.json(*words)["vocoder"]["step"], 3)
        self.assertTrue(tensors(self.out / "best.safetensors") == tensors(voice))
        self.assertIn("--resume", self.refusal(command(*words)))
