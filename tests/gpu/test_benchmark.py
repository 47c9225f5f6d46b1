"""The verdict of `scripts/gpu-check bench`, which only a GPU host would otherwise try."""

import runpy
import unittest
from pathlib import Path

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "gpu" / "benchmark.py"))


class Verdict(unittest.TestCase):
    def meets(self, found, card):
        return BENCHMARK["meets"]([BENCHMARK["Target"]("times the reference", found, 2, 10)], card)

    def test_a_slow_result_fails_on_every_card(self):
        for card in ("cuda:0 (NVIDIA GeForce RTX 3060)", "cuda:0 (Tesla T4)", "cuda:0 (NVIDIA H100 PCIe)"):
            self.assertFalse(self.meets(1.5, card), card)

    def test_an_h100_and_its_successors_have_higher_targets(self):
        self.assertTrue(self.meets(5, "cuda:0 (Tesla T4)"))
        for card in ("cuda:0 (NVIDIA H100 80GB HBM3)", "cuda:0 (NVIDIA H200)", "cuda:1 (NVIDIA GH200 480GB)"):
            self.assertFalse(self.meets(5, card), card)
            self.assertTrue(self.meets(10, card), card)
