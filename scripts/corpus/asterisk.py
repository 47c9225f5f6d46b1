#!/usr/bin/env python3
"""Make a corpus, in the LJSpeech layout, of the real telephone prompts in Debian's Asterisk packages."""

from __future__ import annotations

import argparse
import gzip
import re
import shutil
from pathlib import Path

import common

SPEAKERS = {
    "en": "Allison Smith, CC BY-SA 3.0",
    "es": "Allison Smith, CC BY-SA 3.0",
    "fr": "June Wallack, CC BY-SA 3.0",
    "it": "Carlo Flora, CC BY 3.0",
    "ru": "Maxim Topal (ivrvoice.ru), CC BY 3.0",
}
FILES_PER_FFMPEG = 64
NAMED_SIGN = re.compile(r"\[\W?\]")  # As in "dollar [$]".
# Tones, remarks and keypad signs: the text of such a row does not say exactly what is heard.
NOT_VERBATIM = re.compile(r"[][()<>*#|]")


def spoken_prompts(transcript: str) -> dict[str, str]:
    """Parses lines of `name: text`, and keeps the prompts that are plain speech."""
    readings: dict[str, set[str]] = {}
    for line in transcript.replace("\ufeff", "").splitlines():
        name, colon, text = line.partition(":")
        if colon and not line.startswith(";"):
            readings.setdefault(name.strip(), set()).add(" ".join(NAMED_SIGN.sub("", text).split()))
    return {
        name: text
        for name, (text, *other_readings) in readings.items()
        if not other_readings and re.search(r"\w", text) and not NOT_VERBATIM.search(text)
    }


def decode_g722(ffmpeg: str, jobs: list[tuple[Path, Path]]) -> None:
    """Many files to a process, because starting ffmpeg takes longer than decoding a prompt."""
    for first in range(0, len(jobs), FILES_PER_FFMPEG):
        inputs: list[str | Path] = []
        outputs: list[str | Path] = []
        for index, (source, target) in enumerate(jobs[first : first + FILES_PER_FFMPEG]):
            inputs += ["-f", "g722", "-i", source]
            outputs += ["-map", f"{index}:a", "-c:a", "pcm_s16le", "-bitexact", target]
        common.run([ffmpeg, "-loglevel", "error", *inputs, *outputs])


def fill(corpus: Path, scratch: Path, language: str) -> None:
    package = f"asterisk-core-sounds-{language}"
    ffmpeg = common.find_program("ffmpeg")
    if not ffmpeg:
        common.note("warning: no ffmpeg to decode the 16 kHz recordings; using the duller 8 kHz ones")
    codec = "g722" if ffmpeg else "wav"
    root = common.unpack_debian_packages([package, f"{package}-{codec}"], scratch)
    documents = root / "usr" / "share" / "doc" / package
    transcript = gzip.decompress(common.only_match(documents, "core-sounds-*.txt.gz").read_bytes())
    sounds = common.only_match(root, f"usr/share/asterisk/sounds/{language}_*_*")

    texts: dict[str, str] = {}
    jobs: list[tuple[Path, Path]] = []
    for prompt, text in sorted(spoken_prompts(transcript.decode("utf-8")).items()):
        source, name = sounds / f"{prompt}.{codec}", prompt.replace("/", "_")
        if source.is_file() and source.stat().st_size > 0 and name not in texts:
            texts[name] = text
            jobs.append((source, corpus / "wavs" / f"{name}.wav"))
    if not jobs:
        raise common.CorpusError(f"the package has changed: no transcript in {package} has a recording")
    if ffmpeg:
        decode_g722(ffmpeg, jobs)
    else:
        for source, target in jobs:
            shutil.copyfile(source, target)

    common.write_metadata(corpus, texts)
    credits = [
        f"Asterisk core sounds: {SPEAKERS[language]}.",
        f"From Debian's {package} and {package}-{codec}.",
        "Changes: stored as WAV and renamed; tones, silences and prompts with remarks are left out.",
        "The package's copyright file follows.\n",
        (documents / "copyright").read_text("utf-8"),
    ]
    common.write_lines(corpus / "CREDITS", credits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to make")
    parser.add_argument("--language", choices=SPEAKERS, default="en")
    args = parser.parse_args()
    recipe = f"asterisk.py --language {args.language}"
    common.make_corpus(args.out, recipe, lambda corpus, scratch: fill(corpus, scratch, args.language))


if __name__ == "__main__":
    common.run_script(main)
