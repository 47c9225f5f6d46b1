"""The panel of strangers: people whom the base voice never heard, as corpora in the LJSpeech layout."""

from __future__ import annotations

import importlib
import random
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from quality.speech import ROOT, Clip, read_corpus

REFERENCE_CLIPS = 20


class Stranger(NamedTuple):
    source: str
    """"librispeech", "speechocean", "kerstin" or "asterisk"."""
    speaker: str
    minutes: float
    damage: str = ""
    """"noise", "rumble", "shuffled", or "letters" to do without espeak-ng."""
    language: str = "en"

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.source, self.speaker, f"{self.minutes:g}", self.damage)))


QUICKSTART = Stranger("asterisk", "en", 24)
# The defaults were chosen on the first half. The manual reports the second.
PANEL = {
    "tuning": [
        *(Stranger("librispeech", reader, minutes) for reader in ("7367", "2416") for minutes in (3, 10)),
        Stranger("librispeech", "7367", 3, "noise"),
        Stranger("librispeech", "7367", 3, "rumble"),
        Stranger("speechocean", "1109", 2),
        Stranger("asterisk", "it", 10, language="it"),
    ],
    "report": [
        *(
            Stranger("librispeech", reader, minutes)
            for minutes in (3, 10)
            for reader in ("19", "163", "460", "8629")
        ),
        Stranger("librispeech", "8629", 3, "noise"),
        Stranger("librispeech", "8629", 3, "rumble"),
        *(Stranger("speechocean", speaker, 2) for speaker in ("1027", "1037", "1039")),
        QUICKSTART,
        Stranger("kerstin", "", 10, language="de"),
        Stranger("kerstin", "", 10, "letters", language="de"),
        Stranger("asterisk", "fr", 10, "letters", language="fr"),
        Stranger("librispeech", "8629", 3, "shuffled"),
    ],
}


def table_rows(files: list[Path], separator: str | None) -> list[list[str]]:
    return [line.split(separator, 1) for file in files for line in file.read_text("utf-8").splitlines()]


def recordings_of(stranger: Stranger, sources: dict[str, Path]) -> list[Clip]:
    if stranger.source == "asterisk":
        corpus = ROOT / "corpora" / f"asterisk-{stranger.speaker}"
        script = ROOT / "scripts" / "corpus" / "asterisk.py"
        subprocess.run([script, corpus, "--language", stranger.speaker], check=True, capture_output=True)
        clips = list(read_corpus(corpus).values())
        random.Random(1).shuffle(clips)  # They are sorted by kind.
        return clips
    folder = sources[stranger.source]
    if stranger.source == "librispeech":
        return [
            Clip(file.with_name(f"{name}.flac"), text)
            for file in sorted(folder.glob(f"{stranger.speaker}/*/*.trans.txt"))
            for name, text in table_rows([file], None)
        ]
    if stranger.source == "speechocean":
        rows = table_rows(sorted(folder.glob("t*/text")), None)
        clips = [
            Clip(folder / "WAVE" / f"SPEAKER{stranger.speaker}" / f"{name}.WAV", text) for name, text in rows
        ]
    else:
        rows = table_rows([folder / "verified" / "metadata.csv"], "|")
        clips = [Clip(folder / "verified" / f"{Path(name).stem}.flac", text) for name, text in rows]
    return [clip for clip in clips if clip.sound.is_file()]


def damaged(samples: Any, rate: int, damage: str, seed: int) -> Any:
    """With hum and pink noise, each 18 dB under the speech; or amid a second of room tone and rumble."""
    numpy = importlib.import_module("numpy")
    chance, level = numpy.random.default_rng(seed), samples.std()

    def noise(gains: Any, decibels: float) -> Any:
        hz = numpy.fft.rfftfreq(len(samples), 1 / rate).clip(20)
        shaped = numpy.fft.irfft(numpy.fft.rfft(chance.normal(size=len(samples))) * gains(hz), len(samples))
        return shaped * level * 10 ** (decibels / 20) / shaped.std()

    if damage == "noise":
        phases = 2 * numpy.pi * 50 * (numpy.arange(len(samples)) / rate + chance.random())
        hum = sum(numpy.sin(harmonic * phases) / harmonic for harmonic in (1, 2, 3, 5))
        return samples + noise(lambda hz: hz**-0.5, -18) + hum * level * 10 ** (-18 / 20) / hum.std()
    if damage == "rumble":
        samples = numpy.pad(samples, rate)
        swell = 1 + 0.6 * numpy.sin(
            2 * numpy.pi * (0.7 * numpy.arange(len(samples)) / rate + chance.random())
        )
        return (
            samples
            + swell * noise(lambda hz: 1 / (1 + (hz / 50) ** 6), -10)
            + noise(lambda hz: hz**-0.5, -40)
        )
    return samples


def make_corpus(stranger: Stranger, sources: dict[str, Path], corpus: Path) -> tuple[list[Clip], list[Clip]]:
    """Returns undamaged clips that show who the speaker is, and those that the corpus lacks."""
    soundfile = importlib.import_module("soundfile")
    clips = recordings_of(stranger, sources)
    (corpus / "wavs").mkdir(parents=True, exist_ok=True)
    texts: list[str] = []
    seconds = 0.0
    for clip in clips:
        samples, rate = soundfile.read(clip.sound)
        seconds += len(samples) / rate
        if seconds > 60 * stranger.minutes:
            break
        sound = damaged(samples, rate, stranger.damage, len(texts))
        soundfile.write(corpus / "wavs" / f"{len(texts):04}.wav", sound / max(1, abs(sound).max()), rate)
        texts.append(clip.text)
    if stranger.damage == "shuffled":
        texts = texts[1:] + texts[:1]
    (corpus / "metadata.csv").write_text(
        "".join(f"{row:04}|{text}\n" for row, text in enumerate(texts)), "utf-8"
    )
    return clips[:: max(1, len(clips) // REFERENCE_CLIPS)][:REFERENCE_CLIPS], clips[len(texts) :]
