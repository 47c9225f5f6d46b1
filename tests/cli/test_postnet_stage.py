"""The last stage of a run, in which the postnet alone faces a discriminator."""

import wave

import numpy as np
from support import tones
from support.program import ROOT, ProgramTest, checkpoints, command, tensors

STEPS = {"steps": 4, "gradual": "[[0, 6, 2]]", "postnet_steps": 6}


def changed_parts(run):
    """The parts in which the best voice differs from the last checkpoint."""
    last = tensors(checkpoints(run)[-1])
    best = tensors(run / "best.safetensors")
    return {name.partition(".")[0] for name in best if best[name] != last[name]}


class Stage(ProgramTest):
    def train(self, *words, out=None, **settings):
        return self.json("train", self.recipe, "-o", out or self.out, *words, **STEPS | settings)["status"]

    def test_a_stop_loses_nothing_and_the_stage_is_done_once(self):
        whole, broken = self.out / "whole", self.out / "broken"
        self.assertEqual(self.train(out=whole), "finished")
        self.assertEqual(changed_parts(whole), {"postnet"})
        self.assertEqual(self.train("--stop-after", 7, out=broken), "stopped")
        self.assertEqual(changed_parts(broken), set())
        for _ in range(2):
            self.assertEqual(self.train("--resume", out=broken), "finished")
            self.assertTrue(tensors(broken / "best.safetensors") == tensors(whole / "best.safetensors"))

    def test_a_postnet_that_is_frozen_or_absent_is_left_alone(self):
        for name, setting in enumerate(('train.freeze=["postnet"]', "model.postnet_layers=0")):
            self.assertEqual(self.train("--set", setting, out=self.out / str(name)), "finished")
            self.assertEqual(changed_parts(self.out / str(name)), set())

    def test_fine_tuning_has_it_from_the_base_voice_or_a_source_that_had_it(self):
        self.train(out=self.out / "with")
        self.train(out=self.out / "without", postnet_steps=0)
        bare = self.out / "bare.toml"
        bare.write_text(f"data.path = '{self.folder / 'tones'}'\ntrain.rehearsal = 0\n")
        for index, (source, steps, expected) in enumerate(
            (
                ("builtin:en", 200, 400),
                ("builtin:en", 199, 0),
                (self.out / "with", 200, 6),
                (self.out / "without", 200, 0),
            )
        ):
            run = self.out / str(index)
            self.json("train", bare, "-o", run, "--from", source, "--stop-after", 1, steps=steps)
            self.assertIn(f"postnet_steps = {expected}\n", (run / "recipe.toml").read_text())


class PoorRecordings(ProgramTest):
    """The speech is the base voice's, and synthetic."""

    def test_the_voice_learns_neither_their_noise_nor_their_narrow_band(self):
        texts = (ROOT / "recipes" / "everyday-sentences.txt").read_text().splitlines()[:17]
        corpus, recipe, run = self.out / "corpus", self.out / "voice.toml", self.out / "run"
        self.json("synth", "builtin:en", "--text", "\n".join(texts[1:]), "--each-line", corpus)
        for index, path in enumerate(sorted(corpus.glob("*.wav"))):
            with wave.open(str(path)) as sound:
                speech = np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 2
            noisy = speech + 0.03 * speech.std() * np.random.default_rng(index).normal(size=len(speech))
            narrow = np.fft.irfft(np.fft.rfft(noisy), len(noisy) * 16000 // 22050)
            with wave.open(str(path), "wb") as sound:
                sound.setparams((1, 2, 16000, 0, "NONE", ""))
                sound.writeframes(narrow.astype("<i2").tobytes())
        tones.write_transcripts(corpus, {f"{line:06}": text for line, text in enumerate(texts[1:], 1)})
        self.call(command("init", corpus, "-o", recipe, "--set", "audio.denoise=false", steps=20))
        self.json("train", recipe, "-o", run, postnet_steps=150)

        def mel_of(model):
            self.json("synth", model, "--text", texts[0], "--mel", self.out / "mel.npy")
            return np.load(self.out / "mel.npy")

        before, after = mel_of(checkpoints(run)[-1]), mel_of(run)
        change, levels = after - before, before.mean(0)
        self.assertGreater(abs(change[:70, levels > np.median(levels)]).mean(), 0.05)
        self.assertLess(abs(change[74:]).mean(), 0.05)
        self.assertLess(abs(change[:, levels < np.quantile(levels, 0.1)].mean()), 0.2)
