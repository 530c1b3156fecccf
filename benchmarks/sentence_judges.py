"""Scores judges on one half of the labelled sentences, and prints the manual's table.

python -m benchmarks.sentence_judges [tune|test]

The 343 pairs are model-labelled, without sight of any verdict. Two sentences count as the same if they make the same
claim, plan or result. They stand at the same depth of SmolLM2-360M-Instruct's answers to word problems 200 to 259, at
temperature 0.6, half of them look-alikes; or they are the 1.7B model's answers to the shipped questions. Undecidable
pairs were left out, such as two that agree while one adds a detail. The checks were tuned on half the questions.
"""

import sys

from benchmarks.pairs import error_cells, shipped_pairs
from semie.debug.pairs import score_judge
from semie.engine.catalogue import ANSWER_NLI_MODEL, NLI_MODEL
from semie.models import Models
from semie.settings import Settings

_RULES_AND_CHECKS = (("loose", "sentences"), ("loose", "all"), ("loose", "off"), ("strict", "all"))


def main(split: str) -> None:
    pairs, models = shipped_pairs("sentence_pairs.jsonl", split), Models()
    print("| Model | Rule | Checks | Wrong merges | Wrong splits |\n" + "| --- " * 5 + "|")
    for model in (NLI_MODEL, ANSWER_NLI_MODEL):
        for rule, checks in _RULES_AND_CHECKS:
            score = score_judge(pairs, models.judge(Settings(judge_model=model, rule=rule, checks=checks)))
            print(f"| {model} | {rule} | {checks} | {error_cells(score)} |", flush=True)
    print(f"\n{score.different_pairs} pairs differ and {score.same_pairs} mean the same.")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "test")
