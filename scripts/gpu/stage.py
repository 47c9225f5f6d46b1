"""Packs every dependency but LibTorch and CUDA from the conda environment, for a machine with no network."""

from __future__ import annotations

import io
import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

ENVIRONMENT_FILE = Path(__file__).resolve().parents[2] / "environment.yml"
# What the host has, or its build leaves out. Every other package of that file is packed.
NOT_PACKED = {
    "libtorch",
    "libblas",
    "libopenblas",
    "python",
    "numpy",
    "nanobind",
    "onnx",
    "openmpi",
    "ffmpeg",
    "flite",
    "cmake",
    "ninja",
    "ccache",
}
# Its headers or libraries are in these, which the file does not name.
INDIRECT = {"libfreetype", "libfreetype6", "libharfbuzz", "libprotobuf", "libabseil"}
WANTED = re.compile(
    r"include/|fonts/DejaVuSans\.ttf|(lib|share)/(cmake|pkgconfig)/|lib/[^/]*\.so"
    r"|bin/protoc|lib/libupb\.a"  # The CMake package of protobuf looks for these.
)
MOST_BYTES = 40_000_000


def package_files(environment: Path) -> set[Path]:
    named = re.findall(r"(?m)^  - ([\w-]+)", ENVIRONMENT_FILE.read_text().partition("dependencies:")[2])
    packages = (set(named) - NOT_PACKED) | INDIRECT
    records = [json.loads(path.read_text()) for path in (environment / "conda-meta").glob("*.json")]
    names = [name for record in records if record["name"] in packages for name in record["files"]]
    return {environment / name for name in names if WANTED.match(name)}


def with_their_libraries(files: set[Path], environment: Path) -> set[Path]:
    programs = [file for file in files if ".so" in file.name or file.parent.name == "bin"]
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=False).stdout
    loaded = {
        environment / "lib" / Path(path).name
        for path in re.findall(r"=> (\S+)", listing)
        if path.startswith(str(environment))
    }
    # With the names that the linker looks for, since the host's own C++ library may be older.
    every = files | loaded | {environment / "lib" / "libstdc++.so"}
    return (
        every
        | {file.resolve() for file in every}
        | {file.parent / file.readlink() for file in every if file.is_symlink()}
    )


def pack(environment: Path, archive: Path) -> None:
    environment = environment.resolve()
    files = with_their_libraries(
        package_files(environment) | {environment / "bin" / "pkg-config.bin"}, environment
    )
    # The build wants FFmpeg's headers and one library's name. No check loads it, so its needs stay out.
    files |= {*environment.glob("include/libav*/*.h"), *environment.glob("lib/libavformat.so*")}
    files |= set(environment.glob("lib/python3.??/site-packages/onnx/onnx.proto"))
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:xz") as tar:
        for file in sorted(files):
            entry = tar.gettarinfo(file, str(file.relative_to(environment)))
            if file.suffix == ".pc" and not file.is_symlink():
                text = re.sub(r"(?m)^Requires.private:.*$", "", file.read_text()).replace(
                    str(environment), "${pcfiledir}/../.."
                )
                entry.size = len(text.encode())
                tar.addfile(entry, io.BytesIO(text.encode()))
            else:
                tar.add(file, entry.name)
        tar.add(ENVIRONMENT_FILE.parent / "build" / "wheels", "wheels")  # The English dictionaries.
    if archive.stat().st_size > MOST_BYTES:
        sys.exit(f"error: {archive} is over 40 MB")
    print(f"staged {archive.stat().st_size / 1e6:.0f} MB in {archive}")
