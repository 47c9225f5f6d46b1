"""The synthetic voices that the base voice learns from: hibari, and Kokoro-82M, from which hibari learnt.

Their questions end as statements do. Both predict a pitch contour and then speak to it, so the contour of a
yes-or-no question is given a final rise in between.
"""

from __future__ import annotations

import functools
import importlib
import re
from pathlib import Path
from typing import Any

RATE = 24000
CONTOUR_RATE = 80  # Values a second, in both.
LOWEST_HZ = 60  # Under this a contour means that there is no voice.
RISE_SECONDS = 0.65
RISE_SEMITONES = (-2, 9)  # From and to, against the sentence's median.
RISE_SHARES = (0.1, 0.65)  # Of RISE_SECONDS. It ends early, since the last of a voice is too faint to hear.
ASKS_WHICH = re.compile(r"(^|, )\W*((and|but|so|then) )?(wh(at|o|om|ose|en|ere|y|ich)|how)\b", re.IGNORECASE)


def asks_yes_or_no(sentence: str) -> bool:
    return sentence.endswith("?") and not ASKS_WHICH.search(sentence)


def final_rise(hz: Any) -> Any:
    """What a pitch contour [frames] is to be multiplied by, for its last voiced stretch to rise."""
    numpy = importlib.import_module("numpy")
    voiced = numpy.flatnonzero(hz > max(LOWEST_HZ, 0.5 * numpy.percentile(hz, 75)))
    if len(voiced) == 0:
        return numpy.ones_like(hz)
    first = max(voiced[0], voiced[-1] - RISE_SECONDS * CONTOUR_RATE)
    progress = ((numpy.arange(len(hz)) - first) / max(voiced[-1] - first, 1)).clip(0, 1)
    wanted = numpy.median(hz[voiced]) * 2 ** (numpy.interp(progress, RISE_SHARES, RISE_SEMITONES) / 12)
    factors = (wanted / hz.clip(LOWEST_HZ)) ** (progress / 0.3).clip(0, 1)
    factors[voiced[-1] :] = factors[voiced[-1]]
    return numpy.where(hz > LOWEST_HZ, factors, 1)


class Network:
    """An ONNX model whose pitch contour, the tensor `contour`, can be changed on its way."""

    def __init__(self, file: str, contour: str) -> None:
        onnx, runtime = map(importlib.import_module, ("onnx", "onnxruntime"))
        model, options = onnx.load(file), runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        nodes = model.graph.node
        place = next(place for place, node in enumerate(nodes) if contour in node.output)
        nodes[place].output[list(nodes[place].output).index(contour)] = "own_pitch"
        model.graph.value_info.append(onnx.helper.make_tensor_value_info("own_pitch", 1, None))
        inputs = [each.name for each in model.graph.input]
        first_part = onnx.utils.Extractor(model).extract_model(inputs, ["own_pitch"])
        self.predict_pitch = runtime.InferenceSession(first_part.SerializeToString(), options)
        nodes.insert(place + 1, onnx.helper.make_node("Mul", ["own_pitch", "pitch_factors"], [contour]))
        model.graph.input.append(onnx.helper.make_tensor_value_info("pitch_factors", 1, ["frames"]))
        self.whole = runtime.InferenceSession(model.SerializeToString(), options)

    def __call__(self, inputs: dict[str, Any], rises: bool, pitch: float) -> Any:
        numpy = importlib.import_module("numpy")
        factors = final_rise(self.predict_pitch.run(None, inputs)[0].ravel()) if rises else numpy.ones(1)
        return self.whole.run(None, inputs | {"pitch_factors": (pitch * factors).astype("float32")})


@functools.cache
def network(is_hibari: bool) -> Network:
    if is_hibari:
        return Network(importlib.import_module("hibari").Hibari().model_path, "f0")
    fetch = importlib.import_module("huggingface_hub").hf_hub_download
    return Network(
        fetch("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"), "/encoder/Squeeze_output_0"
    )


class Teacher:
    def __init__(self, voice: str, kokoro: Path) -> None:
        """`voice` is "hibari", or one of the voices in `kokoro`, a clone of its repository."""
        numpy, hibari, g2p = map(importlib.import_module, ("numpy", "hibari", "hibari.g2p"))
        self.is_hibari = voice == "hibari"
        self.reader = hibari.Hibari(g2p=g2p.G2P(british=voice.startswith("b")))  # Both take the same ids.
        self.chance = numpy.random.default_rng(0)
        if not self.is_hibari:
            self.styles = numpy.fromfile(kokoro / "kokoro.js" / "voices" / f"{voice}.bin", "float32")

    def speak(self, text: str, speed: float = 1, pitch: float = 1) -> Any:
        """Returns samples at RATE."""
        numpy = importlib.import_module("numpy")
        parts = []
        for sentence in self.reader.split_sentences(text):
            ids = numpy.array([self.reader.ids(self.reader.g2p(sentence))])
            inputs = {"speed": numpy.array([speed], "float32")}
            if self.is_hibari:
                inputs["ids"] = ids
            else:
                inputs |= {"input_ids": ids, "style": self.styles.reshape(-1, 1, 256)[ids.shape[1] - 3]}
            outputs = [rows[0] for rows in network(self.is_hibari)(inputs, asks_yes_or_no(sentence), pitch)]
            synthesize = importlib.import_module("hibari.dsp").synth
            parts.append(synthesize(*outputs, self.chance) if self.is_hibari else outputs[0])
        return numpy.concatenate(parts)
