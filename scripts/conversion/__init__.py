"""What scripts/convert is made of."""
