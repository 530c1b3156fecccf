"""Continues a run from one of its points: to its possible endings, along its answer, or from a user's edit."""
