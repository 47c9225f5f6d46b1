"""The official `openai` and `wyoming` clients, unchanged. They are installed in .cache/serve-clients."""

import asyncio
import base64
import subprocess
import sys
import unittest
from pathlib import Path

from serve.serving import LONG, PATIENCE, RATE, TEXT, ServerTest, server_sent
from support.program import ROOT

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
CLIENTS = ROOT / ".cache" / "serve-clients"


def setUpModule():
    if sys.version_info < (3, 10):
        raise unittest.SkipTest("the official clients are not run: they need Python 3.10")
    stamp, wanted = CLIENTS / ".made-from", f"{sys.version}\n{REQUIREMENTS.read_text()}"
    if not stamp.exists() or stamp.read_text() != wanted:
        pip = [
            CLIENTS / "bin" / "python",
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-compile",
            "-r",
            REQUIREMENTS,
        ]
        for words in ([sys.executable, "-m", "venv", "--clear", CLIENTS], pip):
            subprocess.run(words, check=True)
        stamp.write_text(wanted)
    # Not from `site`, which on Debian names dist-packages.
    sys.path[:0] = map(str, CLIENTS.glob("lib/python*/site-packages"))


class OfficialClients(ServerTest):
    def openai(self, server, key="unused"):
        import openai

        http = openai.DefaultHttpxClient(
            trust_env=False
        )  # A proxy in the environment must not get the requests.
        client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0, http_client=http)
        self.addCleanup(client.close)
        return client

    def wyoming(self, events, last):
        """What comes back for these events, up to the type `last`."""
        from wyoming.client import AsyncTcpClient

        async def exchange():
            async with AsyncTcpClient("127.0.0.1", self.server.ready["wyoming_port"]) as client:
                for event in events:
                    await client.write_event(event.event())
                answers = [await client.read_event()]
                while answers[-1].type != last:
                    answers.append(await client.read_event())
                return answers

        return asyncio.run(asyncio.wait_for(exchange(), PATIENCE))

    def assert_is_the_sound(self, events, voice):
        from wyoming.audio import AudioChunk, AudioStart, AudioStop

        start, chunks = AudioStart.from_event(events[0]), [AudioChunk.from_event(e) for e in events[1:-1]]
        self.assertEqual(
            {(part.rate, part.width, part.channels) for part in (start, *chunks)}, {(RATE, 2, 1)}
        )
        self.assertTrue(b"".join(chunk.audio for chunk in chunks) == self.server.pcm(voice=voice))
        self.assertTrue(AudioStop.is_type(events[-1].type))

    def test_openai_speaks_and_lists(self):
        client = self.openai(self.server)
        speech = client.audio.speech.create(model="tts-1", voice="alloy", input=TEXT, instructions="Be calm.")
        self.assertEqual(speech.response.headers["Content-Type"], "audio/mpeg")
        self.assertTrue(speech.content == self.server.speak(response_format="mp3"))
        speech = client.audio.speech.create(
            model="duo", voice={"id": "bo"}, input=TEXT, response_format="pcm", speed=2
        )
        self.assertTrue(speech.content == self.server.speak(voice="duo/bo", response_format="pcm", speed=2))
        self.assertEqual([model.id for model in client.models.list()], ["solo", "duo"])
        self.assertEqual(client.models.retrieve("duo").object, "model")

    def test_openai_streams(self):
        create = self.openai(self.server).audio.speech.with_streaming_response.create
        with create(model="solo", voice="solo", input=LONG, response_format="wav") as speech:
            sound = speech.iter_bytes(100)
            self.assertTrue(next(sound).startswith(b"RIFF"))
            self.assertEqual(self.server.get("/health")["requests"], 1)
        with create(
            model="solo", voice="solo", input=TEXT, response_format="wav", stream_format="sse"
        ) as speech:
            *deltas, done = server_sent(speech.read())
        self.assertTrue(b"".join(base64.b64decode(delta["audio"]) for delta in deltas) == self.server.speak())
        self.assertEqual(done["type"], "speech.audio.done")

    def test_openai_raises_its_own_errors(self):
        import openai

        server = self.another_server("--api-key", "sesame")
        with self.assertRaises(openai.AuthenticationError):
            self.openai(server, "barley").models.list()
        with self.assertRaises(openai.BadRequestError) as caught:
            self.openai(server, "sesame").audio.speech.create(
                model="tts-1", voice="alloy", input=TEXT, speed=9
            )
        self.assertEqual((caught.exception.param, caught.exception.type), ("speed", "invalid_request_error"))

    def test_wyoming_describes_and_speaks(self):
        from wyoming.info import Describe, Info
        from wyoming.tts import Synthesize, SynthesizeVoice

        (program,) = Info.from_event(self.wyoming([Describe()], "info")[0]).tts
        self.assertTrue(program.installed and program.supports_synthesize_streaming)
        self.assertEqual(
            [
                (voice.name, voice.languages, [s.name for s in voice.speakers or []])
                for voice in program.voices
            ],
            [
                ("solo", ["en"], []),
                ("duo", ["de"], ["ann", "bo"]),
                ("duo/ann", ["de"], []),
                ("duo/bo", ["de"], []),
            ],
        )
        request = Synthesize(TEXT, SynthesizeVoice("duo", speaker="bo"))
        self.assert_is_the_sound(self.wyoming([request], "audio-stop"), "duo/bo")

    def test_wyoming_takes_ssml(self):
        from wyoming.tts import Synthesize, SynthesizeTextFormat

        request = Synthesize(f"<speak>{TEXT}</speak>", text_format=SynthesizeTextFormat.SSML)
        self.assert_is_the_sound(self.wyoming([request], "audio-stop"), "solo")

    def test_wyoming_streams_text_and_it_is_spoken_once(self):
        from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop

        chunks = [SynthesizeChunk(TEXT[first : first + 3]) for first in range(0, len(TEXT), 3)]
        events = self.wyoming(
            [SynthesizeStart(), *chunks, Synthesize(TEXT), SynthesizeStop()], "synthesize-stopped"
        )
        self.assert_is_the_sound(events[:-1], "solo")
