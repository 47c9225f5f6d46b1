"""Has tacodca speak, or pass recordings through a vocoder."""

from __future__ import annotations

import json
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[3]


class Clip(NamedTuple):
    sound: Path
    text: str


def read_corpus(corpus: Path) -> dict[str, Clip]:
    """In the LJSpeech layout."""
    metadata = corpus / "metadata.csv"
    if not metadata.is_file():
        sys.exit(f"error: {metadata} is not there; give a corpus in the LJSpeech layout")
    rows = [
        [cell.strip() for cell in line.strip().rstrip("|").split("|")]
        for line in metadata.read_text("utf-8-sig").splitlines()
    ]
    return {
        row[0]: Clip(corpus / "wavs" / f"{row[0].removesuffix('.wav')}.wav", row[-1])
        for row in rows
        if len(row) > 1
    }


class Speaker(NamedTuple):
    model: Path
    """A voice file or a checkpoint."""
    program: Path = ROOT / "build" / "tacodca"
    threads: int = 1
    vocoder: str = "griffin-lim"
    speaker: str = ""

    def call(self, *words: object, text: str = "") -> Any:
        command = [str(word) for word in (self.program, *words, "--json", "--threads", self.threads)]
        result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if result.returncode not in (0, 3):
            sys.exit(result.stderr.strip())
        return json.loads(result.stdout)

    def metadata(self) -> Any:
        with self.model.open("rb") as file:
            return json.loads(file.read(struct.unpack("<Q", file.read(8))[0]))["__metadata__"]

    def choices(self) -> list[str]:
        return ["--vocoder", self.vocoder, *(["--speaker", self.speaker] if self.speaker else [])]

    def speak(self, texts: list[str], out: Path, *options: object) -> tuple[list[Path], list[Any]]:
        """Each text's sound, and what `synth` says of it."""
        options = ("--each-line", out, "--force", "--drop-unknown", *self.choices(), *options)
        result = self.call("synth", self.model, *options, text="\n".join(texts))
        if len(result["lines"]) != len(texts):
            sys.exit("error: a text has nothing that this voice can say; take it out")
        return [out / f"{line['line']:06}.wav" for line in result["lines"]], result["lines"]

    def resynthesize(self, sounds: list[Path], out: Path) -> list[Path]:
        """Through the voice's mels and the vocoder: the best that the voice could do."""
        recipe = json.loads(self.metadata()["recipe"])
        settings = [
            f"--set={key}={json.dumps(value)}" for key, value in recipe.items() if key.startswith("audio.")
        ]
        results = [out / f"{index:06}.wav" for index in range(len(sounds))]
        for sound, result in zip(sounds, results):
            self.call("mel", sound, "--resynth", result, "--vocoder", self.vocoder, *settings)
        return results
