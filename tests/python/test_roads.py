"""The program, the server and Python give one sound. Python calls the library's Narrator directly."""

import json
import subprocess

import numpy as np
from serve.serving import Server
from support.program import ProgramTest, command

import tacodca

TEXT = "The kettle is on, so take off your wet coat and sit down by the fire. Would you like some bread?"
SSML = 'Sit <prosody pitch="+2st" rate="slow">down</prosody>.<break time="1s"/> Thank you.'
# In steps of a 16-bit sample. A matrix library may round by the shape of a product, and batches differ.
WITHIN = 1


def samples(pcm):
    return np.frombuffer(pcm, np.int16)


class Roads(ProgramTest):
    clips = 0

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.voice = tacodca.load("builtin:en", threads=1)
        cls.server = Server("builtin:en")
        cls.addClassCleanup(cls.server.close)

    def synth(self, text, *options):
        words = command("synth", "builtin:en", *options)
        return subprocess.run(words, input=text.encode(), capture_output=True, check=True).stdout

    def saved(self, speech):
        speech.save(self.folder / "python.wav")
        return (self.folder / "python.wav").read_bytes()[44:]

    def assert_same(self, expected, roads):
        for name, pcm in roads.items():
            with self.subTest(name):
                self.assertEqual(len(pcm), len(expected))
                self.assertLessEqual(np.abs(samples(pcm).astype(int) - samples(expected)).max(), WITHIN)

    def test_every_road_gives_the_same_samples(self):
        self.synth(TEXT, "-o", self.folder / "a.wav")
        file = (self.folder / "a.wav").read_bytes()[44:]
        self.synth(f"other|Not this one.\nkettle|{TEXT}", "--each-line", self.out)
        roads = {
            "a pipe": self.synth(TEXT, "-o", "-")[44:],
            "--stream": self.synth(TEXT, "--stream"),
            "--each-line": (self.out / "kettle.wav").read_bytes()[44:],
            "speak": self.saved(self.voice.speak(TEXT)),
            "stream": b"".join(self.saved(part) for part in self.voice.stream(iter(TEXT))),
        }
        with self.server.wyoming() as client:
            client.send("synthesize", text=TEXT)
            served = {"HTTP": self.server.pcm(TEXT), "Wyoming": client.until("audio-stop")[1]}
        self.assert_same(file, roads | served)

    def test_markup_sounds_the_same_by_every_road(self):
        file = self.synth(SSML, "--format", "ssml", "-o", "-")[44:]
        roads = {
            "--stream": self.synth(SSML, "--format", "ssml", "--stream"),
            "speak": self.saved(self.voice.speak(SSML, format="ssml")),
            "HTTP": self.server.pcm(SSML, text_format="ssml"),
        }
        self.assert_same(file, roads)

    def test_python_has_the_arrays_that_the_program_writes(self):
        arrays = {kind: self.folder / f"{kind}.npy" for kind in ("mel", "attention", "stop")}
        options = [word for kind, file in arrays.items() for word in (f"--{kind}", file)]
        summary = json.loads(self.synth(TEXT, *options, "--json"))
        speech = self.voice.speak(TEXT, sound=False)
        self.assertEqual((len(speech.wave), len(speech.tokens)), (0, summary["tokens"]))
        for kind, ours in zip(arrays, (speech.mel, speech.attention, speech.stop_probabilities)):
            np.testing.assert_allclose(ours, np.load(arrays[kind]), atol=1e-4, err_msg=kind)

    def test_a_lexicon_corrects_a_name(self):
        (self.folder / "names.txt").write_text("Worcestire\tW UH1 S T ER0\n")
        voice = tacodca.load("builtin:en", lexicon=self.folder / "names.txt", threads=1)
        speech = voice.speak("Worcestire")
        self.assertEqual(speech.tokens, list("wˈʊstɚ"))
        said = self.synth("Worcestire", "--lexicon", self.folder / "names.txt", "-o", "-")[44:]
        self.assert_same(said, {"speak": self.saved(speech)})
