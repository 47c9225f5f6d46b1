"""Calls into the native code, on threads of the package's own.

The caller's thread keeps its floating-point mode, its OpenMP settings and its Ctrl-C, and a forked child
starts with no thread pool of its parent's.
"""

from __future__ import annotations

import errno
import json
import operator
import os
import re
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Callable, TypeVar, Union

from tacodca import _native

StrPath = Union[str, "os.PathLike[str]"]
Result = TypeVar("Result")

MAX_THREADS = 1024
# The native messages name the program's options.
ARGUMENTS = {
    "--baseline": "baseline",
    "--device": "device",
    "--drop-unknown": "drop_unknown=True",
    "--encoding": "encoding",
    "--force": "force=True",
    "--from": "from_model",
    "--from-scratch": "from_scratch=True",
    "--long-text": "long_text",
    "--out": "out",
    "--pitch": "pitch",
    "--rate": "rate",
    "--recipe": "recipe",
    "--resume": "resume=True",
    "--set": "overrides",
    "--speaker": "speaker",
    "--stream": "stream()",
    "--threshold": "thresholds",
    "--tolerance": "tolerances",
    "--vocoder-only": "vocoder_only=True",
}
OPTION_OR_QUOTATION = re.compile(r'`[^`]*`|"[^"]*"|(?<!\S)--[a-z-]+')

_workers: ThreadPoolExecutor


def _make_workers() -> None:
    global _workers
    _workers = ThreadPoolExecutor(MAX_THREADS, "tacodca")


_make_workers()
os.register_at_fork(after_in_child=_make_workers)


def thread_count(threads: int | None) -> int:
    if threads is None:
        return _native.default_threads()
    if not 1 <= operator.index(threads) <= MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {MAX_THREADS}")
    return operator.index(threads)


def start(work: Callable[[], Result], threads: int = 1) -> Future[Result]:
    def run() -> Result:
        _native.prepare_thread(threads)
        try:
            return work()
        except ValueError as error:
            message = OPTION_OR_QUOTATION.sub(lambda found: ARGUMENTS.get(found[0], found[0]), str(error))
            raise ValueError(message) from None

    return _workers.submit(run)


def call(work: Callable[[], Result], threads: int = 1) -> Result:
    return start(work, threads).result()


def is_builtin(model: StrPath) -> bool:
    return os.fspath(model).startswith("builtin:")


def existing(path: StrPath) -> StrPath:
    if not is_builtin(path) and not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    return path


def assignments(values: Mapping[str, object] | None) -> list[str]:
    """Each item as the program's --set takes it."""
    return [
        f"{key}={json.dumps(value, ensure_ascii=False, default=_plain)}"
        for key, value in (values or {}).items()
    ]


def _plain(value: Any) -> object:
    """Paths, and NumPy's numbers and arrays, as JSON can write them. A recipe reads that as TOML."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)
