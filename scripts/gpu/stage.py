"""Packs every dependency but LibTorch and CUDA from the conda environment, for a machine with no network."""

from __future__ import annotations

import io
import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

PACKAGES = [
    "libsndfile",
    "fftw",
    "soxr",
    "tomlplusplus",
    "icu",
    "libflite",
    "nlohmann_json",
    "cli11",
    "fmt",
    "xxhash",
    "xsimd",
    "libpng",
    "zlib",
    "gtest",
]
# Without flite's voices, which are large.
WANTED = re.compile(r"include/|(lib|share)/(cmake|pkgconfig)/|lib/(?!libflite_cmu_)[^/]*\.so")
MOST_BYTES = 50_000_000


def package_files(environment: Path) -> set[Path]:
    records = [json.loads(path.read_text()) for path in (environment / "conda-meta").glob("*.json")]
    names = [name for record in records if record["name"] in PACKAGES for name in record["files"]]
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
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz", compresslevel=3) as tar:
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
    if archive.stat().st_size > MOST_BYTES:
        sys.exit(f"error: {archive} is over 50 MB")
    print(f"staged {archive.stat().st_size / 1e6:.0f} MB in {archive}")
