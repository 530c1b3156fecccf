"""The one search loop, and the parts that make a decoder of it."""
