"""A running `tacodca record`, and synthetic speech from flite to give it."""

import array
import functools
import http.client
import io
import itertools
import json
import os
import random
import subprocess
import tempfile
import urllib.parse
import wave

from support.program import command

RATE = 16000
SEEDS = itertools.count()
# Enough to pass through both stages of training.
BRIEFLY = ["--set", "train.steps=8", "--set", "vocoder.steps=4", "--set", "train.rehearsal=0"]


@functools.cache
def spoken(text):
    """The samples, without the silence that flite puts around them."""
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["flite", "-voice", "rms", "-t", text, "-o", file.name], check=True)
        with wave.open(file.name) as sound:
            samples = array.array("h", sound.readframes(sound.getnframes()))
    loud = [index for index, sample in enumerate(samples) if abs(sample) > 200]
    return samples[loud[0] : loud[-1]]


def wav(samples=(), gain=1, noise=10, before=0.6, after=0.6):
    """The samples in a room with white noise of that amplitude. No two are the same."""
    samples = [0] * int(before * RATE) + list(samples) + [0] * int(after * RATE)
    chance = random.Random(next(SEEDS))
    mixed = (round(gain * sample + noise * (2 * chance.random() - 1)) for sample in samples)
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(array.array("h", (max(-32768, min(32767, sample)) for sample in mixed)))
    return data.getvalue()


def rows(folder):
    return [line.split("|") for line in (folder / "metadata.csv").read_text().splitlines()]


class Studio:
    def __init__(self, folder, *words, port=0):
        environment = {**os.environ, "XDG_CACHE_HOME": str(folder.parent / "cache")}
        words = command("record", folder, *words, "--port", port, "--json")
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, env=environment)
        ready = json.loads(self.process.stdout.readline())
        assert "error" not in ready, ready
        self.port, self.url = ready["port"], ready["url"]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def ask(self, path, body=None, method="POST", **headers):
        """The status and the body. An underscore in a header's name is a hyphen."""
        is_sound = isinstance(body, bytes)
        headers = {"Content_Type": "audio/wav" if is_sound else "application/json", **headers}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body if is_sound else json.dumps(body or {}), headers)
        with connection.getresponse() as response:
            return response.status, response.read()

    def json(self, path, body=None):
        status, answer = self.ask(path, body)
        assert status == 200, answer
        return json.loads(answer)

    def send(self, text, sound, **query):
        """The take that the server made of it."""
        state = self.json("/take?" + urllib.parse.urlencode({"text": text, **query}), sound)
        return next(take for take in state["takes"] if take["id"] == state["take"])
