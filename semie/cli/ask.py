"""Let a model answer each question once and sample more answers, for `semie cluster`. The same command resumes."""

import argparse
import shlex
import sys
from pathlib import Path

from semie.cli.options import add_column_flag, add_model_flags, add_setting_flags, models_of, settings_of, table_of
from semie.cli.overwriting import add_overwrite_flag
from semie.errors import SemieError, count
from semie.outputs import claimed
from semie.questions.asking import ASKING, INSTRUCTION, PARALLEL_QUESTIONS, QuestionAsker, with_samples
from semie.questions.samples_file import ASKING_SETTINGS, open_samples, origin_of
from semie.search.served import caveat, served_for
from semie.tables.questions import read_questions
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="one question a line, or a table with question and gold columns")
    parser.add_argument("--out", required=True, type=Path, metavar="SAMPLES", help="a JSON Lines file")
    add_overwrite_flag(parser)
    samples = "sampled answers to each question, beside the greedy one (default: %(default)s)"
    parser.add_argument("--samples", type=int, default=ASKING.budget, metavar="N", help=samples)
    instruction = "put before each question (default: %(default)s)"
    parser.add_argument("--instruction", default=INSTRUCTION, metavar="TEXT", help=instruction)
    parallel = "questions that share each forward pass (default: %(default)s)"
    parser.add_argument("--parallel", type=int, default=PARALLEL_QUESTIONS, metavar="N", help=parallel)
    add_model_flags(parser)
    add_setting_flags(parser, (*ASKING_SETTINGS, "seed"), ASKING)
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    settings = with_samples(settings_of(args, ASKING), args.samples)
    if args.parallel < 1:
        raise SemieError("--parallel must be at least 1.")
    if args.out.suffix.lower() in (".csv", ".tsv", ".gz", ".xlsx", ".parquet"):
        raise SemieError(f"The samples are written as JSON Lines, so name the file {args.out.stem}.jsonl.")
    questions = read_questions(table_of(args))
    models = models_of(args)
    model = models.name_of(args.model or None)
    with claimed(args.out, args.overwrite, [args.file]) as output:
        file = open_samples(output, origin_of(model, settings, args.instruction), questions)
        if file.missing:
            engine = models.engine(model, settings.dtype)
            if engine.served and not engine.served.continues:
                print(caveat(served_for(engine, settings)), file=sys.stderr)
            asking = QuestionAsker(file.missing, engine, settings, args.instruction, args.parallel)
            done = len(questions) - len(file.missing)
            # Questions finish in bursts, so the time left is estimated from the average over the whole run.
            for asked in tqdm(asking, total=len(questions), initial=done, unit="question", smoothing=0):
                file.add(asked)
    read = f"semie cluster {shlex.quote(str(args.out))}"
    print(one_line(f"{args.out} holds the answers to {count(len(questions), 'question')}. Read them with: {read}"))
