"""Sound and text, as people's devices and programs save them, are read whole and rightly, or refused."""

import json
import os
import subprocess
import zipfile

from support.program import ProgramTest, command

SECONDS = 6
# Noise and then a quiet tone, so that the first frames of a VBR file say nothing of its length.
SOURCE = f"aevalsrc='if(lt(t,1), random(0)-0.5, 0.2*sin(2*PI*440*t))':d={SECONDS}:s=44100"
PICTURE = ("-f", "lavfi", "-i", f"color=s=32x32:r=2:d={SECONDS + 2}")


def encoded(*options):
    """As FFmpeg writes it to a pipe, where it cannot go back to put the length into the header."""
    words = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", SOURCE, *map(str, options)]
    return subprocess.run(words, capture_output=True, check=True).stdout


class Sound(ProgramTest):
    clips = 0

    def saved(self, name, *options):
        encoded(*options, "-y", self.folder / name)
        return (self.folder / name).read_bytes()

    def mel(self, data):
        self.out.write_bytes(data)
        return command("mel", self.out, "-o", self.folder / "mel.npy", "--json")

    def seconds_of(self, data):
        return json.loads(self.call(self.mel(data)).stdout)["frames"] * 256 / 22050

    def test_each_kind_of_file_is_read_whole_alone_and_joined_to_another(self):
        for name, data in {
            "VBR MP3 with no Xing header": encoded("-q:a", 4, "-f", "mp3", "-"),
            "and with no tag": encoded("-q:a", 4, "-id3v2_version", 0, "-f", "mp3", "-"),
            "MP3": self.saved("a.mp3", "-write_id3v1", 1, "-metadata", "title=a"),
            "Vorbis": self.saved("a.ogg"),
            "Opus": self.saved("a.opus"),
            "M4A": self.saved("a.m4a", "-ac", 2),
            "ALAC": self.saved("b.m4a", "-c:a", "alac"),
            "AAC": self.saved("a.aac"),
            "a browser's WebM": encoded("-c:a", "libopus", "-f", "webm", "-"),
            "a browser's MP4": encoded("-movflags", "frag_keyframe+empty_moov", "-f", "mp4", "-"),
            "a video that outlasts its sound": self.saved("a.mp4", *PICTURE, "-c:v", "mpeg4"),
            "the same in Matroska": self.saved("a.mkv", *PICTURE, "-c:v", "mpeg4"),
        }.items():
            with self.subTest(name):
                self.assertAlmostEqual(self.seconds_of(data), SECONDS, delta=0.08)
                self.assertAlmostEqual(self.seconds_of(data * 2), 2 * SECONDS, delta=0.16)

    def test_parts_at_other_rates_keep_their_length(self):
        for options in (("-id3v2_version", 0, "-f", "mp3", "-"), ("-f", "ogg", "-"), ("-f", "adts", "-")):
            joined = encoded(*options) + encoded("-ar", 32000, "-ac", 2, *options)
            self.assertAlmostEqual(self.seconds_of(joined), 2 * SECONDS, delta=0.16, msg=options)

    def test_a_cut_or_damaged_file_is_refused(self):
        for name, options in (
            ("a.wav", ()),
            ("a.mp3", ()),
            ("a.m4a", ()),
            ("a.webm", ()),
            ("b.m4a", ("-movflags", "faststart")),
        ):
            data = self.saved(name, *options)
            third = len(data) // 3
            with self.subTest(name):
                self.assertRegex(self.refusal(self.mel(data[: 2 * third])), "truncated|not readable")
                if name != "a.wav":
                    damaged = data[:third] + bytes(third) + data[2 * third :]
                    self.assertRegex(self.refusal(self.mel(damaged)), "truncated|not readable")

    def test_only_firefox_may_leave_out_the_last_page_of_an_ogg_file(self):
        for encoder, status in (("Mozilla88.0", 0), ("other", 2)):
            data = encoded("-c:a", "libopus", "-metadata:s", f"comment=ENCODER={encoder}", "-f", "ogg", "-")
            self.call(self.mel(data[: data.rindex(b"OggS")]), status)

    def test_a_playlist_is_not_followed_and_a_silent_film_is_named(self):
        self.saved("a.aac")
        playlist = b"ffconcat version 1.0\nfile a.aac\n"
        self.assertIn("not readable audio", self.refusal(self.mel(playlist), cwd=self.folder))
        film = self.saved("a.mp4", *PICTURE, "-an", "-c:v", "mpeg4")
        self.assertIn("no sound track", self.refusal(self.mel(film)))

    def test_a_corpus_may_be_made_of_them(self):
        self.out.mkdir()
        for name in ("a.m4a", "b.webm", "c.mov"):
            encoded(self.out / name)
            (self.out / name).with_suffix(".txt").write_text(f"This is take {name[0]}.")
        (self.folder / "phone.toml").write_text(f'data.path = "{self.out.name}"\n')
        result = self.json("check", self.folder / "phone.toml")
        self.assertEqual(result["utterances"], 3)
        self.assertAlmostEqual(result["seconds"], 3 * SECONDS, delta=0.2)

    def test_ffmpeg_is_loaded_only_for_a_file_that_needs_it(self):
        for name, is_needed in (("a.wav", False), ("a.mp3", False), ("a.m4a", True)):
            loaded = self.call(self.mel(self.saved(name)), env={"LD_DEBUG": "files"}).stderr
            self.assertEqual("libavcodec" in loaded, is_needed, name)


