"""The numbers behind the Learn tab, worked out by the library itself on models small enough to check on paper."""
