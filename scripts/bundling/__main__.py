"""Puts the libraries that BINARY loads, and their notices, into a package or a wheel. CMake runs this."""

from __future__ import annotations

import argparse
import shutil
import sys
from pathlib import Path

from bundling import libraries, notices

WARNING = """\
This build is for your own use. It includes FFTW, so it could be passed on only under the GPL,
and it does not meet the GPL's terms. The manual's page on packages says how to make one that does."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="bundling", description=__doc__)
    parser.add_argument("kind", choices=["package", "wheel"])
    parser.add_argument("binary", type=Path, help="the program, or the extension module")
    parser.add_argument("opened", type=Path, nargs="*", help="the libraries that it opens by name")
    parser.add_argument("--to", type=Path, required=True, help="the libraries' folder, or the Python package")
    parser.add_argument("--documents", type=Path, required=True, help="the folder that gets `notices`")
    parser.add_argument("--environment", type=Path, required=True, help="the prefix that holds LibTorch")
    parser.add_argument("--strip", required=True, help="the program that strips")
    parser.add_argument("--strict", action="store_true", help="fail if the result may not be passed on")
    args = parser.parse_args()

    found = libraries.find_libraries(args.binary, args.opened)
    if args.kind == "wheel":
        found = libraries.for_python(found)
    folder, mark = args.documents / "notices", args.documents / notices.MARK
    shutil.rmtree(folder, ignore_errors=True)
    mark.unlink(missing_ok=True)
    if problems := notices.gather(notices.Environment(args.environment), found, folder):
        reasons = "".join(f"- {problem}\n" for problem in problems)
        if args.strict:
            sys.exit(
                f"error: this package could not be passed on:\n{reasons}"
                "If a text or a recipe is missing, remove .env and run scripts/setup.\n"
                "For a package for your own use, configure with -DTACODCA_PRIVATE_PACKAGE=ON."
            )
        shutil.rmtree(folder)  # Its index would say that the GPL's terms are met.
        mark.write_text(f"{WARNING}\n\n{reasons}", encoding="utf-8")
        print(f"warning: {WARNING} {mark.name} gives the reasons.", file=sys.stderr)
    # Older versions of strip damage libraries that patchelf has changed, as it has those of PyTorch's wheel.
    strip = None if problems else args.strip
    if args.kind == "wheel":
        libraries.copy_for_wheel(args.binary, found, args.to, strip)
    else:
        libraries.copy_for_package(found, args.to, strip)


if __name__ == "__main__":
    main()
