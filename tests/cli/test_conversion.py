"""scripts/convert, and the vocoders that it makes.

scripts/experiments/compare-conversion compares with the real packages.
stored/hifigan has a tiny generator with random weights as PyTorch saved it, and what that made of in.wav.
"""

import array
import json
import math
import os
import pickle
import shutil
import struct
import sys
import wave
import zipfile

from support.program import ROOT, ProgramTest, command

GENERATOR = ROOT / "tests/cli/stored/hifigan"
STORED_VOCODER = ROOT / "tests/cli/stored/version1/vocoder.safetensors"


def samples(path):
    with wave.open(str(path)) as sound:
        return array.array("h", sound.readframes(sound.getnframes()))


def convert(*words):
    return [sys.executable, *map(str, (ROOT / "scripts/convert", *words))]


def coqui_shapes(symbols, r):
    shapes = {"embedding.weight": (symbols, 512)}
    layers = [("encoder", n, 512, 512) for n in range(3)] + [
        ("postnet", n, 512 if n else 80, 512 if n < 4 else 80) for n in range(5)
    ]
    for module, layer, inputs, outputs in layers:
        shapes[f"{module}.convolutions.{layer}.convolution1d.weight"] = (outputs, inputs, 5)
        for part in (
            "convolution1d.bias",
            *(f"batch_normalization.{p}" for p in ("weight", "bias", "running_mean", "running_var")),
        ):
            shapes[f"{module}.convolutions.{layer}.{part}"] = (outputs,)
    for name, inputs, width in (
        ("encoder.lstm.{}_l0", 512, 256),
        ("encoder.lstm.{}_l0_reverse", 512, 256),
        ("decoder.attention_rnn.{}", 768, 1024),
        ("decoder.decoder_rnn.{}", 1536, 1024),
    ):
        for part, columns in {
            "weight_ih": (inputs,),
            "weight_hh": (width,),
            "bias_ih": (),
            "bias_hh": (),
        }.items():
            shapes[name.format(part)] = (4 * width, *columns)
    decoder = {
        "prenet.linear_layers.0.linear_layer.weight": (256, 80),
        "prenet.linear_layers.1.linear_layer.weight": (256, 256),
        "attention.query_layer.weight": (128, 1024),
        "attention.query_layer.bias": (128,),
        "attention.key_layer.weight": (168, 128),
        "attention.static_filter_conv.weight": (8, 1, 21),
        "attention.static_filter_layer.weight": (128, 8),
        "attention.dynamic_filter_layer.weight": (128, 8),
        "attention.dynamic_filter_layer.bias": (128,),
        "attention.v.weight": (1, 128),
        "linear_projection.linear_layer.weight": (80 * r, 1536),
        "linear_projection.linear_layer.bias": (80 * r,),
        "stopnet.1.linear_layer.weight": (1, 1024 + 80 * r),
        "stopnet.1.linear_layer.bias": (1,),
    }
    return shapes | {f"decoder.{name}": shape for name, shape in decoder.items()}


def nvidia_shapes(symbols):
    """Under the names of NVIDIA's repository."""
    shapes = {
        name.replace("convolution1d", "0.conv")
        .replace("batch_normalization", "1")
        .replace("linear_layers", "layers"): shape
        for name, shape in coqui_shapes(symbols, r=1).items()
        if ".attention." not in name and "stopnet" not in name
    }
    decoder = {
        "attention_layer.query_layer.linear_layer.weight": (128, 1024),
        "attention_layer.memory_layer.linear_layer.weight": (128, 512),
        "attention_layer.v.linear_layer.weight": (1, 128),
        "attention_layer.location_layer.location_conv.conv.weight": (32, 2, 31),
        "attention_layer.location_layer.location_dense.linear_layer.weight": (128, 32),
        "gate_layer.linear_layer.weight": (1, 1536),
        "gate_layer.linear_layer.bias": (1,),
    }
    return shapes | {f"decoder.{name}": shape for name, shape in decoder.items()}


