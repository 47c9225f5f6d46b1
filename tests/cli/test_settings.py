"""A setting is followed or refused, and never ignored."""

import json
import os
import re

from support import tones
from support.program import PROGRAM, ROOT, ProgramTest, command

TEXT = "pau a b c pau"


class Settings(ProgramTest):
    def test_how_a_voice_was_trained_does_not_decide_how_it_runs(self):
        self.call(self.training(steps=2, kernels="reference"))
        mels = set()
        for weights in ("fp32", "bf16", "int8"):
            self.call(
                command("synth", self.out, "--text", TEXT, "--weights", weights, "--mel", self.out / "x.npy"),
                (0, 3),
            )
            mels.add((self.out / "x.npy").read_bytes())
        self.assertEqual(len(mels), 3)

    def test_every_attention_trains_on_the_kernels_asked_for(self):
        for attention, kernels in (("location", "fused"), ("gmm", "fused"), ("gmm", "reference")):
            words = ("--json", "--set", f"model.attention={attention}")
            result = self.call(
                self.training(*words, out=self.out / attention / kernels, steps=1, kernels=kernels)
            )
            self.assertEqual(json.loads(result.stdout)["kernels"], kernels)
            self.assertIn(f"{kernels} kernels", result.stderr)

    def test_omp_num_threads_is_honoured_and_the_flag_wins(self):
        if len(os.sched_getaffinity(0)) == 1:
            self.skipTest("with one core, one thread is the default too")
        for flag, expected in (([], "1"), (["--threads", "2"], "2")):
            words = [PROGRAM, "train", self.recipe, "-o", self.out / expected, "--stop-after", "1", *flag]
            self.assertIn(f" {expected} threads;", self.call(words, env={"OMP_NUM_THREADS": "1"}).stderr)

    def test_idle_threads_soon_sleep_unless_the_environment_says_otherwise(self):
        def wait_of(**environment):
            words = command("bench", "--size", "tiny", "--frames", "24", "--tokens", "8")
            shown = self.call(words, env={"OMP_DISPLAY_ENV": "verbose", **environment}).stderr
            return re.findall(r"(KMP_BLOCKTIME|GOMP_SPINCOUNT) ?= ?'?(\w+)", shown)[-1]

        self.assertIn(wait_of(), [("KMP_BLOCKTIME", "200us"), ("GOMP_SPINCOUNT", "10000")])
        self.assertIn(wait_of(KMP_BLOCKTIME="7", GOMP_SPINCOUNT="7")[1], ["7ms", "7"])

    def test_export_takes_a_lexicon_and_refuses_what_cannot_apply(self):
        recipe = tones.make_corpus(self.out / "corpus", 8)
        run, voice, lexicon = self.out / "run", self.out / "voice.safetensors", self.out / "words.txt"
        lexicon.write_text("a AH\nb BE\n")
        settings = ("text.input=characters", f"text.lexicon={lexicon}", 'data.reference_times=""')
        self.call(command("train", recipe, "-o", run, *(f"--set={setting}" for setting in settings), steps=1))
        lexicon.write_text("a BE AH\n")
        self.call(command("export", run, "-o", voice, "--set", f"text.lexicon={lexicon}"))
        lexicon.unlink()
        self.assertEqual(self.json("text", run, "--text", "a")["tokens"], ["@AH"])
        self.assertEqual(self.json("text", voice, "--text", "a")["tokens"], ["@BE", "@AH"])
        for setting in ("model.prenet_dim=8", "audio.hop_size=64", "train.steps=3", "data.held_out=2"):
            self.assertIn(
                setting.partition("=")[0], self.refusal(command("export", run, "-o", voice, "--set", setting))
            )
        self.assertIn("audio.bands", self.refusal(command("eval", run, "--set", "audio.bands=10")))

    def test_fine_tuning_takes_its_settings_and_its_symbols_from_the_model(self):
        source, tuned, corpus = self.out / "source", self.out / "tuned", self.out / "few"
        self.call(self.training("--set", "model.prenet_dim=9", out=source, steps=1))
        tones.make_corpus(corpus, 8)
        tones.write_transcripts(
            corpus, {name: text.replace(" c", " d") for name, text in tones.read_transcripts(corpus).items()}
        )
        recipe = self.out / "plain.toml"
        recipe.write_text('data.path = "few"\ntext.input = "phones"\ntrain.steps = 2\n')
        self.call(command("train", recipe, "-o", tuned, "--from", source, "--stop-after", 1))
        self.assertEqual(self.json("train", recipe, "-o", tuned, "--resume")["step"], 2)
        self.assertEqual(self.json("synth", tuned, "--text", TEXT, status=(0, 3))["sample_rate"], tones.RATE)

    def test_help_breaks_no_word(self):
        commands = re.findall(r"^\.SS (\w+)", self.call(command("manual", "man")).stdout, re.MULTILINE)
        for name in commands:
            lines = self.call([PROGRAM, name, "--help"]).stdout.splitlines()
            self.assertEqual([line for line in lines if len(line) > 80], [])

    def test_includes_point_one_way(self):
        self.call([ROOT / "scripts/checks/layers"])

    def test_documented_scripts_give_their_help(self):
        for name in ("experiments/compare", "convert", "gpu-check", "experiments/precision-matrix"):
            self.assertIn("usage:", self.call([ROOT / "scripts" / name, "--help"]).stdout)
