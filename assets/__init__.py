"""Recorded runs, labelled pairs and recorded benchmark rows."""
