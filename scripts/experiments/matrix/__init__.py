"""The parts of scripts/experiments/precision-matrix."""
