"""Open speech recognisers. The English one has no language model to guess a mumbled word."""

from __future__ import annotations

import hashlib
import importlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
RATE = 16000
LONGEST_SECONDS = 20


class Word(NamedTuple):
    text: str
    start: float
    end: float


def cut_at_pauses(samples: Any) -> list[tuple[int, int]]:
    """Stretches no longer than the recogniser was trained on, each cut at its quietest late 100 ms."""
    window, longest = RATE // 10, LONGEST_SECONDS * RATE
    bounds = [0]
    while len(samples) - bounds[-1] > longest:
        first = bounds[-1] + longest // 2
        energy = (samples[first : first + longest // 2 - RATE].reshape(-1, window) ** 2).sum(1)
        bounds.append(first + int(energy.argmin()) * window + window // 2)
    return list(zip(bounds, [*bounds[1:], len(samples)]))


class Recogniser:
    """`model` is a CTC model's name on the hub, or its folder. What it hears is kept in `cache`."""

    def __init__(self, cache: Path, threads: int, model: str = DEFAULT_MODEL) -> None:
        self.torch, transformers = importlib.import_module("torch"), importlib.import_module("transformers")
        self.torch.set_num_threads(threads)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.processor = transformers.AutoProcessor.from_pretrained(model)
        self.network = transformers.AutoModelForCTC.from_pretrained(model).eval()
        self.cache, self.name = cache, model
        cache.mkdir(parents=True, exist_ok=True)

    def words(self, sound: Path) -> list[Word]:
        kept = self.cache / hashlib.sha256(self.name.encode() + sound.read_bytes()).hexdigest()
        if not kept.exists():
            samples, _ = importlib.import_module("librosa").load(sound, sr=RATE)
            heard = [
                word
                for first, end in cut_at_pauses(samples)
                for word in self.hear(samples[first:end], first / RATE)
            ]
            partial = kept.with_suffix(f".{os.getpid()}")  # Another run may be hearing the same sound.
            partial.write_text(json.dumps(heard))
            partial.replace(kept)
        return [Word(*word) for word in json.loads(kept.read_text())]

    def text(self, sound: Path) -> str:
        return " ".join(word.text for word in self.words(sound))

    def hear(self, samples: Any, start: float) -> list[Word]:
        margin = 0.25  # Seconds of silence on each side, without which a word at the very edge is often lost.
        padded = importlib.import_module("numpy").pad(samples, int(margin * RATE))
        with self.torch.inference_mode():
            logits = self.network(
                self.processor(padded, sampling_rate=RATE, return_tensors="pt").input_values
            ).logits
        decoded = self.processor.tokenizer.decode(logits[0].argmax(-1), output_word_offsets=True)
        step = self.network.config.inputs_to_logits_ratio / RATE
        return [
            Word(
                word["word"],
                *(start - margin + step * int(word[edge]) for edge in ("start_offset", "end_offset")),
            )
            for word in decoded.word_offsets
        ]


class Whisper:
    """For languages other than English. Its decoder is a language model, so it forgives more."""

    def __init__(self, language: str, model: str = "openai/whisper-base") -> None:
        transformers = importlib.import_module("transformers")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.processor = transformers.AutoProcessor.from_pretrained(model)
        self.network = transformers.WhisperForConditionalGeneration.from_pretrained(model).eval()
        self.language = language

    def text(self, sound: Path) -> str:
        samples, _ = importlib.import_module("librosa").load(sound, sr=RATE)
        features = self.processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        tokens = self.network.generate(features, language=self.language, task="transcribe", max_new_tokens=80)
        return str(self.processor.decode(tokens[0], skip_special_tokens=True))
