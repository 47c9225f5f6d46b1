"""Runs the built program as a user does. ctest names it in $TACODCA."""

import json
import os
import shutil
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support import tones

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TACODCA", str(ROOT / "build" / "tacodca"))


DEVICE = ["--device", os.environ["TACODCA_DEVICE"]] if "TACODCA_DEVICE" in os.environ else []


def command(*words, **settings):
    """Keyword arguments are keys of [train]."""
    overrides = [word for key, value in settings.items() for word in ("--set", f"train.{key}={value}")]
    return [PROGRAM, *map(str, words), *overrides, "--threads", "1", *DEVICE]


def read_lines(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in path.read_text().splitlines()]


def tensors(path):
    """The bytes of each tensor of a safetensors file, by name."""
    data = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    header = json.loads(data[8:start])
    del header["__metadata__"]
    return {name: data[start:][slice(*entry["data_offsets"])] for name, entry in header.items()}


def checkpoints(run):
    return sorted((run / "checkpoints").glob("*.safetensors"))


def steps_logged(run):
    log = run / "metrics.jsonl"
    return log.read_bytes().count(b"\n") if log.exists() else 0


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, "the program ended early"
        assert time.monotonic() < deadline, "the program makes no progress"
        time.sleep(0.002)


class ProgramTest(unittest.TestCase):
    """Each class has a folder with a corpus and its recipe; each test has a `run` folder of its own in it."""

    clips = 24
    held_out = 4

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="tacodca-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.recipe = tones.make_corpus(cls.folder / "tones", cls.clips, held_out=cls.held_out)

    def setUp(self):
        self.out = self.folder / self.id().rpartition(".")[2]

    @classmethod
    def call(cls, words, status=0, **options):
        environment = {**os.environ, "XDG_CACHE_HOME": str(cls.folder / "cache"), **options.pop("env", {})}
        result = subprocess.run(
            words, capture_output=True, text=True, env=environment, timeout=1800, **options
        )
        allowed = status if isinstance(status, tuple) else (status,)
        assert result.returncode in allowed, f"status {result.returncode}\n{result.stderr}\n{result.stdout}"
        return result

    @classmethod
    def json(cls, *words, status=0, **settings):
        return json.loads(cls.call(command(*words, "--json", **settings), status).stdout)

    def training(self, *words, out=None, **settings):
        return command("train", self.recipe, "--out", out or self.out, *words, **settings)

    def start(self, words):
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def refusal(self, words, **options):
        """The one line that bad input gets."""
        errors = [
            line for line in self.call(words, 2, **options).stderr.splitlines() if line.startswith("error: ")
        ]
        self.assertEqual(len(errors), 1)
        return errors[0]

    def assert_same_run(self, first, second):
        self.assertEqual(checkpoints(first)[-1].name, checkpoints(second)[-1].name)
        self.assertTrue(
            tensors(checkpoints(first)[-1]) == tensors(checkpoints(second)[-1]), "the weights differ"
        )
        self.assertEqual(read_lines(first / "metrics.jsonl"), read_lines(second / "metrics.jsonl"))
