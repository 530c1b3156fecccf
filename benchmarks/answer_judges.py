"""Scores the judges for whole answers on labelled pairs, and prints the rows of the manual's tables.

NQ301 (Kamalloo et al., 2023; ehsk/OpenQA-eval) is not shipped. Its file holds the 772 answers on which two human
annotators agreed, one JSON object a line with `question`, `golds`, `response` and `acceptable`. A pair is the first
gold and a response. Rejected responses all count as different, though a few repeat the gold.

Our own 288 pairs are model-written and model-labelled: 224 in English, and 64 in German, French, Spanish, Russian,
Chinese and Japanese. Both English sets were halved by question before any judge saw them. The 32 held-out pairs in
other languages were written after the multilingual model's wording was chosen on the rest.
"""

import argparse
import random
import time
from dataclasses import replace
from pathlib import Path

from scipy.stats import binomtest

from benchmarks.pairs import nq301_pairs, shipped_pairs
from semie.debug.pairs import score_judge
from semie.engine.catalogue import CPU_MODEL, GPU_MODEL, MULTILINGUAL_NLI_MODEL
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.settings import Settings

JUDGES = {
    "default": WHOLE_ANSWERS,
    "checks-off": replace(WHOLE_ANSWERS, checks="off"),
    "sentence": replace(WHOLE_ANSWERS, view="sentence"),
    "answer": Settings(judge="answer"),
    "multilingual": replace(WHOLE_ANSWERS, judge_model=MULTILINGUAL_NLI_MODEL),
    "llm-360M": Settings(judge="llm", judge_model=CPU_MODEL),
    "llm-1.7B": Settings(judge="llm", judge_model=GPU_MODEL),
}


def rate(wrong: int, pairs: int) -> str:
    low, high = binomtest(wrong, pairs).proportion_ci(method="wilson")
    return f"{wrong} of {pairs}, {wrong / pairs:.1%} ({100 * low:.0f}–{100 * high:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judges", nargs="+", choices=JUDGES)
    parser.add_argument("--split", choices=("tune", "test", "foreign-tune", "foreign-test"), default="test")
    parser.add_argument("--nq301", type=Path, metavar="FILE", help="score these judged answers, not the shipped pairs")
    parser.add_argument("--limit", type=int, help="score this many pairs, drawn with seed 0")
    args = parser.parse_args()
    pairs = nq301_pairs(args.nq301, args.split) if args.nq301 else shipped_pairs("answer_pairs.jsonl", args.split)
    if args.limit:
        pairs = random.Random(0).sample(pairs, min(args.limit, len(pairs)))
    print("| Judge | Wrong merges | Wrong splits | CPU ms a pair |\n" + "| --- " * 4 + "|")
    for name in args.judges:
        judge = Models().judge(JUDGES[name])  # newly loaded, so that it remembers no score
        started = time.process_time()
        score = score_judge(pairs, judge)
        milliseconds = 1000 * (time.process_time() - started) / len(pairs)
        merges, splits = rate(score.wrong_merges, score.different_pairs), rate(score.wrong_splits, score.same_pairs)
        print(f"| {name} | {merges} | {splits} | {milliseconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
