"""Grade responses that were made elsewhere."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table with response, and answer (the gold) or problem (its id)")
    parser.add_argument(
        "--dataset",
        required=True,
        metavar="NAME[=PATH]",
        help="whose grader to use: word-problems, gsm8k, math500, scibench, humaneval or custom",
    )
    parser.add_argument("--no-sandbox", action="store_true", help="run generated code with your full rights (unsafe)")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> None:
    from semie.bench.tasks import open_task
    from semie.bench.tasks.grading import grade_file

    correct = grade_file(open_task(args.dataset, sandboxed=not args.no_sandbox), args.file)
    accuracy = sum(correct) / len(correct)
    if args.json:
        print(json.dumps({"correct": correct, "accuracy": accuracy}))
        return
    print(f"{sum(correct)} of {len(correct)} correct ({accuracy:.1%})")
    if wrong := [str(number) for number, right in enumerate(correct, 1) if not right]:
        print(f"Wrong: responses {', '.join(wrong[:20])}" + (f" and {len(wrong) - 20} more" if len(wrong) > 20 else ""))
