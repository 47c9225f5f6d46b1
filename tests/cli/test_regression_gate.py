"""`eval` as a team runs it in CI. The voice is untrained, and so not aligned."""

import json
from xml.etree import ElementTree

from support import tones
from support.program import ProgramTest, command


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
        self.assertEqual([case.get("name") for case in suite if len(case)], ["mcd_dtw"])
        self.assertEqual((self.out / "x.png").read_bytes()[1:4], b"PNG")
        self.assertEqual(self.json(*words, "--tolerance", "mcd_dtw=1.1")["regressions"], [])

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
