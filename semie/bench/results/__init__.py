"""Reads a benchmark's rows and says what they show."""
