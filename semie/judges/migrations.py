"""Brings a judge's file that an earlier release wrote up to date as it is read, so that other code sees one format."""

from typing import Final, Literal

Version = Literal[1, 2]  # those that can be read
NEWEST_VERSION: Final = 2

# The weights that a file of version 1 lacks. Its judge had no trained model, and each of these counts decided a pair
# outright, which a weight of 9 reproduces. The page adds them too, to a judge that the browser has stored.
ADDED_IN_VERSION_2 = {
    "trained model": 0.0,
    "the very same words": 9.0,
    "numbers in each alone": -9.0,
    "another sign, operator or unit": -9.0,
    "the same result": 0.0,
    "another result": -9.0,
}


def migrated_weights(version: Version, weights: dict[str, float]) -> dict[str, float]:
    """Returns the weights of a file of this version, as the newest version would hold them."""
    return weights | ADDED_IN_VERSION_2 if version == 1 else weights
