"""An exported voice, in ONNX Runtime, Piper and sherpa-onnx."""

import functools
import json
import wave

import numpy as np
from support import packages
from support.program import ROOT, ProgramTest, command


def install_runtimes():
    requirements = ROOT / "tests" / "cli" / "onnx-requirements.txt"
    # The tests have loaded the system's NumPy, and later versions of ml_dtypes need NumPy 2.
    more = ["ml_dtypes==0.5.4"] if np.__version__.startswith("1.") else []
    return packages.install("onnx-runtimes", requirements, "ONNX Runtime, Piper and sherpa-onnx", *more)


def read_sound(path):
    with wave.open(str(path)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 32767


def open_session(model):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options)


class Exported:
    def __init__(self, path):
        self.path = path
        self.config = json.loads(path.with_suffix(".onnx.json").read_text())
        self.session = open_session(str(path))

    def feed(self, ids, noise=1.0, length=1.0, speaker=0):
        feed = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)]),
            "scales": np.array([noise, length, 0], np.float32),
        }
        return {**feed, "sid": np.array([speaker])} if self.config["num_speakers"] > 1 else feed

    def run(self, ids, **options):
        return [output.squeeze(0) for output in self.session.run(None, self.feed(ids, **options))]

    @functools.cached_property
    def reader(self):
        """The part of the graph that ends in the voice's own symbols."""
        import onnx

        model = onnx.load(self.path)
        del model.graph.node[[node.output for node in model.graph.node].index(["symbols"]) + 1 :]
        del model.graph.output[:]
        model.graph.output.append(onnx.helper.make_empty_tensor_value_info("symbols"))
        return open_session(model.SerializeToString())

    def symbols(self, ids):
        return self.reader.run(None, self.feed(ids))[0].tolist()

    @functools.cached_property
    def piper(self):
        import piper

        return piper.PiperVoice.load(self.path)

    def piper_ids(self, text):
        (phonemes,) = self.piper.phonemize(text)
        return self.piper.phonemes_to_ids(phonemes)

    def in_piper(self, text, **options):
        import piper

        chunks = self.piper.synthesize(text, piper.SynthesisConfig(normalize_audio=False, **options))
        return np.concatenate([chunk.audio_float_array for chunk in chunks])

    @functools.cached_property
    def sherpa(self):
        import sherpa_onnx as sherpa

        lexicon = self.path.with_suffix(".lexicon.txt")
        files = sherpa.OfflineTtsVitsModelConfig(
            model=str(self.path),
            tokens=str(self.path.with_suffix(".tokens.txt")),
            lexicon=str(lexicon) if lexicon.exists() else "",
        )
        return sherpa.OfflineTts(sherpa.OfflineTtsConfig(sherpa.OfflineTtsModelConfig(files)))

    def in_sherpa(self, text, **options):
        import sherpa_onnx

        config = sherpa_onnx.GenerationConfig()
        for name, value in {"silence_scale": 1.0, **options}.items():
            setattr(config, name, value)
        return np.array(self.sherpa.generate(text, config).samples)


class ExportTest(ProgramTest):
    @classmethod
    def export(cls, model, name, *words):
        cls.call(command("export", model, "-o", cls.folder / f"{name}.onnx", *words))
        return Exported(cls.folder / f"{name}.onnx")

    def ids_of(self, model, text):
        return self.json("text", model, "--no-split", "--text", text)["ids"]

    def synth(self, model, text, *words):
        """In FP32, as the graph computes."""
        self.json("synth", model, "--no-split", "--weights", "fp32", "--text", text, *words, status=(0, 3))

    def assert_sounds_as_the_program(self, sound, model, text, *words):
        """Rounding adds up in the pulses' phase, so only the start is compared sample by sample."""
        self.synth(model, text, "-o", self.folder / "own.wav", "--lead-in", 0, *words)
        with wave.open(str(self.folder / "own.wav")) as file:
            lead_in = file.getframerate() // 10
        own = np.pad(read_sound(self.folder / "own.wav"), (0 if sound[:lead_in].any() else lead_in, 0))
        self.assertEqual(len(np.trim_zeros(sound[len(own) :])), 0)  # A sound card may fill its last period.
        self.assertLessEqual(len(own), len(sound))
        self.assertAlmostEqual(sound[: len(own)].std() / own.std(), 1, delta=0.02)
        start = own[:32768]
        self.assertLess((sound[: len(start)] - start).std(), 0.01 * start.std())
