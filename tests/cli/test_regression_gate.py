"""`eval` as a team runs it in CI. The voice is untrained, and so not aligned."""

import json
import shutil
from xml.etree import ElementTree

from support import tones, voices
from support.program import ROOT, ProgramTest, command


class Gate(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.voice, cls.baseline = cls.folder / "a <&> voice", cls.folder / "baseline.json"
        cls.json("train", cls.recipe, "--out", cls.voice, steps=2)
        cls.scores = cls.json("eval", cls.voice, status=1)
        cls.baseline.write_text(json.dumps(cls.scores))

    def test_only_a_regression_fails_when_asked(self):
        words = ("eval", self.voice, "--baseline", self.baseline)
        self.assertEqual(self.json(*words, status=1)["regressions"], [])
        self.assertEqual(self.json(*words, "--fail-on", "regression")["regressions"], [])
        self.assertIn("--baseline", self.refusal(command("eval", self.voice, "--fail-on", "regression")))

    def test_a_regression_names_its_clips_in_json_xml_and_a_picture(self):
        better = json.loads(json.dumps(self.scores))
        better["mcd_dtw"] /= 2
        better["clip_readings"][2]["mcd_dtw"] /= 2
        self.out.mkdir()
        (self.out / "better.json").write_text(json.dumps(better))
        words = ("eval", self.voice, "--baseline", self.out / "better.json", "--fail-on", "regression")
        result = self.json(*words, "--junit", self.out / "x.xml", "--plot", self.out / "x.png", status=1)
        self.assertEqual(result["worsened"], [better["clip_readings"][2]["id"]])
        suite = ElementTree.parse(self.out / "x.xml").getroot()
        self.assertEqual((suite.get("name"), suite.get("failures")), (str(self.voice), "1"))
        self.assertEqual(
            [case.get("name") for case in suite if case.find("failure") is not None], ["mcd_dtw"]
        )
        self.assertEqual((self.out / "x.png").read_bytes()[1:4], b"PNG")
        self.assertEqual(self.json(*words, "--tolerance", "mcd_dtw=1.1")["regressions"], [])

    def test_staying_aligned_is_skipped_when_neither_voice_ever_aligned(self):
        self.json("eval", self.voice, "--baseline", self.baseline, "--junit", self.out, status=1)
        case = ElementTree.parse(self.out).find("testcase[@name='stays aligned']")
        self.assertIn("neither", case.find("skipped").get("message"))

    def test_a_released_baseline_is_compared_on_what_it_has(self):
        stored = ROOT / "tests" / "cli" / "stored" / "scores1" / "baseline.json"
        result = self.json("eval", self.voice, "--baseline", stored, "--fail-on", "regression")
        self.assertEqual(result["regressions"], [])
        self.assertIn("make it again", result["skipped"]["long_text_10"])
        self.assertNotIn("mcd_dtw", result["skipped"])

    def test_long_texts_can_be_kept_short_or_left_out(self):
        self.assertEqual(set(self.scores["long_texts"]), {"long_text_10", "long_text_100", "repeated_words"})
        for clips, names in ((10, {"long_text_10", "repeated_words"}), (0, set())):
            result = self.json(
                "eval", self.voice, "--baseline", self.baseline, "--long-text", clips, status=1
            )
            self.assertEqual(set(result["long_texts"]), names)
            self.assertIn("left out", result["skipped"]["long_text_100"])
        self.assertIn("0, 10 or 100", self.refusal(command("eval", self.voice, "--long-text", 7)))

    def test_the_hard_sentences_are_read_by_a_voice_that_lacks_a_letter(self):
        recipe = voices.make_corpus(self.out / "letters")
        metadata = self.out / "letters" / "metadata.csv"
        metadata.write_text(metadata.read_text().replace("q", "k"))
        self.json("train", recipe, "--out", self.out / "run")
        hard = ROOT / "recipes" / "hard-sentences.txt"
        result = self.call(
            command("eval", self.out / "run", "--sentences", hard, "--long-text=0", "--json"), 1
        )
        self.assertRegex(result.stderr, '(?s)without these symbols.*"q"')
        read = [row["id"] for row in json.loads(result.stdout)["sentence_readings"]]
        self.assertEqual(read, hard.read_text().splitlines())

        # It has two speakers and no default, so another's clips need one to be named.
        metadata.write_text(metadata.read_text().replace("|bo|", "|cy|"))
        words = command("eval", self.out / "run", "--long-text=0")
        self.assertIn("--set model.default_speaker=NAME", self.refusal(words))
        self.assertIn('"bo" stands in', self.call([*words, "--set", "model.default_speaker=bo"], 1).stderr)

    def test_a_report_of_two_runs_has_the_keys_that_differ(self):
        other, page = self.out / "other", self.out / "page.html"
        keys = (
            "--set",
            "model.attention=gmm",
            "--set",
            "text.input=characters",
            "--set",
            "data.reference_times=",
        )
        self.json("train", self.recipe, "--out", other, *keys, steps=2)
        differing = self.json("report", self.voice, other, "-o", page)["differing_keys"]
        self.assertEqual(differing["model.attention"], ['"dca"', '"gmm"'])
        self.assertEqual(differing["text.input"], ['"phones"', '"characters"'])
        self.assertNotIn("train.steps", differing)
        self.assertIn(r'["model.attention","\"gmm\""]', page.read_text())
        shutil.rmtree(other / "checkpoints")
        self.assertEqual(self.json("report", self.voice, other, "-o", page)["differing_keys"], differing)
        (other / "recipe.toml").unlink()
        self.assertIsNone(self.json("report", self.voice, other, "-o", page)["differing_keys"])

    def test_thresholds_can_be_set(self):
        names = ("text_gain", "focus", "read_in_order", "distance_from_line", "within_one_token")
        self.assertTrue(
            self.json("eval", self.voice, *(f"--threshold={name}=-1" for name in names))["aligned"]
        )
        for wrong in ("focsu=1", "focus", "focus=high"):
            self.assertIn("text_gain", self.refusal(command("eval", self.voice, "--threshold", wrong)))

    def test_a_baseline_of_other_clips_is_refused_and_an_old_one_is_warned_of(self):
        words = command("eval", self.voice, "--baseline", self.baseline)
        other = tones.make_corpus(self.out / "other", 24, (7, 19))
        (self.out / "hard.txt").write_text("a\n")
        for options in (
            ["--set", "data.held_out=3"],
            ["--recipe", other],
            ["--sentences", self.out / "hard.txt"],
        ):
            self.assertIn("make the baseline again", self.refusal([*words, *options]))
        (self.out / "old.json").write_text(
            json.dumps({k: v for k, v in self.scores.items() if "readings" not in k})
        )
        self.assertIn(
            "may be other clips",
            self.call(command("eval", self.voice, "--baseline", self.out / "old.json"), 1).stderr,
        )

    def test_durations_of_a_voice_that_is_not_aligned_come_with_a_warning(self):
        self.assertIn("not aligned", self.call(command("align", self.voice, "-o", self.out)).stderr)
