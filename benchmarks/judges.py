"""Scores every judge, rule and view on one half of the labelled rollouts, and prints the manual's table.

python -m benchmarks.judges [tune|test]
"""

import sys
import time
from dataclasses import replace

from benchmarks.pairs import error_cells, shipped_pairs
from semie.debug.pairs import score_judge
from semie.judges.nli_model import NliModel
from semie.models import Models
from semie.settings import RULES, Settings

VIEWS = ("sentence", "history", "full")


def main(split: str) -> None:
    pairs = shipped_pairs("judge_pairs.jsonl", split)
    base = Settings()
    configurations = [
        *(
            replace(base, view=view, rule=rule, checks=checks)
            for view in VIEWS
            for checks in ("all", "off")
            for rule in RULES
        ),
        replace(base, checks="literal"),
        *(replace(base, judge=judge, view=view) for judge in ("embedding", "exact") for view in VIEWS),
        *(replace(base, judge=judge) for judge in ("none", "random")),
    ]
    models = Models()
    nli = models.nli()
    assert isinstance(nli, NliModel)
    print("| Judge | View | Rule | Checks | Wrong merges | Wrong splits |\n" + "| --- " * 6 + "|")
    for settings in configurations:
        score = score_judge(pairs, models.judge(settings))
        view = "" if settings.judge in ("none", "random") else settings.view
        rule, checks = (settings.rule, settings.checks) if settings.judge == "nli" else ("", "")
        print(f"| {settings.judge} | {view} | {rule} | {checks} | {error_cells(score)} |", flush=True)
    nli.forget()
    started = time.perf_counter()
    score = score_judge(pairs, models.judge(base))
    print(f"\n{score.different_pairs} pairs differ and {score.same_pairs} mean the same.")
    print(f"The default judge takes {1000 * (time.perf_counter() - started) / len(pairs):.0f} ms a pair.")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "test")
