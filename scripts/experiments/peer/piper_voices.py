"""Piper's medium American voices, from the model hub. It runs in the peers' environment."""

from __future__ import annotations

import importlib
from typing import Any


def download(voice: str) -> str:
    """Returns the model's path. Its settings lie beside it."""
    fetch = importlib.import_module("huggingface_hub").hf_hub_download
    name = f"en/en_US/{voice}/medium/en_US-{voice}-medium.onnx"
    fetch("rhasspy/piper-voices", f"{name}.json")
    return str(fetch("rhasspy/piper-voices", name))


def load(voice: str, threads: int) -> Any:
    """`voice` is a name on the hub, or the path of an .onnx file."""
    piper, onnx = map(importlib.import_module, ("piper", "onnxruntime"))
    model, options = voice if voice.endswith(".onnx") else download(voice), onnx.SessionOptions()
    options.intra_op_num_threads = threads
    loaded = piper.PiperVoice.load(model)
    loaded.session = onnx.InferenceSession(model, options)
    return loaded
