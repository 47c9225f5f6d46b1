"""The package can be passed on, and runs alone. It is installed from the build, or unpacked from the archive
that $TACODCA_PACKAGE names."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from package import bundles
from package.test_installed import BUILD, setting
from support.program import ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from bundling import notices  # noqa: E402

TOOLCHAIN = re.compile(r"(gcc|gxx|libgcc|libstdcxx|sysroot|kernel-headers).*_linux-64|libgomp|python")


class Package(bundles.Bundle):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.folder / "the package"
        cls.prefix.mkdir()
        if archive := os.environ.get("TACODCA_PACKAGE"):
            cls.call(["tar", "-xf", archive, "-C", cls.prefix, "--strip-components=1"])
        elif "-private" in (BUILD / "CPackConfig.cmake").read_text():
            raise unittest.SkipTest("this build's package is not one to pass on")
        else:
            for part in ("program", "runtime"):
                install = ["--install", BUILD, "--prefix", cls.prefix, "--component", part]
                cls.call([setting("CMAKE_COMMAND"), *install])
        cls.binary, cls.libraries = cls.prefix / "bin/tacodca", cls.prefix / "lib/tacodca"
        cls.documents = cls.prefix / "share/doc/tacodca"

    def test_it_fine_tunes_on_m4a_and_webm_and_speaks(self):
        settings = [
            word for key, value in bundles.FINE_TUNING.items() for word in ("--set", f"{key}={value}")
        ]
        run, said = self.out / "run", self.out / "said.mp3"
        training = ["train", self.recipe_on_m4a_and_webm(), "--out", run, *settings, "--threads", "1"]
        self.assert_learnt_from_every_clip(self.alone(self.binary, *training).stderr)
        self.alone(self.binary, "synth", run, "--text", "Good morning.", "-o", said, "--threads", "1")
        self.assertGreater(said.stat().st_size, 1000)
        for name in ("man/man1/tacodca.1", "tacodca/recipes/ljspeech.toml"):
            self.assertTrue((self.prefix / "share" / name).is_file(), name)

    def test_every_package_whose_header_is_compiled_in_has_its_notice(self):
        environment = notices.Environment(Path(setting("TORCH_CPU_LIBRARY")).parents[1])
        records = bundles.output(setting("CMAKE_MAKE_PROGRAM"), "-C", BUILD, "-t", "deps").split("\n\n")
        ours = [record for record in records if not record.startswith("tests/")]
        headers = {line.strip() for record in ours for line in record.splitlines()[1:]}
        owners = {environment.owner((BUILD / header).resolve()) for header in headers} - {None}
        names = {owner.name for owner in owners if not TOOLCHAIN.fullmatch(owner.name)}
        self.assertIn("cli11", names)

        def project(name):
            return re.sub(r"^lib|-devel$|\d+$", "", name)

        self.assertEqual(set(map(project, names)) - set(map(project, self.notices())), set())


class Notices(unittest.TestCase):
    """On an environment that is made up."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="tacodca-")
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name).resolve()
        for name in notices.COMPILED_IN:
            self.add(name, "MIT")
        self.write("share/notices/ffmpeg/licenses/COPYING.GPLv3", "The GPL.")
        self.add("codec", "BSD-3-Clause")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def add(self, name, licence):
        record = {"name": name, "version": "1", "license": licence, "files": [f"lib/lib{name}.so"]}
        self.write(f"conda-meta/{name}-1-0.json", json.dumps(record))
        self.write(f"share/notices/{name}/licenses/LICENSE", f"The terms of {name}.\n" * 40)
        self.write(f"share/notices/{name}/recipe/meta.yaml", "source:")

    def problems(self, path="lib/libcodec.so"):
        libraries = {"libcodec.so": self.root / path}
        return "\n".join(notices.gather(notices.Environment(self.root), libraries, self.root / "out"))

    def test_a_notice_is_copied(self):
        self.assertEqual(self.problems(), "")
        self.assertIn("The terms of codec.", (self.root / "out/codec/licenses/LICENSE").read_text())

    def test_whatever_is_missing_is_named(self):
        self.assertIn("libcodec.so is not from the conda environment", self.problems("/usr/lib/libcodec.so"))
        (self.root / "share/notices/codec/recipe/meta.yaml").unlink()
        self.assertIn("codec has no recipe", self.problems())
        self.write("share/notices/codec/licenses/LICENSE", "See the file LICENCE of the distribution.")
        self.assertIn("codec has no licence text", self.problems())
        (self.root / "conda-meta/xsimd-1-0.json").unlink()
        self.assertIn("xsimd has no licence text", self.problems())
        (self.root / "share/notices/ffmpeg/licenses/COPYING.GPLv3").unlink()
        self.assertIn("COPYING.GPLv3 is missing", self.problems())

    def test_only_a_licence_that_goes_with_the_gpl_passes(self):
        for licence, passes in (
            ("GPL-2.0-only OR FTL", True),
            ("Apache-2.0 WITH LLVM-exception", True),
            ("IJG AND (MIT OR GPL-2.0-only)", True),
            ("LicenseRef-IntelSimplifiedSoftwareOct2022", False),
            ("GPL-2.0-only", False),
            ("(MIT OR Zlib) AND OpenSSL", False),
            ("", False),
        ):
            self.add("codec", licence)
            self.assertEqual("not known to go with the GPL" not in self.problems(), passes, licence)

    def test_a_bundle_with_a_problem_is_marked_or_else_refused(self):
        def bundle(*options):
            folders = [
                "--to",
                self.root / "lib",
                "--documents",
                self.root / "doc",
                "--environment",
                self.root,
            ]
            words = ["-m", "bundling", "package", "/bin/ls", *folders, "--strip", "strip", *options]
            return subprocess.run(
                [sys.executable, *words], cwd=ROOT / "scripts", capture_output=True, text=True
            )

        self.add("xsimd", "Proprietary")
        self.assertRegex(bundle("--strict").stderr, "(?s)^error: .*xsimd is under 'Proprietary'")
        self.assertFalse((self.root / "lib").exists())
        marked = bundle()
        self.assertEqual((marked.returncode, marked.stderr[:8]), (0, "warning:"), marked.stderr)
        self.assertEqual([path.name for path in (self.root / "doc").iterdir()], [notices.MARK])
        self.assertIn("xsimd", (self.root / "doc" / notices.MARK).read_text())
