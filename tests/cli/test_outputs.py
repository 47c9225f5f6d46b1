"""No command harms what it reads, and its outputs appear together or not at all."""

import itertools
import os
import resource
import shutil

from cli.test_lost_work import contents
from support import tones
from support.program import ROOT, ProgramTest, checkpoints, command


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Outputs(ProgramTest):
    clips = 8
    held_out = 2

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.voice = cls.folder / "voice"
        cls.call(command("train", cls.recipe, "--out", cls.voice, steps=2))
        cls.clip = cls.folder / "tones/wavs/clip1.wav"

    def setUp(self):
        super().setUp()
        self.out.mkdir()

    def synth(self, *words, text="a b c"):
        return command("synth", self.voice, "--text", text, "--max-frames-per-token", 3, *words)

    def test_no_output_of_any_command_can_be_aimed_at_any_of_its_inputs(self):
        # These names have no extension, so it cannot be the check of formats that saves them.
        text, baseline, model, sound, recipe = (self.folder / name for name in "tbmsr")
        text.write_text("a b c")
        baseline.write_text(self.call(command("eval", self.voice, "--json"), (0, 1)).stdout)
        for source, copy in (
            (self.voice / "best.safetensors", model),
            (self.clip, sound),
            (self.recipe, recipe),
        ):
            shutil.copy(source, copy)
        table = self.folder / "tones/metadata.csv"
        corpus = [recipe, table, self.clip]
        run = [self.voice / name for name in ("best.safetensors", "metrics.jsonl")] + checkpoints(self.voice)
        sounds = ["-o", "--mel", "--plot", "--words", "--srt", "--subtitles"]
        scores = ["eval", model, "--recipe", recipe, "--baseline", baseline, "--sentences", text]
        commands = (
            (["synth", model, "--text-file", text], sounds, [model, text]),
            (["synth", self.voice, "--text", "a"], ["-o", "--mel"], run),
            (["mel", sound, "--vocoder", model], ["-o", "--resynth", "--f0"], [sound, model]),
            (scores, ["--junit", "--plot"], [model, baseline, text, *corpus]),
            (["export", model, "--recipe", recipe, "--mels", self.out / "mels"], ["-o"], [model, *corpus]),
            (["export", "builtin:en"], ["-o"], run),
            (["report", self.voice], ["-o"], run),
            (["init", table.parent, "--force"], ["-o"], [table, self.clip]),
        )

        def spellings(target):
            link = self.out / "link"
            link.unlink(missing_ok=True)
            if target in corpus:
                os.link(target, link)
                return link
            link.symlink_to(target)
            return next(ways)(target, link)

        ways = itertools.cycle(
            (
                lambda target, link: target,
                lambda target, link: link,
                lambda target, link: os.path.relpath(target, self.out),
                lambda target, link: self.out / "absent/.." / link.name,
                lambda target, link: f"{target.parent}//./{target.name}",
            )
        )
        inputs = {path: path.read_bytes() for *_, read in commands for path in read}
        for words, flags, read in commands:
            for flag, target in itertools.product(flags, read):
                with self.subTest(command=words[0], flag=flag, target=target.name):
                    error = self.refusal(command(*words, flag, spellings(target)), cwd=self.out)
                    self.assertRegex(error, "is an input|a run keeps its own files")
        self.assertTrue({path: path.read_bytes() for path in inputs} == inputs)
        self.assertEqual([path.name for path in self.out.iterdir()], ["link"])

    def test_the_converter_spares_a_run_too(self):
        generator = ROOT / "tests/cli/stored/hifigan/generator.pth"
        for target in (self.voice / "best.safetensors", *checkpoints(self.voice)):
            self.assertIn(
                "a run keeps", self.refusal([ROOT / "scripts/convert", "hifigan", generator, "-o", target])
            )

    def test_stdin_is_an_input_and_two_outputs_may_not_share_a_file(self):
        (self.out / "book").write_text("a b")
        with (self.out / "book").open() as book:
            error = self.refusal(command("synth", self.voice, "-o", self.out / "book"), stdin=book)
        self.assertIn("is an input", error)
        self.assertIn("the output", self.refusal(self.synth("-o", "x.wav", "--mel", "x.wav"), cwd=self.out))
        self.assertEqual(contents(self.out), {self.out / "book": b"a b"})

    def test_a_name_gets_its_format_or_is_refused(self):
        for flag, name in (("-o", "a.m4b"), ("-o", "a.m4a"), ("-o", "a.aac"), ("--plot", "a.npy")):
            self.assertIn("end its name with", self.refusal(self.synth(flag, self.out / name)))
        self.assertIn(".safetensors", self.refusal(command("export", self.voice, "-o", self.out / "a.pt")))
        self.assertEqual(contents(self.out), {})
        self.call(self.synth("--srt", self.out / "a.vtt"), (0, 3))
        self.call(command("mel", self.clip, "--resynth", self.out / "a.flac"))
        self.assertEqual([data[:4] for _, data in sorted(contents(self.out).items())], [b"fLaC", b"WEBV"])

    def test_a_folder_of_earlier_outputs_is_refused_or_replaced_whole(self):
        for words, stale in (
            (self.synth("--each-line", self.out), "000009.wav"),
            (command("align", self.voice, "-o", self.out), "gone.TextGrid"),
            (command("export", self.voice, "--mels", self.out), "gone.npy"),
        ):
            for name in (stale, "notes.txt"):
                (self.out / name).write_text("old")
            before = contents(self.out)
            self.assertIn("--force", self.refusal(words))
            self.assertEqual(contents(self.out), before)
            self.call([*words, "--force"], (0, 3))
            self.assertFalse((self.out / stale).exists())
            self.assertEqual((self.out / "notes.txt").read_text(), "old")
            self.assertGreater(len(contents(self.out)), 2)

    def test_force_never_replaces_the_corpus(self):
        before = contents(self.clip.parent)
        words = command("export", self.voice, "--mels", self.clip.parent, "--force")
        self.assertIn("is an input", self.refusal(words))
        self.assertEqual(contents(self.clip.parent), before)

    def test_a_run_does_not_start_over_a_corpus_in_recordings(self):
        shutil.copytree(self.clip.parent, self.out / "recordings")
        before = contents(self.out)
        self.assertIn("another --out", self.refusal(self.training()))
        self.assertEqual(contents(self.out), before)

    def test_segment_spares_its_inputs_and_leaves_no_half_folder(self):
        text, sound, cut = ROOT / "recipes/everyday-sentences.txt", self.out / "wavs/a.wav", self.out / "cut"
        self.call(command("synth", "builtin:en", "--text-file", text, "-o", sound))
        before = contents(self.out)
        for audio in (sound, sound.parent):
            self.assertIn(
                "is an input", self.refusal(command("segment", audio, text, "-o", self.out, "--force"))
            )
        self.call(command("segment", sound, text, "-o", cut), 1, preexec_fn=disk_of(1 << 15))
        self.assertEqual([path.name for path in self.out.iterdir()], ["wavs"])
        self.assertTrue(contents(self.out) == before)
        self.assertGreater(self.json("segment", sound, text, "-o", cut)["clips"], 10)

    def test_a_full_disk_leaves_every_old_file_and_no_new_one(self):
        for name in ("o.wav", "s.srt"):
            (self.out / name).write_text("old")
        before = contents(self.out)
        text = " ".join(tones.PHONES)
        for words in (
            self.synth("-o", self.out / "o.wav", "--subtitles", self.out / "s.srt", text=text),
            self.synth("--subtitles", self.out / "s.srt", "--plot", self.out / "p.png", text=text),
            command("export", self.voice, "--mels", self.out / "mels"),
        ):
            self.call(words, 1, preexec_fn=disk_of(4096))
            self.assertEqual(sorted(self.out.iterdir()), sorted(before))
            self.assertEqual(contents(self.out), before)
