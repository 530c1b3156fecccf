"""The Clusters tab: why the judge grouped a step or a question's samples as it did, and what would happen otherwise."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, Field, PrivateAttr
from pydantic_core import to_json

from semie.app.clusters import endings  # noqa: F401  (importing registers its actions)
from semie.app.clusters.findings import Endings, describe_endings
from semie.app.clusters.workbench import Workbench, controls_for
from semie.app.form import WHAT_IF_SETTINGS, changed, describe_judge
from semie.app.server.actions import Key, Piece, Upload, Visit, action
from semie.app.server.jobs import Job, Progress, Work
from semie.app.server.visitors import Whole
from semie.app.shell.runs import open_branch
from semie.app.shell.sets import is_set, open_set
from semie.clusters import cluster_letter
from semie.errors import SemieError, count
from semie.explain.case import Case, case_of_step, labels_of, regrouped
from semie.explain.evidence import compared_in, embedding_map, every_pair
from semie.explain.miss import Miss, find_miss
from semie.explain.pairs import as_labelled, corrections, labelled_pairs, pairs_to_jsonl, score_judge
from semie.explain.reasons import differences, explain, nearest
from semie.explain.rejudge import change
from semie.explain.warnings import StepWarning, warnings_for
from semie.forking.edits import branch_from_edit, branch_unchanged
from semie.judges.fitted import Weights, parse_weights, weights_for
from semie.judges.inputs import INPUT_LABELS, INPUTS, MODEL_INPUTS
from semie.judges.migrations import ADDED_IN_VERSION_2
from semie.judges.registry import reads_whole_answers
from semie.judges.views import read
from semie.settings import JUDGE_SETTINGS, Settings, settings_from
from semie.tables import TableFile, log_warnings
from semie.tables.pairs import load_pairs
from semie.trace import Verdict
from semie.view.frame_types import DescribedStep
from semie.view.frames import describe_case

Place = Annotated[int, Field(ge=0)]
Marked = list[tuple[str, bool]]  # a text in pieces, each with whether it differs from the text it is compared to

_MAX_MATRIX = 60  # the most candidates in a matrix; judging all their pairs takes about a minute on a CPU
_MAX_SCORED_PAIRS = 1000


class WhatIf(BaseModel):
    """A step or question, with the visitor's changes to its settings and clusters.

    The browser sends this with each request, so the server is free to forget any case.
    """

    subject: Key  # the key of a run, or of a set of questions
    index: Place  # the index of the step or question
    changes: dict[str, Any] = {}
    labels: list[int] | None = None  # a cluster label for each candidate, if the visitor regrouped them


@dataclass(frozen=True)
class OpenedCase:
    """A step or question as it was recorded, with what the page needs to move to the others."""

    title: str
    groups: list[str] | None  # the name of each question, or None for a run, whose steps are numbered
    count: int
    model: str | None
    notes: list[str]
    settings: Settings
    original: DescribedStep
    map: Sequence[tuple[float, float]] | None


class CaseView(DescribedStep):
    """A step or question under a what-if, with everything that the Clusters tab draws for it."""

    pieces: list[Marked]
    cells: list[tuple[int, int, bool, str | None]] | None  # (index a, index b, verdict, P(same)) for each pair
    threshold: float
    warnings: list[StepWarning]
    corrections: int  # the number of pairs on which the visitor overruled the judge
    by_hand: bool
    controls: list[str]  # the what-if settings that can affect this case
    endings: Endings | None


@dataclass(frozen=True)
class PairView(Verdict):
    """The verdict on one pair, with the two texts' differences marked and an explanation in words."""

    pieces: Sequence[Marked] = ()
    explanation: str = ""


@dataclass(frozen=True)
class TeachablePair:
    """A pair that the visitor can label, with its verdict and the fitted judge's inputs for it."""

    a: int
    b: int
    same: bool
    inputs: list[float]
    pieces: list[Marked]


