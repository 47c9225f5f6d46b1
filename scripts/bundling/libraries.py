"""Finds the shared libraries that a program or a module loads, and copies them."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from bundling.elf import open_elf

# Each name by which a library is asked for, and its file. One file may have several names.
Libraries = dict[str, Path]

# The C library and NVIDIA's driver have to be the machine's own.
SYSTEM = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|util|resolv|mvec|cuda)\.so")
# MKL opens one of these by name, to suit the processor.
MKL_KERNELS = ("libmkl_def.so.*", "libmkl_avx*.so.*", "libmkl_mc3.so.*", "libmkl_vml_*.so.*")
LLVM_OPENMP, GNU_OPENMP = "libomp.so", "libgomp.so.1"


def loaded_by(binary: Path) -> Libraries:
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=True).stdout
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"error: {binary} cannot find {', '.join(missing)}")
    found = {name: Path(path) for name, path in re.findall(r"(\S+) => (.+) \(0x", listing)}
    libraries = {name: path.resolve() for name, path in found.items() if not SYSTEM.match(name)}
    # ldd lists a file under its first name only, and OpenBLAS, for one, is asked for by three.
    for asker in [binary, *libraries.values()]:
        with open_elf(asker) as elf:
            others = [name for name in elf.needed() if name not in libraries and not SYSTEM.match(name)]
        for name in others:
            files = (path.with_name(name).resolve() for path in found.values())
            libraries[name] = next(file for file in files if file in libraries.values())
    return libraries


def find_libraries(binary: Path, opened: Iterable[Path]) -> Libraries:
    """`opened` are those that the binary opens by name when it needs them, as it does FFmpeg."""
    libraries: Libraries = {}
    for library in opened:
        libraries |= {library.name: library.resolve(), **loaded_by(library)}
    libraries |= loaded_by(binary)
    for folder in {path.parent for name, path in libraries.items() if name.startswith("libmkl_")}:
        libraries |= {path.name: path for pattern in MKL_KERNELS for path in folder.glob(pattern)}
    return libraries


def first_names(libraries: Libraries) -> dict[Path, str]:
    return {path: name for name, path in sorted(libraries.items(), reverse=True)}


def copy_library(source: Path, target: Path, strip: str | None) -> None:
    target.unlink(missing_ok=True)  # An earlier installation may be running from it.
    if strip:
        subprocess.run([strip, "--strip-unneeded", "-o", target, source], check=True)
    else:
        shutil.copyfile(source, target)
    target.chmod(0o755)


def copy_for_package(libraries: Libraries, folder: Path, strip: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stored = first_names(libraries)
    for name, path in libraries.items():
        if name == stored[path]:
            copy_library(path, folder / name, strip)
        else:
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(stored[path])


def for_python(libraries: Libraries) -> Libraries:
    """conda-forge puts LLVM's OpenMP in the place of GNU's, and two copies of LLVM's end a process."""
    kept = dict(libraries)
    for llvm in {path for path in kept.values() if path.name == LLVM_OPENMP}:
        kept |= dict.fromkeys([GNU_OPENMP, LLVM_OPENMP], llvm.with_name(f"{GNU_OPENMP}.0.0"))
    return kept


def copy_for_wheel(module: Path, libraries: Libraries, package: Path, strip: str | None) -> None:
    """A process has one library of each name, and PyTorch's are named as LibTorch's are. Under names of their
    own, ours live beside any version of `torch`, and beside a libstdc++ that is older than they need."""
    folder = package / "libs"
    folder.mkdir(parents=True, exist_ok=True)
    # MKL's parts find each other by their symbols, so a second copy would mix with the first. It is shared.
    mkl = {name: path for name, path in libraries.items() if name.startswith("libmkl_")}
    for name, path in mkl.items():
        shutil.copyfile(path, folder / name)
    renamed = {name: path for name, path in libraries.items() if name not in mkl}
    stored = {path: f"libtacodca-{name.removeprefix('lib')}" for path, name in first_names(renamed).items()}

    def copy(source: Path, target: Path, search_path: str) -> None:
        copy_library(source, target, strip)
        with open_elf(target, writable=True) as elf:
            elf.weaken_unique_symbols()
            elf.drop_versions_of(LLVM_OPENMP)
            needed = [name for name in elf.needed() if name in renamed]
        # Exceptions must pass through one unwinder, the system's. Highway alone needs a newer libgcc than
        # RHEL 9 has, for its 16-bit floats.
        if not source.name.startswith("libhwy."):
            needed = [name for name in needed if name != "libgcc_s.so.1"]
        renames = [word for name in needed for word in ("--replace-needed", name, stored[renamed[name]])]
        # One change to a call: patchelf can corrupt a file when it makes several kinds at once.
        for change in (renames, ["--set-soname", target.name], ["--force-rpath", "--set-rpath", search_path]):
            subprocess.run(["patchelf", *change, target], check=True)

    for path, name in stored.items():
        copy(path, folder / name, "$ORIGIN")
    copy(module, package / module.name, "$ORIGIN/libs")
