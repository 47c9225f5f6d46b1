"""Ways to time a piece of work, on our side or a peer's, once a round."""

from __future__ import annotations

import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
PEERS = ROOT / ".cache" / "peers"
Words = list[Any]
ONLY_AVX2 = dict.fromkeys(("TACODCA_ISA", "ATEN_CPU_CAPABILITY"), "avx2") | dict.fromkeys(
    ("ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS"), "AVX2"
)


def peer_has_bf16() -> bool:
    """Without instructions for it, PyTorch's oneDNN refuses bf16 matmuls, or emulates them slowly."""
    return "bf16" in Path("/proc/cpuinfo").read_text()


def bench_command(program: Path, threads: int, *options: object) -> Words:
    return [program, "bench", "--json", "--fused-only", "--threads", threads, *options]


class Timer:
    """Runs a command that prints what `tacodca bench --json` prints."""

    def __init__(self, command: Words, **environment: str) -> None:
        self.command = [str(word) for word in command]
        self.environment = {**os.environ, **environment}
        self.rounds: list[dict[str, Any]] = []

    def measure(self) -> dict[str, Any]:
        output = subprocess.run(self.command, env=self.environment, stdout=subprocess.PIPE, check=True).stdout
        return dict(json.loads(output))

    def run_round(self) -> None:
        self.rounds.append(self.measure())

    def close(self) -> None:
        pass

    def times(self) -> list[float]:
        return [median(result["seconds"]) for result in self.rounds]

    def most(self, field: str) -> float:
        return float(max(result[field] for result in self.rounds))

    @property
    def seconds(self) -> float:
        return median(self.times())

    @property
    def rate(self) -> float:
        return self.most("frames") / self.seconds

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s ({min(self.times()):.3g} to {max(self.times()):.3g})"


class CrowdedTimer(Timer):
    """The same beside one process that keeps a core busy."""

    def measure(self) -> dict[str, Any]:
        with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as busy:
            try:
                return super().measure()
            finally:
                busy.kill()


class WallTimer(Timer):
    """Times a whole `tacodca synth`, which an untrained voice ends with status 3."""

    def measure(self) -> dict[str, Any]:
        start = time.perf_counter()
        result = subprocess.run(self.command, capture_output=True, text=True, check=False)
        if result.returncode not in (0, 3):
            raise RuntimeError(result.stderr)
        return {"seconds": [time.perf_counter() - start]}


class PeerTimer(Timer):
    """Keeps a worker alive between rounds, so that it imports and warms up once."""

    def __init__(self, options: Words, **environment: str) -> None:
        worker = [PEERS / "bin" / "python", "-B", "-m", "peer.worker", *options]
        super().__init__(worker, PYTHONPATH=str(Path(__file__).parents[1]), **environment)
        self.worker: subprocess.Popen[str] | None = None

    def measure(self) -> dict[str, Any]:
        pipe = subprocess.PIPE
        self.worker = self.worker or subprocess.Popen(
            self.command, env=self.environment, stdin=pipe, stdout=pipe, text=True
        )
        assert self.worker.stdin and self.worker.stdout
        print(file=self.worker.stdin, flush=True)
        if line := self.worker.stdout.readline():
            return dict(json.loads(line))
        raise RuntimeError(f"the peer failed: {' '.join(self.command)}")

    def close(self) -> None:
        if self.worker:
            self.worker.communicate()