@dataclass(frozen=True)
class Teachable:
    """The fitted judge and a case's pairs, from which the browser can refit the judge without the server."""

    judge: Weights
    signs: dict[str, int]
    models: list[tuple[str, ...]]  # the names of the inputs, grouped by the model that computes them
    added: dict[str, float]  # the weights that a judge of version 1 lacks
    pairs: list[TeachablePair]


class Surveying(Job, kind="survey"):
    """The job that finds what changed settings would do to each step of a run.

    With no changes, it judges every pair of each step instead, so that the tree can show its warnings.
    """

    parent: Key
    changes: dict[str, Any]
    _found: list[Piece] = PrivateAttr(default_factory=list)

    def work(self, visit: Visit) -> Work:
        for index in range(self.done, len(visit.run(self.parent).trace.steps)):
            bench, settings = _opened(visit, WhatIf(subject=self.parent, index=index, changes=self.changes))
            if settings == bench.case.settings and len(bench.case.samples) <= _MAX_MATRIX:
                bench.judge_every_pair(settings)
            found = change(index, bench.case.step, bench.judged(settings).step)
            self._found.append(Piece(first=index, text=to_json(found).decode()))
            yield

    def progress(self, visit: Visit) -> Progress:
        run = visit.run(self.parent)
        judged = {} if self.changes else {self.parent: run.since(0)}
        return Progress(self.done + len(self._found), len(run.trace.steps), self._found, judged)


@action
def open_case(visit: Visit, subject: Key, index: Place) -> OpenedCase:
    """Opens a run's step or a set's question in the debugger, and returns it as it was recorded."""
    bench = _workbench(visit, subject, index)
    case = bench.case.settings, describe_case(bench.case), bench.case.step.map
    if bench.run:
        trace = bench.run.trace
        return OpenedCase(trace.prompt, None, len(trace.steps), trace.model, [], *case)
    held = open_set(visit, subject)
    names = [(question.text or question.name)[:200] for question in held.questions]
    return OpenedCase(held.title, names, len(names), None, held.warnings + held.notes, *case)


@action
def view(visit: Visit, what_if: WhatIf, judge_all: bool = False) -> CaseView:
    """Returns a case's clusters under a what-if. With `judge_all`, it first judges every pair for the matrix."""
    bench, settings = _opened(visit, what_if)
    fits_matrix = len(bench.case.samples) <= _MAX_MATRIX
    if judge_all and fits_matrix:
        bench.judge_every_pair(settings)
    judged, case = _judged_and_regrouped(bench, settings, what_if.labels)
    verdicts, by_hand = tuple(bench.verdicts(settings).values()), case is not judged
    warnings = warnings_for(replace(case.step, verdicts=verdicts), case.samples, settings)
    readings = [candidate.reading or candidate.text for candidate in case.step.candidates]
    return {
        **describe_case(case),
        "pieces": [differences(reading, nearest(reading, readings)) for reading in readings],
        "cells": _cells(verdicts, case) if fits_matrix else None,
        "threshold": weights_for(settings).threshold,
        "warnings": warnings,
        "corrections": corrections(bench.rejudged_by(settings) if judged.step.edit and by_hand else judged, case),
        "by_hand": by_hand,
        "controls": controls_for(settings, searching=bench.run is not None),
        "endings": describe_endings(bench.run.trace, bench.index, case) if bench.run else None,
    }


@action
def pair(visit: Visit, what_if: WhatIf, a: Place, b: Place) -> PairView:
    """Returns the verdict on candidates `a` and `b`, with its scores and an explanation."""
    bench, settings = _opened(visit, what_if)
    if a == b or max(a, b) >= len(bench.case.samples):
        raise SemieError("Choose two different wordings.")
    verdict = bench.pair(settings, (a, b))
    judged, case = _judged_and_regrouped(bench, settings, what_if.labels)
    by_hand = case is not judged or (case.step.edit is not None and bench.overrules(case))
    explanation = f"{explain(verdict, settings)} {_why_against_verdict(verdict, case, by_hand)}".strip()
    labelled = verdict.contributions and tuple((INPUT_LABELS.get(name, name), by) for name, by in verdict.contributions)
    pieces = _pieces(*compared_in(verdict, judged).texts)
    return PairView(**vars(replace(verdict, contributions=labelled)), pieces=pieces, explanation=explanation)


