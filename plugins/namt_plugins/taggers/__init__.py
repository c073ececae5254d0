"""Name taggers."""
