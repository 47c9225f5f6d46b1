"""What the corpus scripts share: Debian's packages, the LJSpeech layout, and all-or-nothing output."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import wave
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
STAMP = ".made-by"


class CorpusError(Exception):
    """A failure that the person can act on; printed as one line."""


class Phone(NamedTuple):
    start: float
    end: float
    name: str


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def find_program(name: str) -> str | None:
    """Prefers the environment that scripts/setup made."""
    return shutil.which(name, path=str(ROOT / ".env" / "bin")) or shutil.which(name)


def run(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Returns the command's output."""
    result = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False
    )
    if result.returncode != 0:
        last_line = (result.stderr.strip().splitlines() or [f"status {result.returncode}"])[-1]
        raise CorpusError(f"{Path(command[0]).name} failed: {last_line}")
    return result.stdout


def unpack_debian_packages(names: Sequence[str], scratch: Path) -> Path:
    """Downloads and unpacks packages without root or installing. Returns the folder that stands for /."""
    wanted = " and ".join(names)
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise CorpusError(f"cannot get {wanted}: this needs apt-get and dpkg-deb, as on Debian or Ubuntu")
    folder = Path(tempfile.mkdtemp(dir=scratch))
    note(f"Downloading {wanted}")
    try:
        run(["apt-get", "download", *names], cwd=folder)
    except CorpusError:
        # The system's package lists may be missing or old, and only root can renew those.
        (folder / "lists" / "partial").mkdir(parents=True)
        own_lists = ["-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder}"]
        try:
            run(["apt-get", *own_lists, "update"])
            run(["apt-get", *own_lists, "download", *names], cwd=folder)
        except CorpusError as error:
            raise CorpusError(f"cannot get {wanted} ({error}); check the network and apt's sources") from None
    for package in folder.glob("*.deb"):
        run(["dpkg-deb", "-x", package, folder / "root"])
    return folder / "root"


def only_match(root: Path, pattern: str) -> Path:
    matches = list(root.glob(pattern))
    if len(matches) != 1:
        raise CorpusError(f"the package has changed: {len(matches)} of its paths match {pattern}, not one")
    return matches[0]


def wav_seconds(path: Path) -> float:
    with wave.open(str(path)) as sound:
        return float(sound.getnframes() / sound.getframerate())


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_metadata(corpus: Path, texts: dict[str, str]) -> None:
    write_lines(corpus / "metadata.csv", (f"{name}|{text}" for name, text in texts.items()))


def write_lab(corpus: Path, name: str, phones: Iterable[Phone]) -> None:
    write_lines(corpus / "lab" / f"{name}.lab", (f"{p.start:.4f} {p.end:.4f} {p.name}" for p in phones))


def read_lab(corpus: Path, name: str) -> list[Phone]:
    rows = (line.split() for line in (corpus / "lab" / f"{name}.lab").read_text("utf-8").splitlines())
    return [Phone(float(start), float(end), token) for start, end, token in rows]


def make_corpus(out: Path, recipe: str, fill: Callable[[Path, Path], None]) -> None:
    """Calls fill(corpus, scratch) beside `out`, and moves the corpus there only when it is whole.

    `recipe` names the script and its options. A folder already made by the same recipe is left as it is.
    """
    out = out.resolve()
    made_by = (out / STAMP).read_text("utf-8").strip() if (out / STAMP).is_file() else None
    if made_by != recipe:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            content = f"the result of `{made_by}`" if made_by else "other files"
            raise CorpusError(f"{out} already holds {content}; remove it, or name another folder")
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{out.name}.partial-", dir=out.parent) as scratch:
            corpus = Path(scratch) / "corpus"
            (corpus / "wavs").mkdir(parents=True)
            fill(corpus, Path(scratch))
            write_lines(corpus / STAMP, [recipe])
            os.rename(corpus, out)
    seconds = [wav_seconds(path) for path in (out / "wavs").glob("*.wav")]
    again = " (already made)" if made_by else ""
    print(f"{out}: {len(seconds)} clips, {sum(seconds) / 60:.1f} minutes{again}")


def run_script(main: Callable[[], None]) -> None:
    """Turns failures into one line and a status, and lets an interrupted script clean up."""
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        main()
    except (CorpusError, OSError, wave.Error) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
