"""A small feed-forward network over named features, and the file that src/text/english/network.cpp reads."""

from __future__ import annotations

import itertools
import math
import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]


def key_of(feature: str) -> int:
    return zlib.crc32(feature.encode())


def log_softmax(scores: Floats) -> Floats:
    shifted: Floats = scores - scores.max(axis=-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted


class Adam:
    def __init__(self, weights: list[Floats]) -> None:
        self.weights = weights
        self.moments = [(np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
        self.steps = 0

    def step(self, gradients: Sequence[Floats], rate: float, decay: float = 0) -> None:
        self.steps += 1
        size = rate * math.sqrt(1 - 0.99**self.steps) / (1 - 0.9**self.steps)
        for weight, gradient, (mean, square) in zip(self.weights, gradients, self.moments):
            mean += 0.1 * (gradient - mean) + 1e-20  # Denormal numbers are slow.
            square += 0.01 * (gradient * gradient - square) + 1e-20
            weight *= 1 - rate * decay
            weight -= size * mean / (np.sqrt(square) + 1e-8)


class Network:
    """Joins the embeddings of a fixed number of features, and gives them to dense layers with ReLU."""

    def __init__(self, features: Iterable[str], slots: int, width: int, layers: Sequence[int]) -> None:
        self.random = np.random.default_rng(1)
        self.keys = sorted({0, *map(key_of, features)})  # Row 0 stands for every unknown feature.
        self.rows = {key: row for row, key in enumerate(self.keys)}
        self.weights = [self.normal(len(self.keys), width, 0.3)]
        for inputs, outputs in itertools.pairwise([slots * width, *layers]):
            self.weights += [self.normal(inputs, outputs, inputs**-0.5), np.zeros(outputs, np.float32)]

    def normal(self, rows: int, columns: int, deviation: float) -> Floats:
        return (deviation * self.random.standard_normal((rows, columns))).astype(np.float32)

    def encode(self, features: Iterable[str]) -> list[int]:
        return [self.rows.get(key_of(feature), 0) for feature in features]

    def activations(self, rows: Indices) -> list[Floats]:
        values = [self.weights[0][rows].reshape(len(rows), -1)]
        for matrix, bias in zip(self.weights[1::2], self.weights[2::2]):
            output = values[-1] @ matrix + bias
            values.append(log_softmax(output) if bias is self.weights[-1] else np.maximum(output, 0))
        return values

    def gradients(self, rows: Indices, labels: Indices) -> list[Floats]:
        *inputs, log_probabilities = self.activations(rows)
        error = np.exp(np.maximum(log_probabilities, -30))
        error[np.arange(len(rows)), labels] -= 1
        gradients: list[Floats] = []
        for matrix, values in reversed(list(zip(self.weights[1::2], inputs))):
            gradients = [values.T @ error, error.sum(axis=0), *gradients]
            error = error @ matrix.T
            if values is not inputs[0]:
                error *= values > 0
        table = np.zeros_like(self.weights[0])
        cells = rows[..., None] * table.shape[1] + np.arange(table.shape[1])
        np.add.at(table.ravel(), cells.ravel(), error.ravel())
        return [table, *gradients]

    def train(
        self,
        rows: Indices,
        labels: Indices,
        epochs: int,
        rate: float,
        corrupt: Callable[[Indices], Indices] = lambda rows: rows,
    ) -> None:
        optimizer, batches = Adam(self.weights), len(rows) // 1024
        for epoch in range(epochs):
            for index, batch in enumerate(np.array_split(self.random.permutation(len(rows)), batches)):
                done = (epoch + index / batches) / epochs
                gradients = self.gradients(corrupt(rows[batch]), labels[batch])
                optimizer.step(gradients, rate * min(0.01 + 50 * done, 1 - done), decay=0.05)


def quantized(matrix: Floats) -> bytes:
    """Its shape, a scale for each row, and the rows in 8 bits."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-9) / 127
    rows = np.round(matrix / scales).astype(np.int8)
    return struct.pack("<2I", *matrix.shape) + bytes(scales.astype("<f4")) + bytes(rows.data)


def save(file: Path, network: Network, labels: Sequence[str]) -> None:
    names = " ".join(labels).encode()
    parts = [
        struct.pack("<I", len(names)),
        names,
        struct.pack(f"<I{len(network.keys)}I", len(network.keys), *network.keys),
    ]
    parts.append(quantized(network.weights[0]))
    for matrix, bias in zip(network.weights[1::2], network.weights[2::2]):
        parts += [quantized(matrix.T), bias.astype("<f4").tobytes()]
    file.write_bytes(b"".join(parts))