def read_tensor(path, name):
    data = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    first, end = json.loads(data[8:start])[name]["data_offsets"]
    return array.array("f", data[start + first : start + end])


def write_zeros(path, shapes, ones=""):
    """But for the tensor named by `ones`."""
    header, size = {}, 0
    for name, shape in shapes.items():
        header[name] = {
            "dtype": "F16",
            "shape": shape,
            "data_offsets": [size, size := size + 2 * math.prod(shape)],
        }
    text = json.dumps(header).encode()
    parts = (struct.pack("<e", name == ones) * math.prod(shape) for name, shape in shapes.items())
    path.write_bytes(struct.pack("<Q", len(text)) + text + b"".join(parts))


class Conversion(ProgramTest):
    def setUp(self):
        super().setUp()
        self.out.mkdir()
        self.vocoder = self.out / "vocoder.safetensors"

    def assert_sounds_as_in_pytorch(self, vocoder):
        self.call(command("mel", GENERATOR / "in.wav", "--resynth", self.out / "a.wav", "--vocoder", vocoder))
        ours, theirs = samples(self.out / "a.wav"), samples(GENERATOR / "out.wav")
        self.assertEqual(len(ours), len(theirs))
        self.assertGreater(max(theirs) - min(theirs), 1000)
        self.assertLessEqual(max(abs(a - b) for a, b in zip(ours, theirs)), 1e-4 * 32768)

    def test_a_generator_in_either_of_pytorchs_formats_sounds_as_it_does_there(self):
        for checkpoint in ("generator.pth", "generator-legacy.pth"):
            self.call(convert("hifigan", GENERATOR / checkpoint, "-o", self.vocoder))
            self.assert_sounds_as_in_pytorch(self.vocoder)

    def test_a_stored_vocoder_still_sounds_the_same(self):
        self.assert_sounds_as_in_pytorch(STORED_VOCODER)

    def test_a_configuration_may_be_saved_in_any_way(self):
        text = "// Written by hand.\n" + (GENERATOR / "config.json").read_text().replace("4,", "4.0,")
        for encoding in ("utf-8-sig", "utf-16"):
            (self.out / "c.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
            self.call(
                convert(
                    "hifigan",
                    GENERATOR / "generator.pth",
                    "--config",
                    self.out / "c.json",
                    "-o",
                    self.vocoder,
                )
            )
            self.assert_sounds_as_in_pytorch(self.vocoder)

    def test_a_vocoder_speaks_for_a_voice_of_its_mels_and_names_the_field_of_another(self):
        for name, max_hz in (("same", 4000), ("other", 3800)):
            self.json(
                "train",
                self.recipe,
                "--out",
                self.out / name,
                "--set=audio.centered=false",
                f"--set=audio.max_hz={max_hz}",
                "--set=audio.log_floor=1e-8",  # Coqui's, where the generator has 1e-5.
                steps=1,
            )
        speak = ("--text", "a b", "--vocoder", STORED_VOCODER, "-o", self.out / "a.wav")
        frames = self.json("synth", self.out / "same", *speak, status=3)["frames"]
        self.assertEqual(len(samples(self.out / "a.wav")), 128 * frames)
        self.assertRegex(
            self.refusal(command("synth", self.out / "other", *speak)),
            r"made for audio.max_hz = 4000\S* \(not 3800\S*\);",
        )

    def test_a_file_that_is_not_this_vocoder_is_refused(self):
        good = STORED_VOCODER.read_bytes()
        for damaged, advice in (
            (good.replace(b'"version": "1"', b'"version": "2"'), "upgrade"),
            (good.replace(b"stage1.block0", b"stage1.blockX"), "stage1.block0"),
            (good.replace(b"[8, 4, 4]", b"[8, 4, 2]"), "hop_size"),
            (good[:-9], "damaged"),
            (STORED_VOCODER.with_name("voice.safetensors").read_bytes(), "scripts/convert"),
        ):
            self.vocoder.write_bytes(damaged)
            self.assertIn(
                advice,
                self.refusal(
                    command(
                        "mel",
                        GENERATOR / "in.wav",
                        "--resynth",
                        self.out / "a.wav",
                        "--vocoder",
                        self.vocoder,
                    )
                ),
            )

    def test_code_in_a_checkpoint_is_not_run(self):
        marker = self.out / "ran"

        class MakesAFolder:
            def __reduce__(self):
                return os.mkdir, (str(marker),)

        with zipfile.ZipFile(self.out / "g.pth", "w") as archive:
            archive.writestr(
                "g/data.pkl", pickle.dumps({"generator": {"conv_pre.weight": MakesAFolder()}}, 2)
            )
        self.assertIn(
            "conv_pre.weight", self.refusal(convert("hifigan", self.out / "g.pth", "-o", self.vocoder))
        )
        self.assertFalse(marker.exists())

    def test_bad_input_is_one_line_and_loses_nothing(self):
        checkpoint = shutil.copy(GENERATOR / "generator.pth", self.out / "g.pth")
        (self.out / "nan.json").write_text((GENERATOR / "config.json").read_text().replace("8000", "NaN"))
        (self.out / "cut.pth").write_bytes(checkpoint.read_bytes()[:2000])
        for words, advice in (
            (("hifigan", checkpoint, "-o", checkpoint), "another name"),
            (("hifigan", checkpoint, "-o", self.vocoder), "--preset"),
            (("hifigan", self.out / "cut.pth", "-o", self.vocoder), "damaged"),
            (("hifigan", checkpoint, "--config", self.recipe, "-o", self.vocoder), "tones.toml:1"),
            (
                ("hifigan", GENERATOR / "generator.pth", "--preset", "hifigan", "-o", self.vocoder),
                "(20, 128)",
            ),
            (("hifigan", checkpoint, "--preset", "hifigan", "-o", self.vocoder), "resblock_dilation_sizes"),
            (
                ("hifigan", checkpoint, "--config", self.out / "nan.json", "-o", self.vocoder),
                "audio.sample_rate",
            ),
            (("coqui", checkpoint, "-o", self.vocoder), "config.json"),
        ):
            self.assertIn(advice, self.refusal(convert(*words)))
        self.assertFalse(self.vocoder.exists())
        self.assertEqual(checkpoint.read_bytes(), (GENERATOR / "generator.pth").read_bytes())

    def test_a_coqui_voice_keeps_widths_that_no_configuration_states(self):
        narrower = {128: 32, 256: 64, 512: 128, 768: 192, 1024: 256, 1184: 416, 1536: 384, 4096: 1024}
        shapes = {
            name: [narrower.get(size, size) for size in shape]
            for name, shape in coqui_shapes(67, r=2).items()
        }
        write_zeros(self.out / "model.safetensors", shapes)
        config = {"model": "tacotron2", "attention_type": "dynamic_convolution", "audio": {}}
        (self.out / "config.json").write_text(json.dumps(config))
        voice = self.out / "voice.safetensors"
        self.assertIn(
            "model.decoder_rnn_dim = 256",
            self.call(convert("coqui", self.out / "model.safetensors", "-o", voice)).stdout,
        )
        self.assertGreater(self.json("synth", voice, "--text", "a", "--mel", self.out / "a.npy")["frames"], 0)

    def test_a_coqui_voice_keeps_its_symbols_its_r_and_its_mel_scale(self):
        characters = {"pad": "_", "eos": "~", "bos": "^", "characters": "cba", "punctuations": ". "}
        config = {
            "model": "tacotron2",
            "attention_type": "dynamic_convolution",
            "r": 2,
            "audio": {},
            "characters": characters,
            "text_cleaner": "basic_cleaners",
        }
        write_zeros(self.out / "model.safetensors", coqui_shapes(symbols=8, r=3))
        voice = self.out / "voice.safetensors"
        words = convert("coqui", self.out / "model.safetensors", "-o", voice)
        for change, advice in (
            ({"use_gst": True}, "use_gst"),
            ({"characters": {**characters, "pad": ""}}, "7 symbols"),
        ):
            (self.out / "config.json").write_text(json.dumps(config | change))
            self.assertIn(advice, self.refusal(words))
        (self.out / "config.json").write_text(json.dumps(config))
        (self.out / "tune.toml").write_text(self.call(words).stdout + 'data.path = "../tones"')
        tuned = self.call(
            command(
                "train",
                self.out / "tune.toml",
                "--out",
                self.out / "tuned",
                "--from",
                voice,
                "--set=data.held_out=1",
                steps=1,
                gradual="[[0, 3, 1]]",
            )
        )
        self.assertRegex(tuned.stderr, r"symbols: 5 kept.*\ntensors: \d+ kept, 0 new")
        self.assertEqual(self.json("text", voice, "--text", "Cab a.")["ids"], [3, 1, 2, 5, 1, 4])
        self.assertEqual(
            self.json("synth", voice, "--text", "a", "--mel", self.out / "a.npy", status=0)["r"], 2
        )
        # The model says 0, the middle of a scale from -80 to 20 dB.
        self.assertEqual(struct.unpack("<f", (self.out / "a.npy").read_bytes()[-4:])[0], -30 / 20)

    def test_a_coqui_configuration_without_symbols_or_a_phonemiser_gets_coquis_defaults(self):
        voice = self.out / "voice.safetensors"
        words = convert("coqui", self.out / "model.safetensors", "-o", voice)
        config = {
            "model": "tacotron2",
            "attention_type": "dynamic_convolution",
            "audio": {},
            "characters": None,
        }
        for phones, symbols, source in (
            (True, 131, "espeak"),
            (True, 132, "espeak"),
            (False, 67, "characters"),
        ):
            write_zeros(self.out / "model.safetensors", coqui_shapes(symbols, r=2))
            (self.out / "config.json").write_text(json.dumps(config | {"use_phonemes": phones}))
            self.assertIn(f'text.input = "{source}"', self.call(words).stdout)
        self.assertEqual(self.json("text", voice, "--text", "Ab a!")["ids"], [1, 28, 63, 27, 53])

    def test_an_nvidia_voice_keeps_its_gate_and_speaks(self):
        checkpoint, voice = self.out / "model.safetensors", self.out / "voice.safetensors"
        write_zeros(checkpoint, nvidia_shapes(symbols=38))
        self.assertIn("own symbols", self.refusal(convert("nvidia", checkpoint, "-o", voice)))
        write_zeros(checkpoint, nvidia_shapes(symbols=148), ones="decoder.gate_layer.linear_layer.weight")
        self.assertIn(
            'model.attention = "location"', self.call(convert("nvidia", checkpoint, "-o", voice)).stdout
        )

        # Folded through the projection, the stop layer is the gate again: 1 for the LSTM and for the context.
        stop, projection = read_tensor(voice, "stop.weight"), read_tensor(voice, "projection.weight")
        folded = [*stop[:1024], *[0] * 512]
        for row, share in enumerate(stop[1024:]):
            folded = [old + share * new for old, new in zip(folded, projection[row * 1536 :][:1536])]
        self.assertEqual(folded, [1] * 1536)

        self.assertEqual(self.json("text", voice, "--text", "Ab a!")["ids"], [12, 13, 11, 12, 2])
        said = self.call(
            command("synth", voice, "--text", "a", "--mel", self.out / "a.npy", "--json"), (0, 3)
        )
        self.assertEqual(json.loads(said.stdout)["r"], 1)
