"""Markdown, SSML, sound formats, subtitles and long texts."""

import io
import json
import re
import signal
import subprocess
import wave

from cli.test_stored_formats import npy_values, samples_of
from support import voices
from support.program import ProgramTest, command, wait_until

RATE, HOP = 16000, 256
OWN = ("--vocoder", voices.OWN_VOCODER)


def decoded(path):
    """By another decoder than the encoder's own."""
    words = ["ffmpeg", "-v", "error", "-i", path, "-ar", str(RATE), "-f", "s16le", "-"]
    return subprocess.run(words, capture_output=True, check=True).stdout


def seconds_of(stamp):
    hours, minutes, seconds = stamp.replace(",", ".").split(":")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds)


def cues_in(path):
    found = re.findall(r"^(\S+) --> (\S+)\n(.+?)\n\n", path.read_text(), re.MULTILINE | re.DOTALL)
    return [(seconds_of(start), seconds_of(end), text) for start, end, text in found]


class Documents(ProgramTest):
    clips = 0

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.voice = cls.folder / "voice"
        cls.json("train", voices.make_corpus(cls.folder / "letters"), "--out", cls.voice)

    def setUp(self):
        super().setUp()
        self.out.mkdir()

    def synth(self, *words):
        return command("synth", self.voice, "--speaker", "ann", "--max-frames-per-token", 3, *words)

    def spoken(self, *words):
        """The summary, with the samples and the timestamps."""
        files = ("-o", self.out / "said.wav", "--words", self.out / "said.json")
        summary = json.loads(self.call(self.synth(*words, *files, "--json"), (0, 3)).stdout)
        samples = samples_of(self.out / "said.wav")
        self.assertEqual(len(samples), HOP * summary["frames"])
        return {**summary, **json.loads((self.out / "said.json").read_text()), "samples": samples}

    def ssml(self, text, *words):
        return self.spoken("--format", "ssml", "--text", text, *words)

    def piped(self, *words):
        result = subprocess.run(self.synth(*words), capture_output=True, check=False)
        self.assertIn(result.returncode, (0, 3), result.stderr)
        return result.stdout

    def test_the_sound_is_in_the_format_of_its_name(self):
        text = ("--text", "The fox jumps. So calm.", *OWN)
        samples = self.spoken(*text)["samples"].tobytes()
        for name, start in (("a.flac", b"fLaC"), ("a.ogg", b"OggS"), ("a.OPUS", b"OggS"), ("a.mp3", b"\xff")):
            self.call(self.synth(*text, "-o", self.out / name), (0, 3))
            self.assertTrue((self.out / name).read_bytes().startswith(start), name)
            slack = 512 if name == "a.ogg" else 8  # ffmpeg drops a block of a short Vorbis file.
            self.assertAlmostEqual(len(decoded(self.out / name)), len(samples), delta=slack, msg=name)
        self.assertTrue(decoded(self.out / "a.flac") == samples)

    def test_stdout_gets_one_wav_and_nothing_else(self):
        short, long = "The fox. A dog.", "The fox. " + '<break time="60s"/>A dog. ' * 5
        for name, text in (("/dev/stdout", short), ("-", long)):
            samples = self.ssml(text, *OWN)["samples"].tobytes()
            sound = self.piped("--format", "ssml", "--text", text, "-o", name, *OWN)
            self.assertTrue(sound[44:] == samples)
            with wave.open(io.BytesIO(sound)) as header:
                self.assertEqual(header.getnframes() == len(samples) // 2, text == short)
        streamed = self.piped("--text", short, "--stream", "-o", "-", *OWN)
        self.assertTrue(
            streamed[:4] == b"RIFF" and streamed[44:] == self.piped("--text", short, "--stream", *OWN)
        )

    def test_markdown_is_known_by_its_name_and_plain_text_is_never_markup(self):
        markdown = "# The *fox*\n\n- a [dog](https://example.com)\n"
        (self.out / "a.md").write_bytes(markdown.replace("\n", "\r\n").encode("utf-16"))
        plain = self.spoken("--text", "The fox\n\na dog")
        self.assertEqual(
            self.spoken("--text-file", self.out / "a.md"),
            plain | {"words": [word | {"line": 1 if word["line"] == 1 else 3} for word in plain["words"]]},
        )
        as_text = self.spoken("--text-file", self.out / "a.md", "--format", "text", "--drop-unknown")
        self.assertIn("*fox*", [word["word"] for word in as_text["words"]])
        words = self.spoken("--text", "<s>dog</s>", "--drop-unknown")["words"]
        self.assertEqual([word["word"] for word in words], ["<s>dog</s>"])

    def test_breaks_are_silence_and_marks_are_timed(self):
        plain = self.ssml("<s>Wait</s>", "--lead-in", 0)  # A break takes the place of the lead-in.
        paused = self.ssml(
            '<break time="2s"/><mark name="a"/><s>Wait<break time="1.6s"/></s><mark name="z"/>'
        )
        self.assertTrue(paused["samples"].tolist() == [0] * 32000 + plain["samples"].tolist() + [0] * 25600)
        self.assertEqual(paused["pieces"], 1)
        self.assertAlmostEqual(paused["words"][0]["end"], plain["words"][0]["end"] + 2, delta=0.002)
        self.assertEqual(
            paused["marks"], [{"name": "a", "time": 2}, {"name": "z", "time": round(paused["seconds"], 3)}]
        )
        text = ("--format", "ssml", "--text", 'A fox<break time="1s"/>jumps', *OWN)
        samples = self.spoken(*text, "--mel", self.out / "a.npy")["samples"]
        self.assertEqual(len(npy_values(self.out / "a.npy")), 80 * len(samples) // HOP)
        self.assertEqual(len(self.piped(*text, "--stream")), 2 * len(samples))

    def test_prosody_and_voice_do_what_the_options_do(self):
        plain = self.ssml("The lazy dog.", *OWN)["samples"]
        for tag, options in (
            ('prosody rate="50%"', ("--rate", 0.5)),
            ('prosody pitch="-3st"', ("--pitch", -3)),
            ('voice name="bo"', ()),
        ):
            marked = self.ssml(f"<{tag}>The lazy dog.</{tag.split()[0]}>", *OWN)["samples"]
            self.assertTrue(marked != plain, tag)
            speaker = "ann" if options else "bo"
            words = ("synth", self.voice, "--speaker", speaker, "--max-frames-per-token", 3, *OWN, *options)
            self.call(command(*words, "--text", "The lazy dog.", "-o", self.out / "a.wav"), (0, 3))
            self.assertTrue(marked == samples_of(self.out / "a.wav"), tag)
        result = self.call(
            self.synth("--format", "ssml", "--text", '\n<prosody pitch="high">A</prosody>'), (0, 3)
        )
        self.assertIn("--text:2: the pitch stays", result.stderr)

    def test_prosody_inside_a_sentence_changes_only_its_words(self):
        plain = self.ssml("The quick brown fox jumps over a dog.", *OWN)
        marked = self.ssml(
            'The <prosody rate="50%" volume="silent">quick brown</prosody> fox jumps over a dog.', *OWN
        )
        self.assertEqual(marked["pieces"], 1)
        start, end = marked["words"][1]["start"], marked["words"][3]["start"]
        usual = plain["words"][3]["start"] - plain["words"][1]["start"]
        self.assertGreater(usual, 0.1)
        self.assertAlmostEqual(end - start, 2 * usual, delta=0.05)
        self.assertAlmostEqual(marked["seconds"], plain["seconds"] + usual, delta=0.05)
        self.assertFalse(any(marked["samples"][int((start + 0.03) * RATE) : int((end - 0.02) * RATE)]))
        self.assertTrue(any(marked["samples"][int(end * RATE) :]))

    def test_subtitles_hold_the_text_as_written_and_do_not_drift(self):
        text = "Pay $162, please - & <go>. The quick brown fox jumps over a lazy dog, and it is calm. " * 20
        for name in ("a.srt", "a.vtt"):
            spoken = self.spoken(
                "--text", text, "--rate", 1.2, "--drop-unknown", "--subtitles", self.out / name, *OWN
            )
            cues = cues_in(self.out / name)
            shown = " ".join(cue[2] for cue in cues).replace("\n", " ")
            written = (
                text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
                if name == "a.vtt"
                else text
            )
            self.assertEqual(shown.replace("\u2060", ""), written.strip())
            self.assertAlmostEqual(cues[-1][1], spoken["seconds"], delta=0.001)
            self.assertLessEqual(
                {round(cue[0], 3) for cue in cues}, {word["start"] for word in spoken["words"]}
            )
            self.assertEqual(len(cues), 40)

    def test_a_long_text_is_written_as_it_is_spoken_and_ctrl_c_leaves_the_old_files(self):
        (self.out / "a.flac").write_text("old")
        (self.folder / "long.txt").write_text("The quick brown fox jumps over a lazy dog. " * 2000)
        files = ("-o", self.out / "a.flac", "--subtitles", self.out / "a.vtt")
        process = self.start(self.synth("--text-file", self.folder / "long.txt", *files, *OWN))
        wait_until(lambda: sum(path.stat().st_size > 100 for path in self.out.iterdir()) == 2, process)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(60), -signal.SIGTERM)
        self.assertEqual([path.read_text() for path in self.out.iterdir()], ["old"])

    def test_what_cannot_be_done_is_refused_before_anything_is_written(self):
        (self.folder / "a.ssml").write_text("<speak>\nA dog.\n<break time='1h'/></speak>")
        book = "The quick brown fox jumps over a lazy dog. " * 4000
        (self.folder / "book.ssml").write_text(f"<prosody rate='25%'>{book}</prosody>")
        sound = ("-o", self.out / "a.wav")
        for options, advice in (
            (("--text-file", self.folder / "a.ssml", *sound), "a.ssml:3: <break"),
            (("--text-file", self.folder / "a.ssml", "--each-line", self.out), "--format text"),
            (("--text-file", self.folder / "book.ssml", "--rate", 0.25, *sound), ".flac or .opus"),
            (("--text", "a", "-o", "-", "--json"), "leave one out"),
            (("--text", "a", "--format", "html", *sound), "markdown"),
        ):
            self.assertIn(advice, self.refusal(self.synth(*options)))
        self.assertEqual(list(self.out.iterdir()), [])
