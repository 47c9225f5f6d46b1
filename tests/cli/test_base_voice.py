"""builtin:en, and fine-tuning from it."""

import json
import shutil
import statistics
import wave
from pathlib import Path

from cli.test_stored_formats import npy_values
from support import tones
from support.program import PROGRAM, ROOT, ProgramTest, command, read_lines

SENTENCES = [
    f"{who} {did} {what}."
    for who in ("The old sailor", "My neighbor", "Nobody")
    for did in ("painted", "has forgotten")
    for what in ("the gate", "a heavy basket", "those green chairs")
]


class BaseVoice(ProgramTest):
    def say(self, text, *options, model="builtin:en", status=0):
        return self.json("synth", model, "--text", text, *options, status=status)

    def test_it_is_small_and_speaks_from_an_installed_copy_in_any_folder(self):
        voice = ROOT / "recipes/base-voice/en.safetensors"
        self.assertLess(voice.stat().st_size, 15e6)
        (self.out / "bin").mkdir(parents=True)
        words = [
            shutil.copy(PROGRAM, self.out / "bin"),
            "synth",
            "builtin:en",
            "--text",
            "Hello.",
            "-o",
            "hello.wav",
        ]
        self.assertIn("TACODCA_VOICES", self.refusal(words, cwd=self.out))
        shutil.copytree(Path(PROGRAM).parent / "voices", self.out / "share/tacodca/voices")
        self.call(words, cwd=self.out)
        with wave.open(str(self.out / "hello.wav")) as sound:
            self.assertEqual(sound.getframerate(), 22050)
            self.assertTrue(0.3 < sound.getnframes() / 22050 < 1.5)

    def test_it_knows_ordinary_punctuation_and_stops_on_hard_inputs(self):
        text = 'Well, "yes" (he said); no: wait... why? Stop - now!'
        self.assertEqual(self.call(command("text", "builtin:en", "--text", text)).stderr, "")
        hard = (ROOT / "recipes/hard-sentences.txt").read_text().splitlines()
        for line in [*hard, "I", "A", "No", "Dear Sir,--", "My friend;--", 'Dear Sir..."']:
            self.assertEqual(self.say(line, "--no-split")["stop_reason"], "stop", line)

    def test_it_has_a_default_speaker_and_names_the_others(self):
        self.assertEqual(self.say("Hello."), self.say("Hello.", "--speaker", "ava"))
        refusal = self.refusal(command("synth", "builtin:en", "--text", "Hi.", "--speaker", "x"))
        self.assertTrue(refusal.endswith('one of "ava", "ben", "freya", "kathleen", "oliver"'), refusal)

    def final_hz(self, text, *options, model="builtin:en"):
        self.out.mkdir(exist_ok=True)
        self.say(text, *options, "--f0", self.out / "f0.npy", model=model)
        return statistics.median([hz for hz in npy_values(self.out / "f0.npy") if hz > 0][-10:])

    def test_nine_yes_or_no_questions_in_ten_end_three_semitones_above_a_statement(self):
        rises = [
            self.final_hz(f"{words}?", "--speaker", name) / self.final_hz(f"{words}.", "--speaker", name)
            for name in ("ava", "ben", "freya", "kathleen", "oliver")
            for words in ("Are you going home", "Is it raining", "Can I have one", "Did she call you")
        ]
        self.assertGreaterEqual(sum(rise >= 2 ** (3 / 12) for rise in rises), 0.9 * len(rises), rises)

    def test_it_speaks_with_8_bit_weights_unless_told_otherwise(self):
        self.out.mkdir()
        mels = {}
        for weights in ("", "auto", "fp32"):
            self.say("Hello.", *(["--weights", weights] if weights else []), "--mel", self.out / "mel.npy")
            mels[weights] = (self.out / "mel.npy").read_bytes()
        self.assertTrue(mels[""] == mels["auto"] != mels["fp32"])

    def test_each_new_speaker_starts_from_the_nearest_known_one(self):
        rows = []
        for name, speaker in (("low", "oliver"), ("high", "freya")):
            self.say("\n".join(SENTENCES), "--speaker", speaker, "--each-line", self.out / name)
            rows += [f"{name}/{line:06}.wav|{name}|{text}\n" for line, text in enumerate(SENTENCES, 1)]
        (self.out / "metadata.csv").write_text("".join(rows))
        recipe, run = self.out / "voice.toml", self.out / "run"
        recipe.write_text(
            "data = {path = '.', columns = ['id', 'speaker', 'text']}\nmodel.multi_speaker = true\n"
            "train = {from = 'builtin:en', rehearsal = 0, learning_rate = 1e-9}\n"
        )
        told = self.call(command("train", recipe, "-o", run, steps=1)).stderr
        self.assertIn("low starts as the source's nearest speaker, oliver", told)
        self.assertIn("high starts as the source's nearest speaker, freya", told)
        low, high = (self.final_hz("No more.", "--speaker", name, model=run) for name in ("low", "high"))
        self.assertGreater(high, 1.2 * low)

    def test_init_fine_tunes_it_and_an_interrupted_run_goes_on_exactly(self):
        corpus, recipe = self.out / "corpus", self.out / "voice.toml"
        self.json(
            "synth", "builtin:en", "--text", "\n".join(SENTENCES), "--speaker", "ben", "--each-line", corpus
        )
        tones.write_transcripts(corpus, {f"{line:06}": text for line, text in enumerate(SENTENCES, 1)})
        self.call(command("init", corpus, "-o", recipe))
        # A recipe that names ARPAbet gets the IPA that the base voice reads, and resumes with it.
        recipe.write_text(recipe.read_text().replace('input = "english"', 'input = "flite"'))
        self.assertIn('"flite"', recipe.read_text())
        settings = {"steps": 20, "eval_every_steps": 20}
        whole, broken = self.out / "whole", self.out / "broken"
        self.json("train", recipe, "-o", whole, **settings)
        self.json("train", recipe, "-o", broken, "--stop-after", 7, **settings)
        self.json("train", recipe, "-o", broken, "--resume", **settings)
        self.assert_same_run(whole, broken)
        self.assertEqual(read_lines(whole / "evaluations.jsonl")[-1]["stop_rate"], 1)
        # Neither the question mark nor most of these phones are in the corpus.
        words = self.out / "words.json"
        self.say("Would you measure the joyful zebra?", "--words", words, model=whole)
        self.assertEqual(len(json.loads(words.read_text())["words"]), 6)

    def test_a_size_or_preset_that_it_lacks_is_trained_from_scratch_with_a_notice(self):
        recipe = self.out / "voice.toml"
        self.call(command("init", self.folder / "tones", "-o", recipe))
        for index, setting in enumerate(["model.size=tiny", "audio.preset=speecht5"]):
            words = command("train", recipe, "-o", self.out / str(index), "--set", setting, steps=1)
            self.assertRegex(
                self.call(words).stderr, f"cannot have {setting.partition('=')[0]}.*from scratch"
            )
            self.call([*words, "--resume", "--set", "train.steps=2"])
