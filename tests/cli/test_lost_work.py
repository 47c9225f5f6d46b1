"""No mishap loses work, and no failure ends with status 0."""

import os
import shutil
import signal
import struct
import subprocess

from support import tones
from support.program import ROOT, ProgramTest, checkpoints, command, read_lines, steps_logged, wait_until

VOICE = ROOT / "tests/cli/stored/version1/voice.safetensors"
LETTERS = ("--set", "text.input=characters")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class LostWork(ProgramTest):
    def test_a_run_whose_checkpoints_were_deleted_is_left_as_it_is(self):
        self.call(self.training())
        (checkpoint,) = checkpoints(self.out)
        for delete in (checkpoint.unlink, (self.out / "run.json").unlink, checkpoint.parent.rmdir):
            delete()
            before = contents(self.out)
            self.assertIn("--from", self.refusal(self.training("--resume")))
            self.assertEqual(contents(self.out), before)

    def test_a_run_that_died_before_its_first_checkpoint_starts_again_and_keeps_its_best_voice(self):
        settings = {"steps": 10**5, "warmup_steps": 5, "checkpoint_every_steps": 10**5}
        process = self.start(self.training(eval_every_steps=150, **settings))
        wait_until((self.out / "best.safetensors").exists, process)
        process.kill()
        process.wait()
        best = (self.out / "best.safetensors").read_bytes()
        result = self.call(self.training("--resume", "--stop-after", 1, eval_every_steps=1, **settings))
        self.assertIn("starts again", result.stderr)
        self.assertEqual([row["best"] for row in read_lines(self.out / "evaluations.jsonl")], [False])
        self.assertEqual((self.out / "best.safetensors").read_bytes(), best)

    def test_a_run_outlives_its_reader_its_terminal_and_closed_descriptors(self):
        whole = self.out / "whole"
        self.call(self.training(out=whole, steps=120, eval_every_steps=20))
        for name in ("reader", "terminal", "closed"):
            with self.subTest(name):
                words = self.training(out=self.out / name, steps=120, eval_every_steps=20)
                close = (lambda: os.closerange(0, 3)) if name == "closed" else None
                with subprocess.Popen(
                    words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, preexec_fn=close
                ) as process:
                    process.stdout.readline()
                    process.stdout.close()
                    if name == "terminal":
                        process.send_signal(signal.SIGHUP)
                self.assertEqual(process.returncode, 0)
                self.assert_same_run(whole, self.out / name)
                self.assertEqual(len(read_lines(self.out / name / "evaluations.jsonl")), 6)

    def test_a_result_that_cannot_be_written_is_a_failure(self):
        for words in (
            command("check", self.recipe, "--json"),
            command("check", self.recipe),
            command("--help"),
        ):
            with open("/dev/full", "w") as full:
                result = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
            self.assertEqual(result.returncode, 1)
            self.assertIn("error: stdout", result.stderr)

    def test_a_changed_corpus_and_a_cut_log_are_warned_of_once(self):
        recipe = tones.make_corpus(self.out / "corpus", 32)

        def train_to(step):
            return self.call(
                command("train", recipe, "--out", self.out / "run", "--resume", "--stop-after", step)
            ).stderr

        train_to(6)
        texts = tones.read_transcripts(self.out / "corpus")
        tones.write_transcripts(self.out / "corpus", dict(list(texts.items())[:8]))
        log = self.out / "run/metrics.jsonl"
        log.write_text("".join(log.read_text().splitlines(keepends=True)[:2]))
        messages = train_to(7)
        self.assertRegex(messages, "corpus has changed since step 6: .* and had 28")
        self.assertIn("lack steps 3 to 6", messages)
        self.assertNotRegex(train_to(8), "corpus has changed|lack steps")

    def train_own_corpus_to(self, step, *words):
        words = ("train", self.out / "corpus.toml", "--out", self.out / "run", "--resume", *words)
        return self.call(command(*words, "--stop-after", step)).stderr

    def test_reordered_words_and_an_edited_or_moved_lexicon_are_said_and_the_run_resumes(self):
        tones.make_corpus(self.out / "corpus", 8)
        lexicon = self.out / "lexicon.txt"
        lexicon.write_text("word\t{a b}\n")
        named = (*LETTERS, "--set", f"text.lexicon={lexicon}")
        self.train_own_corpus_to(1, *named)
        self.assertNotIn("warning: text.lexicon", self.train_own_corpus_to(2, *named))
        lexicon.write_text("word\t{b a}\n")
        self.assertIn("text.lexicon has changed", self.train_own_corpus_to(3, *named))
        lexicon.unlink()
        messages = self.train_own_corpus_to(4, *named)
        self.assertRegex(messages, "lexicon.txt: no such file; the run goes on")
        self.assertNotIn("corpus has changed", messages)
        texts = tones.read_transcripts(self.out / "corpus")
        texts["clip3"] = " ".join(reversed(texts["clip3"].split()))
        tones.write_transcripts(self.out / "corpus", texts)
        self.assertIn("corpus has changed since step 4", self.train_own_corpus_to(5, *named))

    def test_a_run_on_a_corpus_in_windows_1252_resumes_exactly_once_that_is_named(self):
        recipe = tones.make_corpus(self.out / "corpus", 8)
        table = self.out / "corpus/metadata.csv"
        text = table.read_text().replace("pau", "é")
        table.write_bytes(text.encode())
        self.call(command("train", recipe, "--out", self.out / "whole", "--stop-after", 4))
        self.train_own_corpus_to(2)  # It stores data.encoding = "auto", as the runs of every release do.
        table.write_bytes(text.encode("cp1252"))
        error = self.refusal(command("train", recipe, "--out", self.out / "run", "--resume"))
        self.assertIn("--set data.encoding=windows-1252", error)
        self.assertNotIn(
            "corpus has changed", self.train_own_corpus_to(4, "--set", "data.encoding=windows-1252")
        )
        self.assert_same_run(self.out / "whole", self.out / "run")

    def test_the_best_voice_names_no_path_and_its_run_still_finds_the_corpus(self):
        source, tuned = self.out / "source", self.out / "tuned"
        self.out.mkdir()
        (self.out / "lexicon.txt").write_text("word\t{a b}\n")
        self.call(
            self.training(*LETTERS, "--set", f"text.lexicon={self.out}/lexicon.txt", out=source, steps=2)
        )
        self.call(self.training(*LETTERS, out=tuned, steps=2, **{"from": source}))
        self.call(
            self.training(
                "--vocoder-only",
                "--from",
                checkpoints(tuned)[-1],
                "--set",
                "vocoder.steps=1",
                out=self.out / "copy",
            )
        )
        for best in self.out.rglob("best.safetensors"):
            self.assertNotIn(self.folder.name.encode(), best.read_bytes(), best)
        for model in (tuned, tuned / "best.safetensors"):
            self.assertEqual(self.json("eval", model, status=(0, 1))["clips"], self.held_out)
        copy = shutil.copy(tuned / "best.safetensors", self.out)
        self.assertIn("--recipe", self.refusal(command("eval", copy)))

    def test_training_stops_as_soon_as_a_checkpoint_cannot_be_saved(self):
        process = self.start(self.training(steps=1000, checkpoint_every_steps=100))
        wait_until(lambda: steps_logged(self.out) > 0, process)
        (self.out / "checkpoints/step-000000100.safetensors").symlink_to("/dev/full")
        self.assertEqual(process.wait(300), 1)
        self.assertLess(steps_logged(self.out), 150)

    def test_an_output_that_cannot_be_written_is_refused_before_any_work(self):
        # With no model there, only a check that comes first can name the output.
        absent = self.folder / "no-model"
        for words in (
            ["synth", absent, "-o"],
            ["synth", absent, "--mel"],
            ["eval", absent, "--plot"],
            ["export", absent, "-o"],
        ):
            self.assertIn("Is a directory", self.refusal(command(*words, self.folder)))
            self.assertIn("Not a directory", self.refusal(command(*words, self.recipe / "x")))

    def test_a_voice_with_nan_weights_is_named_as_damaged(self):
        data = VOICE.read_bytes().replace(b'"checksum"', b'"unsigned"')
        self.out.write_bytes(data[:-4] + struct.pack("<f", float("nan")))
        self.assertRegex(
            self.refusal(command("synth", self.out, "--text", "pau a")), f"{self.out.name}: it is damaged"
        )

    def test_an_escape_in_a_file_name_does_not_reach_the_terminal(self):
        folder = self.out / "red\x1b[31m"
        recipe = tones.make_corpus(folder / "tones", 8)
        (folder / "tones/wavs/clip1.wav").unlink()
        for words in (
            ["check", recipe],
            ["train", recipe, "-o", folder / "run", "--stop-after", 1],
            ["synth", folder / "gone"],
        ):
            result = self.call(command(*words), (0, 1, 2))
            self.assertNotIn("\x1b", result.stdout + result.stderr)
            self.assertIn("red\\u001b[31m", result.stdout + result.stderr)
