"""A running `tacodca serve`, with two barely trained voices, and the plainest of clients for it."""

import array
import http.client
import json
import os
import socket
import subprocess

from support.program import ROOT, ProgramTest, command, wait_until

RATE = 16000
VOCODER = ROOT / "tests" / "cli" / "stored" / "source-filter1" / "vocoder.safetensors"
SPEECH = "/v1/audio/speech"
TEXT = "Good morning. The gate is open."
LONG = "The gate by the river is open. " * 300
PATIENCE = 120
RECIPE = """\
data = {{ path = "tones", held_out = 2, columns = ["id", "speaker", "text"], speakers = {speakers} }}
audio = {{ preset = "speecht5", trim = false }}
text = {{ input = "characters", language = "{language}" }}
model = {{ size = "tiny", multi_speaker = {multi_speaker} }}
train = {{ steps = 2, precision = "fp32", gradual = [[0, 3, 4]] }}
vocoder = {{ steps = 0 }}
"""


def samples(pcm):
    return array.array("h", pcm)


def largest_difference(first, second):
    assert len(first) == len(second), f"{len(first)} bytes against {len(second)}"
    return max(abs(a - b) for a, b in zip(samples(first), samples(second)))


def server_sent(body):
    return [json.loads(event.removeprefix(b"data: ")) for event in body.split(b"\n\n")[:-1]]


class Wyoming:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.file = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.file.close()
        self.socket.close()

    def send(self, kind, **data):
        self.socket.sendall(json.dumps({"type": kind, "data": data}).encode() + b"\n")

    def read(self):
        """The type, the data and the payload."""
        header = json.loads(self.file.readline())
        data = json.loads(self.file.read(header.get("data_length", 0)) or "{}")
        return header["type"], data, self.file.read(header.get("payload_length", 0))

    def until(self, last):
        """The types but those of chunks, the sound, and the errors' text."""
        kinds, sound, errors = [], b"", ""
        while last not in kinds:
            kind, data, payload = self.read()
            kinds += [kind] * (kind != "audio-chunk")
            sound += payload
            errors += data["text"] if kind == "error" else ""
        return kinds, sound, errors


class Server:
    def __init__(self, *words, environment=None):
        words = command("serve", *words, "--port", 0, "--wyoming-port", 0, "--wyoming-without-key", "--json")
        words[words.index("--threads") + 1] = "2"
        inherited = {name: value for name, value in os.environ.items() if name != "TACODCA_API_KEY"}
        self.process = subprocess.Popen(
            words, stdout=subprocess.PIPE, env={**inherited, **(environment or {})}
        )
        self.ready = json.loads(self.process.stdout.readline())
        assert "error" not in self.ready, self.ready
        self.port, self.url = self.ready["port"], self.ready["url"]

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def open(self, method, path, body=None, **headers):
        """The response, unread. An underscore in a header's name is a hyphen."""
        headers = {"Content_Type": "application/json", **headers}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(
            method, path, body, {name.replace("_", "-"): value for name, value in headers.items()}
        )
        return connection.getresponse()

    def ask(self, *request, **headers):
        with self.open(*request, **headers) as response:
            return response.status, response.read()

    def get(self, path):
        status, body = self.ask("GET", path)
        assert status == 200, body
        return json.loads(body)

    def speak(self, text=TEXT, **fields):
        status, body = self.ask("POST", SPEECH, {"input": text, "response_format": "wav", **fields})
        assert status == 200, body
        return body

    def pcm(self, text=TEXT, **fields):
        """At the voice's own rate."""
        return self.speak(text, **fields)[44:]

    def raw(self, request):
        """All that comes back for these bytes."""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(request)
            with connection.makefile("rb") as answer:
                return answer.read()

    def wyoming(self):
        return Wyoming(self.ready["wyoming_port"])

    def wait_until_idle(self):
        wait_until(lambda: not any(map(self.get("/health").get, ("requests", "decoding"))), self.process)


class ServerTest(ProgramTest):
    """`server` has "solo", from a file, and "duo", from a run folder, whose speakers are ann and bo."""

    clips = 8

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        words = ["the quick brown fox,", "jumps over a lazy dog.", "Is it so? Yes!", "a b c"]
        rows = [
            f"clip{n}|{('ann', 'bo')[n // 4]}|{words[n % 4]} {'ah ' * (n // 4)}\n" for n in range(cls.clips)
        ]
        (cls.folder / "tones" / "metadata.csv").write_text("".join(rows))
        for name, language, speakers in (("one", "en", ["*"]), ("duo", "de", ["ann", "bo"])):
            apart = json.dumps(len(speakers) > 1)
            cls.recipe.write_text(RECIPE.format(language=language, speakers=speakers, multi_speaker=apart))
            cls.call(command("train", cls.recipe, "--out", cls.folder / name))
        cls.solo, cls.duo = cls.folder / "solo.safetensors", cls.folder / "duo"
        (cls.folder / "one" / "best.safetensors").rename(cls.solo)
        cls.server = Server(cls.solo, f"{cls.duo}/", "--vocoder", VOCODER)
        cls.addClassCleanup(cls.server.close)

    def another_server(self, *words, **options):
        server = Server(self.solo, "--vocoder", VOCODER, *words, **options)
        self.addCleanup(server.close)
        return server
