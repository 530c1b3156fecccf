"""Cluster your own samples by meaning, and give their semantic entropy and how well it predicts a wrong answer."""

from __future__ import annotations

import argparse
import json
import shlex
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from semie.answers.thinking import without_thinking
from semie.cli.options import add_column_flag, add_server_flags, add_setting_flags, models_of, settings_of, table_of
from semie.cli.overwriting import add_overwrite_flag, for_a_receipt
from semie.clusters import cluster_letter
from semie.errors import SemieError, count
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.models import Models
from semie.outputs import claimed
from semie.questions.doubt import FLAG_FROM, NOT_CHECKED, check_limits
from semie.questions.judged import HANDFUL, Judged, completed, judge_questions, with_verdicts
from semie.questions.question import Question, questions_of, settings_for
from semie.questions.summary import (
    SCORES,
    WEIGHING,
    Summary,
    sentence_doubts,
    summarize,
    to_csv,
    unread,
    warnings_of,
    why_unchecked,
)
from semie.questions.verdicts_file import VerdictsFile
from semie.receipts import OutputWithReceipt, Recipe
from semie.settings import JUDGE_SETTINGS, Settings
from semie.sharing import BatchedFunction, Item, Result, Sharing, sharing_by
from semie.tables.samples import load_samples
from semie.view.terminal import one_line

_READINGS_AT_ONCE = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="one sample a line, or a table with a text column")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write a row for each question")
    verdicts = "keep the judge's verdicts here as they come, and use those that are already there"
    parser.add_argument("--verdicts", type=Path, metavar="FILE", help=verdicts)
    add_overwrite_flag(parser)
    add_server_flags(parser)
    add_setting_flags(parser, (*JUDGE_SETTINGS, "estimator", "alpha", "max_width", "seed"), WHOLE_ANSWERS)
    add_column_flag(parser)


def run(args: argparse.Namespace) -> None:
    file = load_samples(table_of(args))
    settings, questions = settings_of(args, settings_for(file.rows)), questions_of(file.rows)
    if args.csv and args.verdicts and args.csv.resolve() == args.verdicts.resolve():
        raise SemieError("--csv and --verdicts name the same file.")
    for question in questions:
        check_limits(question, settings)
    weighed = any(row.logprob is not None for row in file.rows)
    weighing = f"Estimator: {settings.estimator}. {WEIGHING[settings.estimator]}"
    with ExitStack() as stack:
        table = kept = None
        if args.csv:
            rows = [replace(row, line=0) for row in file.rows]
            recipe = Recipe("semie cluster", for_a_receipt(settings, settings_for(file.rows)), rows)
            table = OutputWithReceipt(stack.enter_context(claimed(args.csv, args.overwrite, [args.file])), recipe)
            table.check()
        if args.verdicts:
            kept = VerdictsFile(stack.enter_context(claimed(args.verdicts, args.overwrite, [args.file])), settings)
        _tell([*file.notes, *([weighing] if weighed else []), *file.warnings])
        judged = _judged(questions, settings, models_of(args), kept)
        if table:
            table.write(to_csv(judged))
    summary = summarize(judged, settings.seed)
    labelled = bool(summary.right + summary.wrong + summary.unsure)
    if args.json:
        print(json.dumps({"groups": [_group(one) for one in judged]} | (_auroc(summary, settings) if labelled else {})))
    else:
        for one in judged:
            _show(one)
        if labelled:
            _show_summary(summary)
    _tell([*(summary.notes if labelled else []), *unread(judged)])


class _CountingReadings(Sharing):
    """Shows beside the progress bar how many inputs the models have read.

    Without it, one question with many samples would leave the bar still for a long time.
    """

    def __init__(self, progress: tqdm[Any]) -> None:
        self._progress, self._read = progress, 0

    def run(
        self, work: BatchedFunction[Item, Result], items: Sequence[Item], tokens: Sequence[int]
    ) -> Sequence[Result]:
        results: list[Result] = []
        for start in range(0, len(items), _READINGS_AT_ONCE):
            results += work.function(some := items[start : start + _READINGS_AT_ONCE])
            self._read += len(some)
            self._progress.set_postfix_str(count(self._read, "reading"), refresh=False)
            self._progress.update(0)
        return results


