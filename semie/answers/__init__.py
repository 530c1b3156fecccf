"""Finds a response's final answer, and grades it."""
