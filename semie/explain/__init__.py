"""Why the judge decided as it did, what another judge would have decided, and how users teach it."""
