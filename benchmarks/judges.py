"""Scores every judge, rule and view on one half of the labelled rollouts, and prints the manual's table.

python -m benchmarks.judges [tune|test]

The 482 pairs are model-labelled, in one pass by a model that saw no judge's output. 422 are from SEMIE runs of
SmolLM2-360M-Instruct (seed 0) on pair_prompts.json, mostly the pairs that look most alike; 170 of them have different
parents, and 38 more were left out as undecidable. The other 60 were written to cover signs, digits, units, operators
and fragments. The checks were tuned on the pairs of every second prompt, where the default errs far less: 5% and 13%.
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
