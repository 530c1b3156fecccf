"""Run decoders × budgets × problems into a results folder. The same command resumes it."""

import argparse
from pathlib import Path

from semie.bench.plan import ABLATIONS, Plan
from semie.catalogue import default_model
from semie.cli.options import add_model_flags, add_setting_flags, models_of, settings_of
from semie.errors import SemieError
from semie.settings import DECODERS, SPECS, Settings

_DEFAULTS = Settings(cap=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = "word-problems, gsm8k, math500, scibench, humaneval or custom=PATH"
    parser.add_argument("--dataset", required=True, metavar="NAME[=PATH]", help=names)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    add_model_flags(parser)
    parser.add_argument("--decoders", "--decoder", metavar="A,B", help=f"default: {','.join(DECODERS)}")
    parser.add_argument("--budgets", "--budget", metavar="G,G", help="default: 3,5,7, or 5 for an ablation")
    parser.add_argument("--ablation", choices=ABLATIONS, help="vary SEMIE's judge (Table 4) or its m and L (Table 5)")
    parser.add_argument("--limit", type=int, metavar="N", help="take this many problems; a later run may take more")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="leave out the first N problems")
    parser.add_argument("--parallel", type=int, default=32, metavar="N", help="runs that share each forward pass")
    parser.add_argument("--no-sandbox", action="store_true", help="run generated code with your full rights (unsafe)")
    add_setting_flags(parser, [name for name in SPECS if name not in ("decoder", "budget")], _DEFAULTS)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from semie.bench.folder import writing
    from semie.bench.runner import Runner
    from semie.bench.tasks import open_task

    if args.skip < 0 or args.parallel < 1 or (args.limit is not None and args.limit < 1):
        raise SemieError("--limit and --parallel must be at least 1, and --skip at least 0.")
    task = open_task(args.dataset, sandboxed=not args.no_sandbox)
    plan = _plan(args, task.name)
    problems = task.problems()
    cells = plan.cells(problems[args.skip :][: args.limit])
    if not cells:
        raise SemieError(f"--skip {args.skip} leaves none of the {len(problems):,} problems.")
    with writing(args.out, plan, problems) as folder:
        if missing := folder.missing(cells):
            models = models_of(args)
            results = Runner(missing, task, models.engine(plan.model), models.judge, args.parallel)
            # Runs finish in bursts, so the time left comes from the whole average.
            for result in tqdm(results, total=len(cells), initial=len(cells) - len(missing), unit="run", smoothing=0):
                folder.add(result)
    print(f"{len(cells):,} runs are in {args.out}. Read them with: semie report {args.out}")


def _plan(args: argparse.Namespace, dataset: str) -> Plan:
    decoders = _items(args.decoders or ("semie" if args.ablation else ",".join(DECODERS)))
    budgets = _items(args.budgets or ("5" if args.ablation else "3,5,7"))
    if not all(budget.isdecimal() for budget in budgets):
        raise SemieError(f"--budgets takes whole numbers with commas between them, not {args.budgets!r}.")
    settings = settings_of(args, _DEFAULTS)
    return Plan(args.model or default_model(), dataset, settings, decoders, tuple(map(int, budgets)), args.ablation)


def _items(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())
