"""The wheel can be passed on, and runs alone. Run this with the Python that has it installed."""

import importlib.metadata
import sys

from package import bundles

PROGRAM = """
import sys, tacodca
run = tacodca.train(sys.argv[1], sys.argv[2], overrides={overrides}, threads=1)
tacodca.load(run.folder, threads=1).speak("Good morning.").save(sys.argv[3])
"""


class Wheel(bundles.Bundle):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        wheel = importlib.metadata.distribution("tacodca")
        cls.libraries = wheel.locate_file("tacodca/libs")
        (cls.binary,) = cls.libraries.parent.glob("_native.*.so")
        cls.documents = wheel.locate_file(f"tacodca-{wheel.version}.dist-info/licenses")

    def test_it_fine_tunes_on_m4a_and_webm_and_speaks(self):
        program, said = PROGRAM.format(overrides=bundles.FINE_TUNING), self.out / "said.mp3"
        result = self.alone(
            sys.executable, "-c", program, self.recipe_on_m4a_and_webm(), self.out / "run", said
        )
        self.assert_learnt_from_every_clip(result.stderr)
        self.assertGreater(said.stat().st_size, 1000)
