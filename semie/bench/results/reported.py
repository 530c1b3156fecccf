"""Figures as the SEMIE paper reports them (Evans, Ganesh and Ardon, Tables 3 to 5). None was measured here."""

from typing import Any

_ABLATED = {"model": "LFM2.5-1.2B-Instruct", "dataset": "gsm8k", "budget": 5}

REPORTED: dict[str, Any] = {
    "label": "As reported in the paper",
    "table_3": {"mean_p_best": {"best-of-n": 0.10165, "eden": 0.0639, "beam": 0.2967, "semie": 0.5378}},
    "table_4": {
        **_ABLATED,
        "rows": [
            {"variant": "judge=none", "accuracy": 0.61, "mean_tokens": 1618, "efficiency": 1.0},
            {"variant": "judge=random", "accuracy": 0.60, "mean_tokens": 1311, "efficiency": 1.23},
            {"variant": "judge=nli", "accuracy": 0.58, "mean_tokens": 414, "efficiency": 3.91},
        ],
    },
    # The shape of a panel's "grids": one list per m, one value per L.
    "table_5": {
        **_ABLATED,
        "m": [1, 5, 10],
        "L": [4, 40, 400],
        "accuracy": [[0.45, 0.53, 0.47], [0.57, 0.51, 0.47], [0.58, 0.58, 0.49]],
        "mean_tokens": [[152, 139, 150], [683, 758, 765], [1678, 1388, 1558]],
    },
}
