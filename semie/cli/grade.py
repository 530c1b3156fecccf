"""Grade responses that were made elsewhere."""

import argparse
import json

from semie.cli.options import add_column_flag, models_of, table_of
from semie.view.terminal import one_line

_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help=(
            "a table with the column response, and either answer (the right answer) or problem (an id in the data set)"
        ),
    )
    parser.add_argument(
        "--dataset",
        required=True,
        metavar="NAME[=PATH]",
        help="whose grader to use: word-problems, gsm8k, math500, scibench, humaneval or custom",
    )
    parser.add_argument("--no-sandbox", action="store_true", help="run generated code with your full rights (unsafe)")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    from semie.bench.tasks import open_task
    from semie.bench.tasks.grading import grade_file

    grades = grade_file(open_task(args.dataset, sandboxed=not args.no_sandbox), table_of(args), models_of(args).read)
    correct = [bool(grade.right) for grade in grades]
    accuracy = sum(correct) / len(correct)
    if args.json:
        told = [{"grade": grade.label, "why": grade.why} for grade in grades]
        print(json.dumps({"correct": correct, "accuracy": accuracy, "grades": told}))
        return
    print(f"{sum(correct)} of {len(correct)} correct ({accuracy:.1%})")
    others = [(number, grade) for number, grade in enumerate(grades, 1) if not grade.right]
    if unsure := sum(grade.right is None for grade in grades):
        print(f"Cannot tell, and so not counted as correct: {unsure}")
    for number, grade in others[:_LISTED]:
        print(one_line(f"Response {number}: {grade.label}. {grade.why}"))
    if len(others) > _LISTED:
        print(f"And {len(others) - _LISTED} more, which --json lists.")
