"""The parts of scripts/experiments/compare."""
