"""One decision on what means the same: its samples, its evidence, and signs that it deserves a look."""
