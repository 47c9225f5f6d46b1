"""The package's `init`, `check`, `evaluate`, `align` and `teacher_force` give what the program gives."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import unittest

import numpy as np
from support import tones
from support.program import ROOT, ProgramTest, command, read_lines

import tacodca


class Research(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.voice = tacodca.train(
            cls.recipe, cls.folder / "voice", overrides={"train.steps": 2}, threads=1
        ).folder

    def test_init_writes_the_same_recipe_and_replaces_one_only_when_asked(self):
        corpus, ours, theirs = self.folder / "tones", self.folder / "ours.toml", self.folder / "theirs.toml"
        self.assertEqual(tacodca.init(corpus, ours, overrides={"train.steps": 7}, from_scratch=True), ours)
        self.json("init", corpus, "-o", theirs, "--from-scratch", steps=7)
        self.assertEqual(ours.read_text(), theirs.read_text())
        self.assertRaisesRegex(ValueError, "force=True", tacodca.init, corpus, ours)
        tacodca.init(corpus, ours, force=True)
        self.assertNotEqual(ours.read_text(), theirs.read_text())

    def test_check_finds_the_same(self):
        found = tacodca.check(self.recipe, self.voice, threads=1)
        self.assertEqual(found.suspects, self.json("check", self.recipe, "--model", self.voice)["suspects"])
        self.assertEqual((found.passed, len(found.suspects)), (True, self.clips))
        found = tacodca.check(self.recipe, overrides={"data.max_seconds": 1.5})
        self.assertFalse(found.passed)
        self.assertIn("too_long", {problem["kind"] for problem in found.problems})
        self.assertIn("data.max_seconds", str(found))

    def test_evaluate_gives_the_same_scores_and_shares_baselines_with_the_program(self):
        self.out.mkdir()
        baseline = self.out / "baseline.json"
        scores = tacodca.evaluate(self.voice, long_text=10, threads=1)
        self.assertRaisesRegex(ValueError, "without a baseline", lambda: scores.regressions)
        scores.save(baseline)
        printed = self.json("eval", self.voice, "--long-text=10", "--baseline", baseline, status=1)
        self.assertEqual({name: printed[name] for name in scores}, dict(scores))
        self.assertEqual((scores.aligned, scores.passed, printed["regressions"]), (False, False, []))

        baseline.write_text(json.dumps({**printed, "mcd_dtw": printed["mcd_dtw"] / 2}))
        options = {"baseline": baseline, "long_text": 0, "threads": 1}
        worse = tacodca.evaluate(self.voice, junit=self.out / "checks.xml", **options)
        self.assertEqual([words.split()[0] for words in worse.regressions], ["mcd_dtw"])
        self.assertIn("regression: mcd_dtw", repr(worse))
        self.assertIn("<failure", (self.out / "checks.xml").read_text())
        self.assertEqual(tacodca.evaluate(self.voice, tolerances={"mcd_dtw": 1.1}, **options).regressions, [])
        self.assertRaisesRegex(
            ValueError, "is an input", tacodca.evaluate, self.voice, junit=baseline, **options
        )
        self.assertRaisesRegex(ValueError, "a run keeps", scores.save, self.voice / "run.json")
        self.assertRaises(FileNotFoundError, tacodca.evaluate, self.voice, baseline=self.out / "absent")

    def test_align_writes_the_same_files_and_keeps_those_that_are_there(self):
        ours, theirs = self.out / "ours", self.out / "theirs"
        durations = tacodca.align(self.voice, ours, threads=1)
        self.json("align", self.voice, "-o", theirs)
        self.assertEqual([row._asdict() for row in durations], read_lines(theirs / "durations.jsonl"))
        self.assertEqual((ours / "clip0.TextGrid").read_text(), (theirs / "clip0.TextGrid").read_text())
        self.assertRaisesRegex(ValueError, "force=True", tacodca.align, self.voice, ours)

    def test_teacher_forced_mels_are_those_that_export_writes(self):
        self.call(command("export", self.voice, "--mels", self.out))
        clips = list(tacodca.teacher_force(self.voice, threads=1))
        self.assertEqual(
            {clip.id: " ".join(clip.tokens) for clip in clips}, tones.read_transcripts(self.folder / "tones")
        )
        for clip in clips:
            np.testing.assert_allclose(clip.mel, np.load(self.out / f"{clip.id}.npy"), atol=1e-4)
            written = np.fromfile(self.out / f"{clip.id}.wav", np.int16, offset=44)
            np.testing.assert_allclose(clip.wave * 32768, written, atol=2)
            self.assertEqual(clip.attention.shape, (-(-clip.mel.shape[1] // clip.r), len(clip.tokens)))
            np.testing.assert_allclose(clip.attention.sum(1), 1, atol=0.03)

    def test_the_manual_s_regression_test_fails_a_voice_that_is_not_aligned(self):
        (self.out / "runs").mkdir(parents=True)
        (self.out / "runs" / "candidate").symlink_to(self.voice)
        tacodca.evaluate(self.voice, threads=1).save(self.out / "baseline.json")
        example = re.search(
            r"```python\n(import tacodca\n+def (test_\w+).*?)```", (ROOT / "docs/python.md").read_text(), re.S
        )
        result = self.call([sys.executable, "-c", f"{example[1]}\n{example[2]}()"], 1, cwd=self.out)
        self.assertRegex(result.stderr, "(?s)AssertionError.*not aligned")


@unittest.skipUnless(os.environ.get("TACODCA_SLOW"), "it trains a voice; scripts/test --slow runs it")
@unittest.skipUnless(importlib.util.find_spec("matplotlib"), "Matplotlib is not installed")
class Example(ProgramTest):
    clips = 600
    held_out = 40

    def test_it_goes_from_a_recipe_to_a_picture_and_a_mel(self):
        schedule = "steps = 1200\ngradual = [[0, 6, 16], [700, 3, 16]]"
        self.recipe.write_text(
            re.sub(r"gradual = .*", schedule, self.recipe.read_text().replace("steps = 40\n", ""))
        )
        script = ROOT / "docs" / "examples" / "recipe_to_mel.py"
        subprocess.run([sys.executable, script, self.recipe, self.out, "pau f j b k pau"], check=True)
        self.assertEqual((self.out / "alignment.png").read_bytes()[1:4], b"PNG")
        settings, mel = json.loads((self.out / "mel.json").read_text()), np.load(self.out / "mel.npy")
        self.assertEqual((settings["bands"], settings["hop_size"]), (mel.shape[0], tones.HOP))
        self.assertAlmostEqual(
            mel.shape[1], 2 * tones.PAUSE_FRAMES + sum(map(tones.PHONES.get, "fjbk")), delta=20
        )
