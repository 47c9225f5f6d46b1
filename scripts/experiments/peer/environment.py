"""Moves a script into the environment that has PyTorch and the peers."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PEERS = ROOT / ".cache" / "peers"


def enter() -> None:
    """Returns only in that environment, which it installs if need be."""
    if Path(sys.prefix).resolve() == PEERS.resolve():
        return
    if subprocess.run([ROOT / "scripts" / "experiments" / "peer" / "install"], check=False).returncode != 0:
        sys.exit("error: scripts/experiments/peer/install failed")
    python = PEERS / "bin" / "python"
    os.execv(python, [str(python), "-B", *sys.argv])
