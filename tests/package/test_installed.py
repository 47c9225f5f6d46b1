"""Programs written against a release build against the installed package, and run. ctest names the build."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STORED = HERE.parent / "cli/stored/version1"
BUILD = Path(os.environ.get("TACODCA_BUILD", ROOT / "build"))


def setting(name):
    found = re.search(f"^{name}:[A-Z]+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


class Installed(unittest.TestCase):
    def call(self, *words):
        result = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_the_released_examples_and_every_public_declaration(self):
        scratch = tempfile.TemporaryDirectory(prefix="tacodca-")
        self.addCleanup(scratch.cleanup)
        self.folder, cmake = Path(scratch.name), setting("CMAKE_COMMAND")
        package, consumer = self.folder / "package", self.folder / "consumer"
        self.call(cmake, "--install", BUILD, "--prefix", package, "--component", "library")
        same = ("CXX_COMPILER", "CXX_FLAGS", "EXE_LINKER_FLAGS", "BUILD_RPATH", "MAKE_PROGRAM")
        options = [f"-DCMAKE_{name}={setting(f'CMAKE_{name}')}" for name in same]
        options += ["-G", setting("CMAKE_GENERATOR")]
        self.call(
            cmake,
            "-S",
            HERE,
            "-B",
            consumer,
            f"-DCMAKE_PREFIX_PATH={package};{setting('CMAKE_PREFIX_PATH')}",
            *options,
        )
        self.call(cmake, "--build", consumer, "--parallel", "1")

        self.call(consumer / "declarations", STORED / "voice.safetensors", STORED / "vocoder.safetensors")
        self.call(consumer / "released/speak", STORED / "voice.safetensors", "pau a b pau", "said.wav")
        self.assertEqual((self.folder / "said.wav").read_bytes()[:4], b"RIFF")
        self.call(consumer / "released/own_model")

        commands = json.loads((consumer / "compile_commands.json").read_text())
        ours = {word for entry in commands for word in entry["command"].split() if f"{package}/" in word}
        voices = rf"-DTACODCA_INSTALLED_VOICES=\"{package}/share/tacodca/voices\""
        self.assertEqual(ours, {str(package / "include"), voices})
        headers = {path.relative_to(package / "include").as_posix() for path in package.rglob("*.h")}
        self.assertEqual(
            headers, {f"tacodca/{name}.h" for name in ("amp", "attention", "audio", "synth", "text")}
        )

    def test_the_manual_names_every_public_type(self):
        manual = (ROOT / "docs/library.md").read_text()
        for header in (ROOT / "src/tacodca").iterdir():
            for name in re.findall(
                r"^(?:struct|class|enum class) (\w+) \{", header.read_text(), re.MULTILINE
            ):
                self.assertRegex(manual, rf"`(\w+::)?{name}\b", header.name)
