"""What only the program itself shows of a corpus: `segment`, transcripts as words, pictures and progress."""

import array
import contextlib
import fcntl
import json
import math
import os
import pty
import random
import resource
import struct
import subprocess
import termios
import wave
import zlib

from support import tones
from support.program import ProgramTest, command, read_lines

# Two tones and their level, a little like the letter's formants.
CHORDS = {
    "a": (750, 1250, 9000),
    "i": (320, 2100, 8000),
    "o": (520, 900, 9000),
    "m": (220, 1000, 2600),
    "l": (380, 1150, 5000),
    "k": (1900, 2300, 1000),
    "s": (3100, 3600, 3000),
}


def read_aloud(path, sentences, chance):
    sounds = {}
    for letter, (low, high, level) in CHORDS.items():
        turns = (2 * math.pi * index / tones.RATE for index in range(700))
        sound = (math.sin(low * t) + math.sin(high * t) + chance.uniform(-0.25, 0.25) for t in turns)
        sounds[letter] = array.array("h", (round(level * sample) for sample in sound))
    with wave.open(str(path), "wb") as out:
        out.setparams((1, 2, tones.RATE, 0, "NONE", ""))
        for sentence in sentences:
            for letter in filter(str.isalpha, sentence.lower()):
                out.writeframes(sounds[letter][: chance.randint(400, 700)].tobytes())
            out.writeframes(bytes(tones.RATE))


def first_rows(png, count):
    """As they are stored, which depends on no later row."""
    data, at, packed = png.read_bytes(), 8, b""
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + size] * (kind == b"IDAT")
        at += size + 12
    rows = zlib.decompress(packed)
    return rows[: len(rows) // struct.unpack_from(">I", data, 20)[0] * count]


class CorpusCommands(ProgramTest):
    clips = 8
    held_out = 2

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        corpus = cls.folder / "tones"
        tones.write_transcripts(corpus, dict.fromkeys(tones.read_transcripts(corpus), "The 2 gates open."))
        recipe = cls.recipe.read_text().replace('"phones"', '"flite"')
        cls.recipe.write_text(recipe.replace('reference_times = "tones/lab"', ""))
        cls.voice = cls.folder / "voice"
        cls.call(command("train", cls.recipe, "--out", cls.voice, steps=1, gradual="[[0, 6, 2]]"))

    def write_chapter(self):
        """Returns the file for its text, and its sentences."""
        chance = random.Random(1)

        def word():
            return "".join(chance.choice("mlks") + chance.choice("aio") for _ in range(chance.randint(2, 3)))

        sentences = [" ".join(word() for _ in range(7)).capitalize() + "." for _ in range(30)]
        self.out.mkdir()
        read_aloud(self.out / "chapter.wav", sentences, chance)
        (self.out / "book.txt").write_text("\n".join(sentences))
        return self.out / "book.txt", sentences

    def test_a_long_recording_becomes_a_corpus_by_the_command_that_init_gives(self):
        book, sentences = self.write_chapter()
        clips, recipe = self.folder / "clips", self.folder / "clips.toml"
        advice = self.refusal(command("init", self.out, "-o", recipe))
        self.assertIn(f'`tacodca segment "{self.out}" "{book}" -o clips`', advice)
        self.assertEqual(self.json("segment", self.out, book, "-o", clips)["clips"], 30)
        self.assertEqual([clip["text"] for clip in read_lines(clips / "segments.jsonl")], sentences)
        self.assertIn("30 clips", self.call(command("init", clips, "-o", recipe)).stderr)

    def test_segment_fails_when_it_keeps_little_and_still_writes_that(self):
        book, sentences = self.write_chapter()
        book.write_text("\n".join(sentences[:13]))
        result = self.call(command("segment", self.out, book, "-o", self.out / "clips"), 1)
        self.assertIn("under half of the sound was kept", result.stderr)
        self.assertNotIn("tacodca init", result.stdout)
        self.assertEqual(
            [clip["text"] for clip in read_lines(self.out / "clips/segments.jsonl")], sentences[:13]
        )

    def test_segment_writes_all_of_its_folder_or_none(self):
        book, _ = self.write_chapter()
        clips = self.out / "clips"
        words = command("segment", self.out, book, "-o", clips)
        self.call(words, 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
        self.assertEqual(sorted(file.name for file in self.out.iterdir()), ["book.txt", "chapter.wav"])
        self.call(words)
        (clips / "wavs/stale.wav").touch()
        self.assertIn("--force", self.refusal(words))
        self.call([*words, "--force"])
        self.assertEqual(len(list(clips.glob("wavs/*"))), 30)
        self.refusal(command("segment", clips / "wavs", book, "-o", clips, "--force"))
        self.assertEqual(len(list(clips.glob("wavs/*"))), 30)

    def test_segment_takes_a_voice_or_a_language(self):
        words = ["segment", "a.wav", self.recipe, "-o", self.out, "--model"]
        self.assertIn("a.wav", self.refusal(command(*words, self.voice)))
        self.assertIn("no-voice", self.refusal(command(*words, self.folder / "no-voice")))
        self.assertIn("not both", self.refusal(command(*words, self.voice, "--language", "fr")))

    def test_transcripts_are_shown_as_written_beside_how_they_are_read(self):
        words = command("check", self.recipe, "--model", self.voice)
        self.assertIn("The 2 gates open. | the two gates open.", self.call(words).stdout)
        suspect = json.loads(self.call([*words, "--json"]).stdout)["suspects"][0]
        self.assertEqual(suspect["written"], "The 2 gates open.")
        self.assertIn("The 2 gates open.", (self.voice / "report.html").read_text())

    def test_a_picture_that_leaves_sentences_out_says_so_in_its_title(self):
        def title(sentences):
            picture = self.out.with_suffix(".png")
            text = "The gates open. " * sentences
            self.call(command("synth", self.voice, "--text", text, "--plot", picture), (0, 3))
            return first_rows(picture, 22)

        self.assertEqual(title(3), title(4))
        self.assertNotEqual(title(4), title(11))

    def test_a_long_text_shows_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        words = command("synth", self.voice, "--text", "The gates open. " * 40, "-o", self.out)
        shown = b""
        with subprocess.Popen(words, stdout=terminal, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
            os.close(terminal)
            with contextlib.suppress(OSError):  # How a terminal says that the program has ended.
                while more := os.read(screen, 4096):
                    shown += more
        self.assertRegex(shown.decode(), r"speaking[^\r]* \d+/40")
