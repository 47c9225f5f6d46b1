"""A HiFi-GAN generator as a vocoder file: the authors', Coqui's, SpeechBrain's or SpeechT5's."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np

from conversion import coqui_audio, pickles
from conversion.files import Array, ConversionError, Weights, read_config

AUTHORS_KEYS = {
    "sampling_rate": "sample_rate",
    "n_fft": "fft_size",
    "win_size": "window_size",
    "hop_size": "hop_size",
    "num_mels": "bands",
    "fmin": "min_hz",
}


def generator_weights(path: Path) -> Weights:
    """Under the authors' names, with weight normalisation folded in."""
    checkpoint = pickles.read(path)
    stored = Weights(path, checkpoint.get("generator") or checkpoint.get("model") or checkpoint)
    renamed = {}
    for name, values in stored.items():
        name = name.removeprefix("model_g.").replace(".conv.", ".").replace("upsampler.", "ups.")
        renamed[
            name.replace("parametrizations.weight.original0", "weight_g").replace(
                "parametrizations.weight.original1", "weight_v"
            )
        ] = values
    weights = Weights(path, renamed)
    for name in [name.removesuffix("_v") for name in weights if name.endswith(".weight_v")]:
        direction = weights[f"{name}_v"]
        others = tuple(range(1, direction.ndim))
        weights[name] = direction * weights[f"{name}_g"] / np.sqrt((direction**2).sum(others, keepdims=True))
    if any(name.startswith(("cond", "lin_pre")) for name in weights):
        raise ConversionError(
            f"{path}: this generator needs a speaker or other features than mels, and cannot be converted"
        )
    return weights


def count(weights: Weights, pattern: str) -> int:
    return sum(bool(re.fullmatch(pattern, name)) for name in weights)


def mels_of(
    weights: Weights, config: dict[str, Any], path: Path | None, preset: str | None, statistics: Path | None
) -> coqui_audio.Mels:
    """A preset overrules the configuration."""
    bands = weights["conv_pre.weight"].shape[1]
    mean, deviation = np.zeros(bands), np.ones(bands)
    if config.get("normalize_before", True) and "scale" in weights:
        mean, deviation = weights["mean"], weights["scale"]
    settings: dict[str, Any] = {}
    if path and "audio" in config:
        settings, mean, deviation = coqui_audio.mels_of(config, path, statistics)
    elif "n_fft" in config:
        settings = {f"audio.{ours}": config[theirs] for theirs, ours in AUTHORS_KEYS.items()}
        settings |= {"audio.preset": "hifigan", "audio.max_hz": config["fmax"] or config["sampling_rate"] / 2}
    elif "model_in_dim" in config:
        settings = {
            "audio.preset": "speecht5",
            "audio.sample_rate": config["sampling_rate"],
            "audio.bands": bands,
        }
    if not preset and not settings:
        raise ConversionError(
            f"{weights.path}: its mel settings are not known; give its --config, or a --preset"
        )
    return coqui_audio.Mels({"audio.preset": preset} if preset else settings, mean, deviation)


def convert(
    path: Path, config_path: Path | None, preset: str | None, statistics: Path | None
) -> tuple[dict[str, Array], dict[str, Any]]:
    """Returns the tensors and the metadata. What the configuration does not say is as in the paper."""
    config = read_config(config_path) if config_path else {}
    shape = config.get("generator_model_params", config)
    weights = generator_weights(path)
    mels = mels_of(weights, config, config_path, preset, statistics)
    tensors = {"mel.mean": mels.mean, "mel.deviation": mels.deviation}

    def copy(theirs: str, ours: str) -> None:
        tensors[f"{ours}.weight"] = weights[f"{theirs}.weight"]
        tensors[f"{ours}.bias"] = weights.get(f"{theirs}.bias", np.zeros(len(tensors[f"{ours}.weight"])))

    stages = count(weights, r"ups\.\d+\.weight")
    paired = "resblocks.0.convs1.0.weight" in weights
    dilations = shape.get("resblock_dilation_sizes") or (
        [[1, 3, 5]] * 3 if paired else [[1, 2], [2, 6], [3, 12]]
    )
    dilations = [of_block[: count(weights, r"resblocks\.0\.convs1?\.\d+\.weight")] for of_block in dilations]
    if count(weights, r"resblocks\.\d+\.convs1?\.\d+\.weight") != stages * sum(map(len, dilations)):
        raise ConversionError(
            f"{path}: its residual blocks do not fit resblock_dilation_sizes; "
            "give the --config that it was trained with"
        )
    copy("conv_pre", "first")
    copy("conv_post", "last")
    for stage in range(stages):
        copy(f"ups.{stage}", f"stage{stage}.upsample")
        for block, of_block in enumerate(dilations):
            theirs = f"resblocks.{stage * len(dilations) + block}"
            for run in range(len(of_block)):
                copy(
                    f"{theirs}.convs{'1' if paired else ''}.{run}",
                    f"stage{stage}.block{block}.run{run}.dilated",
                )
                if paired:
                    copy(f"{theirs}.convs2.{run}", f"stage{stage}.block{block}.run{run}.plain")

    halves = [weights[f"ups.{stage}.weight"].shape[2] // 2 for stage in range(stages)]
    strides = shape.get("upsample_rates") or shape.get("upsample_factors") or halves
    made = (len(mels.mean), int(np.prod(strides)))
    wanted = (mels.settings.get("audio.bands", 80), mels.settings.get("audio.hop_size", 256))
    if made != wanted:
        raise ConversionError(
            f"{path}: its bands and hop are {made}, and the mels' are {wanted}; give its own --config"
        )
    return tensors, {
        "format": "tacodca-vocoder",
        "version": 1,
        "recipe": {"version": 1, **mels.settings},
        "generator": {
            "strides": strides,
            "dilations": dilations,
            "slope": shape.get("leaky_relu_slope", 0.1),
        },
    }
