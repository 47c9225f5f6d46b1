"""The Wyoming port, event by event."""

import contextlib
import socket
import time

from serve.serving import LONG, PATIENCE, TEXT, ServerTest

SOUND = ["audio-start", "audio-stop"]


class Wyoming(ServerTest):
    def said(self, client, text=TEXT, **fields):
        client.send("synthesize", text=text, **fields)
        return client.until("audio-stop")

    def test_voices_are_chosen_by_name_speaker_or_language(self):
        with self.server.wyoming() as client:
            for voice, meant in (
                (None, "solo"),
                ({"name": "duo", "speaker": "bo"}, "duo/bo"),
                ({"name": "duo/bo"}, "duo/bo"),
                ({"language": "de_CH"}, "duo/ann"),
            ):
                self.assertTrue(
                    self.said(client, voice=voice) == (SOUND, self.server.pcm(voice=meant), ""), voice
                )

    def test_a_sentence_is_spoken_when_the_writer_pauses(self):
        with self.server.wyoming() as client:
            client.send("synthesize-start")
            client.send("synthesize-chunk", text="Good morning.")
            self.assertEqual(client.read()[0], "audio-start")
            client.send("synthesize-chunk", text=" The gate is open.")
            client.send("synthesize-stop")
            self.assertTrue(client.until("synthesize-stopped")[1] == self.server.pcm())

    def test_requests_are_answered_in_turn_even_after_the_input_has_ended(self):
        with self.server.wyoming() as client:
            client.send("select-program", name="tacodca")
            client.send("synthesize", text="One")
            client.send("synthesize", text="Two")
            client.send("ping", text="there?")
            client.socket.shutdown(socket.SHUT_WR)
            for text in ("One", "Two"):
                self.assertTrue(client.until("audio-stop")[1] == self.server.pcm(text))
            self.assertEqual(client.read(), ("pong", {"text": "there?"}, b""))

    def test_an_error_ends_the_request_and_not_the_session(self):
        with self.server.wyoming() as client:
            for fields, reason in (
                ({"voice": {"name": "nobody"}}, "choose from solo"),
                ({"voice": {"name": "solo", "speaker": "bo"}}, "no voice"),
                ({"voice": {"language": "fr"}}, "no voice speaks"),
                ({"voice": "solo"}, "an object"),
                ({"text": None}, 'give "text"'),
                ({"text": "a" * 20001}, "--max-characters"),
                ({"text_format": "html"}, "text, markdown or ssml"),
                ({"text": "<s>a", "text_format": "ssml"}, "input:1:"),
            ):
                kinds, sound, error = self.said(client, **fields)
                self.assertEqual((sorted(kinds), kinds[-1], sound), ([*SOUND, "error"], "audio-stop", b""))
                self.assertIn(reason, error)
            self.assertTrue(self.said(client, "Hi привет") == (SOUND, self.server.pcm("Hi"), ""))

    def test_no_error_follows_sound(self):
        with self.server.wyoming() as client:
            client.send("synthesize-start")
            client.send("synthesize-chunk", text=TEXT)
            self.assertEqual(client.read()[0], "audio-start")
            client.send("synthesize-chunk", text="a" * 20000)
            client.send("synthesize-stop")
            answer = client.until("synthesize-stopped")
            self.assertTrue(answer == (["audio-stop", "synthesize-stopped"], self.server.pcm(), ""))

    def test_only_text_takes_a_place_or_delays_the_end(self):
        server = self.another_server("--max-requests", 2)
        with contextlib.ExitStack() as stack:
            for _ in range(64):
                client = stack.enter_context(server.wyoming())
                client.send("synthesize-start")
                client.send("synthesize-chunk", text=" ")
                client.send("ping")
                self.assertEqual(client.read()[0], "pong")
            self.assertEqual(server.get("/health")["requests"], 0)
            server.speak("Hi")
            server.process.terminate()
            self.assertEqual(server.process.wait(10), 0)

    def test_pings_do_not_count_as_writing(self):
        with self.server.wyoming() as client:
            client.send("synthesize-start")
            client.send("synthesize-chunk", text="Good morning.")
            deadline, kind = time.monotonic() + PATIENCE, "pong"
            while kind == "pong" and time.monotonic() < deadline:
                time.sleep(0.05)
                client.send("ping")
                kind = client.read()[0]
            self.assertEqual(kind, "audio-start")

    def test_a_refused_stream_is_ended_once_and_its_rest_ignored(self):
        with self.server.wyoming() as client:
            for start, chunk in (({"voice": {"name": "nobody"}}, "Hi"), ({}, "a" * 15000), (None, "Hi")):
                if start is not None:
                    client.send("synthesize-start", **start)
                for _ in range(3):
                    client.send("synthesize-chunk", text=chunk)
                client.send("synthesize", text=TEXT)
                client.send("synthesize-stop")
                client.send("ping")
                self.assertEqual(client.until("pong")[0], ["error", *SOUND, "synthesize-stopped", "pong"])

    def test_broken_framing_ends_the_session(self):
        request = b'{"type": "synthesize", "data": {"text": "Hi"}}\n'
        for start in (b"POST / HTTP/1.1\r\n\r\n", b'{"type": "a", "payload_length": 9999999999}\n'):
            with self.server.wyoming() as client:
                client.socket.sendall(start + request)
                self.assertEqual((client.read()[0], client.file.read()), ("error", b""))

    def test_a_long_text_sounds_at_once_and_a_client_that_leaves_frees_its_work(self):
        before = self.server.get("/health")["sentences"]
        with self.server.wyoming() as reader, self.server.wyoming() as writer:
            reader.send("synthesize", text=LONG)
            writer.send("synthesize-start")
            self.assertEqual([reader.read()[0], reader.read()[0]], ["audio-start", "audio-chunk"])
        self.server.wait_until_idle()
        self.assertLess(self.server.get("/health")["sentences"] - before, 100)
