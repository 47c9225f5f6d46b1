"""Rough recordings give a voice, or an honest no. The speech is the base voice's, and synthetic."""

import json
import random
import wave

import numpy as np
from support import tones
from support.program import ROOT, ProgramTest, checkpoints, command, read_lines

TEXTS = (ROOT / "recipes" / "everyday-sentences.txt").read_text().splitlines()[:24]
QUICK = ("--set", "train.gradual=[[0, 3, 2]]", "--set", "train.rehearsal=1")


def read_sound(path):
    with wave.open(str(path)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2").astype(float)


def put_in_a_room(path, chance):
    """A second of room tone at each end, and rumble that comes and goes."""
    speech = read_sound(path)
    samples = np.pad(speech, 22050)
    time = np.arange(len(samples)) / 22050
    rumble = np.sin(2 * np.pi * (38 * time + 2 * np.sin(3 * time))) * (1 + np.sin(5 * time + chance.random()))
    samples += speech.std() * (0.4 * rumble + 0.005 * chance.normal(size=len(samples)))
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 22050, 0, "NONE", ""))
        sound.writeframes((samples / 2).astype("<i2").tobytes())


class Strangers(ProgramTest):
    def recipe_for(self, transcripts):
        corpus = self.out / "corpus"
        self.json(
            "synth", "builtin:en", "--text", "\n".join(TEXTS), "--speaker", "ben", "--each-line", corpus
        )
        for index, path in enumerate(sorted(corpus.glob("*.wav"))):
            put_in_a_room(path, np.random.default_rng(index))
        bare = (text.upper().strip(".?!").replace(",", "") for text in transcripts)
        tones.write_transcripts(corpus, {f"{line:06}": text for line, text in enumerate(bare, 1)})
        self.call(command("init", corpus, "-o", self.out / "voice.toml"))
        return self.out / "voice.toml"

    def test_a_minute_amid_rumble_and_without_punctuation_gives_a_voice_that_starts_and_stops(self):
        recipe, run = self.recipe_for(TEXTS), self.out / "run"
        self.assertIn("rumble", [problem["kind"] for problem in self.json("check", recipe)["problems"]])
        result = self.json("train", recipe, "-o", run, *QUICK, "--set", "vocoder.steps=0", steps=200)
        self.assertEqual((result["status"], result["scores"]["clips"]), ("finished", 1))
        for validation in read_lines(run / "evaluations.jsonl"):
            self.assertEqual((validation["verdict"], validation["unfit"]), ("aligned", ""))
        said = self.json(
            "synth", run, "--text", "Would you measure the joyful zebra?", "-o", self.out / "said.wav"
        )
        self.assertEqual(said["stop_reason"], "stop")
        levels = abs(read_sound(self.out / "said.wav"))
        loud = np.flatnonzero(levels > 0.05 * levels.max())
        self.assertLess(max(loud[0], len(levels) - loud[-1]) / 22050, 0.4)

        outcome = json.loads((run / "samples" / "outcome.json").read_text())
        self.assertIn(outcome["text"], (run / "report.html").read_text())
        self.assertGreater(len(read_sound(run / outcome["file"])), 2 * 22050)
        self.assertGreater(len(read_sound(run / outcome["recording"])), 22050)
        self.assertEqual(self.call(command("export", run, "-o", self.out / "voice.safetensors")).stderr, "")

    def test_shuffled_transcripts_end_early_with_only_their_own_cause(self):
        recipe, run = self.recipe_for(TEXTS[1:] + TEXTS[:1]), self.out / "run"
        result = self.json("train", recipe, "-o", run, *QUICK, steps=200, status=1)
        self.assertEqual((result["step"], result["vocoder"]), (100, None))
        self.assertRegex(result["diagnosis"], "not fit to use.*causes: transcripts that do not match [^;]*$")
        exported = self.call(command("export", run, "-o", self.out / "voice.safetensors"))
        self.assertIn("not fit to use", exported.stderr)