def _judged(
    questions: Sequence[Question], settings: Settings, models: Models, kept: VerdictsFile | None
) -> list[Judged]:
    judge = models.judge(settings)
    done = {
        q.name: completed(replace(with_verdicts(q, known.verdicts, settings, judge), sentences=known.sentences), models)
        for q in questions
        if kept and (known := kept.known(q))
    }
    left = [question for question in questions if question.name not in done]
    try:
        progress = tqdm(total=len(questions), initial=len(done), unit="question", smoothing=0, delay=2, miniters=0)
        with progress, sharing_by(_CountingReadings(progress)):
            for start in range(0, len(left), HANDFUL):
                handful = [
                    completed(one, models) for one in judge_questions(left[start : start + HANDFUL], settings, judge)
                ]
                done |= {one.question.name: one for one in handful}
                if kept:
                    kept.add(handful)
                progress.update(len(handful))
    except (KeyboardInterrupt, SemieError) as error:  # a judge's server may fail at any time
        if done:
            resume = "The same command resumes." if kept else _save_to_temporary_file(list(done.values()), settings)
            stopped = f"Stopped after {len(done):,} of {count(len(questions), 'question')}. {resume}"
            if isinstance(error, SemieError):
                raise SemieError(f"{error} {stopped}") from None
            _tell([stopped])
        raise
    return [done[question.name] for question in questions]


def _save_to_temporary_file(judged: Sequence[Judged], settings: Settings) -> str:
    path = Path(tempfile.mkdtemp(prefix="semie-")) / "verdicts.jsonl"
    with claimed(path) as output:
        VerdictsFile(output, settings).add(judged)
    return f"To resume, add: --verdicts {shlex.quote(str(path))}"


def _tell(lines: Iterable[str]) -> None:
    sys.stdout.flush()  # so that the two streams keep their order in one log
    for line in lines:
        print(one_line(line), file=sys.stderr)


def _group(judged: Judged) -> dict[str, Any]:
    return {
        "group": judged.question.name,
        "answer": judged.question.answer,
        "correct": judged.question.correct,
        "why": judged.question.grade and judged.question.grade.why,
        "clusters": judged.clusters,
        "semantic_entropy": judged.semantic_entropy,
        "lexical_entropy": judged.lexical_entropy,
        "branching_factor": judged.case.step.branching_factor,
        "support": judged.support,
        "doubt": judged.doubt,
        "flagged": judged.flagged,
        "warnings": warnings_of(judged),
    } | ({"sentences": sentences} if (sentences := sentence_doubts(judged)) else {})


def _auroc(summary: Summary, settings: Settings) -> dict[str, Any]:
    found = {name: summary.detection.get(name) for name in SCORES}
    return {
        "auroc": {name: detection and detection.auroc for name, detection in found.items()},
        "auroc_interval": {name: detection and detection.interval for name, detection in found.items()},
        "right": summary.right,
        "wrong": summary.wrong,
        "cannot_tell": summary.unsure,
        "estimator": settings.estimator,
    }


def _show(judged: Judged) -> None:
    question, step = judged.question, judged.case.step
    print(
        (f"{one_line(question.name)}: " if question.name else "")
        + f"{count(step.samples, 'sample')}, {count(len(step.masses), 'meaning')}, "
        f"Ĥ_sem {step.semantic_entropy:.4f} nats (lexical {step.lexical_entropy:.4f}), B_t {step.branching_factor}"
        + {True: ", flagged", False: "", None: f", {NOT_CHECKED}"}[judged.flagged]
    )
    if why := why_unchecked(judged):
        print(f"  {why}")
    if question.text not in ("", question.name):
        print(f"  Question: {one_line(question.text)}")
    if grade := question.grade:
        print(f"  {grade.label.capitalize()}{', cut' if question.cut else ''}: {_said(question.answer)}")
        print(f"    {one_line(grade.why)}")
    for c in sorted(step.candidates, key=lambda c: (c.cluster, -c.log_weight)):
        repeats = f" [×{c.count}]" if c.count > 1 else ""
        print(f"  {cluster_letter(c.cluster)} {step.masses[c.cluster]:4.0%}  {_said(c.text)}{repeats}")
    # A few mild doubts can add up to a flag. The sentence with the greatest doubt is then shown.
    worst = max((each.doubt or 0 for each in judged.sentences), default=0)
    shown_from = min(worst, FLAG_FROM) if judged.flagged else FLAG_FROM
    for sentence in judged.sentences:
        if sentence.doubt is None:
            print(f"  {NOT_CHECKED.capitalize()}: {one_line(sentence.text)}")
        elif sentence.doubt >= shown_from:
            print(f"  Doubt {sentence.doubt:.2f}: {one_line(sentence.text)} ({sentence.why_doubted})")


def _said(text: str) -> str:
    """Returns a text on one line without its thinking, as it was judged. A text that is all thinking is shown whole."""
    return one_line(without_thinking(text) or text.strip())


def _show_summary(summary: Summary) -> None:
    labelled = summary.right + summary.wrong + summary.unsure
    print(f"\nRight: {summary.right:,} of {count(labelled, 'answer')} ({summary.right / labelled:.0%}).")
    if summary.detection:
        print("AUROC for predicting a wrong answer, with a 95% bootstrap interval (0.5 is chance):")
    for name, detection in summary.detection.items():
        low, high = detection.interval
        print(f"  {SCORES[name].label:<22}{detection.auroc:.3f}  ({low:.3f} to {high:.3f})")
