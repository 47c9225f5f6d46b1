"""Streams, lines, rates and timestamps."""

import array
import json
import select
import subprocess
import wave

from support.program import ProgramTest, command


def floats(npy):
    return array.array("f", npy.read_bytes()[10:].partition(b"\n")[2])


class Speaking(ProgramTest):
    """The voice is untrained, so every piece runs to its length limit, and the status is 3."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.voice = cls.folder / "voice"
        cls.json("train", cls.recipe, "--out", cls.voice, steps=2)

    def streamed(self, text, *options, status=3):
        result = subprocess.run(
            command("synth", self.voice, "--stream", *options), input=text, capture_output=True, check=False
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_the_first_sound_comes_while_stdin_is_open(self):
        words = command("synth", self.voice, "--stream")
        with subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            process.stdin.write(b"a b c\n\nd e")
            process.stdin.flush()
            self.assertTrue(select.select([process.stdout], [], [], 120)[0], "no sound came")
            sound = process.communicate(b" f\n")[0]
        whole = self.json("synth", self.voice, "--text", "a b c\n\nd e f", status=3)
        self.assertEqual((whole["pieces"], len(sound)), (2, 2 * 128 * whole["frames"]))

    def test_an_unbroken_pass_streams_the_frames_that_it_would_write(self):
        text, options = "a b c d e f " * 6, ("--no-split", "--rate", 1.3, "--mel")
        sound = self.streamed(text.encode(), *options, self.out / "streamed.npy").stdout
        frames = self.json("synth", self.voice, "--text", text, *options, self.out / "whole.npy", status=3)[
            "frames"
        ]
        self.assertEqual(len(sound), 2 * 128 * frames)
        self.assert_close(self.out / "streamed.npy", self.out / "whole.npy")

    def test_a_stream_sounds_the_same_however_its_text_was_saved(self):
        clean = self.streamed(b"a b\n\nc d\n").stdout
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertTrue(self.streamed("a b\r\n\r\nc\xa0d".encode(encoding)).stdout == clean, encoding)

    def test_a_stream_says_all_that_it_can_before_it_names_an_unknown_symbol(self):
        self.assertIn(b"othing to say", self.streamed(b" \n", status=2).stderr)
        result = self.streamed(b"a b\n\nc\n\nd zz", status=2)
        self.assertRegex(result.stderr.decode(), r"zz.* 5\n")
        self.assertGreater(len(result.stdout), 0)
        whole = self.streamed(b"a b\n\nc d\n").stdout
        self.assertEqual(len(self.streamed(b"a zz b\n\nc d\n", status=2).stdout), len(whole))

    def test_a_mark_that_the_voice_lacks_gets_one_notice_and_ends_nothing(self):
        notice = b"the voice lacks these symbols"
        self.assertEqual(self.streamed(b'a " b\n\nc " d\n').stderr.count(notice), 1)
        words = command("synth", self.voice, "--each-line", self.out)
        lines = subprocess.run(words, input=b'a " b\nc " d\n', capture_output=True, check=False)
        self.assertEqual((lines.returncode, lines.stderr.count(notice)), (3, 1))

    def test_stdin_past_the_limit_is_refused_while_it_is_still_open(self):
        with subprocess.Popen(
            command("synth", self.voice), stdin=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            process.stdin.write(b"a b\n" * (4 << 20) + b"c")
            process.stdin.flush()
            self.assertEqual(process.wait(120), 2)
            self.assertIn(b"over 16 MiB", process.stderr.read())

    def assert_close(self, first, second):
        self.assertEqual(len(floats(first)), len(floats(second)))
        self.assertTrue(all(abs(a - b) < 1e-3 for a, b in zip(floats(first), floats(second))))

    def test_each_line_of_a_batch_is_what_it_would_be_alone(self):
        lines = {1: "a b c", 3: "l k j i h g f", 4: "d"}
        result = self.json(
            "synth",
            self.voice,
            "--text",
            "a b c\n\nl k j i h g f\r\nd",
            "--each-line",
            self.out,
            "--seed",
            5,
            status=3,
        )
        self.assertEqual([line["line"] for line in result["lines"]], list(lines))
        self.assertEqual(result["frames"], sum(line["frames"] for line in result["lines"]))
        for line in result["lines"]:
            self.json(
                "synth",
                self.voice,
                "--text",
                lines[line["line"]],
                "--mel",
                self.out / "alone.npy",
                "--seed",
                5,
                status=3,
            )
            self.assert_close(self.out / f"{line['line']:06}.npy", self.out / "alone.npy")
            with wave.open(str(self.out / f"{line['line']:06}.wav")) as sound:
                self.assertEqual(sound.getnframes(), 128 * line["frames"])

    def test_the_rate_scales_the_length_and_the_timestamps(self):
        def spoken(rate):
            files = ("--words", self.out / "words.json", "--srt", self.out / "words.srt")
            result = self.json(
                "synth", self.voice, "--text", "a b c d\n\ne f g", "--rate", rate, *files, status=3
            )
            words = json.loads((self.out / "words.json").read_text())["words"]
            self.assertEqual(
                [word["word"] for word in words], (self.out / "words.srt").read_text().splitlines()[2::4]
            )
            return result["seconds"], words[-1]["start"]

        for usual, quick in zip(spoken(1), spoken(2)):
            self.assertAlmostEqual(usual / quick, 2, delta=0.1)

    def test_options_that_clash_are_refused(self):
        for options, advice in (
            (("--stream", "--json"), "leave one out"),
            (("--each-line", self.out, "-o", self.out / "a.wav"), "its own files"),
            (("--rate", 0), "--rate"),
            (("--rate", "nan"), "--rate"),
            (("--vocoder", "waveglow"), "griffin-lim"),
            (("--device", "gpu"), "cuda:N"),
        ):
            self.assertIn(advice, self.refusal(command("synth", self.voice, "--text", "a", *options)))
