"""Reads a 64-bit little-endian ELF file, and makes the two changes to it that patchelf does not."""

from __future__ import annotations

import mmap
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SECTION = struct.Struct("<IIQQQQIIQQ")
SHT_DYNAMIC, SHT_DYNSYM, SHT_GNU_VERNEED, SHT_GNU_VERSYM = 6, 11, 0x6FFFFFFE, 0x6FFFFFFF
DT_NEEDED, STB_WEAK, STB_GNU_UNIQUE, VER_FLG_WEAK, VER_NDX_GLOBAL = 1, 2, 10, 2, 1


class Elf:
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

    def string(self, section: int, offset: int) -> str:
        start = self.sections[section][4] + offset
        return self.data[start : self.data.find(b"\0", start)].decode()

    def needed(self) -> list[str]:
        """The names by which this file asks for other libraries."""
        strings = next(link for _, kind, _, _, _, _, link, *_ in self.sections if kind == SHT_DYNAMIC)
        entries = [entry for entry in self.entries(SHT_DYNAMIC, 16) if self.number("q", entry) == DT_NEEDED]
        return [self.string(strings, self.number("Q", entry + 8)) for entry in entries]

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
                version = need + first
                for _ in range(versions if self.string(strings, name) == library else 0):
                    struct.pack_into("<H", self.data, version + 4, VER_FLG_WEAK)
                    dropped.add(self.number("H", version + 6))
                    version += self.number("I", version + 12)
                need += following
        for entry in self.entries(SHT_GNU_VERSYM, 2):
            if self.number("H", entry) in dropped:
                struct.pack_into("<H", self.data, entry, VER_NDX_GLOBAL)


@contextmanager
def open_elf(path: Path, writable: bool = False) -> Iterator[Elf]:
    access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
    with path.open("r+b" if writable else "rb") as file, mmap.mmap(file.fileno(), 0, access=access) as data:
        yield Elf(data)
