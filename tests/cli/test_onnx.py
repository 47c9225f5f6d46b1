"""`export -o X.onnx` states the model a second time. These hold it to the program, in ONNX Runtime."""

import os
import random
import shutil
import sys

import numpy as np
from support import tones, voices
from support.exported import ExportTest, install_runtimes
from support.program import ROOT, command

SENTENCES = (ROOT / "recipes" / "everyday-sentences.txt").read_text().splitlines()
TEXT = "We walked to the old bridge, and then it rained."
BASE = "builtin:en"


def setUpModule():
    install_runtimes()


class GraphTest(ExportTest):
    def assert_gives_the_programs_mel(self, graph, model, text, *words, **options):
        """Returns the differences, in whose median a fault shows.

        In a few sentences the decoder magnifies FP32's rounding a hundredfold, past 1e-3, and the program
        then differs as much from itself on another instruction set.
        """
        files = self.folder / "mel.npy", self.folder / "attention.npy"
        self.synth(model, text, "--mel", files[0], "--attention", files[1], *words)
        mel, attention = graph.run(self.ids_of(model, text), **options)
        np.testing.assert_allclose(mel, np.load(files[0]), rtol=0, atol=0.05, err_msg=text)
        differences = abs(mel - np.load(files[0]))
        self.assertLess(np.median(differences), 5e-5, text)
        # The program gives the weight of a full stop that it added to the token before.
        own = np.load(files[1])[:, :-1]
        np.testing.assert_allclose(attention[:, : own.shape[1]], own, rtol=0, atol=0.02)
        return differences.ravel()


