"""Scores judges on the held-out labelled pairs, and prints the manual's table.

python -m benchmarks.judges [--nq301 FILE] [JUDGE…]

Our pairs are model-labelled, without sight of any verdict. Two texts count as the same if they make the same claim,
plan or result. Undecidable pairs were left out, such as two that agree while one adds a detail.

The first set: fragments of SEMIE runs of SmolLM2-360M-Instruct on pair_prompts.json, mostly look-alikes, and 60 written
to cover signs, digits, units and operators; sentences of that model's answers to word problems 200 to 259 and of the
1.7B model's to the shipped questions; and model-written whole answers, in English and six other languages.
The second set comes from draw_pairs.py.

NQ301 (Kamalloo et al., 2023; ehsk/OpenQA-eval) is not shipped. Its file holds the 772 answers on which two human
annotators agreed, one JSON object a line with `question`, `golds`, `response` and `acceptable`. A pair is the first
gold and a response. Rejected responses all count as different, though a few repeat the gold.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.pairs import FILES, nq301_pairs, rate, shipped_pairs
from semie.debug.pairs import score_judge
from semie.engine.catalogue import GPU_MODEL
from semie.judges.fitted import KINDS
from semie.models import Models
from semie.settings import RULES, Settings

JUDGES: dict[str, dict[str, Any]] = {
    "default": {},
    **{rule: {"rule": rule, "checks": "off"} for rule in RULES},
    "strict-full": {"rule": "strict", "view": "full", "checks": "off"},
    "embedding": {"judge": "embedding"},
    "answer": {"judge": "answer"},
    "llm": {"judge": "llm", "judge_model": GPU_MODEL},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judges", nargs="*", default=["default"], metavar="JUDGE", help=", ".join(JUDGES))
    parser.add_argument("--nq301", type=Path, metavar="FILE")
    parser.add_argument("--kind", choices=KINDS, help="score only these texts")
    args, models = parser.parse_args(), Models()
    print("| Pairs | Judge | Wrong merges | Wrong splits |\n" + "| --- " * 4 + "|")
    for kind in [args.kind] if args.kind else KINDS:
        english = shipped_pairs(FILES[kind], "test")
        sets = {
            "first set": [pair for pair in english if not pair.group.startswith("drawn")],
            "second set": [pair for pair in english if pair.group.startswith("drawn")],
            "other languages": shipped_pairs(FILES[kind], "foreign-test"),
        } | ({"NQ301": nq301_pairs(args.nq301, "test")} if args.nq301 and kind == "answers" else {})
        for name in args.judges:
            judge = models.judge(replace(Settings(**KINDS[kind]), **JUDGES[name]))
            for title, pairs in sets.items():
                score = score_judge(pairs, judge)
                rates = rate(score.wrong_merges, score.different_pairs), rate(score.wrong_splits, score.same_pairs)
                print(f"| {kind}, {title} | {name} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
