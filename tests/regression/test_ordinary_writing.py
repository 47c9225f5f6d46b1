"""Transcripts with silent letters and unmarked pauses, on which attention needs a forced alignment."""

import random

from support import tones
from support.program import ProgramTest, checkpoints, read_lines

SCHEDULE = {"steps": 600, "gradual": "[[0, 6, 16], [100, 4, 16], [200, 3, 16]]", "eval_every_steps": 300}


class OrdinaryWriting(ProgramTest):
    def setUp(self):
        super().setUp()
        self.corpus = self.out / "ordinary"
        self.timed = tones.make_corpus(self.corpus, 200, held_out=30, ordinary=True)
        # Like a user's corpus, it trains without times.
        self.untimed = self.out / "untimed.toml"
        self.untimed.write_text(self.timed.read_text().replace("ordinary/lab", ""))

    def last_scores(self, name, status, **settings):
        self.json("train", self.untimed, "--out", self.out / name, status=status, **SCHEDULE, **settings)
        return read_lines(self.out / name / "evaluations.jsonl")[-1]

    def within_one_token(self, name):
        scores = self.json("eval", checkpoints(self.out / name)[-1], "--recipe", self.timed, status=(0, 1))
        return scores["within_one_token"]

    def test_attention_forcing_aligns_where_attention_alone_does_not(self):
        # So short a run aligns, but need not have learnt to stop.
        forced = self.last_scores("forced", (0, 1), attention_forcing=0.8, precision="fp16")
        self.assertEqual(forced["verdict"], "aligned", forced["reasons"])
        self.assertEqual(self.last_scores("alone", 1)["verdict"], "not aligning")
        self.assertGreater(self.within_one_token("forced"), self.within_one_token("alone") + 0.1)

    def test_attention_forcing_does_not_make_shuffled_transcripts_look_aligned(self):
        texts = tones.read_transcripts(self.corpus)
        names = sorted(texts, key=lambda name: (texts[name].count(" "), random.Random(name).random()))
        tones.write_transcripts(self.corpus, dict(zip(names[1:], map(texts.get, names))))
        scores = self.last_scores("run", 1, attention_forcing=0.8)
        self.assertEqual(scores["verdict"], "not aligning")
        self.assertIn("transcripts that do not match", scores["likely_causes"])

    def test_a_resumed_run_is_the_run_that_was_never_stopped(self):
        settings = {"attention_forcing": 0.8, "phone_loss": 0.015, "checkpoint_every_steps": 20}
        whole, resumed = self.out / "whole", self.out / "resumed"
        for run in (whole, resumed):
            self.json("train", self.untimed, "--out", run, **settings)
        checkpoints(resumed)[-1].unlink()
        self.json("train", self.untimed, "--out", resumed, "--resume", **settings)
        self.assert_same_run(whole, resumed)
