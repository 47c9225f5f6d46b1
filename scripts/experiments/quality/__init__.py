"""What scripts/experiments/meters is made of."""
