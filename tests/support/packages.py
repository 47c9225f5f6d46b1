"""Other projects' Python packages, which tests install from PyPI into .cache."""

import fcntl
import subprocess
import sys
import unittest

from support.program import ROOT


def install(name, requirements, what, *more):
    """Puts .cache/`name` on the import path, and returns it. If it cannot be made, the tests are skipped.

    `more` are requirements beside those of the file.
    """
    folder = ROOT / ".cache" / name
    stamp, wanted = folder / ".made-from", f"{sys.version}\n{requirements.read_text()}{more}"
    folder.parent.mkdir(exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Test modules run side by side.
        if not stamp.exists() or stamp.read_text() != wanted:
            pip = [folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-compile", *more]
            for words in ([sys.executable, "-m", "venv", "--clear", folder], [*pip, "-r", requirements]):
                result = subprocess.run(words, capture_output=True, text=True, check=False)
                if result.returncode != 0:
                    output = " ".join(f"{result.stdout}{result.stderr}".split())
                    raise unittest.SkipTest(f"{what} are not run: {output}")
            stamp.write_text(wanted)
    # Not from `site`, which on Debian names dist-packages.
    sys.path[:0] = map(str, folder.glob("lib/python*/site-packages"))
    return folder
