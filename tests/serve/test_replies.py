"""What chat front ends and Home Assistant really send, spoken by builtin:en."""

import time

from serve.serving import SPEECH, Server, samples, server_sent
from support.program import ProgramTest, command

ANSWER = ["audio-start", "audio-stop", "synthesize-stopped"]
REPLY = "To do:\n1. Feed the cat\n2. See [the guide](https://example.com/a)\n\nIt&#x27;s **π** {1, 2} 😀"


class Replies(ProgramTest):
    clips = 0

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.lexicon = cls.folder / "names.txt"
        cls.lexicon.write_text("Zorb\tK AE1 T\nSQL -> sequel\n")
        cls.server = Server("builtin:en", "--lexicon", cls.lexicon)
        cls.addClassCleanup(cls.server.close)

    def sentences(self, text, **fields):
        events = server_sent(self.server.speak(text, stream_format="sse", alignment=True, **fields))
        return [event for event in events if event["type"] == "speech.alignment"]

    def tokens(self, text):
        return [sentence["tokens"] for sentence in self.sentences(text)]

    def streamed(self, chunks, pause=0, **fields):
        """The sound for the events that Home Assistant sends. It raises on an error event."""
        with self.server.wyoming() as client:
            client.send("synthesize-start", **fields)
            for chunk in chunks:
                client.send("synthesize-chunk", text=chunk)
                time.sleep(pause)
            client.send("synthesize", text="".join(chunks), **fields)
            client.send("synthesize-stop")
            kinds, sound, error = client.until("synthesize-stopped")
        self.assertEqual(kinds, ANSWER, error)
        return sound

    def synthesized(self, text, *options):
        file = self.folder / "said.wav"
        self.call(command("synth", "builtin:en", "--text", text, "-o", file, *options))
        return file.read_bytes()[44:]

    def assert_same_sound(self, first, second):
        self.assertEqual(len(first), len(second))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(samples(first), samples(second))), 2)

    def test_a_greek_letter_is_named_and_another_script_is_left_out(self):
        self.assertEqual(self.tokens("The area is π times two."), self.tokens("The area is pie times two."))
        for name in ("Дмитрий", "王芳", "Σοφία"):
            self.assertEqual(self.tokens(f"Ask {name} now."), self.tokens("Ask now."))
        self.assertTrue(self.streamed(["Ask Дмитрий ", "now."]) == self.server.pcm("Ask now."))

    def test_nothing_to_say_is_a_moment_of_silence(self):
        silence = self.streamed([])
        self.assertFalse(any(silence))
        self.assertTrue(0.1 < len(silence) / 2 / 22050 < 0.5)
        for text in ("😀", "...", " \n", "---", "王芳"):
            self.assertTrue(self.server.pcm(text) == self.streamed([text]) == silence, text)
        self.assertTrue(self.server.pcm("***", text_format="markdown") == silence)
        self.assertGreater(len(self.server.speak("😀", response_format="mp3")), 0)
        pause = self.server.pcm('<break time="2s"/>', text_format="ssml")
        self.assertAlmostEqual(len(pause) / 2 / 22050, 2, delta=0.02)

    def test_a_reply_is_read_as_a_person_would_by_every_road(self):
        self.assertEqual(
            [sentence["text"] for sentence in self.sentences(REPLY)],
            ["To do:", "1. Feed the cat", "2. See the guide", "It's π (1, 2) 😀"],
        )
        sound = self.server.pcm(REPLY)
        self.assertTrue(self.streamed(list(REPLY)) == sound)
        self.assert_same_sound(self.synthesized(REPLY), sound)
        shown = self.json("text", "builtin:en", "--text", REPLY)["cleaned"]
        self.assertTrue(shown.startswith("to do: one. feed the cat. two. see the guide. it's pi"), shown)

    def test_a_number_may_come_in_slow_pieces(self):
        sound = self.streamed(["It is 21", ".", "5 degrees"], pause=0.6)
        self.assertTrue(sound == self.server.pcm("It is twenty-one point five degrees"))

    def test_markdown_ssml_and_pitch_sound_as_in_synth(self):
        for markup, text in (
            ("markdown", "# Gate\n\n3. Oil *it*"),
            (
                "ssml",
                'Go<break time="1s"/><voice name="Joanna ben"><prosody pitch="+2st">now</prosody></voice>',
            ),
        ):
            sound = self.server.pcm(text, text_format=markup)
            self.assert_same_sound(sound, self.synthesized(text, "--format", markup))
            self.assertTrue(self.streamed([text[:9], text[9:]], text_format=markup) == sound)
        higher = self.server.pcm("Go now.", pitch=3)
        self.assert_same_sound(higher, self.synthesized("Go now.", "--pitch", 3))
        self.assertTrue(higher != self.server.pcm("Go now."))
        status, body = self.server.ask("POST", SPEECH, {"input": "a\n<s>b", "text_format": "ssml"})
        self.assertEqual(status, 400)
        self.assertIn(b"input:2:", body)

    def test_a_lexicon_corrects_a_name(self):
        self.assertEqual(self.tokens("Zorb knows SQL."), self.tokens("Cat knows sequel."))
        shown = self.json("text", "builtin:en", "--text", "Zorb", "--lexicon", self.lexicon)
        self.assertEqual((shown["tokens"], shown["words"][0]["guessed"]), (["k", "ˈ", "æ", "t"], False))

    def test_a_bad_lexicon_is_refused_with_a_remedy_that_the_command_has(self):
        for content, remedy in (
            (b"# none\n", "add some"),
            (b"a\tEY1\nZo\xeb\tZ OW1\n", ":2: has a character that is not valid UTF-8; save it as UTF-8"),
            (b"Zorb\tZ AO1 QX\n", 'write "Zorb -> respelling"'),
        ):
            self.out.write_bytes(content)
            for name, *words in (("text", "--text", "Hi"), ("serve", "--port", 0)):
                error = self.refusal(command(name, "builtin:en", *words, "--lexicon", self.out))
                self.assertIn(remedy, error)
                self.assertNotIn("text.lexicon", error)
