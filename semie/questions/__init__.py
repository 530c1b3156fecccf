"""Detects answers that a model may have made up, from semantic entropy and sentence checks, over a set of questions."""