class Text(ProgramTest):
    clips = 8

    def text(self, name, data, *words):
        (self.folder / name).write_bytes(data)
        return command(
            "text", "builtin:en", "--text-file", self.folder / name, "--drop-unknown", "--json", *words
        )

    def raw(self, *arguments):
        return json.loads(self.call(self.text(*arguments)).stdout)["raw"]

    def test_an_unnamed_code_page_is_refused_with_the_line_and_the_flag_that_reads_it(self):
        for text, codec, name in (
            ("Řeka teče", "cp1250", "windows-1250"),
            ("Don’t, café", "mac_roman", "macintosh"),
            ("Größe", "cp850", "cp850"),
            ("Дом стоит на горе.", "cp1251", "windows-1251"),
            ("Café", "cp1252", "windows-1252"),
        ):
            data = f"One.\n{text}".encode(codec)
            self.assertRegex(self.refusal(self.text("a.txt", data)), r"a\.txt:2: .* --encoding")
            self.assertEqual(self.raw("a.txt", data, "--encoding", name), f"One.\n{text}")

    def test_every_reader_names_its_own_key_or_flag(self):
        self.out.write_bytes("a b\ncafé a\n".encode("cp1252"))
        listed = self.folder / "listed.toml"
        listed.write_text(
            self.recipe.read_text().replace("held_out = 4", f'held_out_list = "{self.out.name}"')
        )
        for words, setting in (
            (["check", listed], "data.encoding"),
            (["check", self.recipe, "--set", f"text.lexicon={self.out}"], "text.lexicon_encoding"),
            (["eval", "builtin:en", "--sentences", self.out], "--encoding"),
            (
                ["segment", self.folder / "tones/wavs/clip0.wav", self.out, "-o", self.folder / "cut"],
                "--encoding",
            ),
        ):
            self.assertRegex(self.refusal(command(*words)), f"{self.out.name}:2: .*{setting}")

    def test_ssml_is_read_in_the_encoding_that_it_declares(self):
        ssml = '<?xml version="1.0" encoding="ISO-8859-2"?>\n<speak>Řeka teče</speak>'
        self.assertEqual(self.raw("a.ssml", ssml.encode("iso-8859-2")), ssml)

    def test_subtitles_and_pages_give_their_words_by_their_name_or_their_start(self):
        cues = b"1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>It&rsquo;s late.</i>\r\n\r\n"
        cues += b"2\r\n00:00:03,000 --> 00:00:04,000\r\n- Go.\r\n- No.\r\n"
        page = b"<!DOCTYPE html><title>A</title><style>p {}</style><p>It&rsquo;s <b>late</b>.<p>Go. No."
        for name, data in (("a.srt", cues), ("a.txt", cues), ("a.html", page), ("a.txt", page)):
            self.assertEqual(self.raw(name, data).split(), ["It’s", "late.", "Go.", "No."])
        self.assertIn("-->", self.raw("a.srt", cues, "--format", "text"))
        words = ["--stream", "--words", self.folder / "a.json"]
        subprocess.run(command("synth", "builtin:en", *words), input=cues, capture_output=True, check=True)
        spoken = json.loads((self.folder / "a.json").read_text())["words"]
        self.assertEqual([word["word"].strip(".") for word in spoken], ["It’s", "late", "Go", "No"])

    def test_a_book_is_refused_with_the_command_that_converts_it(self):
        with zipfile.ZipFile(self.out, "w") as book:
            book.writestr("mimetype", "application/epub+zip")
        error = self.refusal(self.text("my book.epub", self.out.read_bytes()))
        self.assertIn(f"`pandoc '{self.folder}/my book.epub' -t gfm -o '{self.folder}/my book.md'`", error)

    def measured(self, name, text):
        """The status, the errors and the resource usage of reading a file."""
        words = self.text(name, text.encode())
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            error = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        return process.returncode, error, usage

    def test_wide_or_deep_input_is_refused_within_a_second_and_300_mb_more_than_one_word(self):
        # One word takes 170 MB, or 410 with CUDA's libraries.
        status, error, one_word = self.measured("word.md", "a")
        self.assertEqual(status, 0, error)
        cue = "00:01.000 --> 00:02.000\n"
        for name, text in (
            ("wide.md", "|a" * 1000 + "\n" + "|-" * 1000 + "\n" + "|b\n" * 10_000),
            ("long.md", "|a" * 100 + "\n" + "|-" * 100 + "\n" + "|b\n" * 1_000_000),
            ("row.md", "a|b\n-|-\n" + "|a" * 1_000_000),
            ("notes.md", "[^1]:" * 300_000 + "\n" * 300_000),
            ("items.md", "- a\n" * 1_000_000),
            ("stars.md", "*a* " * 1_000_000),
            ("links.md", "[" * 1_000_000 + "a" + "](b)" * 500_000),
            ("lists.md", "".join(" " * 2 * depth + "- a\n" for depth in range(1900)) + "\n" * 100_000),
            ("wide.ssml", "<s>a</s>" * 500_000),
            ("deep.ssml", "<s>" * 500_000 + "a" + "</s>" * 500_000),
            ("cues.vtt", "WEBVTT\n\n" + (cue + "a\n") * 300_000),
            ("lines.vtt", "WEBVTT\n\n" + cue + "a\n" * 4_000_000),
            ("deep.vtt", "WEBVTT\n\n" + cue + "<i>" * 1_000_000 + "a"),
        ):
            with self.subTest(name):
                status, error, usage = self.measured(name, text)
                self.assertEqual(status, 2, error)
                self.assertRegex(error, f"{name}.*(more than|limit of)")
                if "ASAN_OPTIONS" not in os.environ:
                    self.assertLess(usage.ru_maxrss - one_word.ru_maxrss, 300_000)
                    self.assertLess(usage.ru_utime + usage.ru_stime, 1)
