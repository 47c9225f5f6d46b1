"""A Tacotron2 checkpoint of Coqui TTS as a voice file. docs/formats.md lists the tensors."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from conversion import coqui_audio, coqui_text, pickles
from conversion.files import Array, ConversionError, Weights, read_config

Tensors = dict[str, Array]
UNSUPPORTED = (
    "use_gst",
    "use_capacitron_vae",
    "use_speaker_embedding",
    "use_d_vector_file",
    "use_forward_attn",
    "attention_win",
    "add_blank",
    "enable_eos_bos_chars",
)
TOKENS_PER_SECOND = 14  # A usual pace. The checkpoint does not say, and only the length limit depends on it.
NORM_EPSILON = 1e-5


def convolutions(weights: Weights, theirs: str, ours: str) -> Tensors:
    tensors: Tensors = {}
    for layer in range(
        sum(name.startswith(theirs) and name.endswith("convolution1d.weight") for name in weights)
    ):
        convolution, norm = f"{theirs}.{layer}.convolution1d", f"{theirs}.{layer}.batch_normalization"
        tensors |= {
            f"{ours}{layer}.weight": weights[f"{convolution}.weight"].T,
            f"{ours}{layer}.scale": weights[f"{norm}.weight"],
            f"{ours}{layer}.shift": weights[f"{norm}.bias"],
            f"{ours}{layer}.mean": weights[f"{norm}.running_mean"] - weights[f"{convolution}.bias"],
            f"{ours}{layer}.variance": weights[f"{norm}.running_var"],
        }
    return tensors


def lstm(weights: Weights, theirs: str, ours: str, fed_back: int = 0) -> Tensors:
    """`theirs` has {} for the name of a weight. The last `fed_back` inputs belong to the recurrence."""
    inputs, hidden = weights[theirs.format("weight_ih")], weights[theirs.format("weight_hh")]
    known = inputs.shape[1] - fed_back
    return {
        f"{ours}.input": inputs[:, :known],
        f"{ours}.recurrent": np.hstack([inputs[:, known:], hidden]),
        f"{ours}.bias": weights[theirs.format("bias_ih")] + weights[theirs.format("bias_hh")],
    }


def prenet(weights: Weights) -> Tensors:
    """One with batch norm has that folded into its weights."""
    tensors = {}
    for layer in range(2):
        theirs = f"decoder.prenet.linear_layers.{layer}"
        weight, norm = weights[f"{theirs}.linear_layer.weight"], f"{theirs}.batch_normalization"
        if f"{norm}.weight" in weights:
            gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + NORM_EPSILON)
            weight = weight * gain[:, None]
            tensors[f"prenet.bias{layer}"] = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        tensors[f"prenet.layer{layer}"] = weight
    return tensors


def attention(weights: Weights, config: dict[str, Any], path: Path) -> tuple[Tensors, dict[str, Any]]:
    def part(name: str) -> Array:
        return weights[f"decoder.attention.{name}"]

    kind = config.get("attention_type", "original")
    if kind == "dynamic_convolution":
        return {
            "attention.query": part("query_layer.weight"),
            "attention.query_bias": part("query_layer.bias"),
            "attention.filter": part("key_layer.weight"),
            "attention.static_filters": part("static_filter_conv.weight")[:, 0],
            "attention.mix": np.hstack(
                [part("static_filter_layer.weight"), part("dynamic_filter_layer.weight")]
            ),
            "attention.mix_bias": part("dynamic_filter_layer.bias"),
            "attention.energy": part("v.weight")[0],
        }, {"model.prior_floor": 1e-6}
    if kind != "original" or not config.get("location_attn", True):
        raise ConversionError(
            f'{path}: attention_type: only "dynamic_convolution", and "original" with location_attn, '
            "can be converted"
        )
    return {
        "attention.location_query": part("query_layer.linear_layer.weight"),
        "attention.location_key": part("inputs_layer.linear_layer.weight"),
        "attention.location_filters": part("location_layer.location_conv1d.weight"),
        "attention.location_mix": part("location_layer.location_dense.linear_layer.weight"),
        "attention.location_energy": part("v.linear_layer.weight")[0],
        "attention.location_energy_bias": part("v.linear_layer.bias"),
    }, {"model.attention": "location", "model.location_norm": config.get("attention_norm", "sigmoid")}


def widths(tensors: Tensors) -> dict[str, int]:
    """No configuration has them: people who change them edit the source."""
    layers = {
        part: sum(name.startswith(f"{part}.convolution") and name.endswith(".weight") for name in tensors)
        for part in ("encoder", "postnet")
    }
    return {
        "model.encoder_dim": tensors["encoder.embedding"].shape[1],
        "model.encoder_layers": layers["encoder"],
        "model.prenet_dim": len(tensors["prenet.layer0"]),
        "model.attention_rnn_dim": len(tensors["attention_lstm.bias"]) // 4,
        "model.decoder_rnn_dim": len(tensors["decoder_lstm.bias"]) // 4,
        "model.attention_dim": next(len(tensors[name]) for name in tensors if name.endswith("energy")),
        "model.postnet_dim": len(tensors["postnet.convolution0.scale"]),
        "model.postnet_layers": layers["postnet"],
    }


def convert(
    path: Path, config_path: Path, statistics: Path | None, espeak: bool
) -> tuple[Tensors, dict[str, Any]]:
    """Returns the tensors and the metadata."""
    config, checkpoint = read_config(config_path), pickles.read(path)
    if str(config.get("model")).lower() != "tacotron2":
        raise ConversionError(
            f'{config_path}: its "model" is {config.get("model")}; only tacotron2 can be converted'
        )
    for key in UNSUPPORTED:
        if config.get(key):
            raise ConversionError(
                f"{config_path}: {key} is on, and tacodca has nothing like it; this model cannot be converted"
            )
    weights = Weights(path, checkpoint.get("model", checkpoint))
    mels = coqui_audio.mels_of(config, config_path, statistics)
    rows = coqui_text.symbol_rows(config, config_path, len(weights["embedding.weight"]))
    # Gradual training changes r, and then only the checkpoint knows it.
    r = checkpoint.get("r") or (checkpoint.get("config") or config).get("r", 2)
    text = coqui_text.text_setup(config, list(rows), espeak)
    return voice_of(
        weights, config, config_path, mels, rows, text, {"r": r, "step": checkpoint.get("step", 0)}
    )


def voice_of(
    weights: Weights,
    config: dict[str, Any],
    config_path: Path,
    mels: coqui_audio.Mels,
    rows: dict[str, int],
    text: dict[str, Any],
    progress: dict[str, int],
) -> tuple[Tensors, dict[str, Any]]:
    """`rows` has each symbol's row of the embedding, and `progress` has r and the step."""
    embedding = weights["embedding.weight"]
    attention_tensors, attention_settings = attention(weights, config, config_path)
    tensors = {
        "encoder.embedding": embedding[[0, *rows.values()]],
        **convolutions(weights, "encoder.convolutions", "encoder.convolution"),
        **lstm(weights, "encoder.lstm.{}_l0", "encoder.forward"),
        **lstm(weights, "encoder.lstm.{}_l0_reverse", "encoder.backward"),
        **prenet(weights),
        **lstm(weights, "decoder.attention_rnn.{}", "attention_lstm", fed_back=embedding.shape[1]),
        **attention_tensors,
        **lstm(weights, "decoder.decoder_rnn.{}", "decoder_lstm"),
        "projection.weight": weights["decoder.linear_projection.linear_layer.weight"],
        "projection.bias": weights["decoder.linear_projection.linear_layer.bias"],
        "stop.weight": weights["decoder.stopnet.1.linear_layer.weight"],
        "stop.bias": weights["decoder.stopnet.1.linear_layer.bias"],
        **convolutions(weights, "postnet.convolutions", "postnet.convolution"),
        "mel.mean": mels.mean,
        "mel.deviation": mels.deviation,
    }

    recipe = {
        "version": 1,
        **mels.settings,
        **attention_settings,
        **widths(tensors),
        **{
            f"text.{key}": text[key] for key in ("input", "language", "phone_split", "normalize", "lowercase")
        },
        "model.prenet_bias": "prenet.bias0" in tensors,
        "model.prenet_dropout": 0.5 if config.get("prenet_dropout", True) else 0.0,
        "model.prenet_dropout_in_synthesis": bool(config.get("prenet_dropout_at_inference")),
        "train.gradual": [[0, progress["r"], 32]],
    }
    return tensors, {
        "format": "tacodca",
        "version": 1,
        "recipe": recipe,
        "text": text,
        **progress,
        "max_r": len(tensors["projection.bias"]) // len(mels.mean),
        "frames_per_token": recipe["audio.sample_rate"] / recipe["audio.hop_size"] / TOKENS_PER_SECOND,
    }
