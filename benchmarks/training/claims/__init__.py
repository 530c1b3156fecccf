"""Trains the model that checks a claim against a passage."""
