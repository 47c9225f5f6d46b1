"""Copies the extension module into a wheel, with private copies of the libraries that it loads.

    bundle.py MODULE FOLDER [LIBRARY...]

Each LIBRARY is one that the module opens by name when it needs it, as it does FFmpeg.

A process has one library of each name, and PyTorch's are named as LibTorch's are. Under names of their own,
ours live beside any version of `torch`, and beside a libstdc++ that is older than the one they need.
"""

from __future__ import annotations

import mmap
import re
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SYSTEM = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|util|resolv|mvec|gcc_s|cuda)\.so")
# MKL opens one of these by name, to suit the processor.
MKL_KERNELS = ("libmkl_def.so.*", "libmkl_avx*.so.*", "libmkl_mc3.so.*", "libmkl_vml_*.so.*")
LLVM_OPENMP, GNU_OPENMP = "libomp.so", "libgomp.so.1"

SECTION = struct.Struct("<IIQQQQIIQQ")
SHT_DYNSYM, SHT_GNU_VERNEED, SHT_GNU_VERSYM = 11, 0x6FFFFFFE, 0x6FFFFFFF
STB_WEAK, STB_GNU_UNIQUE, VER_FLG_WEAK, VER_NDX_GLOBAL = 2, 10, 2, 1


def loaded_by(module: Path) -> dict[str, Path]:
    listing = subprocess.run(["ldd", module], capture_output=True, text=True, check=True).stdout
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"error: {module} cannot find {', '.join(missing)}")
    found = re.findall(r"(\S+) => (.+) \(0x", listing)
    libraries = {name: Path(path).resolve() for name, path in found if not SYSTEM.match(name)}
    # conda-forge puts LLVM's OpenMP in the place of GNU's, and two copies of LLVM's end the process.
    for llvm in [path for path in libraries.values() if path.name == LLVM_OPENMP]:
        libraries.pop(LLVM_OPENMP, None)
        libraries[GNU_OPENMP] = llvm.with_name(f"{GNU_OPENMP}.0.0")
    return libraries


class Elf:
    """The two changes that patchelf does not make, in a 64-bit little-endian file."""

    def __init__(self, data: mmap.mmap) -> None:
        self.data = data
        start, count = self.number("Q", 0x28), self.number("H", 0x3C)
        self.sections = [SECTION.unpack_from(data, start + SECTION.size * index) for index in range(count)]

    def number(self, kind: str, offset: int) -> int:
        return int(struct.unpack_from(f"<{kind}", self.data, offset)[0])

    def entries(self, section_type: int, size: int) -> Iterator[int]:
        for _, kind, _, _, offset, length, *_ in self.sections:
            if kind == section_type:
                yield from range(offset, offset + length, size)

    def weaken_unique_symbols(self) -> None:
        """The loader merges these across the process. One is LibTorch's pointer to its dispatcher."""
        for symbol in self.entries(SHT_DYNSYM, 24):
            if self.data[symbol + 4] >> 4 == STB_GNU_UNIQUE:
                self.data[symbol + 4] = STB_WEAK << 4 | self.data[symbol + 4] & 0xF

    def drop_versions_of(self, library: str) -> None:
        """Lets the symbols that came from this library be of any version."""
        dropped = set()
        for _, kind, _, _, need, _, strings, count, *_ in self.sections:
            for _ in range(count if kind == SHT_GNU_VERNEED else 0):
                _, versions, name, first, following = struct.unpack_from("<HHIII", self.data, need)
                name += self.sections[strings][4]
                version = need + first
                for _ in range(
                    versions if self.data[name : self.data.find(b"\0", name)] == library.encode() else 0
                ):
                    struct.pack_into("<H", self.data, version + 4, VER_FLG_WEAK)
                    dropped.add(self.number("H", version + 6))
                    version += self.number("I", version + 12)
                need += following
        for entry in self.entries(SHT_GNU_VERSYM, 2):
            if self.number("H", entry) in dropped:
                struct.pack_into("<H", self.data, entry, VER_NDX_GLOBAL)


def copy_privately(source: Path, target: Path, names: dict[str, str], search_path: str) -> None:
    shutil.copyfile(source, target)
    with target.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        Elf(data).weaken_unique_symbols()
        Elf(data).drop_versions_of(LLVM_OPENMP)
    renames = [word for old, new in names.items() for word in ("--replace-needed", old, new)]
    # One change to a call: patchelf can corrupt a file when it makes several kinds at once.
    for change in (renames, ["--set-soname", target.name], ["--force-rpath", "--set-rpath", search_path]):
        subprocess.run(["patchelf", *change, target], check=True)


def main(module: Path, package: Path, *opened: Path) -> None:
    folder = package / "libs"
    folder.mkdir(parents=True, exist_ok=True)
    libraries: dict[str, Path] = {}
    for library in opened:
        libraries |= {library.name: library.resolve(), **loaded_by(library)}
    libraries |= loaded_by(module)
    # MKL's parts find each other by their symbols, so a second copy would mix with the first. It is shared.
    mkl = {name: libraries.pop(name) for name in list(libraries) if name.startswith("libmkl_")}
    for home in {path.parent for path in mkl.values()}:
        mkl.update({path.name: path for pattern in MKL_KERNELS for path in home.glob(pattern)})
    for name, path in mkl.items():
        shutil.copyfile(path, folder / name)

    names = {name: f"libtacodca-{name.removeprefix('lib')}" for name in libraries}
    if GNU_OPENMP in names:
        names[LLVM_OPENMP] = names[GNU_OPENMP]
    for name, path in libraries.items():
        copy_privately(path, folder / names[name], names, "$ORIGIN")
    copy_privately(module, package / module.name, names, "$ORIGIN/libs")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
