"""Times one piece of a peer's work, again for each line on stdin. It runs in the peers' environment."""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import json
import resource
import sys
import tempfile
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from peer import piper_voices

torch, numpy = importlib.import_module("torch"), importlib.import_module("numpy")
BANDS, SYMBOLS = 80, 256
COQUI_ATTENTIONS = {"dca": "dynamic_convolution", "location": "original", "gmm": "graves"}
Work = Callable[[], float]  # Returns the frames, operations or seconds of speech that it got through.


def skip_coqui_init(packages: tuple[str, ...] = ("TTS",)) -> None:
    """Makes these packages importable without their start-up, which asks for libraries no layer uses."""
    spec = importlib.util.find_spec("TTS")
    assert spec and spec.origin
    for package in packages:
        sys.modules[package] = types.ModuleType(package)
        sys.modules[package].__path__ = [str(Path(spec.origin).parent.parent.joinpath(*package.split(".")))]


def coqui_layers(architecture: str = "tacotron2") -> Any:
    """Coqui's own layers, without the packages around them, which import its whole toolkit."""
    skip_coqui_init(("TTS", "TTS.tts", "TTS.tts.layers"))
    return importlib.import_module(f"TTS.tts.layers.tacotron.{architecture}")


def coqui_model(args: argparse.Namespace) -> Any:
    layers, nn = coqui_layers(args.architecture), torch.nn
    options = {
        "attn_type": COQUI_ATTENTIONS[args.attention],
        "location_attn": args.attention == "location",
        "attn_K": 5,
        "attn_norm": "softmax",
        "prenet_type": "original",
        "prenet_dropout": True,
        "separate_stopnet": True,
        "max_decoder_steps": 0,
        **dict.fromkeys(("forward_attn", "trans_agent", "forward_attn_mask"), False),
    }
    width = 256 if args.architecture == "tacotron" else 512
    parts = {"embedding": nn.Embedding(SYMBOLS, width), "encoder": layers.Encoder(width)}
    if args.architecture == "tacotron":
        parts["decoder"] = layers.Decoder(width, BANDS, args.r, -1, attn_windowing=False, **options)
        parts["postnet"] = nn.Sequential(layers.PostCBHG(BANDS), nn.Linear(width, BANDS))
    else:
        parts["decoder"] = layers.Decoder(width, BANDS, args.r, attn_win=False, **options)
        parts["postnet"] = layers.Postnet(BANDS)
    return nn.ModuleDict(parts)


def autocast(args: argparse.Namespace) -> Any:
    return torch.autocast("cpu", torch.bfloat16, enabled=args.precision == "bf16")


def trainer(args: argparse.Namespace) -> Callable[[list[tuple[Any, Any]]], float]:
    """A warmed-up step on (tokens, mel) pairs, with tacodca's losses."""
    model, functional = coqui_model(args), torch.nn.functional
    adam = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)

    def mask(lengths: Any, width: int) -> Any:
        return torch.arange(width) < lengths[:, None]

    def step(clips: list[tuple[Any, Any]]) -> float:
        clips = sorted(clips, key=lambda clip: -len(clip[0]))
        tokens, mels = (torch.nn.utils.rnn.pad_sequence(part, batch_first=True) for part in zip(*clips))
        token_counts, frames = (torch.tensor([len(each) for each in part]) for part in zip(*clips))
        mels = functional.pad(mels, (0, 0, 0, -mels.shape[1] % args.r))
        first = args.architecture == "tacotron"  # Its CBHGs take no lengths, and put the channels last.
        with autocast(args):
            text = model.embedding(tokens)
            memory = model.encoder(text) if first else model.encoder(text.transpose(1, 2), token_counts)
            decoded, _, stops = model.decoder(memory, mels, mask(token_counts, tokens.shape[1]))
            correction = model.postnet(decoded)
            refined = decoded + (correction.transpose(1, 2) if first else correction)
        real, steps = mask(frames, mels.shape[1]), (frames + args.r - 1) // args.r
        loss = (
            sum(
                functional.l1_loss(out.transpose(1, 2)[real].float(), mels[real])
                for out in (decoded, refined)
            )
            / 2
        )
        running = mask(steps, stops.shape[1])
        last = running & ~mask(steps - 1, stops.shape[1])
        loss += functional.binary_cross_entropy_with_logits(stops[running].float(), last[running].float())
        adam.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5, error_if_nonfinite=True)
        adam.step()
        return float(frames.sum())

    step(random_clips(args.batch, args.tokens, 4 * args.r))
    return step


def random_clips(count: int, tokens: int, frames: int) -> list[tuple[Any, Any]]:
    return [(torch.randint(SYMBOLS, [tokens]), torch.randn(frames, BANDS)) for _ in range(count)]


