"""Judges of meaning: which samples say the same."""
