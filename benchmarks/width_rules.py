"""A rule for B_t to compare with the paper's: semie run PROMPT --width benchmarks/width_rules.py:ninety_percent"""


def ninety_percent(weights: list[float], entropy: float) -> int:
    """Keeps the fewest meanings that hold 90% of the weight."""
    return next(kept for kept in range(1, len(weights) + 1) if sum(weights[:kept]) >= 0.9 - 1e-9)
