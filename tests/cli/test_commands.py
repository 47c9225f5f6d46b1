"""The public contract: commands, files, JSON fields and exit statuses."""

import ast
import os
import shutil
import wave

from support import tones
from support.program import PROGRAM, ROOT, ProgramTest, checkpoints, command, read_lines


def npy_shape(path):
    header = ast.literal_eval(path.read_bytes()[10:].partition(b"\n")[0].decode())
    assert header["descr"] == "<f4"
    return header["shape"]


class Commands(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.trained = cls.folder / "trained"
        stages = "[[0, 6, 8], [3, 4, 5], [7, 2, 3]]"
        cls.json(
            "train",
            cls.recipe,
            "--out",
            cls.trained,
            steps=10,
            gradual=stages,
            test_sentences='["pau a b pau"]',
        )

    def test_r_and_the_batch_size_change_at_their_exact_steps(self):
        rows = read_lines(self.trained / "metrics.jsonl")
        self.assertEqual([row["step"] for row in rows], list(range(1, 11)))
        self.assertEqual(
            [(row["r"], row["batch_size"]) for row in rows], [(6, 8)] * 3 + [(4, 5)] * 4 + [(2, 3)] * 3
        )
        self.assertTrue(
            all(row["skipped"] is False and row["loss_scale"] == 1 and row["grad_norm"] > 0 for row in rows)
        )

    def test_a_run_can_be_watched(self):
        (scores,) = read_lines(self.trained / "evaluations.jsonl")
        self.assertEqual(scores["verdict"], "not aligning")
        self.assertEqual(scores["samples"][0]["text"], "pau a b pau")
        self.assertTrue((self.trained / scores["samples"][0]["file"]).is_file())
        self.assertEqual(len(list((self.trained / "alignments").glob("*.png"))), 1)
        self.assertEqual(len(list((self.trained / "tensorboard").iterdir())), 1)
        self.assertIn(scores["worst"][0]["text"], (self.trained / "report.html").read_text())
        self.assertEqual(self.json("report", self.trained, self.trained, "-o", self.out)["runs"], 2)

    def test_a_checkpoint_alone_speaks_at_its_last_r_and_is_cut_off_untrained(self):
        self.out.mkdir()
        voice = shutil.copy(checkpoints(self.trained)[-1], self.out / "alone.safetensors")
        files = ["-o", self.out / "a.wav", "--mel", self.out / "a.npy", "--plot", self.out / "a.png"]
        result = self.json("synth", voice, "--text", "pau a b c pau", *files, status=3)
        self.assertEqual((result["r"], result["tokens"], result["stop_reason"]), (2, 5, "limit"))
        self.assertLess(result["frames"], 40 * 5)
        self.assertEqual(npy_shape(self.out / "a.npy"), (20, result["frames"]))
        self.assertTrue((self.out / "a.png").read_bytes().startswith(b"\x89PNG"))
        with wave.open(str(self.out / "a.wav")) as sound:
            self.assertEqual(sound.getnframes(), 128 * result["frames"])

    def test_text_comes_from_stdin_and_the_seed_decides_the_reading(self):
        def mel(seed):
            self.call(command("synth", self.trained, "--mel", self.out, "--seed", seed), 3, input="a b c\r\n")
            return self.out.read_bytes()

        self.assertEqual(mel(1), mel(1))
        self.assertNotEqual(mel(1), mel(2))

    def test_an_exported_voice_is_small_names_no_path_and_says_the_same(self):
        voice, checkpoint = self.out / "voice.safetensors", checkpoints(self.trained)[-1]
        self.call(command("export", checkpoint, "-o", voice))
        self.assertLess(voice.stat().st_size, checkpoint.stat().st_size / 2)
        self.assertNotIn(str(self.folder).encode(), voice.read_bytes())
        for model in (voice, checkpoint):
            self.call(command("synth", model, "--text", "a b", "--mel", self.out / model.stem), 3)
        self.assertEqual((self.out / voice.stem).read_bytes(), (self.out / checkpoint.stem).read_bytes())
        self.assertIn("--recipe", self.refusal(command("eval", voice)))

    def test_mels_for_a_vocoder_match_their_sound_frame_for_frame(self):
        recipe = tones.make_corpus(self.out / "tones", 5)
        with wave.open(str(self.out / "tones/wavs/clip0.wav"), "wb") as sound:
            sound.setparams((1, 2, 22050, 0, "NONE", ""))
            sound.writeframes((tones.sound_of("a") * 4)[:25600].tobytes())
        for preset, frames in (("hifigan", 100), ("tacotron2", 101)):
            audio = f'[audio]\npreset = "{preset}"\ntrim = false\n'
            recipe.write_text(f'data.path = "tones"\nmodel.size = "tiny"\ntext.input = "phones"\n{audio}')
            self.json("train", recipe, "--out", self.out / preset, steps=1, gradual="[[0, 3, 2]]")
            words = ("export", self.out / preset, "--mels", self.out / "mels", "--force")
            self.assertEqual(self.json(*words)["clips"], 5)
            self.assertEqual(npy_shape(self.out / "mels/clip0.npy"), (80, frames))
            with wave.open(str(self.out / "mels/clip0.wav")) as sound:
                self.assertEqual(sound.getnframes(), frames * 256)
        self.assertIn(
            "new folder",
            self.refusal(command("export", self.out / preset, "--mels", self.out / "tones/wavs")),
        )

    def test_the_manual_and_completion_know_the_commands(self):
        self.assertIn(r"\-\-stop\-after", self.call(command("manual", "man")).stdout)
        script = self.call(command("manual", "bash")).stdout
        for typed, expected in (
            ("sy", "synth"),
            ("--json train --res", "--resume"),
            ("mel --preset hi", "hifigan"),
        ):
            ask = f"COMP_WORDS=(tacodca {typed}) COMP_CWORD={len(typed.split())}; _tacodca; echo $COMPREPLY"
            self.assertEqual(self.call(["bash", "-c", script + ask]).stdout.strip(), expected)

    def test_text_shows_the_tokens(self):
        result = self.json("text", self.trained, "--text", "a b a")
        self.assertEqual(result["cleaned"], "a b a")
        self.assertEqual([token == result["ids"][0] for token in result["ids"]], [True, False, True])

    def test_an_untrained_model_is_not_aligned_with_or_without_reference_times(self):
        for times in (str(self.folder / "tones" / "lab"), '""'):
            scores = self.json("eval", self.trained, "--set", f"data.reference_times={times}", status=1)
            self.assertIs(scores["aligned"], False)
            self.assertEqual(scores["within_one_token"] is None, times == '""')

    def test_init_check_and_train_need_nothing_else(self):
        recipe = self.out / "voice.toml"
        self.call(command("init", self.folder / "tones", "-o", recipe))
        self.assertEqual(self.json("check", recipe)["utterances"], self.clips)
        self.assertEqual(self.json("train", recipe, "--out", self.out / "run", steps=2)["step"], 2)

    def test_every_shipped_recipe_trains(self):
        data = [f"data.path={self.folder / 'tones'}", 'data.reference_times=""', 'data.held_out_list=""']
        settings = [word for key in [*data, "data.held_out=2", "model.size=tiny"] for word in ("--set", key)]
        for recipe in sorted((ROOT / "recipes").glob("*.toml")):
            with self.subTest(recipe.name):
                out = self.out / recipe.stem
                without_espeak = ["--set=text.input=phones"] if "espeak" in recipe.read_text() else []
                self.json("train", recipe, "--out", out, *settings, *without_espeak, steps=1)

    def test_mels_come_from_fftw_and_not_from_mkls_copy_of_its_interface(self):
        words = command("mel", self.folder / "tones/wavs/clip0.wav", "-o", self.out)
        log = self.call(words, env={"LD_DEBUG": "bindings"}).stderr
        bindings = [line for line in log.splitlines() if "`fftw" in line and f"file {PROGRAM} " in line]
        self.assertTrue(bindings)
        self.assertEqual([line for line in bindings if "libfftw3" not in line], [])
        self.assertEqual(npy_shape(self.out)[0], 80)

    def test_no_library_is_loaded_from_the_working_folder(self):
        self.out.mkdir()
        for name in ("libc.so.6", "libm.so.6"):
            (self.out / name).write_text("This came with a corpus.")
        self.assertIn("tacodca", self.call([PROGRAM, "--version"], cwd=self.out).stdout)

    def test_bad_input_is_one_line_that_says_where_and_what_to_do(self):
        typo = self.folder / "typo.toml"
        typo.write_text('[data]\npath = "tones"\n[train]\nprecison = "fp16"\n')
        cases = [
            (command("train", typo, "--out", self.out), 'typo.toml:4: unknown key "train.precison"'),
            (command("train", "absent.toml", "--out", self.out), "absent.toml"),
            (self.training(out=self.trained), "add --resume"),
            (self.training(test_sentences='["..."]'), "train.test_sentences"),
            (self.training("--device", "cuda"), "--device cpu"),
            (command("synth", self.trained, "--text", ""), "othing to say"),
            (command("synth", self.trained, "--text", "..."), "othing to say"),
            (command("synth", self.recipe, "--text", "a"), "tones.toml"),
            (command("eval", self.trained, "--baseline", self.recipe), "make a baseline"),
            (command("mel", os.devnull, "-o", self.out / "a.npy"), os.devnull),
            (command("frobnicate"), "--help"),
        ]
        for words, expected in cases:
            with self.subTest(expected):
                self.assertIn(expected, self.refusal(words))

    def test_the_benchmarks_run_at_toy_size(self):
        toy = ["--size", "tiny", "--tokens", 9, "--frames", 40, "--repeats", 1]
        step = self.json("bench", *toy, "--batch", 3, "--precision", "bf16")
        self.assertEqual((len(step["seconds"]), len(step["reference_seconds"])), (1, 1))
        self.assertEqual(self.json("bench", "--work", "speech", *toy, "--precision", "int8")["frames"], 40)
        self.assertEqual(self.json("bench", "--work", "vocoder", "--repeats", 1)["frames"], 392)
        for work in ("epoch", "features"):
            self.assertGreater(self.json("bench", "--work", work, "--recipe", self.recipe)["frames"], 0)
