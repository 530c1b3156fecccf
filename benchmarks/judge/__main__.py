"""Measures the judge and the grader: python -m benchmarks.judge [PART…] [--nq301 FILE] [--evouna FILE]

NQ301 (Kamalloo et al., 2023; ehsk/OpenQA-eval) is not shipped. Its file holds the 772 answers on which two human
annotators agreed, one JSON object a line with `question`, `golds`, `response` and `acceptable`. A pair is the first
gold and a response. Rejected responses all count as different, though a few repeat the gold.

EVOUNA (Wang et al., 2023; wangcunxiang/QA-Eval) is not shipped either. Its file holds the Natural Questions half, less
NQ301's questions, with `question`, `golds`, `response` and the human annotators' `correct`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from benchmarks.judge import errors, subjects, timing
from benchmarks.table import Row, print_table
from semie.models import Models

PARTS = ("pairs", "grades", "subjects", "time")


def rows(args: argparse.Namespace) -> Iterator[Row]:
    models, parts = Models(), args.parts or PARTS
    if "pairs" in parts:
        yield from errors.of_the_judge(args.judge, args.nq301, models)
    if "grades" in parts and args.evouna:
        yield from errors.of_the_grader(args.evouna, models)
    if "subjects" in parts:
        yield subjects.measure(models)
    if "time" in parts:
        yield timing.measure(args.against)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all if none is given")
    parser.add_argument("--judge", choices=errors.JUDGES, default="default", help="whose errors on pairs to count")
    parser.add_argument("--nq301", type=Path, metavar="FILE")
    parser.add_argument("--evouna", type=Path, metavar="FILE")
    parser.add_argument(
        "--against", metavar="SEMIE", help="the semie command of another release, to time beside this one"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    print_table(rows(args))


if __name__ == "__main__":
    main()
