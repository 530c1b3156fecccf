"""Why the judge decided as it did, and what would have happened otherwise."""
