"""Find the sentence that decided an answer, by finishing the text several times from the end of each sentence."""

import argparse
import json
from pathlib import Path

from tqdm import tqdm

from semie.chat import chat_from
from semie.cli.options import add_model_flags, add_setting_flags, models_of, settings_of
from semie.cli.overwriting import add_overwrite_flag
from semie.cli.trace_output import TraceOutput, saving_trace
from semie.forking.along_answer import FORKING, Forking
from semie.forking.edits import with_answer
from semie.forking.endings import answer_judge
from semie.forking.turns import Turns
from semie.search.run import Run, new_trace
from semie.settings import SPECS
from semie.view.terminal import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="PROMPT")
    parser.add_argument(
        "--answer", metavar="TEXT", help="the answer to examine (default: the model writes one, with --decoder)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save it as a run, which the page opens")
    add_overwrite_flag(parser)
    add_model_flags(parser)
    add_setting_flags(parser, SPECS, FORKING)


def run(args: argparse.Namespace) -> None:
    with saving_trace(args.out, args.overwrite, [], with_forks=True) as output:
        try:
            turns = _turns(args, output)
        finally:
            output.tell_what_waits()
    if args.json:
        print(json.dumps(vars(turns)))
        return
    for place, (sentence, outcomes) in enumerate(zip(["(the start)", *turns.sentences], turns.outcomes, strict=True)):
        print(one_line(sentence) + "  ◄ decided here" * (place - 1 == turns.decided))
        if outcomes:
            print(f"    {one_line(' · '.join(f'{name} ({times})' for name, times in outcomes.items()))}")
    print(f"\n{one_line(turns.finding)} That took {turns.tokens:,} tokens.")


def _turns(args: argparse.Namespace, output: TraceOutput) -> Turns:
    settings, models = settings_of(args, FORKING), models_of(args)
    output.check_prompt(chat_from(args.prompt, settings).prompt)  # before the model loads
    engine = models.engine(args.model, settings.dtype)
    trace = new_trace(engine, args.prompt, settings)
    if args.answer is None:
        scorer, width = models.own_function(settings.scorer), models.own_function(settings.width)
        search = Run.of(output.resumed(trace), engine, models.judge, scorer, width)
        for _ in output.saving(search):
            pass
        trace = search.trace
    else:
        trace = output.resumed(with_answer(trace, args.answer, engine))
    # a baseline's trace names no judge
    forking = Forking(trace, engine, lambda _: models.judge(answer_judge(settings)))
    with tqdm(unit="ending", initial=len(forking.endings), delay=2) as progress:
        while not forking.finished:
            forking.tick()
            progress.update(len(forking.endings) - progress.n)
            output.save(forking.trace)
    output.save(forking.trace, last=True)
    return forking.turns
