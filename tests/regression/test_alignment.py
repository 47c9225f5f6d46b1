"""Trains for real on a generated corpus, and judges attention against the known durations."""

import itertools
import json
import os
import random
import re
import shlex
import shutil
import statistics
import unittest

from support import tones
from support.program import ROOT, ProgramTest, checkpoints, command, read_lines

SCHEDULE = {"steps": 1200, "gradual": "[[0, 6, 16], [700, 3, 16], [1000, 2, 16]]", "eval_every_steps": 100}


class Alignment(ProgramTest):
    clips = 600
    held_out = 40

    def trained(self, precision):
        run = self.folder / precision
        result = self.json("train", self.recipe, "--out", run, "--resume", precision=precision, **SCHEDULE)
        self.assertEqual((result["rollbacks"], result["kernels"]), (0, "fused"))
        return run

    def rewritten(self, change):
        """The recipe of a copy of the corpus whose transcripts `change` has edited."""
        corpus = shutil.copytree(self.folder / "tones", self.out / "tones")
        texts = tones.read_transcripts(corpus)
        change(texts)
        tones.write_transcripts(corpus, texts)
        recipe = self.out / "tones.toml"
        recipe.write_text(self.recipe.read_text().replace("reference_times", "# reference_times"))
        return recipe

    def test_every_precision_aligns_stays_aligned_and_reads_ten_times_the_length(self):
        long_recipe = tones.make_corpus(self.folder / "long", 9, (200, 210), held_out=8)
        for precision in ("fp32", "bf16", "fp16"):
            with self.subTest(precision):
                run = self.trained(precision)
                steps, scores = read_lines(run / "metrics.jsonl"), read_lines(run / "evaluations.jsonl")
                self.assertTrue(all(row["loss"] is not None for row in steps))
                self.assertLess(sum(row["skipped"] for row in steps), 0.005 * len(steps))
                curve = [row["within_one_token"] for row in scores]
                self.assertLess(scores[-1]["straight_line"], 0.85)
                self.assertGreaterEqual(min(curve[6:]), 0.95, curve)
                self.assertEqual(scores[-1]["verdict"], "aligned")

                long = self.json("eval", checkpoints(run)[-1], "--recipe", long_recipe, "--long-text=0")
                self.assertEqual((long["skips"], long["repeats"], long["stop_rate"]), (0, 0, 1))
                self.assertGreaterEqual(long["within_one_token"], 0.95)
                self.assertLess(long["mcd_dtw"], long["mcd_dtw_mean_frame"] / 2)

    def test_alignment_survives_a_fall_from_six_frames_a_step_to_one(self):
        schedule = {**SCHEDULE, "gradual": "[[0, 6, 16], [700, 1, 16]]", "eval_every_steps": 50}
        self.json("train", self.recipe, "--out", self.out, **schedule)
        scores = {row["step"]: row for row in read_lines(self.out / "evaluations.jsonl")}
        self.assertEqual(scores[750]["verdict"], "aligning")  # Speech is still sped up.
        curve = [row["within_one_token"] for step, row in scores.items() if step >= 900]
        self.assertGreaterEqual(min(curve), 0.95, curve)

    def test_a_short_text_stops_soon(self):
        result = self.json("synth", self.trained("fp32"), "--text", "pau b pau")
        self.assertEqual(result["stop_reason"], "stop")
        self.assertLess(result["seconds"], 2)

    def test_each_long_word_is_heard_at_its_timestamp(self):
        phones = ["pau", "f", "j", "b", "k", "i", "c", "d", "g", "pau"]
        files = ("--words", self.out / "words.json", "-o", self.out / "said.wav")
        self.json("synth", self.trained("fp32"), "--text", " ".join(phones), "--rate", 0.8, *files)
        words = json.loads((self.out / "words.json").read_text())["words"]
        self.assertEqual([word["word"] for word in words], phones)
        # A boundary may be out by four frames, as in the test of `align`, which would hide a short phone.
        for word in [word for word in words if tones.PHONES.get(word["word"], 0) > 10]:
            self.assertEqual(
                tones.phone_heard(self.out / "said.wav", word["start"], word["end"]), word["word"]
            )

    def test_a_baseline_catches_a_regression(self):
        run = self.trained("fp32")
        scores = self.json("eval", run)
        self.out.write_text(json.dumps(scores))
        self.assertEqual(self.json("eval", run, "--baseline", self.out)["regressions"], [])
        self.out.write_text(json.dumps({**scores, "mcd_dtw": scores["mcd_dtw"] / 2}))
        self.assertIn("mcd_dtw", self.json("eval", run, "--baseline", self.out, status=1)["regressions"][0])

    def quickly_trained(self, name, *words, **settings):
        run = self.folder / name
        self.json(
            "train", self.recipe, "-o", run, *words, **{**SCHEDULE, "eval_every_steps": 600, **settings}
        )
        return run

    def assert_pass_against_each_other(self, runs):
        self.out.mkdir()
        for run in runs:
            scores = self.json("eval", run)
            self.assertEqual(scores["long_texts"]["long_text_100"]["texts"], 1)
            (self.out / run.name).write_text(json.dumps(scores))
        for run, baseline in itertools.permutations(runs, 2):
            result = self.json("eval", run, "--baseline", self.out / baseline.name, status=(0, 1))
            self.assertEqual((result["regressions"], result["skipped"]), ([], {}), (run.name, baseline.name))

    def test_the_gate_passes_the_precisions_against_each_other(self):
        self.assert_pass_against_each_other(
            [self.trained(precision) for precision in ("fp32", "bf16", "fp16")]
        )

    @unittest.skipUnless(os.environ.get("TACODCA_SLOW"), "five more runs; scripts/test --slow runs it")
    def test_the_gate_passes_five_seeds_against_each_other(self):
        # As `init` sets it. Without it a seed may lean on its own last frame, and then really speaks worse.
        dropout = ("--set", "model.frame_dropout=0.2")
        self.assert_pass_against_each_other(
            [self.quickly_trained(f"seed{seed}", *dropout, seed=seed) for seed in range(1, 6)]
        )

    def test_the_example_workflow_fails_a_voice_that_loses_its_place_only_in_a_long_text(self):
        workflow = (ROOT / "docs" / "examples" / "voice-gate.yml").read_text()
        gate = shlex.split(re.search(r"^ +tacodca (eval .*--junit.*)", workflow, re.MULTILINE)[1])
        candidate = self.out / gate[1]
        candidate.parent.mkdir(parents=True)
        baseline = self.out / gate[gate.index("--baseline") + 1]
        baseline.write_text(json.dumps(self.json("eval", self.trained("fp32"))))

        candidate.symlink_to(self.trained("fp32"))
        self.call(command(*gate), cwd=self.out)
        candidate.unlink()
        candidate.symlink_to(self.quickly_trained("location", "--set", "model.attention=location"))
        result = json.loads(self.call(command(*gate, "--json"), 1, cwd=self.out).stdout)
        self.assertEqual(
            (result["aligned"], result["skips"], result["repeats"], result["stop_rate"]), (True, 0, 0, 1)
        )
        self.assertLessEqual(
            {"long_text_10", "long_text_100"}, {words.split()[0] for words in result["regressions"]}
        )
        self.json("eval", candidate, "--baseline", baseline, "--long-text=0", "--tolerance=mcd_dtw=0.3")
        self.assertTrue(all((self.out / name).is_file() for name in ("checks.xml", "worse.png")))

    def test_a_run_on_shuffled_transcripts_is_called_hopeless_and_stopped(self):
        def shuffle(texts):
            """Among clips of one length, so that a diagonal still fits."""
            chance = random.Random(1)
            for length in {text.count(" ") for text in texts.values()}:
                names = [name for name, text in texts.items() if text.count(" ") == length]
                texts.update(zip(names, chance.sample([texts[name] for name in names], len(names))))

        words = command(
            "train",
            self.rewritten(shuffle),
            "--out",
            self.out / "run",
            stop_if_not_aligning="true",
            **SCHEDULE,
        )
        self.assertIn("transcripts that do not match", self.call(words, 1).stderr)
        verdicts = [row["verdict"] for row in read_lines(self.out / "run" / "evaluations.jsonl")]
        self.assertEqual(verdicts, ["aligning"] * 5 + ["not aligning"])

    def test_check_ranks_swapped_transcripts_among_the_worst(self):
        swapped = random.Random(1).sample([f"clip{number}" for number in range(self.clips)], self.clips // 20)
        recipe = self.rewritten(
            lambda texts: texts.update(zip(swapped, [texts[name] for name in swapped[1:] + swapped[:1]]))
        )
        suspects = self.json("check", recipe, "--model", self.trained("fp32"))["suspects"]
        worst = {suspect["id"] for suspect in suspects[: self.clips // 10]}
        self.assertGreaterEqual(len(worst & set(swapped)), 0.9 * len(swapped))

    def test_align_finds_the_known_durations(self):
        self.call(command("align", checkpoints(self.trained("fp32"))[-1], "-o", self.out))
        errors = []
        for row in read_lines(self.out / "durations.jsonl"):
            known = (self.folder / "tones" / "lab" / f"{row['id']}.lab").read_text().splitlines()
            ends = [float(line.split()[1]) * tones.RATE / tones.HOP for line in known]
            self.assertEqual(sum(row["frames"]), 1 + int(ends[-1] + 1e-6))
            errors += [abs(found - end) for found, end in zip(itertools.accumulate(row["frames"]), ends)]
            grid = (self.out / f"{row['id']}.TextGrid").read_text()
            self.assertEqual(re.findall('text = "(.+)"', grid), row["tokens"])
        self.assertLess(statistics.median(errors), statistics.mean(tones.PHONES.values()) / 2)
