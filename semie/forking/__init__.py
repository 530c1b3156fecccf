"""Goes on from a point of a finished run: to its endings, along its answer, or from an edit."""