@action
def teachable(visit: Visit, subject: Key, index: Place) -> Teachable:
    """Returns all that the browser needs to refit the judge on this case without further requests."""
    bench = _workbench(visit, subject, index)
    own = bench.case.settings.with_judge("nli")
    settings = replace(own, rule="fitted", checks="all" if own.checks == "off" else own.checks)
    weighed, case = bench.teachable(settings), bench.rejudged_by(settings)
    pairs = [TeachablePair(v.a, v.b, v.same, row, _pieces(*compared_in(v, case).texts)) for v, row in weighed]
    judge = parse_weights(weights_for(settings).text)
    return Teachable(judge, INPUTS, list(MODEL_INPUTS.values()), ADDED_IN_VERSION_2, pairs)


@action
def open_judge(visit: Visit, file: Upload) -> Weights:
    """Reads the weights of a taught judge from an uploaded file."""
    # parsed twice, to put the weights in the inputs' order
    return parse_weights(parse_weights(file.data(), file.name).text)


@action
def positions(visit: Visit, subject: Key, index: Place) -> tuple[tuple[float, float], ...]:
    """Returns each candidate's position on a two-dimensional map of their embeddings."""
    samples = _workbench(visit, subject, index).case.samples
    with visit.models.turn() as models:
        return embedding_map(samples, models.embedder())


@action
def continue_from(visit: Visit, what_if: WhatIf) -> Whole:
    """Starts a branch of the run from this step, with the what-if's settings and clusters."""
    bench, settings = _opened(visit, what_if)
    if bench.run is None:
        raise SemieError("These samples are not a step of a run, so there is nothing to continue.")
    judged, case = _judged_and_regrouped(bench, settings, what_if.labels)
    edits = [
        "a taught judge" if name == "judge_weights" else f"{name} = {getattr(settings, name)}"
        for name in WHAT_IF_SETTINGS
        if getattr(settings, name) != getattr(bench.case.settings, name)
    ]
    edits += ["regrouped by hand"] if case is not judged else []
    trace = bench.run.trace
    branch = (
        branch_from_edit(trace, bench.index, case, ", ".join(edits)) if edits else branch_unchanged(trace, bench.index)
    )
    return open_branch(visit, branch)


@action
def export_corrections(visit: Visit, what_ifs: list[WhatIf]) -> str:
    """Returns the pairs of these cases as JSON Lines, labelled by the clusters that the visitor made."""
    pairs = []
    for what_if in what_ifs:
        _, corrected = _judged_and_regrouped(*_opened(visit, what_if), what_if.labels)
        pairs += as_labelled(corrected, f"{what_if.subject}/{what_if.index + 1}")
    return pairs_to_jsonl(pairs)


@action
def miss(visit: Visit, run: Key, other: Key) -> Miss:
    """Finds where `run` lost the answer that the `other` run reached."""
    return find_miss(visit.run(run).trace, visit.run(other).trace)


