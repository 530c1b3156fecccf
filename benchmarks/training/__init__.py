"""Draws, labels and trains on the examples from which the shipped adapters are made."""
