"""Reads the numbers in PyTorch's and NumPy's pickles, and runs none of their code.

A pickle names functions to call. None is looked up: those that make tensors are replaced by ours, and all
others by an object that does nothing. That also opens checkpoints that hold other objects beside their
weights, which PyTorch's own `weights_only` refuses.
"""

from __future__ import annotations

import io
import pickle
import struct
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from conversion.files import Array, ConversionError, from_bfloat16, read_safetensors

MOST_BYTES = 8 << 30
STORAGE_TYPES = {
    "Double": "<f8",
    "Float": "<f4",
    "Half": "<f2",
    "BFloat16": "<u2",
    "Long": "<i8",
    "Int": "<i4",
    "Short": "<i2",
    "Char": "i1",
    "Byte": "u1",
    "Bool": "?",
}


class Inert(dict[Any, Any]):
    """Stands for any object, and only remembers what it was given."""

    def __new__(cls, *arguments: Any, **_: Any) -> Inert:
        return super().__new__(cls)

    def __init__(self, *arguments: Any, **_: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)

    def extend(self, _: Any) -> None:
        pass

    append = add = extend


class PickledTensor(Inert):
    def contents(self, storages: Callable[[str], bytes]) -> Array:
        (_, kind, key, *_), offset, shape, strides = self.arguments[:4]
        flat = np.frombuffer(storages(key), STORAGE_TYPES[kind])
        if 0 in shape:
            return np.zeros(shape)
        last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides))
        if (
            min(offset, *shape, *strides, 0) < 0
            or last >= flat.size
            or np.prod(shape, dtype=float) > flat.size
        ):
            raise ValueError("a tensor lies outside its storage")
        values = np.lib.stride_tricks.as_strided(
            flat[offset:], shape, [stride * flat.itemsize for stride in strides], writeable=False
        )
        return from_bfloat16(values) if kind == "BFloat16" else values


class PickledArray(Inert):
    def contents(self) -> Any:
        _, shape, kind, fortran, data = self.state
        if kind.arguments[0].startswith("O"):
            return data[0]
        if kind.arguments[0] not in ("f4", "f8"):
            return None
        return np.frombuffer(data, kind.state[1] + kind.arguments[0]).reshape(
            shape, order="F" if fortran else "C"
        )


class Reader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.kinds: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name.removesuffix("Storage") in STORAGE_TYPES:
            return name.removesuffix("Storage")
        stand_ins: dict[str, Any] = {
            "_rebuild_tensor_v2": PickledTensor,
            "_rebuild_parameter": lambda tensor, *_: tensor,
            "_reconstruct": PickledArray,
            "encode": lambda text, _: text.encode("latin-1"),
        }
        return stand_ins.get(name, Inert)

    def persistent_load(self, pid: Any) -> Any:
        self.kinds[pid[2]] = pid[1]
        return pid


def resolved(value: Any, storages: Callable[[str], bytes], depth: int = 0) -> Any:
    """Weights lie in the first two levels of dictionaries; the optimiser's deeper state is not read."""
    if isinstance(value, PickledTensor):
        return value.contents(storages)
    if isinstance(value, PickledArray):
        return resolved(value.contents(), storages, depth) if depth < 2 else None
    if isinstance(value, dict) and depth < 2:
        return {key: resolved(item, storages, depth + 1) for key, item in value.items()}
    return value


def read_legacy(file: io.BytesIO) -> Any:
    """As PyTorch saved before 1.6: three pickles of preamble, the object, and then the storages."""
    for _ in range(3):
        Reader(file).load()
    reader = Reader(file)
    root = reader.load()
    storages = {}
    for key in Reader(file).load():
        (count,) = struct.unpack("<q", file.read(8))
        storages[key] = file.read(count * np.dtype(STORAGE_TYPES[reader.kinds[key]]).itemsize)
    return resolved(root, storages.__getitem__)


def parse(data: bytes) -> Any:
    file = io.BytesIO(data)
    if data[8:9] == b"{":
        return read_safetensors(data)
    if data.startswith(b"\x93NUMPY"):
        file.seek(data.index(b"\n", 10) + 1)
        return resolved(Reader(file).load(), {"": b""}.__getitem__)
    if not data.startswith(b"PK"):
        return read_legacy(file)
    archive = zipfile.ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise ValueError("it unpacks to over 8 GiB")
    folder = archive.namelist()[0].partition("/")[0]
    root = Reader(io.BytesIO(archive.read(f"{folder}/data.pkl"))).load()
    return resolved(root, lambda key: archive.read(f"{folder}/data/{key}"))


def read(path: Path) -> dict[str, Any]:
    """A PyTorch checkpoint, a safetensors file, or a dictionary that NumPy saved."""
    if path.stat().st_size > MOST_BYTES:
        raise ConversionError(f"{path}: is over 8 GiB, which no such model is")
    data = path.read_bytes()
    try:
        root = parse(data)
    except Exception as error:  # A damaged pickle can raise anything.
        raise ConversionError(
            f"{path}: is damaged, or is not a checkpoint ({error}); download or copy it again"
        ) from None
    if not isinstance(root, dict) or not root:
        raise ConversionError(f"{path}: holds no weights by name; save the model's state_dict()")
    return root
