"""Lesson 3: from masses to a number of branches (equations 3 and 4)."""

import math
from typing import Any

from semie.app.learn.lessons.toy import CITIES
from semie.equations import entropy
from semie.search.branching import Branching

EVEN_PERCENT = 100 // len(CITIES)


def width_at(percent: int, alpha: float, max_width: int) -> dict[str, Any]:
    """Returns the entropy and the number of branches when the first city has `percent` of the mass.

    The other cities share the rest equally.
    """
    others = len(CITIES) - 1
    masses = [percent / 100] + [(100 - percent) / 100 / others] * others
    spread = entropy(masses)
    meanings = sum(mass > 0 for mass in masses)
    branching = Branching(spread, alpha, max_width, meanings)
    lines = [f"Ĥ_sem = {branching.printed_entropy}", branching.effective_line(), branching.width_line("meaning")]
    return {
        "percent": percent,
        "masses": dict(zip(CITIES, masses, strict=True)),
        "meanings": meanings,
        "entropy": spread,
        "effective": math.exp(spread),
        "wanted": alpha * math.exp(spread),
        "width": branching.width,
        "printed": {"effective": branching.printed_effective, "readout": "  →  ".join(lines)},
    }


def width_curve(alpha: float, max_width: int) -> list[dict[str, Any]]:
    """Returns `width_at` for each percentage, from equal masses to all mass on one city."""
    return [width_at(percent, alpha, max_width) for percent in range(EVEN_PERCENT, 101)]
