"""Reads configurations and safetensors, and writes tacodca's files."""

from __future__ import annotations

import json
import os
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MOST_CONFIG_BYTES = 16 << 20


class ConversionError(Exception):
    """Says which file is wrong, and what to do."""


def from_bfloat16(bits: Array) -> Array:
    return (bits.astype(np.uint32) << 16).view(np.float32)


class Weights(dict[str, Array]):
    """Tensors by name. A missing one is the user's error, not ours."""

    def __init__(self, path: Path, tensors: dict[str, Any]) -> None:
        arrays = {name: value for name, value in tensors.items() if isinstance(value, np.ndarray)}
        # DataParallel puts its name before every weight's.
        super().__init__(
            {name.removeprefix("module."): value.astype(np.float64) for name, value in arrays.items()}
        )
        self.path = path

    def __missing__(self, name: str) -> Array:
        raise ConversionError(f'{self.path}: it has no weight "{name}"; is it the right kind of model?')


def read_config(path: Path) -> dict[str, Any]:
    """JSON in any Unicode encoding, with the // comments that older Coqui files have."""
    if path.stat().st_size > MOST_CONFIG_BYTES:
        raise ConversionError(f"{path}: is over 16 MiB; give the model's config.json")
    data = path.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConversionError(f"{path}:{line}: is not valid {error.encoding}; save it as UTF-8") from None
    try:
        uncommented = re.sub(r'("(?:[^"\\\n]|\\.)*")|//[^\r\n]*', lambda found: found[1] or "", text)
        config = json.loads(
            uncommented, parse_float=lambda n: int(float(n)) if float(n).is_integer() else float(n)
        )
    except json.JSONDecodeError as error:
        raise ConversionError(
            f"{path}:{error.lineno}: is not JSON ({error.msg}); give the model's config.json"
        ) from None
    except RecursionError:
        config = None
    if not isinstance(config, dict):
        raise ConversionError(f"{path}: is not an object of settings; give the model's config.json")
    return config


def check_settings(recipe: dict[str, Any], config: Path) -> None:
    for key, value in recipe.items():
        if value is None or (isinstance(value, float) and not np.isfinite(value)):
            raise ConversionError(f"{config}: its value for {key} is {value}; put the right number there")


def read_safetensors(data: bytes) -> dict[str, Array]:
    start = 8 + struct.unpack_from("<Q", data)[0]
    tensors = {}
    for name, entry in json.loads(data[8:start]).items():
        stored = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}.get(entry.get("dtype"))
        if stored:
            first, end = entry["data_offsets"]
            values = np.frombuffer(data[start + first : start + end], stored).reshape(entry["shape"])
            tensors[name] = from_bfloat16(values) if entry["dtype"] == "BF16" else values
    return tensors


def check_output(path: Path) -> None:
    """A checkpoint's own extension would be a lie, and a run's voices cannot be made again."""
    if path.suffix.lower() in (".pt", ".pth", ".ckpt", ".onnx", ".npy", ".json"):
        raise ConversionError(f"{path}: this cannot be written as {path.suffix}; end it with .safetensors")
    folder = path.parent.resolve()
    is_best = path.name == "best.safetensors" and (path.exists() or (folder / "run.json").exists())
    if is_best or (folder.name in ("checkpoints", "vocoder") and (folder.parent / "run.json").exists()):
        raise ConversionError(f"{path}: a run keeps its own files there; choose another name")


def write_safetensors(path: Path, tensors: dict[str, Array], metadata: dict[str, Any]) -> None:
    """As FP32, and atomically. Metadata that is not a string is stored as JSON."""
    header: dict[str, Any] = {
        "__metadata__": {
            key: value if isinstance(value, str) else json.dumps(value) for key, value in metadata.items()
        }
    }
    parts, size = [], 0
    for name, values in sorted(tensors.items()):
        if not np.isfinite(values).all():
            raise ConversionError(
                f'the weight "{name}" is not finite, so the model had diverged; take an earlier checkpoint'
            )
        parts.append(values.astype("<f4").tobytes())
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [size, size + len(parts[-1])]}
        size += len(parts[-1])
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(b"".join([struct.pack("<Q", len(text)), text, *parts]))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
