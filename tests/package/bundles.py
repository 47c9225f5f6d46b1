"""What is asked of both the package and the wheel, once they are installed."""

import re
import subprocess
from pathlib import Path

from support import tones
from support.program import ROOT, ProgramTest

TEXTS = (ROOT / "recipes" / "everyday-sentences.txt").read_text().splitlines()[:8]
FINE_TUNING = {"train.steps": 2, "train.rehearsal": 1, "vocoder.steps": 0}
# Debian 12, Ubuntu 22.04 and RHEL 9 have at least these.
NEWEST_FROM_THE_SYSTEM = {"GLIBC": (2, 34), "GCC": (7, 0)}


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


class Bundle(ProgramTest):
    """A subclass gives the paths of the `binary`, its `libraries` and its `documents`."""

    clips = 0

    def files(self):
        return sorted(path for path in self.libraries.iterdir() if not path.is_symlink())

    def notices(self):
        """The names of each package's libraries."""
        index = (self.documents / "notices/README.txt").read_text()
        entries = re.findall(r"(?m)^(\S+) \S+: .*\n((?:  .*\n)+)", index)
        return {package: names.split() for package, names in entries}

    def alone(self, *words):
        """Runs with no variable set, outside the checkout, and checks where each library came from."""
        log = self.folder / "loaded"
        variables = [f"XDG_CACHE_HOME={self.folder}/cache", "LD_DEBUG=libs", f"LD_DEBUG_OUTPUT={log}"]
        result = self.call(["env", "-i", *variables, *words], (0, 3), cwd=self.folder)
        for path in self.folder.glob("loaded.*"):
            loaded = [Path(name) for name in re.findall("calling init: (.+)", path.read_text())]
            roots = (ROOT, (ROOT / ".env").resolve())
            self.assertTrue(loaded)
            self.assertEqual([name for name in loaded if any(map(name.is_relative_to, roots))], [])
            path.unlink()
        return result

    def recipe_on_m4a_and_webm(self):
        """The corpus is the base voice's synthetic speech."""
        corpus = self.out / "corpus"
        self.json("synth", "builtin:en", "--text", "\n".join(TEXTS), "--each-line", corpus)
        for path, suffix in zip(sorted(corpus.glob("*.wav")), (".m4a", ".webm")):
            self.call(["ffmpeg", "-v", "error", "-i", path, path.with_suffix(suffix)])
            path.unlink()
        tones.write_transcripts(corpus, {f"{line:06}": text for line, text in enumerate(TEXTS, 1)})
        recipe = self.out / "voice.toml"
        recipe.write_text('[data]\npath = "corpus"\n[train]\nfrom = "builtin:en"\n')
        return recipe

    def assert_learnt_from_every_clip(self, log):
        self.assertIn(f"{len(TEXTS)} usable clips", log)
        self.assertIn(f"{len(TEXTS)} computed", log)

    def test_every_library_has_its_notice_and_its_recipe(self):
        mark = self.documents / "NOT-FOR-REDISTRIBUTION.txt"
        self.assertFalse(mark.exists(), mark.exists() and mark.read_text())
        notices = self.notices()
        named = {name for names in notices.values() for name in names}
        shipped = {path.name.replace("libtacodca-", "lib") for path in self.libraries.iterdir()}
        self.assertEqual(shipped - named, set())
        self.assertEqual([name for name in shipped if "mkl" in name], [])
        self.assertLessEqual({"libglib", "graphite2", "libiconv", "libprotobuf", "libabseil"}, set(notices))
        for package in notices:
            folder = self.documents / "notices" / package
            texts = [path for path in (folder / "licenses").rglob("*") if path.is_file()]
            self.assertGreater(sum(path.stat().st_size for path in texts), 500, package)
            self.assertTrue(list((folder / "recipe").glob("*.yaml")), package)
        self.assertIn("Version 3, 29 June 2007", (self.documents / "notices/COPYING").read_text())
        self.assertIn("MIT", (self.documents / "LICENSE").read_text())
        self.assertIn("CMU", (self.documents / "dictionary-notice.txt").read_text())

    def test_it_holds_only_what_is_loaded_and_each_file_once(self):
        opened = [*self.libraries.glob("*avformat.so.*"), *self.libraries.glob("libmpi.so.*")]
        paths = re.findall(r"=> (.+) \(0x", output("ldd", self.binary, *opened))
        loaded = {Path(path).resolve() for path in [*paths, *opened]}
        self.assertEqual([path.name for path in self.files() if path.resolve() not in loaded], [])
        self.assertEqual(len([path for path in self.files() if "omp." in path.name]), 1)
        self.assertEqual(len([path for path in self.files() if re.search("blas|lapack", path.name)]), 1)

    def test_it_is_stripped_and_asks_little_of_the_system(self):
        for path in [self.binary, *self.files()]:
            listing = output("readelf", "--wide", "--section-headers", "--dynamic", "--version-info", path)
            self.assertEqual(re.findall(r" \.(?:symtab|debug_\w+)", listing), [], path)
            for folders in re.findall(r"Library r(?:un)?path: \[(.*)\]", listing):
                self.assertTrue(all(name.startswith("$ORIGIN") for name in folders.split(":")), path)
            for needs in listing.partition("Version needs section")[2].split("File: ")[1:]:
                if (self.libraries / needs.split()[0]).exists():
                    continue
                for name, major, minor in re.findall(r"Name: (GLIBC|GCC)_(\d+)\.(\d+)", needs):
                    self.assertLessEqual((int(major), int(minor)), NEWEST_FROM_THE_SYSTEM[name], path)
