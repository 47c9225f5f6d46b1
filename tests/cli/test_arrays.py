"""What `synth` writes for research: arrays, and the files of a list with ids. And its lead-in."""

import ast
import json
import random
import statistics

from cli.test_stored_formats import npy_values, samples_of
from support.program import ProgramTest, command

LIST = (
    "LJ001-0001|Printing, in 1 sense.|Printing, in one sense.\n\nwavs/take 2.wav|The gate is open. Go in!\n"
)


def shape_of(npy):
    return ast.literal_eval(npy.read_bytes()[10:].partition(b"\n")[0].decode())["shape"]


def rows_of(npy):
    values, (_, width) = npy_values(npy), shape_of(npy)
    return [values[first : first + width] for first in range(0, len(values), width)]


class Arrays(ProgramTest):
    clips = 0

    def say(self, text, *options):
        return self.json("synth", "builtin:en", "--text", text, *options)

    def files(self):
        return sorted(path.relative_to(self.out).as_posix() for path in self.out.rglob("*") if path.is_file())

    def test_attention_has_a_row_for_each_step_and_a_column_for_each_token(self):
        files = {kind: self.out / f"{kind}.npy" for kind in ("mel", "attention", "stop")}
        options = [word for kind, file in files.items() for word in (f"--{kind}", file)]
        for text, pause_steps in (("No full stop here", 0), ("...Ha", 0), ("One is here. Two follows!", 9)):
            summary = self.say(text, *options)
            steps = summary["frames"] // summary["r"] - pause_steps
            self.assertEqual(
                [shape_of(file) for file in files.values()],
                [(80, summary["frames"]), (steps, summary["tokens"]), (steps,)],
            )
            rows = rows_of(files["attention"])
            self.assertLess(max(abs(sum(row) - 1) for row in rows), 1e-3)
            peaks = [row.index(max(row)) for row in rows]
            self.assertGreaterEqual(peaks[-1], summary["tokens"] - 2)
            self.assertEqual(peaks, sorted(peaks))
            stops = npy_values(files["stop"])
            self.assertTrue(stops[0] < 0.01 and max(stops[-3:]) > 0.1, stops)

    def test_pitch_follows_the_speaker(self):
        hz = {}
        for speaker in ("ava", "ben"):
            summary = self.say(
                "We were away all year. Now we are home.", "--speaker", speaker, "--f0", self.out
            )
            self.assertEqual(shape_of(self.out), (summary["frames"],))
            hz[speaker] = statistics.median(filter(None, npy_values(self.out)))
        self.assertTrue(70 < hz["ben"] < 150 < hz["ava"] < 300, hz)

    def test_a_mel_too_long_to_hold_is_written_in_order(self):
        ssml = "One." + '<break time="50s"/>Two.' * 2
        self.say(ssml, "--format", "ssml", "--mel", self.out / "long.npy")
        two = self.say("Two.", "--mel", self.out / "two.npy")["frames"]
        self.assertGreater(shape_of(self.out / "long.npy")[1], 2 * 4096)
        for long, short in zip(rows_of(self.out / "long.npy"), rows_of(self.out / "two.npy"), strict=True):
            self.assertLess(max(abs(a - b) for a, b in zip(long[-two:], short)), 1e-3)
            middle = next(at for at in range(4096, len(long)) if long[at] != long[4000])
            self.assertLess(max(abs(a - b) for a, b in zip(long[middle:], short)), 1e-3)

    def test_a_list_gives_files_named_by_id_of_only_the_kinds_asked_for(self):
        result = self.say(LIST, "--each-line", self.out, "--kinds", "mel,attention,plot")
        ids = ["LJ001-0001", "take 2"]
        self.assertEqual([(line["id"], line["line"]) for line in result["lines"]], list(zip(ids, (1, 3))))
        kinds = ("{}.npy", "attention/{}.npy", "plot/{}.png")
        self.assertEqual(
            self.files(), sorted([k.format(i) for k in kinds for i in ids] + ["mel-settings.json"])
        )
        alone = self.say("Printing, in one sense.")
        self.assertEqual(shape_of(self.out / "attention/LJ001-0001.npy")[1], alone["tokens"])
        settings = json.loads((self.out / "mel-settings.json").read_text())
        self.assertLessEqual(
            {"version": 1, "sample_rate": 22050, "hop_size": 256, "max_hz": 11025, "r": 3}.items(),
            settings.items(),
        )

        again = ("b|Short.", "--each-line", self.out, "--kinds", "mel,attention,plot")
        self.assertIn("--force", self.refusal(command("synth", "builtin:en", "--text", *again)))
        self.say(*again, "--force")
        self.assertEqual(self.files(), ["attention/b.npy", "b.npy", "mel-settings.json", "plot/b.png"])

    def test_a_list_is_read_as_people_save_it(self):
        def spoken(text, encoding="utf-8"):
            (self.folder / "list.txt").write_bytes(text.encode(encoding))
            words = (
                "--text-file",
                self.folder / "list.txt",
                "--each-line",
                self.out,
                "--kinds",
                "mel",
                "--force",
            )
            lines = self.json("synth", "builtin:en", *words)["lines"]
            return [(line["id"], line["tokens"], line["frames"]) for line in lines]

        clean = spoken("a|Go on.\nb|Who is it?\n")
        for text, encoding in (
            ("a|Go on.\r\nb|Who is it?", "utf-8-sig"),
            ("id\ttext\r\na\tGo on.\r\nb\tWho is it?\r\n", "utf-16"),
            (" a | Go on. \n\n\nb|Who is it?|\n", "utf-8"),
            ("/data/a.WAV|Go on.|0\n..\\..\\b.flac|Who is it?|0\n", "utf-8"),
            ('"a"|"Go on."\n"b"|"Who is it?"\n', "utf-8"),
            ("/My Own Voice/the very first take of all/a.wav|Go on.\nb|Who is it?\n", "utf-8"),
            ("a|ava|Go on.\nb|Who is it?|ava\n", "utf-8"),
        ):
            self.assertEqual(spoken(text, encoding), clean, text)
        self.assertNotEqual(spoken("a|ben|Go on.\nb|ben|Who is it?\n"), clean)

    def test_a_bad_list_names_its_line_and_writes_nothing(self):
        for text, advice in (
            ("a|One.\nb|Two.\nThree.", "--text:3: has 1 column"),
            ("a|One.\na|Two.", '--text:2: line 1 has the id "a"'),
            ("a|One.\n..|Two.", "--text:2: its id cannot"),
            ("a|Go on with it.|p225", '--text:1: "p225" would be spoken, but column 2'),
            ("Go on with it.|a", '--text:1: "a" would be spoken, but column 1'),
            ("a1,Go on.\na2,Stop.", "looks like a table"),
            ('a1;"Go on."\na2;Stop.', "looks like a table"),
            ("a|One.\nb|...", '--text:2: "b" has nothing to say'),
        ):
            words = command("synth", "builtin:en", "--text", text, "--each-line", self.out)
            self.assertIn(advice, self.refusal(words))
        self.assertIn("attention", self.refusal([*words, "--kinds", "mels"]))
        self.assertIn("--kinds", self.refusal([*words, "--plot", self.folder / "a.png"]))
        self.assertEqual(self.files(), [])

    def test_sound_has_a_lead_in_and_its_times_count_it(self):
        def spoken(*options):
            self.say("Take it.", "-o", self.out / "a.wav", "--words", self.out / "a.json", *options)
            start = json.loads((self.out / "a.json").read_text())["words"][1]["start"]
            return samples_of(self.out / "a.wav").tolist(), start

        (usual, later), (bare, sooner) = spoken(), spoken("--lead-in", 0)
        self.assertTrue(usual == [0] * (9 * 256) + bare)
        self.assertAlmostEqual(later - sooner, 9 * 256 / 22050, delta=0.002)

    def test_short_texts_stop_and_are_heard_whatever_marks_they_have(self):
        choose = random.Random(1).choice
        words = ["Pick", "at", "I", "Is", "The", "so", "but", "well", "look", "because", "she", "note"]
        texts = ['"Pick—"', "at:", "...Ha", "I:", '— Is—"', "...The—"] + [
            choose(["", '"', "...", "(", "— "])
            + choose(words)
            + choose(["—", ":", ",", ";", '—"', "--", "..."])
            for _ in range(100)
        ]
        for speaker in ("ava", "ben", "kathleen"):
            self.say(
                "\n".join(texts), "--speaker", speaker, "--each-line", self.out, "--kinds", "mel", "--force"
            )
            for line, text in enumerate(texts, 1):
                frames = list(zip(*rows_of(self.out / f"{line:06}.npy")))
                self.assertGreaterEqual(sum(max(frame) > -1.5 for frame in frames), 5, (speaker, text))
                self.assertLess(len(frames), 130, (speaker, text))
