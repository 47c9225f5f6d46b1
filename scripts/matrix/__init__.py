"""The parts of scripts/precision-matrix."""
