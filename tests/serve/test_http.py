"""The HTTP port: its sound, its refusals, who may use it, and how it stops."""

import base64
import contextlib
import io
import json
import shutil
import signal
import socket
import subprocess
import time
import unittest
import wave
from concurrent.futures import ThreadPoolExecutor

from serve.serving import (
    LONG,
    PATIENCE,
    RATE,
    SPEECH,
    TEXT,
    VOCODER,
    Server,
    ServerTest,
    largest_difference,
    samples,
    server_sent,
)
from support.program import command, wait_until


class Http(ServerTest):
    def refused(self, status, body, server=None, method="POST", path=SPEECH, **headers):
        """The error, which has OpenAI's shape."""
        answer = (server or self.server).ask(method, path, body, **headers)
        self.assertEqual(answer[0], status, answer[1][:300])
        error = json.loads(answer[1])["error"]
        self.assertEqual(set(error), {"message", "type", "param", "code"})
        return error

    def test_a_voice_of_several_speakers_answers_with_its_default_one(self):
        voice = self.out / "chosen.safetensors"
        self.call(command("export", self.duo, "-o", voice, "--set", "model.default_speaker=bo"))
        server = self.another_server(voice)
        sound = server.pcm(voice="chosen")
        self.assertEqual(sound, server.pcm(voice="chosen/bo"))
        self.assertNotEqual(sound, server.pcm(voice="chosen/ann"))

    def test_the_sound_and_the_word_times_are_those_of_synth(self):
        self.out.mkdir()
        for model, fields, options in (
            (self.solo, {}, []),
            (
                self.duo,
                {"voice": "bo", "speed": 1.5, "seed": 4},
                ["--speaker", "bo", "--rate", 1.5, "--seed", 4],
            ),
        ):
            files = ["-o", self.out / "said.wav", "--words", self.out / "words.json", "--vocoder", VOCODER]
            self.call(command("synth", model, "--text", TEXT, *files, *options), (0, 3))
            said = (self.out / "said.wav").read_bytes()[44:]
            self.assertGreater(max(samples(said)), 100)
            self.assertLessEqual(largest_difference(self.server.pcm(**fields), said), 2)

            events = server_sent(self.server.speak(stream_format="sse", alignment=True, **fields))
            timed = [word for event in events for word in event.get("words", [])]
            expected = json.loads((self.out / "words.json").read_text())["words"]
            self.assertEqual([word["word"] for word in timed], TEXT.split())
            for ours, theirs in zip(timed, expected):
                self.assertAlmostEqual(ours["end"], theirs["end"], delta=0.0015)

    @unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg, which decodes the formats, is not on the PATH")
    def test_each_format_holds_the_whole_sound(self):
        pcm = self.server.pcm()
        for name, start in (
            ("wav", b"RIFF"),
            ("flac", b"fLaC"),
            ("opus", b"OggS"),
            ("mp3", b"\xff"),
            (None, b"\xff"),
        ):
            body = self.server.speak(response_format=name)
            self.assertTrue(body.startswith(start), name)
            decoder = ["ffmpeg", "-v", "error", "-i", "-", "-f", "s16le", "-ar", str(RATE), "-"]
            decoded = subprocess.run(decoder, input=body, capture_output=True, check=True).stdout
            self.assertAlmostEqual(len(decoded), len(pcm), delta=0.2 * 2 * RATE, msg=name)
            self.assertTrue(decoded == pcm or name not in ("wav", "flac"))
        self.assertEqual(len(self.server.speak(response_format="pcm")), len(pcm) * 24000 // RATE)

    def test_a_short_reply_states_its_length_and_a_long_one_does_not_wait(self):
        with wave.open(io.BytesIO(self.server.speak())) as sound:
            frames = sound.getnframes()
        self.assertEqual(2 * frames, len(self.server.pcm()))
        stream_info = self.server.speak(response_format="flac")[21:26]
        self.assertEqual(int.from_bytes(stream_info, "big") % 2**36, frames)
        before = self.server.get("/health")["sentences"]
        with self.server.open("POST", SPEECH, {"input": LONG, "response_format": "wav"}) as response:
            self.assertGreater(int.from_bytes(response.read(44)[40:], "little"), 2**30)
            self.assertLess(self.server.get("/health")["sentences"] - before, 100)
        self.server.wait_until_idle()

    def test_pitch_is_refused_by_a_voice_that_cannot_change_it(self):
        server = Server(self.solo)
        self.addCleanup(server.close)
        error = self.refused(400, {"input": "Hi", "pitch": 2}, server)
        self.assertEqual((error["param"], "--" in error["message"]), ("pitch", False))

    def test_http_1_0_gets_the_sound_without_chunks(self):
        body = json.dumps({"input": "Hi", "response_format": "wav"})
        head = f"POST {SPEECH} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        answer = self.server.raw(f"{head}\r\n\r\n{body}".encode())
        self.assertTrue(answer.partition(b"\r\n\r\n")[2] == self.server.speak("Hi"))

    def test_events_carry_the_same_sound(self):
        *deltas, done = server_sent(self.server.speak(stream_format="sse"))
        self.assertEqual({event["type"] for event in deltas}, {"speech.audio.delta"})
        self.assertTrue(b"".join(base64.b64decode(event["audio"]) for event in deltas) == self.server.speak())
        self.assertEqual(done["type"], "speech.audio.done")
        self.assertEqual(done["usage"]["input_tokens"], len(TEXT) - 1)

    def test_requests_at_once_each_sound_as_alone(self):
        requests = [
            {
                "text": f"Gate {n} is open. " * (1 + n % 3),
                "voice": ("solo", "ann", "bo")[n % 3],
                "speed": 1 + n % 2,
            }
            for n in range(12)
        ]
        alone = [self.server.speak(**request) for request in requests]
        self.assertEqual(len(set(alone)), len(alone))
        with ThreadPoolExecutor(len(requests)) as pool:
            self.assertTrue(list(pool.map(lambda request: self.server.speak(**request), requests)) == alone)

    def test_voices_are_listed_and_chosen_by_name(self):
        voices = [voice["id"] for voice in self.server.get("/v1/audio/voices")["voices"]]
        self.assertEqual(voices, ["solo", "duo", "duo/ann", "duo/bo"])
        self.assertEqual(
            [model["id"] for model in self.server.get("/v1/audio/models")["models"]], ["solo", "duo"]
        )
        sounds = {voice: self.server.speak("Hi", voice=voice) for voice in voices}
        self.assertEqual(len(set(sounds.values())), 3)
        for model, voice, meant in (
            ("tts-1", "alloy", "solo"),
            ("duo", "alloy", "duo/ann"),
            ("duo/bo", "nova", "duo/bo"),
            ("any", {"id": "bo"}, "duo/bo"),
        ):
            self.assertTrue(
                self.server.speak("Hi", model=model, voice=voice) == sounds[meant], (model, voice)
            )
        self.assertEqual(
            self.refused(404, {"input": "Hi", "model": "dou", "voice": "alloy"})["param"], "model"
        )

    def test_a_path_is_no_voice_and_no_page(self):
        error = self.refused(400, {"input": "Hi", "voice": str(self.solo)})
        self.assertIn("choose from solo, duo", error["message"])
        for path in (str(self.solo), "/../solo.safetensors", "/v1/models/%2e%2e/solo"):
            self.refused(404, None, method="GET", path=path)

    def test_markup_is_read_as_text(self):
        events = server_sent(self.server.speak('<break time="9s"/>', stream_format="sse", alignment=True))
        self.assertIn("break", "".join(token for event in events for token in event.get("tokens", [])))

    def test_a_bad_field_is_named(self):
        for field, values in {
            "input": (None, 5, "", "a" * 20001),
            "speed": (0, 4.1, "1", True),
            "pitch": (12.5, "+2st"),
            "text_format": ("html", 1),
            "response_format": ("aac", 3),
            "stream_format": ("json",),
            "voice": ("nobody", 7),
            "seed": (1.5,),
            "alignment": ("yes",),
        }.items():
            for value in values:
                self.assertEqual(self.refused(400, {"input": "Hi", field: value})["param"], field)

    def test_a_bad_body_is_refused(self):
        for body in (b"{", b"[]", b'{"input": "\xff"}', b"[" * 200_000, b"[" + b"{}," * 70_000 + b"{}]"):
            self.assertEqual(self.refused(400, body)["code"], "invalid_json")
        self.refused(413, b" " * 3_000_000)
        self.refused(413, iter([b" " * 10_000] * 30))
        self.refused(415, {"input": "Hi"}, Content_Encoding="gzip")
        self.refused(405, None, method="GET")
        self.refused(405, {}, path="/health")
        in_chunks = iter([b'{"input": "Hi", ', b'"response_format": "wav"}'])
        self.assertTrue(
            self.server.ask("POST", SPEECH, in_chunks, Range="bytes=9-") == (200, self.server.speak("Hi"))
        )

    def test_a_bad_request_is_refused_without_waiting_for_the_rest(self):
        head = f"POST {SPEECH} HTTP/1.1\r\nContent-Type: application/json\r\n".encode()
        for request, status in (
            (head + b"Content-Length: 99999999999999999999999\r\n\r\n", b"413"),
            (head + b"\r\n", b"411"),
            (head + (b"X: " + b"a" * 4000 + b"\r\n") * 10, b"400"),
            (b"hello\r\n", b"400"),
        ):
            answer = self.server.raw(request)
            self.assertEqual(answer.split()[1], status)
            self.assertIn(b'"error"', answer)

    def test_another_site_cannot_drive_it(self):
        request, here = {"input": "Hi"}, f"localhost:{self.server.port}"
        for origin in ("http://site.example", "null", "http://localhost:1"):
            self.assertEqual(
                self.refused(403, request, Host=here, Origin=origin)["code"], "origin_not_allowed"
            )
        for host in ("site.example", "127.0.0.1.site.example"):
            self.assertIn(
                "--allow-host", self.refused(403, request, Host=host, Origin=f"http://{host}")["message"]
            )
            self.refused(403, None, method="GET", path="/v1/models", Host=host)
        self.refused(415, request, Content_Type="text/plain")
        self.assertEqual(self.server.ask("POST", SPEECH, request, Host=here, Origin=f"http://{here}")[0], 200)

        inner = b"GET /health HTTP/1.1\r\n\r\n"
        outer = f"POST {SPEECH} HTTP/1.1\r\nOrigin: null\r\nContent-Length: {len(inner)}\r\n\r\n".encode()
        self.assertNotIn(b"200 OK", self.server.raw(outer + inner))

    def test_a_key_and_a_name_can_be_set(self):
        server = self.another_server(
            "--allow-host", "Voice.example", environment={"TACODCA_API_KEY": "sesame"}
        )
        for wrong in ("", "Bearer ", "Bearer sesam", "Bearer sesamesesame", "Basic sesame"):
            self.refused(401, {"input": "Hi"}, server, Authorization=wrong)
        self.refused(401, None, server, "GET", "/v1/audio/voices")
        self.assertEqual(server.get("/health")["sentences"], 0)
        for host in ("voice.example", "127.0.0.1"):
            headers = {"Authorization": "bearer sesame", "Host": host, "Origin": "https://voice.example"}
            self.assertEqual(server.ask("POST", SPEECH, {"input": "Hi"}, **headers)[0], 200)

    def test_headers_are_compared_as_they_were_sent(self):
        server = self.another_server("--api-key", "k9%41b")
        self.assertEqual(server.ask("GET", "/v1/audio/voices", Authorization="Bearer k9%41b")[0], 200)
        for wrong in ("Bearer k9%2541b", "Bearer k9Ab", "Bearer%20k9%41b"):
            self.refused(401, None, server, "GET", "/v1/audio/voices", Authorization=wrong)
        self.refused(403, {"input": "Hi"}, Host="local%68ost")
        self.refused(415, {"input": "Hi"}, Content_Type="application%2Fjson")

    def test_a_client_that_leaves_frees_its_work(self):
        before = self.server.get("/health")["sentences"]
        with self.server.open("POST", SPEECH, {"input": LONG, "response_format": "wav"}) as response:
            response.read(100)
            self.server.speak("Hi")
            self.assertEqual(self.server.get("/health")["requests"], 1)
        self.server.wait_until_idle()
        self.assertLess(self.server.get("/health")["sentences"] - before, 100)

    def test_requests_past_the_limit_are_refused(self):
        server = self.another_server("--max-requests", 1)
        with server.open("POST", SPEECH, {"input": LONG, "response_format": "wav"}):
            self.assertIn("--max-requests", self.refused(429, {"input": "Hi"}, server)["message"])
        server.wait_until_idle()
        self.assertTrue(server.speak("Hi") == self.server.speak("Hi"))

    def test_connections_past_the_limit_are_refused(self):
        # A new server, since a connection that has just closed may still count.
        server = self.another_server("--max-connections", 8)
        idle = [socket.create_connection(("127.0.0.1", server.port), PATIENCE) for _ in range(9)]
        self.assertEqual(server.ask("GET", "/health")[0], 503)
        self.assertIn(b"--max-connections", idle[-1].recv(1000))
        for connection in idle:
            connection.close()
        wait_until(lambda: server.ask("GET", "/health")[0] == 200, server.process)

    def test_sigterm_finishes_what_is_being_spoken(self):
        server, text = self.another_server(), TEXT * 8

        def is_closed():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", server.port)) != 0

        with server.wyoming() as idle, server.wyoming() as writer:
            writer.send("synthesize-start")
            writer.send("synthesize-chunk", text="Good morning. The gate ")
            self.assertEqual(writer.read()[0], "audio-start")
            with server.open("POST", SPEECH, {"input": text, "response_format": "wav"}) as response:
                server.process.send_signal(signal.SIGTERM)
                wait_until(is_closed, server.process)
                self.assertEqual(idle.file.read(), b"")
                writer.send("synthesize-chunk", text="is open.")
                writer.send("synthesize-stop")
                self.assertTrue(writer.until("synthesize-stopped")[1] == self.server.pcm())
                self.assertTrue(response.read() == self.server.speak(text))
        self.assertEqual(server.process.wait(PATIENCE), 0)

    def stopping_with_a_busy_client(self):
        server = self.another_server()
        writer = server.wyoming()
        self.addCleanup(writer.__exit__)
        writer.send("synthesize-start")
        writer.send("synthesize-chunk", text="The ")
        writer.send("ping")
        writer.until("pong")
        with server.wyoming() as idle:
            idle.send("ping")
            idle.until("pong")
            server.process.send_signal(signal.SIGTERM)
            self.assertEqual(idle.file.read(), b"")
        return server.process, writer

    def test_shutdown_has_a_deadline(self):
        process, writer = self.stopping_with_a_busy_client()
        began = time.monotonic()
        with contextlib.suppress(OSError):
            while process.poll() is None and time.monotonic() - began < PATIENCE:
                writer.send("synthesize-chunk", text="a")
                time.sleep(0.2)
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertTrue(15 < time.monotonic() - began < 30)

    def test_a_second_signal_ends_it_at_once(self):
        for second in (signal.SIGTERM, signal.SIGINT):
            process, _ = self.stopping_with_a_busy_client()
            process.send_signal(second)
            self.assertEqual(process.wait(10), 128 + second)

    def test_a_key_keeps_wyoming_shut_unless_that_is_asked_for(self):
        words = command("serve", self.solo, "--port", 0, "--wyoming-port", 0)
        self.assertIn("--wyoming-without-key", self.refusal([*words, "--api-key", "sesame"]))
        self.assertIn("--wyoming-without-key", self.refusal(words, env={"TACODCA_API_KEY": "sesame"}))

    def test_it_listens_on_loopback_and_says_why_it_cannot_start(self):
        self.assertEqual(self.server.url, f"http://127.0.0.1:{self.server.port}")
        for words, remedy in (
            (["--port", self.server.port], "choose another --port"),
            ([self.solo], 'two voices would be named "solo"'),
            (["--api-key", ""], "not empty"),
        ):
            self.assertIn(remedy, self.refusal(command("serve", self.solo, *words)))
