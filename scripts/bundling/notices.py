"""Gathers the licence and the recipe of each conda package that has code in a bundle."""

from __future__ import annotations

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from bundling.libraries import Libraries

HERE = Path(__file__).resolve().parent
# The packages whose headers, schemas or fonts are compiled in, and which may bring no shared library.
COMPILED_IN = (
    "cli11",
    "cpp-httplib",
    "font-ttf-dejavu-sans-mono",
    "nanobind",
    "nlohmann_json",
    "onnx",
    "tomlplusplus",
    "xsimd",
)
# These come with no licence text, which is in another package of the same source.
TEXT_IN = {"libfreetype6": "freetype"}
INSTALLED_TEXT = re.compile(r"share/(licenses/|doc/.*/(LICEN[CS]E|COPYING))")
# A shorter text only says where the licence is to be found.
MIN_TEXT_BYTES = 500
# Code under these may be part of a work under version 3 of the GPL. The names are SPDX's.
GPL3_COMPATIBLE = re.compile(
    r"(0BSD|Apache-2\.0|Bitstream-Vera|BSD-[23]-Clause|BSL-1\.0|bzip2-[\d.]+|FTL|GPL-2\.0-or-later|GPL-3\.0-.*"
    r"|IJG|ISC|LGPL-.*|Libpng|libpng-2\.0|Linux-OpenIB|MIT|MPL-2\.0|Unicode-3\.0|X11|Zlib|zlib-acknowledgement)"
    r"( WITH \S+)?"
)
MARK = "NOT-FOR-REDISTRIBUTION.txt"

INTRODUCTION = """\
tacodca's own source is under the MIT licence. This build of it includes FFTW and FFmpeg, so as a whole it is
under version 3 of the GNU General Public License, which is in COPYING. It comes with no warranty.

Each package below has a folder here. `licenses` holds its notices. `recipe` holds conda-forge's recipe for
it, which names the archive of its source with a checksum, and has the patches and scripts that built it.
Whoever passes this build on must keep these files with it, and make tacodca's source and those archives
available.
"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    files: frozenset[str]


def is_gpl3_compatible(licence: str) -> bool:
    """AND is taken as the outer operator whatever the brackets say, which can only be too strict."""
    parts = re.sub(r"[()]", "", licence).split(" AND ")
    return all(any(map(GPL3_COMPATIBLE.fullmatch, re.split(" OR | or ", part))) for part in parts)


class Environment:
    """A conda environment from scripts/setup, which keeps each package's notices in share/notices."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        records = (json.loads(path.read_bytes()) for path in self.root.glob("conda-meta/*.json"))
        self.packages = {
            record["name"]: Package(
                record["name"], record["version"], record.get("license", ""), frozenset(record["files"])
            )
            for record in records
        }

    def owner(self, file: Path) -> Package | None:
        name = file.relative_to(self.root).as_posix() if file.is_relative_to(self.root) else None
        return next((package for package in self.packages.values() if name in package.files), None)

    def kept(self, name: str, kind: str) -> dict[Path, Path]:
        folder = self.root / "share/notices" / name / kind
        return {kind / path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}

    def licence_texts(self, package: Package) -> dict[Path, Path]:
        texts = self.kept(TEXT_IN.get(package.name, package.name), "licenses")
        installed = [Path(name) for name in package.files if INSTALLED_TEXT.match(name)]
        texts |= {Path("licenses", name.name): self.root / name for name in installed}
        return texts if sum(path.stat().st_size for path in texts.values()) >= MIN_TEXT_BYTES else {}


def gather(environment: Environment, libraries: Libraries, folder: Path) -> list[str]:
    """Fills `folder`, and returns each reason why the bundle may not be passed on."""
    problems = []
    names: dict[str, list[str]] = {name: [] for name in COMPILED_IN}
    for name, path in sorted(libraries.items()):
        if owner := environment.owner(path):
            names.setdefault(owner.name, []).append(name)
        else:
            problems.append(f"{name} is not from the conda environment, so its notice is unknown")

    index = [INTRODUCTION]
    files = {
        Path("COPYING"): environment.root / "share/notices/ffmpeg/licenses/COPYING.GPLv3",
        Path("libtorch/licenses/PARTS.txt"): HERE / "libtorch-parts.txt",
    }
    for name in sorted(names):
        package = environment.packages.get(name)
        texts = environment.licence_texts(package) if package else {}
        recipe = environment.kept(name, "recipe")
        if not package or not texts or not recipe:
            problems.append(f"{name} has no {'recipe' if texts else 'licence text'} in the conda environment")
            continue
        if not is_gpl3_compatible(package.licence):
            problems.append(f"{name} is under {package.licence!r}, which is not known to go with the GPL")
        files |= {name / place: path for place, path in (texts | recipe).items()}
        parts = "".join(f"  {part}\n" for part in names[name] or ["(compiled in)"])
        index.append(f"{name} {package.version}: {package.licence}\n{parts}")

    for place, path in files.items():
        if not path.is_file():
            problems.append(f"{path} is missing")
            continue
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / place)
    (folder / "README.txt").write_text("\n".join(index), encoding="utf-8")
    return problems