class Verdicts(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        chance = random.Random(2)
        wrong = {f"clip{number}": " ".join(tones.sentence(chance, 12)) for number in range(cls.clips)}
        tones.write_transcripts(cls.folder / "tones", wrong)

    def train(self, *words, status=0, **settings):
        words = ("--set", "data.reference_times=", "--set", "vocoder.steps=2", *words)
        return self.json(
            "train", self.recipe, "-o", self.out, *words, status=status, gradual="[[0, 6, 2]]", **settings
        )

    def test_an_unfit_voice_gets_status_1_and_no_vocoder_but_not_before_its_end(self):
        self.assertEqual(
            self.train("--stop-after", 150, steps=200, eval_every_steps=100)["status"], "stopped"
        )
        for _ in range(2):  # The verdict stands when the finished run is resumed.
            result = self.train("--resume", status=1, steps=200)
            self.assertEqual(
                (result["status"], result["step"], result["vocoder"]), ("not fit to use", 200, None)
            )
            self.assertIn("its sound hardly depends on the words", result["diagnosis"])
        self.assertIn(
            "hardly depends", json.loads((self.out / "samples" / "outcome.json").read_text())["unfit"]
        )

    def test_a_short_run_is_not_judged(self):
        self.assertEqual(self.train(steps=199)["status"], "finished")


class ResolvedRecipe(ProgramTest):
    def test_a_bare_recipe_is_told_its_defaults_and_the_kept_one_trains_the_same_run(self):
        self.out.mkdir()
        bare = self.out / "recipe.toml"
        bare.write_text(f"data.path = '{self.folder / 'tones'}'\nmodel.size = 'tiny'\ntrain.steps = 4\n")
        for words in (("check", bare), ("train", bare, "-o", self.out / "first")):
            self.assertRegex(self.call(command(*words)).stderr, r"train.attention_forcing = 0.8: \w")
        again = self.call(command("train", self.out / "first" / "recipe.toml", "-o", self.out / "second"))
        self.assertNotIn("Chosen", again.stderr)
        self.assert_same_run(self.out / "first", self.out / "second")

        written = bare.read_text()
        self.call(command("train", bare, "-o", self.out))
        self.assertEqual(bare.read_text(), written)
        self.assertIn("attention_forcing = 0.8", (self.out / "recipe.resolved.toml").read_text())


class FoldersOfOneName(ProgramTest):
    """Their speakers are named by their paths."""

    def test_a_shared_voice_keeps_only_the_ends_of_the_paths_and_still_knows_its_speakers(self):
        homes = [self.out / name / "tones" for name in ("ann", "ben")]
        recipes = [tones.make_corpus(home, clips) for home, clips in zip(homes, (8, 9), strict=True)]
        keys = (f"data.path={json.dumps([str(home) for home in homes])}", "model.multi_speaker=true")
        both = [recipes[0], *(word for key in keys for word in ("--set", key))]
        run, tuned, exported = self.out / "run", self.out / "tuned", self.out / "voice.safetensors"
        self.json("train", *both, "-o", run, "--set", f"model.default_speaker={homes[1]}", steps=2)
        self.json("train", *both, "-o", run, "--resume", steps=3)
        self.json("export", checkpoints(run)[-1], "-o", exported)
        self.json("train", *both, "-o", tuned, "--from", exported, steps=1)

        def mel(voice, *speaker):
            self.json("synth", voice, "--text", "j f", *speaker, "--mel", self.out / "mel.npy", status=(0, 3))
            return (self.out / "mel.npy").read_bytes()

        for voice in (run / "best.safetensors", exported, tuned / "best.safetensors"):
            self.assertNotIn(self.folder.name.encode(), voice.read_bytes())
            refusal = self.refusal(command("synth", voice, "--text", "j", "--speaker", "cy"))
            self.assertTrue(refusal.endswith('one of "ann/tones", "ben/tones"'), refusal)
        for file in self.json("export", checkpoints(run)[-1], "-o", self.out / "x.onnx", "--mel-only")[
            "files"
        ]:
            self.assertNotIn(self.folder.name.encode(), (self.out / file).read_bytes())
        for voice in (exported, checkpoints(run)[-1]):
            self.assertEqual(mel(voice), mel(voice, "--speaker", "ben/tones"))
            self.assertEqual(mel(voice, "--speaker", homes[0]), mel(voice, "--speaker", "ann/tones"))
            self.assertNotEqual(mel(voice), mel(voice, "--speaker", "ann/tones"))
        self.assertEqual(len(self.json("eval", run, status=(0, 1))["speakers"]), 2)