@action
def score(visit: Visit, judge: dict[str, Any], file: Upload | None = None) -> tuple[str, str, list[list[str]]]:
    """Scores a judge on labelled pairs, which are the built-in ones unless a file is given.

    Returns the judge's description, a sentence that counts its errors, and a row for each of the first 50 mistakes.
    """
    settings = settings_from({name: judge[name] for name in JUDGE_SETTINGS if name in judge})
    whole = reads_whole_answers(settings)
    built_in = files("semie.assets") / ("answer_pairs.jsonl" if whole else "judge_pairs.jsonl")
    loaded = load_pairs(file.table() if file else TableFile(str(built_in)))
    log_warnings(loaded.warnings)
    pairs = labelled_pairs(loaded.rows)
    if len(pairs) > _MAX_SCORED_PAIRS:
        raise SemieError(f"The page scores up to {_MAX_SCORED_PAIRS:,} pairs, not {len(pairs):,}. Use semie score.")
    with visit.models.turn():
        result = score_judge(pairs, visit.models.judge(settings))
    mistakes = [
        [*(read(sample, "answer" if whole else "sentence") for sample in wrong.samples), explain(verdict, settings)]
        for wrong, verdict in result.mistakes[:50]
    ]
    merges = f"{count(result.wrong_merges, 'wrong merge')} in {result.different_pairs} pairs that differ"
    splits = f"{count(result.wrong_splits, 'wrong split')} in {result.same_pairs} that mean the same"
    return describe_judge(settings), f"{merges}, {splits}.", mistakes


def _workbench(visit: Visit, subject: str, index: int) -> Workbench:
    holder = open_set(visit, subject) if is_set(subject) else visit.run(subject)

    def make() -> Workbench:
        if is_set(subject):
            return Workbench(open_set(visit, subject).case(index, visit.models), visit.models, None, index)
        run = visit.run(subject)
        return Workbench(case_of_step(run.trace, index), visit.models, run, index)

    # The key includes the object's id, because a restored run is a new object and verdicts must be stored in that one.
    return visit.visitor.cases.get_or_make(f"{subject} {id(holder)} {index}", make)


def _opened(visit: Visit, what_if: WhatIf) -> tuple[Workbench, Settings]:
    bench = _workbench(visit, what_if.subject, what_if.index)
    return bench, changed(bench.case.settings, what_if.changes)


def _judged_and_regrouped(bench: Workbench, settings: Settings, labels: list[int] | None) -> tuple[Case, Case]:
    """Returns the case as the judge clusters it, and as the visitor does. If they agree, both are the same object."""
    judged = bench.judged(settings)
    by_hand = labels is not None and regrouped(judged, labels)
    return judged, by_hand if by_hand and labels_of(by_hand.step) != labels_of(judged.step) else judged


def _cells(verdicts: Sequence[Verdict], case: Case) -> list[tuple[int, int, bool, str | None]]:
    """Returns the matrix's cells: one for each verdict, and one for each pair in which only one sample has ended."""
    apart = set(itertools.combinations(range(len(case.samples)), 2)) - set(every_pair(case.samples))
    return [(v.a, v.b, v.same, _percent_same(v)) for v in verdicts] + [(a, b, False, None) for a, b in sorted(apart)]


def _percent_same(verdict: Verdict) -> str | None:
    """Returns P(same) in percent as a cell shows it, or None if no probability decided the pair."""
    if verdict.probability is None or (verdict.history and not verdict.history.same):
        return None
    percent = 100 * verdict.probability
    return f"<{math.ceil(percent) or 1}" if verdict.is_upper_bound else f"{min(percent, 99):.0f}"


def _pieces(first: str, second: str) -> list[Marked]:
    return [differences(first, second), differences(second, first)]


def _why_against_verdict(verdict: Verdict, case: Case, by_hand: bool) -> str:
    """Explains why two candidates are together or apart against their own verdict.

    Returns "" if there is no conflict.
    """
    candidates = case.step.candidates
    clusters = [candidates[place].cluster for place in (verdict.a, verdict.b)]
    if (clusters[0] == clusters[1]) == verdict.same:
        return ""
    if by_hand:
        return f"They are {'apart' if verdict.same else 'together'} because you moved them."
    first, second = (
        1
        + max((at for at, c in enumerate(candidates) if c.cluster == cluster), key=lambda at: candidates[at].log_weight)
        for cluster in clusters
    )
    if verdict.same:
        return (
            "They are apart because each joined the first meaning whose leading wording it matched: "
            f"#{first} and #{second}."
        )
    return f"They share meaning {cluster_letter(clusters[0])} because both match its leading wording, #{first}."
