"""Tacotron and GMM attention, trained in fp16 on the generated corpus."""

import json
import os

from support import tones
from support.program import ProgramTest, checkpoints, command, read_lines

TACOTRON, GMM = "model.architecture=tacotron", "model.attention=gmm"
SCHEDULES = {
    TACOTRON: {"steps": 1200, "gradual": "[[0, 6, 16], [700, 3, 16], [1000, 2, 16]]"},  # As Tacotron2's.
    GMM: {"steps": 1500, "gradual": "[[0, 6, 16], [500, 3, 16]]"},  # It has to learn its pace anew at each r.
}


class Models(ProgramTest):
    clips = 600
    held_out = 40

    def trained(self, *keys):
        run = self.folder / "-".join(keys)
        options = [f"--set={key}" for key in keys]
        result = self.json(
            "train", self.recipe, "--out", run, "--resume", *options, precision="fp16", **SCHEDULES[keys[0]]
        )
        self.assertEqual((result["rollbacks"], result["kernels"]), (0, "fused"))
        return run

    def test_each_aligns(self):
        for model in (TACOTRON, GMM):
            with self.subTest(model):
                run = self.trained(model)
                self.assertTrue(all(row["loss"] is not None for row in read_lines(run / "metrics.jsonl")))
                self.assertGreaterEqual(read_lines(run / "evaluations.jsonl")[-1]["within_one_token"], 0.95)

    def test_each_reads_ten_times_the_length_in_order(self):
        long_recipe = tones.make_corpus(self.folder / "long", 9, (200, 210), held_out=8)
        for model, most_distortion in ((TACOTRON, 1), (GMM, 0.5)):
            with self.subTest(model):
                voice = checkpoints(self.trained(model))[-1]
                long = self.json("eval", voice, "--recipe", long_recipe, "--long-text=0", status=(0, 1))
                self.assertEqual((long["skips"], long["repeats"], long["stop_rate"]), (0, 0, 1))
                self.assertLess(long["mcd_dtw"], most_distortion * long["mcd_dtw_mean_frame"])

    def test_gmm_attention_keeps_its_place_at_a_hundred_times_the_length(self):
        for seed in (1, 2, 3) if os.environ.get("TACODCA_SLOW") else (1,):
            with self.subTest(seed):
                scores = self.json("eval", self.trained(GMM, *[f"train.seed={seed}"] * (seed > 1)))
                long = scores["long_texts"]["long_text_100"]
                self.assertEqual((long["misread"], long["stopped"]), ([], 1))
                self.assertLess(long["mcd_dtw"], scores["mcd_dtw_mean_frame"] / 2)

    def test_an_exported_tacotron_says_its_words_at_their_timestamps(self):
        voice, sound, times = (self.out / name for name in ("voice.safetensors", "said.wav", "words.json"))
        self.json("export", self.trained(TACOTRON), "-o", voice)
        self.json("synth", voice, "--text", "pau f j b k i pau", "--rate", 0.8, "-o", sound, "--words", times)
        long = [word for word in json.loads(times.read_text())["words"] if word["word"] in "fbki"]
        self.assertEqual(
            [tones.phone_heard(sound, word["start"], word["end"]) for word in long], list("fbki")
        )

    def test_tacotron_aligns_checks_and_exports_a_corpus_and_is_fine_tuned(self):
        run = self.trained(TACOTRON)
        self.call(command("align", run, "-o", self.out / "times"))
        self.assertEqual(len(read_lines(self.out / "times" / "durations.jsonl")), self.clips)
        self.assertTrue(self.json("check", self.recipe, "--model", run)["suspects"])
        self.assertEqual(self.json("export", run, "--mels", self.out / "mels")["clips"], self.clips)
        settings = {"steps": 2, "gradual": "[[0, 2, 8]]", "freeze": "decoder_gru", "learning_rate": 1e-5}
        tuned = self.json("train", self.recipe, "--from", run, "-o", self.out / "tuned", **settings)
        self.assertGreaterEqual(tuned["scores"]["within_one_token"], 0.95)

    def test_tacotron_resumes_exactly_with_a_second_decoder_and_speakers(self):
        options = [
            f"--set={key}" for key in (TACOTRON, "model.multi_speaker=true", "train.ddc_r=7", "train.steps=6")
        ]
        self.call(self.training(*options, out=self.out / "whole"))
        self.call(self.training(*options, "--stop-after", 3, out=self.out / "parts"))
        self.call(self.training(*options, "--resume", out=self.out / "parts"))
        self.assert_same_run(self.out / "whole", self.out / "parts")
