"""The Python package: the build folder's under ctest, and installed ones under scripts/checks/python."""

import base64
import importlib.util
import json
import multiprocessing
import os
import re
import signal
import sys
import textwrap
import threading
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from support import voices
from support.program import ROOT, ProgramTest, command, read_lines

import tacodca

TEXT = "The quick fox. A lazy dog!"


class Package(ProgramTest):
    clips = 0

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.recipe = voices.make_corpus(cls.folder / "letters")
        cls.run_folder = tacodca.train(cls.recipe, cls.folder / "voice", threads=1).folder
        cls.voice = tacodca.load(cls.run_folder, vocoder=voices.OWN_VOCODER, threads=1)

    def setUp(self):
        super().setUp()
        warnings.filterwarnings("ignore", ".*did not stop", tacodca.SpeechWarning)

    def speak(self, text=TEXT, **options):
        return self.voice.speak(text, speaker="ann", **options)

    def test_it_writes_over_no_file_of_a_run_and_in_no_wrong_format(self):
        best = self.run_folder / "best.safetensors"
        before = best.read_bytes()
        for write in (self.speak().save, lambda path: tacodca.export("builtin:en", path)):
            self.assertRaisesRegex(ValueError, "a run keeps", write, best)
            self.assertRaisesRegex(ValueError, "end its name with", write, self.folder / "a.m4a")
        self.assertEqual(best.read_bytes(), before)

    def test_it_says_what_the_program_says(self):
        self.out.mkdir()
        files = ("-o", "a.wav", "--mel", "a.npy", "--words", "a.json", "--subtitles", "a.vtt")
        options = (
            "--speaker",
            "bo",
            "--rate",
            1.5,
            "--pitch",
            2,
            "--seed",
            7,
            "--vocoder",
            voices.OWN_VOCODER,
        )
        self.call(command("synth", self.run_folder, "--text", TEXT, *files, *options), 3, cwd=self.out)
        speech = self.voice.speak(TEXT, speaker="bo", rate=1.5, pitch=2, seed=7)
        self.assertEqual((speech.wave.dtype, speech.sample_rate, speech.stopped), (np.float32, 16000, False))
        self.assertEqual(speech.wave.shape, (speech.mel.shape[1] * self.voice.hop_size,))
        np.testing.assert_allclose(speech.mel, np.load(self.out / "a.npy"), atol=1e-4)
        written = json.loads((self.out / "a.json").read_text())["words"]
        self.assertEqual(speech.words, [tuple(word.values()) for word in written])
        self.assertEqual(speech.subtitles("vtt"), (self.out / "a.vtt").read_text())
        speech.save(self.out / "b.wav")
        ours, theirs = (np.fromfile(self.out / name, np.int16, offset=44) for name in ("b.wav", "a.wav"))
        np.testing.assert_allclose(ours, theirs, atol=2)
        self.assertEqual(
            tacodca.__version__,
            re.search(r'version = "(.*)"', (ROOT / "src/python/pyproject.toml").read_text())[1],
        )

    def test_a_stream_is_the_speech_however_its_text_is_cut(self):
        whole, asked = self.speak(), []

        def letters():
            for letter in TEXT:
                asked.append(letter)
                yield letter

        for text in (TEXT, letters()):
            parts = []
            for part in self.voice.stream(text, speaker="ann"):
                self.assertTrue(parts or len(asked) < len(TEXT), "the first sentence waited for the last")
                parts.append(part)
            self.assertEqual(len(parts), 2)
            np.testing.assert_allclose(np.concatenate([part.mel for part in parts], 1), whole.mel, atol=1e-3)
            self.assertEqual(sum(len(part.wave) for part in parts), len(whole.wave))
            self.assertAlmostEqual(parts[1].words[-1].end, whole.words[-1].end, delta=0.002)

    def test_markup_and_its_warnings(self):
        with self.assertWarnsRegex(tacodca.SpeechWarning, "<emphasis>") as caught:
            speech = self.speak('<break time="2s"/><mark name="m"/><emphasis>A</emphasis> dog', format="ssml")
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(speech.marks, [("m", 2)])
        self.assertEqual(
            [word.text for word in self.speak("# A *dog*", format="markdown").words], ["A", "dog"]
        )

    def test_a_notebook_gets_a_player(self):
        speech = self.speak("<b>A</b>", drop_unknown=True, split=False)
        sound = re.fullmatch(
            '<audio controls src="data:audio/wav;base64,([^"]+)"></audio>', speech._repr_html_()
        )
        self.assertEqual(len(base64.b64decode(sound[1])), 44 + 2 * len(speech.wave))

    def test_mels_of_recordings_and_their_sound(self):
        clip = self.folder / "letters" / "wavs" / "clip0.wav"
        self.call(command("mel", clip, "--preset", "speecht5", "-o", self.out))
        mel = self.voice.mel(np.fromfile(clip, np.int16, offset=44) / 32768, 8000)
        np.testing.assert_allclose(10**mel, 10 ** np.load(self.out), rtol=1e-4, atol=1e-6)
        self.assertEqual(self.voice.vocode(mel).shape, (256 * mel.shape[1],))

    def test_bad_input_raises_ordinary_exceptions(self):
        for kind, advice, action in (
            (FileNotFoundError, "absent", lambda: tacodca.load(self.folder / "absent")),
            (ValueError, "letters.toml", lambda: tacodca.load(self.recipe)),
            (ValueError, "threads", lambda: tacodca.load(self.run_folder, threads=0)),
            (ValueError, 'give speaker one of "ann", "bo"', lambda: self.voice.speak(TEXT)),
            (ValueError, "drop_unknown=True", lambda: self.speak("A жук")),
            (ValueError, "nothing to say", lambda: list(self.voice.stream([" ", "."], speaker="bo"))),
            (ValueError, "^rate must be", lambda: self.speak(rate=float("nan"))),
            (ValueError, "^pitch must be", lambda: self.speak(pitch=13)),
            (ValueError, "text:2: ", lambda: self.voice.stream("\n<s></p>", format="ssml", speaker="bo")),
            (ValueError, "markdown", lambda: self.speak(format="html")),
            (ValueError, "surrogate", lambda: self.speak("a\udc80")),
            (TypeError, "not bytes", lambda: self.speak(b"A dog")),
            (TypeError, "32768", lambda: self.voice.mel([1, 2], 8000)),
            (ValueError, "rates run from", lambda: self.voice.mel([0.5], 0)),
            (ValueError, r"\[80, frames\]", lambda: self.voice.vocode(np.zeros((9, 80)))),
            (ValueError, "NaN", lambda: self.voice.vocode(np.full((80, 9), np.nan))),
            (
                ValueError,
                "train.precision",
                lambda: tacodca.train(self.recipe, self.out, overrides={"train.precison": 1}),
            ),
            (ValueError, "resume=True", lambda: tacodca.train(self.recipe, self.run_folder)),
        ):
            with self.subTest(advice), self.assertRaisesRegex(kind, advice):
                action()

    def test_threads_and_forked_children_hear_what_they_would_alone(self):
        texts = ["The fox.", "A lazy dog jumps.", "Why?", "So calm."]
        alone = [self.speak(text).wave.tobytes() for text in texts]
        with ThreadPoolExecutor(4) as pool:
            self.assertTrue(
                list(pool.map(lambda text: self.speak(text).wave.tobytes(), texts * 3)) == alone * 3
            )
        warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
        child = multiprocessing.get_context("fork").Process(
            target=lambda: os._exit(self.speak(texts[0]).wave.tobytes() != alone[0]), daemon=True
        )
        child.start()
        child.join(120)
        self.assertEqual(child.exitcode, 0)
        self.assertGreater(np.float32(1e-40) * np.float32(2), 0, "the caller's denormals are flushed")

    def test_the_gil_is_released(self):
        """No thread is made to give up the GIL here, so the main one runs only if the native call lets go."""
        reading = self.voice._narrator("ann", 1, 0, 1, False, True, True, 32)
        reading.read(TEXT * 8, "text")
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        spoken = []
        thread = threading.Thread(
            target=lambda: spoken.append(tacodca._native.prepare_thread(1) or reading.next_sentence())
        )
        thread.start()
        was_running = not spoken
        thread.join()
        self.assertTrue(was_running and spoken)

    def test_an_interrupted_run_is_saved_and_goes_on_as_the_program_s_would(self):
        def train(**options):
            return tacodca.train(
                self.recipe, self.out, overrides={"train.steps": np.int64(8)}, threads=1, **options
            )

        def interrupt(step):
            if step == 5:
                os.kill(os.getpid(), signal.SIGINT)
                self.assertTrue(interrupted.wait(60))

        def on_sigint(*_):
            threading.Timer(0.2, interrupted.set).start()
            raise KeyboardInterrupt

        stopped = train(on_step=lambda step: step == 2)
        self.assertEqual((stopped.status, stopped.step), ("stopped", 2))
        with self.assertRaises(ZeroDivisionError):
            train(resume=True, on_step=lambda step: 1 / 0)
        interrupted = threading.Event()
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, on_sigint))
        with self.assertRaises(KeyboardInterrupt):
            train(resume=True, on_step=interrupt)
        self.assertLess(len(read_lines(self.out / "metrics.jsonl")), 8)
        self.assertEqual(train(resume=True).status, "finished")
        self.json("train", self.recipe, "--out", self.folder / "unbroken", steps=8)
        self.assert_same_run(self.out, self.folder / "unbroken")
        tacodca.export(self.out, self.out / "one.safetensors")
        self.assertEqual(tacodca.load(self.out / "one.safetensors").speakers, ["ann", "bo"])

    @unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
    def test_it_lives_beside_torch_in_either_order(self):
        program = textwrap.dedent("""
            import sys, warnings, numpy as np
            warnings.simplefilter("ignore")
            def ours():
                import tacodca
                voice = tacodca.load(sys.argv[1], threads=2)
                return voice.speak(sys.argv[2], speaker="ann").mel
            def theirs():
                import torch
                torch.set_num_threads(3)
                weight = torch.ones(300, 300, requires_grad=True)
                (weight @ weight).sum().backward()
                assert weight.grad.unique().tolist() == [600] and torch.fft.rfft(torch.ones(8))[0] == 8
                torch.set_grad_enabled(False)
                return torch
            if sys.argv[3] == "ours":
                ours()
            torch = theirs()
            with torch.autocast("cpu"):
                np.save(sys.argv[4], ours())
            assert torch.get_num_threads() == 3 and not torch.is_grad_enabled()
        """)
        for first in ("ours", "theirs"):
            self.call([sys.executable, "-c", program, self.run_folder, TEXT, first, self.folder / "said.npy"])
            np.testing.assert_allclose(np.load(self.folder / "said.npy"), self.speak().mel, atol=1e-3)
