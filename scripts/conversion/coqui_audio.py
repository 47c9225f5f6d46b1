"""Coqui's mel settings and normalisation, in tacodca's terms."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from conversion import pickles
from conversion.files import Array, ConversionError

DEFAULTS = {
    "sample_rate": 22050,
    "fft_size": 1024,
    "win_length": 1024,
    "hop_length": 256,
    "num_mels": 80,
    "mel_fmin": 0,
    "log_func": "np.log10",
    "spec_gain": 20,
    "signal_norm": True,
    "symmetric_norm": True,
    "max_norm": 4,
    "min_level_db": -100,
    "ref_level_db": 20,
    "do_amp_to_db_mel": True,
}


class Mels(NamedTuple):
    settings: dict[str, Any]
    """Keys of a recipe."""
    mean: Array
    deviation: Array
    """The log-mel is mean + deviation * what Coqui's models see."""


def read_statistics(named: str, config: Path, given: Path | None) -> tuple[Array, Array]:
    # The path in the configuration is usually one on the computer that trained the model.
    path = given or config.parent / named.replace("\\", "/").rpartition("/")[2]
    if not path.is_file():
        raise ConversionError(f"{config}: audio.stats_path: {path} is not there; name that file with --stats")
    statistics = pickles.read(path)
    return statistics["mel_mean"], statistics["mel_std"]


def mels_of(config: dict[str, Any], path: Path, statistics: Path | None) -> Mels:
    audio = {**DEFAULTS, **{key: value for key, value in config["audio"].items() if value is not None}}
    if audio.get("preemphasis") or not audio["do_amp_to_db_mel"]:
        raise ConversionError(
            f"{path}: audio.preemphasis and audio.do_amp_to_db_mel = false make mels that tacodca "
            "cannot; this model cannot be converted"
        )
    if config["audio"].get("hop_length", 0) is None:
        audio["win_length"] = int(audio["frame_length_ms"] / 1000 * audio["sample_rate"])
        audio["hop_length"] = int(audio["win_length"] * audio["frame_shift_ms"] / audio["frame_length_ms"])

    mean, deviation = np.zeros(audio["num_mels"]), np.ones(audio["num_mels"])
    if audio["signal_norm"] and audio.get("stats_path"):
        mean, deviation = read_statistics(audio["stats_path"], path, statistics)
    elif audio["signal_norm"]:
        # From min_level_db to 0, over ref_level_db, is spread from 0 or -max_norm to max_norm.
        span = -audio["min_level_db"] / (2 if audio["symmetric_norm"] else 1)
        mean, deviation = mean + audio["ref_level_db"] - span, deviation * span / audio["max_norm"]
    settings = {
        "audio.sample_rate": audio["sample_rate"],
        "audio.fft_size": audio["fft_size"],
        "audio.window_size": audio["win_length"],
        "audio.hop_size": audio["hop_length"],
        "audio.bands": audio["num_mels"],
        "audio.min_hz": audio["mel_fmin"],
        "audio.max_hz": audio.get("mel_fmax", audio["sample_rate"] / 2),
        "audio.log10": audio["log_func"] == "np.log10",
        "audio.log_floor": 1e-8,
    }
    return Mels(settings, mean / audio["spec_gain"], deviation / audio["spec_gain"])
