"""Reads a benchmark's result rows, and computes statistics and reports from them."""
