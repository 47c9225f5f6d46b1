"""What scripts/intelligibility and scripts/quality-check are made of."""
