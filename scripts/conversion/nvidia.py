"""A checkpoint of NVIDIA's Tacotron2, or of torchaudio's copy of it, as a voice file."""

from __future__ import annotations

import re
import string
from pathlib import Path
from typing import Any

import numpy as np

from conversion import coqui_audio, coqui_text, pickles, tacotron2
from conversion.files import ConversionError, Weights

BANDS = 80
# The embedding's rows after the padding. Those of ARPAbet follow, and only text in braces reaches them.
SYMBOLS = "-!'(),.:;? " + string.ascii_uppercase + string.ascii_lowercase
ROWS = 148
# Coqui's model descends from this one, so the weights are given its names, by each rule in turn.
RENAMED = (
    (r"\.(linear_layer|conv)\.", "."),
    (r"(convolutions\.\d)\.0\.", r"\1.convolution1d."),
    (r"(convolutions\.\d)\.1\.", r"\1.batch_normalization."),
    (r"prenet\.layers", "prenet.linear_layers"),
    ("attention_layer", "attention"),
    ("memory_layer", "inputs_layer"),
    ("location_conv", "location_conv1d"),
    (r"(layers\.\d|_layer|\.v|_dense|_projection)\.(weight|bias)$", r"\1.linear_layer.\2"),
)


def coqui_name(name: str) -> str:
    for pattern, replacement in RENAMED:
        name = re.sub(pattern, replacement, name)
    return name


def add_stop_layer(weights: Weights) -> None:
    """The gate reads the LSTM and the context, and our stop layer the LSTM and the projection's outputs.

    So the gate's part for the context becomes an output of a second frame, which r = 1 never speaks.
    """
    gate, projection = "decoder.gate_layer.linear_layer", "decoder.linear_projection.linear_layer"
    width = weights["decoder.decoder_rnn.weight_hh"].shape[1]
    second_frame = np.zeros_like(weights[f"{projection}.weight"])
    second_frame[0, width:] = weights[f"{gate}.weight"][0, width:]
    weights[f"{projection}.weight"] = np.vstack([weights[f"{projection}.weight"], second_frame])
    weights[f"{projection}.bias"] = np.pad(weights[f"{projection}.bias"], (0, BANDS))
    stop = np.hstack([weights[f"{gate}.weight"][:, :width], np.eye(1, 2 * BANDS, BANDS)])
    weights["decoder.stopnet.1.linear_layer.weight"] = stop
    weights["decoder.stopnet.1.linear_layer.bias"] = weights[f"{gate}.bias"]


def convert(path: Path) -> tuple[tacotron2.Tensors, dict[str, Any]]:
    """Returns the tensors and the metadata. A checkpoint has no settings, so the defaults apply."""
    checkpoint = pickles.read(path)
    stored = checkpoint.get("state_dict", checkpoint)
    weights = Weights(path, {coqui_name(name): values for name, values in stored.items()})
    found = (weights["embedding.weight"].shape, len(weights["decoder.linear_projection.linear_layer.bias"]))
    if found != ((ROWS, 512), BANDS):
        raise ConversionError(
            f"{path}: its embedding and its outputs are {found}, not {((ROWS, 512), BANDS)}; only a model "
            "with NVIDIA's own symbols and sizes can be converted"
        )
    add_stop_layer(weights)
    weights["decoder.attention.v.linear_layer.bias"] = np.zeros(1)
    mels = {"audio.preset": "tacotron2", "audio.sample_rate": 22050, "audio.hop_size": 256}
    config = {
        "attention_norm": "softmax",
        "text_cleaner": "english_cleaners",
        "prenet_dropout_at_inference": True,
    }
    rows = {symbol: row for row, symbol in enumerate(SYMBOLS, start=1) if not symbol.isupper()}
    return tacotron2.voice_of(
        weights,
        config,
        path,
        coqui_audio.Mels(mels, np.zeros(BANDS), np.ones(BANDS)),
        rows,
        coqui_text.text_setup(config, list(rows), espeak=False),
        {"r": 1, "step": checkpoint.get("iteration", 0)},
    )