def librosa_mel(clip: Path) -> Any:
    librosa = importlib.import_module("librosa")
    samples, rate = librosa.load(clip, sr=22050)
    mel = librosa.feature.melspectrogram(
        y=samples, sr=rate, n_fft=1024, hop_length=256, power=1, n_mels=BANDS, fmax=8000
    )
    return numpy.log(numpy.maximum(mel, 1e-5))


def transcripts(corpus: Path) -> dict[Path, str]:
    rows = (line.split("|") for line in (corpus / "metadata.csv").read_text("utf-8").splitlines())
    return {corpus / "wavs" / f"{row[0]}.wav": row[-1] for row in rows}


def step_work(args: argparse.Namespace) -> Work:
    step, clips = trainer(args), random_clips(args.batch, args.tokens, args.frames)
    return lambda: step(clips)


def epoch_work(args: argparse.Namespace) -> Work:
    """From cached mels, in batches sorted by length, as tacodca has them."""
    step, cache, rows = trainer(args), Path(tempfile.mkdtemp(dir=args.corpus)), []
    for clip, text in transcripts(args.corpus).items():
        mel = librosa_mel(clip).T
        numpy.save(cache / clip.stem, (mel - mel.mean()) / mel.std())
        rows.append((len(mel), cache / f"{clip.stem}.npy", torch.tensor(list(text.encode()))))
    rows.sort(key=lambda row: row[0])
    batches = [rows[first : first + args.batch] for first in range(0, len(rows), args.batch)]
    return lambda: sum(
        step([(text, torch.from_numpy(numpy.load(file))) for _, file, text in batch]) for batch in batches
    )


def speech_work(args: argparse.Namespace) -> Work:
    model, tokens = coqui_model(args).eval(), torch.randint(SYMBOLS, [1, args.tokens])
    model.decoder.stop_threshold = 2  # Never, so that it makes as many frames as tacodca does.

    def speak(frames: int = args.frames) -> float:
        model.decoder.max_decoder_steps = frames // args.r
        with torch.no_grad(), autocast(args):  # Under inference_mode, autocast would not cache the weights.
            decoded = model.decoder.inference(
                model.encoder.inference(model.embedding(tokens).transpose(1, 2))
            )[0]
            return float((decoded + model.postnet(decoded)).shape[2])

    speak(4 * args.r)
    return speak


def piper_work(args: argparse.Namespace) -> Work:
    voice = piper_voices.load("ljspeech", args.threads)

    def speak(text: str = args.text) -> float:
        return float(
            sum(len(chunk.audio_float_array) / chunk.sample_rate for chunk in voice.synthesize(text))
        )

    speak("Good morning.")
    return speak


def hibari_work(args: argparse.Namespace) -> Work:
    voice = importlib.import_module("hibari").Hibari(threads=args.threads)
    voice("Good morning.")
    return lambda: len(voice(args.text)) / 24000


def features_work(args: argparse.Namespace) -> Work:
    clips = list(transcripts(args.corpus))
    librosa_mel(clips[0])
    return lambda: float(sum(librosa_mel(clip).shape[1] for clip in clips))


def matmul_work(args: argparse.Namespace) -> Work:
    """A large matmul through oneDNN, with a packed weight."""
    size, kind = 3072, torch.bfloat16 if args.precision == "bf16" else torch.float32
    left = torch.randn(size, size).to(kind)
    weight = torch.ops.mkldnn._reorder_linear_weight(left.clone(), size)

    def multiply() -> float:
        torch.ops.mkldnn._linear_pointwise(left, weight, None, "none", [], "")
        return 2.0 * size**3

    multiply()
    return multiply


def main() -> None:
    works = {
        "step": step_work,
        "epoch": epoch_work,
        "speech": speech_work,
        "piper": piper_work,
        "hibari": hibari_work,
        "features": features_work,
        "matmul": matmul_work,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", choices=works)
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--architecture", choices=("tacotron2", "tacotron"), default="tacotron2")
    parser.add_argument("--attention", choices=COQUI_ATTENTIONS, default="dca")
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--text")
    for flag, default in (("--batch", 16), ("--tokens", 100), ("--frames", 564), ("-r", 2), ("--threads", 1)):
        parser.add_argument(flag, type=int, default=default)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    work = works[args.work](args)
    for _ in sys.stdin:
        start = time.perf_counter()
        frames = work()
        seconds, peak = time.perf_counter() - start, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(json.dumps({"seconds": [seconds], "frames": frames, "peak_bytes": peak}), flush=True)


if __name__ == "__main__":
    main()
