"""What scripts/experiments/intelligibility and scripts/experiments/quality-check are made of."""
