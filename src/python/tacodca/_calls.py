"""Calls into the native code, on threads of the package's own.

The caller's thread keeps its floating-point mode, its OpenMP settings and its Ctrl-C, and a forked child
starts with no thread pool of its parent's.
"""

from __future__ import annotations

import errno
import operator
import os
import re
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, TypeVar, Union

from tacodca import _native

StrPath = Union[str, "os.PathLike[str]"]
Result = TypeVar("Result")

MAX_THREADS = 1024
# The native messages name the program's options.
ARGUMENTS = {
    "--device": "device",
    "--drop-unknown": "drop_unknown=True",
    "--from": "from_model",
    "--out": "out",
    "--pitch": "pitch",
    "--rate": "rate",
    "--resume": "resume=True",
    "--speaker": "speaker",
    "--stream": "stream()",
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