class Mels(GraphTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.graph, cls.steady = cls.export(BASE, "mels", "--mel-only"), cls.folder / "steady.safetensors"
        cls.json("export", BASE, "-o", cls.steady, "--set", "model.prenet_dropout_in_synthesis=false")

    def assert_equal_without_dropout(self, texts, speakers=("ava",)):
        numbers = self.graph.config["speaker_id_map"]
        each = [
            self.assert_gives_the_programs_mel(
                self.graph, self.steady, text, "--speaker", name, speaker=numbers[name], noise=0
            )
            for text in texts
            for name in speakers
        ]
        self.assertLess(np.quantile(np.concatenate(each), 0.99), 1e-3)

    def test_without_dropout_sentences_equal_the_programs(self):
        count = 50 if os.environ.get("TACODCA_SLOW") else 7
        self.assert_equal_without_dropout([*SENTENCES[:count], "A heading with no stop", "Meet me at:"])

    def test_so_do_2000_characters_in_one_call(self):
        text = " ".join(SENTENCES)
        self.assert_equal_without_dropout([text[: text.index(".", 2000) + 1]], ("ava", "ben", "kathleen"))

    def test_with_dropout_each_speaker_and_pace_is_the_programs_at_its_default_seed(self):
        for speaker, length in (("ava", 1), ("ben", 0.5), ("kathleen", 1.25)):
            words = ("--speaker", speaker, "--rate", 1 / length)
            number = self.graph.config["speaker_id_map"][speaker]
            self.assert_gives_the_programs_mel(self.graph, BASE, TEXT, *words, speaker=number, length=length)

    def test_a_sentence_is_decoded_with_the_marks_that_a_voice_expects(self):
        for written, decoded in (("...Ha, at:", "Ha, at."), ("Sir,--?", "Sir,?"), (f"{TEXT[:-1]},",) * 2):
            self.assertEqual(self.graph.symbols(self.ids_of(BASE, written)), self.ids_of(BASE, decoded))

    def test_the_default_speaker_comes_first(self):
        graph = self.export(BASE, "ben", "--mel-only", "--set", "model.default_speaker=ben")
        self.assertEqual(graph.config["speaker_id_map"]["ben"], 0)
        self.assert_gives_the_programs_mel(graph, BASE, TEXT, "--speaker", "ben")


class Sound(ExportTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        lexicon = cls.folder / "names.txt"
        lexicon.write_text("Zorblat  Z AO1 R B L AE0 T\n")
        cls.voice = cls.folder / "voice.safetensors"
        cls.json("export", BASE, "-o", cls.voice, "--set", f"text.lexicon={lexicon}")
        cls.graph = cls.export(cls.voice, "voice")

    def test_the_file_is_small_valid_and_quiet_and_says_that_it_is_synthetic(self):
        import onnx

        self.assertLess(self.graph.path.stat().st_size, 20e6)
        onnx.checker.check_model(self.graph.path, full_check=True)
        self.assertEqual(self.graph.session.get_modelmeta().custom_metadata_map["synthetic"], "true")
        self.assertIs(self.graph.config["synthetic"], True)
        script = f"import onnxruntime; onnxruntime.InferenceSession({str(self.graph.path)!r})"
        loading = self.call([sys.executable, "-c", script], env={"PYTHONPATH": os.pathsep.join(sys.path)})
        self.assertNotIn("[W:onnxruntime:, graph", loading.stderr)

    def test_piper_speaks_as_the_program_does_and_obeys_the_speaker_and_the_length_scale(self):
        self.assert_sounds_as_the_program(self.graph.in_piper(TEXT), BASE, TEXT)
        ben = self.graph.in_piper(TEXT, speaker_id=self.graph.config["speaker_id_map"]["ben"], length_scale=2)
        self.assert_sounds_as_the_program(ben, BASE, TEXT, "--speaker", "ben", "--rate", 0.5)

    def test_so_does_sherpa_onnx_with_numbers_and_the_voices_own_words(self):
        text = "Zorblat's dog, I think, ate the apple and 21 of Mary's on the 3rd."
        self.assert_sounds_as_the_program(self.graph.in_sherpa(text), self.voice, text)
        ben = self.graph.in_sherpa(TEXT, sid=self.graph.config["speaker_id_map"]["ben"], speed=2)
        self.assert_sounds_as_the_program(ben, BASE, TEXT, "--speaker", "ben", "--rate", 2)

    def test_espeak_ngs_phones_become_those_that_the_voice_learnt(self):
        for text in ("The child judged that it was a joy", "Is it for the button, or a bird's water?"):
            own = self.ids_of(BASE, text if text.endswith("?") else f"{text}.")
            self.assertEqual(self.graph.symbols(self.graph.piper_ids(text)), own, text)

    def test_only_piper_gets_a_lead_in(self):
        self.assertFalse(self.graph.in_piper(TEXT)[:2205].any())
        self.assertTrue(self.graph.in_sherpa(TEXT)[:100].any())

    def test_nothing_to_say_is_a_moment_of_silence(self):
        marks = [self.graph.config["phoneme_id_map"][mark][0] for mark in ". ,"]
        for ids in ([], [0], [1, 0, 2], marks):
            (sound,) = self.graph.run(ids)
            self.assertTrue(0 < sound.size < 0.5 * 22050 and not sound.any(), ids)

    def test_any_ids_and_scales_end_in_bounded_sound(self):
        chance = random.Random(1)
        for length in (0, -1, 1e30, float("nan"), float("inf"), *[1] * 15):
            ids = chance.choices(range(self.graph.config["num_symbols"]), k=chance.randrange(1, 30))
            (sound,) = self.graph.run(ids, noise=chance.choice([0, 1, float("nan")]), length=length)
            self.assertLessEqual(abs(sound).max(), 1)
            self.assertLess(sound.size / 22050, 4 * (1.5 + 0.3 * len(self.graph.symbols(ids))))

    def test_a_text_past_the_limit_is_an_error_that_says_so(self):
        with self.assertRaisesRegex(Exception, "over 10000 symbols"):
            self.graph.run(self.graph.config["phoneme_id_map"]["m"] * 10001)


class OtherVoices(GraphTest):
    """These are untrained, so attention stalls and is moved on, and sentences run to the length limit."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.words = voices.make_corpus(cls.folder / "words")

    def trained(self, *settings, recipe=None):
        run = self.out / str(len(list(self.out.glob("*"))))
        overrides = [word for setting in settings for word in ("--set", setting)]
        self.json("train", recipe or self.words, "-o", run, *overrides, steps=2)
        return run

    def with_vocoder(self, *settings):
        run = self.trained(*settings)
        (run / "vocoder").mkdir(exist_ok=True)
        shutil.copy(voices.OWN_VOCODER, run / "vocoder" / "best.safetensors")
        return run, self.export(run, f"{self.out.name}{run.name}")

    def test_other_shapes_give_the_programs_mels_through_stalls_and_limits(self):
        shapes = (
            (
                "model.prenet_bias=true",
                "model.prenet_dim=20",
                "model.postnet_layers=0",
                "model.prior_floor=1e-6",
            ),
            ("train.gradual=[[0, 5, 4], [1, 2, 4]]", "train.ddc_r=6", "model.prenet_dropout=0"),
            ("model.prior_alpha=1e-4", "model.prenet_dropout_in_synthesis=false", "model.filter_length=5"),
        )
        for settings in shapes:
            run = self.trained(*settings, recipe=self.recipe)
            graph = self.export(run, "tones", "--mel-only")
            for count in (1, 12, 300):
                text = " ".join(random.Random(count).choices(list(tones.PHONES), k=count))
                self.assert_gives_the_programs_mel(graph, run, text)

    def test_a_voice_of_letters_takes_capitals_accents_signs_and_numbers_in_both_hosts(self):
        run, graph = self.with_vocoder("text.language=de")
        text = "The “Café” has 21 foxes & 1984 dogs; it’s calm!"
        self.assertEqual(graph.symbols(graph.piper_ids(text)), self.ids_of(run, text))
        self.assert_sounds_as_the_program(graph.in_piper(text), run, text, "--speaker", "ann")
        self.assert_sounds_as_the_program(graph.in_sherpa(text, sid=1), run, text, "--speaker", "bo")

    def test_a_voice_of_our_ipa_or_arpabet_speaks_in_both_hosts(self):
        for kind in ("english", "flite"):
            run, graph = self.with_vocoder(f"text.input={kind}")
            text = "The lazy fox, and a jump."
            for sound in (graph.in_piper(text), graph.in_sherpa(text)):
                self.assert_sounds_as_the_program(sound, run, text, "--speaker", "ann")

    def test_a_predicted_pitch_is_not_given_to_a_vocoder_that_does_not_read_it(self):
        run, graph = self.with_vocoder("model.pitch=true")
        self.assert_sounds_as_the_program(
            graph.in_piper("A lazy dog."), run, "A lazy dog.", "--speaker", "ann"
        )

    def test_so_does_a_voice_of_espeak_ngs_phones(self):
        if not shutil.which("espeak-ng"):
            self.skipTest("espeak-ng is not installed")
        run, graph = self.with_vocoder("text.input=espeak", "text.language=fr-FR")
        text = "Bonjour, un bon vin."
        phones = [[ord(point) for point in graph.piper.phonemize(text)[0]]]
        for sound in (graph.in_piper(text), graph.in_sherpa(text, phoneme_codepoints=phones)):
            self.assert_sounds_as_the_program(sound, run, text, "--speaker", "ann")

    def test_a_voice_of_given_phones_takes_them_as_text(self):
        run, graph = self.with_vocoder("text.input=phones", "text.phone_split=spaces")
        text = "a lazy fox, jumps over the dog"
        self.assertEqual(graph.symbols(graph.piper_ids(text)), self.ids_of(run, text))

    def test_what_has_no_graph_is_refused_by_name_and_nothing_is_written(self):
        out = self.folder / "refused" / "voice.onnx"
        for setting in ('model.architecture = "tacotron"', 'model.attention = "gmm"'):
            run = self.trained(setting.replace(" ", ""), recipe=self.recipe)
            self.assertIn(setting, self.refusal(command("export", run, "-o", out, "--mel-only")))
        self.assertIn("--mel-only", self.refusal(command("export", self.trained(), "-o", out)))
        voice = out.with_suffix(".safetensors")
        self.assertIn("X.onnx", self.refusal(command("export", BASE, "-o", voice, "--mel-only")))
        self.assertEqual(list(out.parent.glob("*")), [])
