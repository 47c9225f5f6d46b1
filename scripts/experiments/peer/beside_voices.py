"""Text to sound with builtin:en, beside Piper and hibari. A timer's "frames" are seconds of speech here."""

from __future__ import annotations

import http.client
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

from peer.timers import PEERS, ROOT, PeerTimer, Timer, Words

BYTES_PER_SECOND = 2 * 22050
SENTENCE = "After the rain had stopped, we walked down to the harbor and watched the boats come in."


class PipeTimer(Timer):
    """From the start of a program that writes raw sound, to its first or its last byte."""

    def __init__(self, command: Words, text: str, to_first_byte: bool = False) -> None:
        super().__init__(command)
        self.text, self.to_first_byte = text, to_first_byte

    def measure(self) -> dict[str, Any]:
        start, pipe = time.perf_counter(), subprocess.PIPE
        with subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
            assert process.stdin and process.stdout
            with process.stdin:
                process.stdin.write(self.text.encode())
            sound = process.stdout.read(2)
            first = time.perf_counter()
            sound += process.stdout.read()
            last = time.perf_counter()
        if process.returncode != 0 or not sound:
            raise RuntimeError(f"no sound came from {' '.join(self.command)}")
        if self.to_first_byte:
            return {"seconds": [first - start], "frames": 1}
        return {"seconds": [last - start], "frames": len(sound) / BYTES_PER_SECOND}


class ServerTimer(Timer):
    """One sentence from a `tacodca serve` that is kept alive, as the peer's worker is."""

    server: subprocess.Popen[bytes] | None = None

    def speak(self) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        body = json.dumps({"input": SENTENCE, "response_format": "wav"})
        connection.request("POST", "/v1/audio/speech", body, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            if response.status != 200:
                raise RuntimeError(response.read().decode())
            return response.read()

    def measure(self) -> dict[str, Any]:
        if not self.server:
            self.server = subprocess.Popen(self.command, stdout=subprocess.PIPE)
            assert self.server.stdout
            self.port = json.loads(self.server.stdout.readline())["port"]
            self.speak()
        start = time.perf_counter()
        sound = self.speak()
        return {"seconds": [time.perf_counter() - start], "frames": len(sound) / BYTES_PER_SECOND}

    def close(self) -> None:
        if self.server:
            self.server.terminate()
            self.server.communicate()


def make_timers(program: Path, threads: int) -> dict[str, Timer]:
    document = (ROOT / "recipes" / "everyday-sentences.txt").read_text("utf-8")
    question = "from peer import piper_voices; print(piper_voices.download('ljspeech'))"
    python = PEERS / "bin" / "python"
    model = subprocess.check_output([python, "-B", "-c", question], cwd=Path(__file__).parents[1], text=True)
    ours: Words = ["builtin:en", "--threads", threads]
    synth: Words = [program, "synth", *ours, "--stream"]

    one_core: Words = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    serve_alone: Words = [*one_core, program, "serve", "builtin:en", "--threads", 1, "--port", 0, "--json"]

    def peer(work: str, text: str, count: int) -> Timer:
        return PeerTimer(["--work", work, "--threads", count, "--text", text])

    return {
        "sentence": ServerTimer([program, "serve", *ours, "--port", 0, "--json"]),
        "piper sentence": peer("piper", SENTENCE, threads),
        "document": PipeTimer([program, "synth", *ours, "-o", "-"], document),
        "piper document": peer("piper", document, threads),
        "first sound": PipeTimer(synth, SENTENCE, to_first_byte=True),
        "piper first sound": PipeTimer(
            [python, "-m", "piper", "--model", model.strip(), "--output-raw"], SENTENCE, to_first_byte=True
        ),
        "lone sentence": ServerTimer(serve_alone),
        "hibari lone sentence": peer("hibari", SENTENCE, 1),
        "lone document": PipeTimer(
            [*one_core, program, "synth", "builtin:en", "--threads", 1, "-o", "-"], 7 * document
        ),
        "hibari lone document": peer("hibari", 7 * document, 1),
    }


def print_table(timers: dict[str, Timer]) -> None:
    print("| Text to sound | `builtin:en` | Piper | Times as fast |\n" + "| --- " * 4 + "|")
    for work, name in (
        ("A sentence, both loaded", "sentence"),
        ("70 sentences, with our start-up and not Piper's", "document"),
        ("From start-up to the first sound", "first sound"),
    ):
        ours, piper = timers[name], timers[f"piper {name}"]
        print(f"| {work} | {ours} | {piper} | {ours.rate / piper.rate:.1f} |")
    print("\n| The same words, on one core | `builtin:en` | hibari | Times as fast |\n" + "| --- " * 4 + "|")
    for work, name in (
        ("A sentence, both loaded", "lone sentence"),
        ("490 sentences, with our start-up and not hibari's", "lone document"),
    ):
        ours, hibari = timers[name], timers[f"hibari {name}"]
        print(f"| {work} | {ours} | {hibari} | {hibari.seconds / ours.seconds:.1f} |")
