"""Trains Coqui TTS's own model, loss, loader and optimiser, at the widths of tacodca's `small`."""

from __future__ import annotations

import contextlib
import importlib
import itertools
import math
import sys
import time
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peer import worker

torch = worker.torch
BANDS, R, BATCH = 80, 6, 16
ENCODER, PRENET, RNN, ATTENTION, POSTNET = 128, 128, 256, 64, 128
FILTERS = 8, 21  # How many, and how long.


class EmulatedFp16(torch.overrides.TorchFunctionMode):  # type: ignore[name-defined,misc]
    """CUDA's autocast on a CPU: matmuls round their operands and results to FP16, in both passes."""

    IN_FP16 = (torch.nn.functional.linear, torch.conv1d, torch.bmm, torch.lstm_cell, torch.lstm)
    IN_FP32 = (torch.log, torch.nn.functional.softmax)

    def __init__(self) -> None:
        super().__init__()
        self.weights: dict[int, Any] = {}

    def rounded(self, value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [self.rounded(each) for each in value]
        if isinstance(value, torch.nn.Parameter):
            if id(value) not in self.weights:
                self.weights[id(value)] = value.half().float()
            return self.weights[id(value)]
        return value.half().float() if torch.is_tensor(value) and value.is_floating_point() else value

    def __torch_function__(self, function: Any, _: Any, args: Any = (), named: Any = None) -> Any:
        if function in self.IN_FP32:
            args = (args[0].float(), *args[1:])
        if function not in self.IN_FP16:
            return function(*args, **(named or {}))
        result = function(*self.rounded(args), **(named or {}))
        return tuple(each.half() for each in result) if isinstance(result, tuple) else result.half()


def configuration(folder: Path) -> Any:
    """Its recipe for LJSpeech with DCA, but for r, the batch and the input. The clips are trimmed already."""
    audio = importlib.import_module("TTS.config").BaseAudioConfig(
        do_trim_silence=False, signal_norm=False, mel_fmax=8000, spec_gain=1, log_func="np.log"
    )
    unused = ("ga", "postnet_diff_spec", "decoder_diff_spec", "decoder_ssim", "postnet_ssim")
    return importlib.import_module("TTS.tts.configs.tacotron2_config").Tacotron2Config(
        audio=audio,
        r=R,
        batch_size=BATCH,
        attention_type="dynamic_convolution",
        text_cleaner="english_cleaners",
        output_path=str(folder),
        **{f"{loss}_alpha": 0 for loss in unused},
    )


def narrow(model: Any) -> None:
    """Its widths cannot be configured, so the layers are made again."""
    layers, nn, decoder = (
        importlib.import_module("TTS.tts.layers.tacotron.tacotron2"),
        torch.nn,
        model.decoder,
    )
    model.embedding = nn.Embedding(model.num_chars, ENCODER, padding_idx=0)
    model.encoder = layers.Encoder(ENCODER)
    decoder.encoder_embedding_dim, decoder.query_dim, decoder.decoder_rnn_dim = ENCODER, RNN, RNN
    decoder.prenet = layers.Prenet(BANDS, out_features=[PRENET, PRENET], bias=False)
    decoder.attention_rnn = nn.LSTMCell(PRENET + ENCODER, RNN)
    decoder.attention = type(decoder.attention)(RNN, ENCODER, ATTENTION, *FILTERS, *FILTERS)
    decoder.decoder_rnn = nn.LSTMCell(RNN + ENCODER, RNN)
    decoder.linear_projection = layers.Linear(RNN + ENCODER, BANDS * R)
    decoder.stopnet[1] = layers.Linear(RNN + BANDS * R, 1, init_gain="sigmoid")
    model.postnet.convolutions = nn.ModuleList(
        layers.ConvBNBlock(inputs, outputs, 5, activation)
        for inputs, outputs, activation in (
            (BANDS, POSTNET, "tanh"),
            (POSTNET, POSTNET, "tanh"),
            (POSTNET, BANDS, None),
        )
    )


def train(clips: dict[Path, str], folder: Path, precision: str, every: int) -> Iterator[dict[str, Any]]:
    """Saves folder/model.pth and reports after each `every` steps. The minutes are of this process's CPU."""
    worker.skip_coqui_init()
    sys.modules["torchaudio"] = types.ModuleType("torchaudio")
    torch.set_num_threads(1)
    torch.manual_seed(1)
    model = importlib.import_module("TTS.tts.models.tacotron2").Tacotron2(configuration(folder))
    narrow(model)
    model.config.save_json(folder / "config.json")
    samples = [
        {"text": text, "audio_file": str(clip), "audio_unique_name": clip.stem, "root_path": str(clip.parent)}
        | {"speaker_name": "speaker", "language": "en"}
        for clip, text in clips.items()
    ]
    # Its loader gives the same batches in each epoch, so they are made once.
    batches = [model.format_batch(batch) for batch in model.get_data_loader(model.config, samples=samples)]
    config, optimizer = model.config, model.get_optimizer()
    schedule = model.get_scheduler([optimizer])
    criterion, scaler = model.get_criterion(), torch.amp.GradScaler("cpu", enabled=precision == "fp16")

    seconds, skipped, not_finite = 0.0, 0, 0
    for step, batch in enumerate(itertools.cycle(batches), start=1):
        start = time.process_time()
        optimizer.zero_grad()
        with EmulatedFp16() if precision == "fp16" else contextlib.nullcontext():
            loss = model.train_step(batch, criterion)[1]["loss"]
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        norm = torch.nn.utils.clip_grad_norm_(model.parameters(), config.grad_clip)
        scaler.step(optimizer)
        scaler.update()
        schedule.step()  # By default it steps once an epoch, and the warm-up would outlast the run.
        skipped += not math.isfinite(norm)
        not_finite += not math.isfinite(loss.item())
        seconds += time.process_time() - start
        if step % every == 0:
            torch.save({"model": model.state_dict(), "r": R, "step": step}, folder / "model.pth")
            yield {
                "step": step,
                "minutes": seconds / 60,
                "skipped_steps": skipped,
                "losses_not_finite": not_finite,
                "loss_scale": scaler.get_scale(),
            }
