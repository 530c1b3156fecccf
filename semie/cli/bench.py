"""Run decoders × budgets × problems into a results folder. The same command resumes it."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from semie.bench.running.plan import ABLATIONS, Cell, Plan
from semie.bench.running.vary import parse_varied
from semie.cli.options import (
    add_column_flag,
    add_model_flags,
    add_setting_flags,
    given_settings,
    models_of,
    settings_of,
)
from semie.cli.overwriting import add_overwrite_flag
from semie.errors import SemieError
from semie.models import Models
from semie.search.served import caveat, check_runnable, runnable, served_for
from semie.settings import DECODERS, SPECS, Settings
from semie.tables.layouts import parse_columns

if TYPE_CHECKING:
    from semie.bench.running.runner import Result
    from semie.bench.tasks import Task

_DEFAULTS = Settings(cap=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = "word-problems, gsm8k, math500, scibench, humaneval or custom=PATH"
    parser.add_argument("--dataset", required=True, metavar="NAME[=PATH]", help=names)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    add_overwrite_flag(parser)
    add_model_flags(parser)
    parser.add_argument("--decoders", "--decoder", metavar="A,B", help=f"default: all, {','.join(DECODERS)}")
    parser.add_argument("--budgets", "--budget", metavar="G,G", help="default: 3,5,7, or 5 for an ablation")
    parser.add_argument(
        "--ablation",
        choices=ABLATIONS,
        help="vary SEMIE's judge, or the number and length of its samples, as in the paper's Tables 4 and 5",
    )
    vary = "run each of these values of a setting; given for several settings, it runs every combination"
    parser.add_argument("--vary", action="append", default=[], metavar="NAME=A,B", help=vary)
    parser.add_argument("--limit", type=int, metavar="N", help="take this many problems; a later run may take more")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="leave out the first N problems")
    parser.add_argument("--parallel", type=int, default=32, metavar="N", help="runs that share each forward pass")
    ray = "spread the runs over Ray: the cluster at ADDRESS, or a new one on this machine"
    parser.add_argument("--ray", nargs="?", const="", metavar="ADDRESS", help=ray)
    workers = "Ray workers, each with its own model (default: one per GPU, or without GPUs one per machine)"
    parser.add_argument("--workers", type=int, metavar="N", help=workers)
    parser.add_argument("--no-sandbox", action="store_true", help="run generated code with your full rights (unsafe)")
    add_setting_flags(parser, [name for name in SPECS if name not in ("decoder", "budget")], _DEFAULTS)
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from semie.bench.running.folder import ProblemChoice, writing
    from semie.bench.tasks import open_task

    if args.skip < 0 or any(count is not None and count < 1 for count in (args.limit, args.parallel, args.workers)):
        raise SemieError("--limit, --parallel and --workers must be at least 1, and --skip at least 0.")
    if args.workers and args.ray is None:
        raise SemieError("--workers counts Ray's workers, so it needs --ray.")
    if args.device and args.ray is not None:
        raise SemieError("Ray gives each worker its own GPU, so leave out --device.")
    request = ProblemChoice(args.dataset, args.skip, args.limit, parse_columns(args.column))
    task = open_task(args.dataset, not args.no_sandbox, request.columns)
    models = models_of(args)
    plan = _plan(args, task.name, models)
    problems = task.problems()
    cells = plan.cells(request.chosen(problems))
    with writing(args.out, plan, problems, args.overwrite) as folder:
        if folder.note:
            print(folder.note, file=sys.stderr)
        if missing := folder.record_choice(request, cells):
            done = len(cells) - len(missing)
            # Runs finish in bursts, so the time left is estimated from the average over all of them.
            with (
                _results(args, models, plan, task, missing) as results,
                tqdm(results, total=len(cells), initial=done, unit="run", smoothing=0) as counted,
            ):
                for result in counted:
                    folder.add(result)
    print(f"{len(folder.done):,} runs are in {folder.path}. Read them with: semie report {folder.path}")


@contextmanager
def _results(
    args: argparse.Namespace, models: Models, plan: Plan, task: Task, cells: list[Cell]
) -> Iterator[Iterable[Result]]:
    from semie.bench.running.ray_cluster import connected
    from semie.bench.running.ray_runner import Setup, spread
    from semie.bench.running.runner import Runner

    if args.ray is None:
        yield Runner(
            cells,
            task,
            models.engine(plan.model, plan.settings.dtype),
            models.judge,
            models.read,
            args.parallel,
            models.own_function,
        )
        return
    with connected(args.ray) as ray:
        setup = Setup(models, plan.model, task.name, not args.no_sandbox, args.parallel, plan.settings.dtype)
        yield spread(ray, cells, setup, args.workers)


def _plan(args: argparse.Namespace, dataset: str, models: Models) -> Plan:
    model = models.name_of(args.model or None)
    # An ablation measures how many tokens a setting needs, which a limit on tokens would hide.
    settings = settings_of(args, replace(_DEFAULTS, cap=False) if args.ablation == "judges" else _DEFAULTS)
    served = served_for(models.engine(model), settings) if args.server else None
    if served and not served.continues:
        print(caveat(served), file=sys.stderr)
    decoders = _items(args.decoders or ("semie" if args.ablation else ",".join(runnable(DECODERS, served))))
    if not args.decoders and not args.ablation and (left_out := [d for d in DECODERS if d not in decoders]):
        print(f"Left out, since this server cannot run them: {', '.join(left_out)}.", file=sys.stderr)
    budgets = _items(args.budgets or ("5" if args.ablation else "3,5,7"))
    if not all(budget.isdecimal() for budget in budgets):
        raise SemieError(f"--budgets takes whole numbers with commas between them, not {args.budgets!r}.")
    varied, given = parse_varied(args.vary), tuple(given_settings(args))
    plan = Plan(model, dataset, settings, decoders, tuple(map(int, budgets)), args.ablation, varied, given)
    for _, each in plan.configurations():
        check_runnable(each, served)
    return plan


def _items(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())
