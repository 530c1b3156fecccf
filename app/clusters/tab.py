"""The Clusters tab: why the judge grouped a step or a question's samples as it did, and what would happen otherwise."""

import json
import math
from dataclasses import asdict, replace
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, Field

from semie.app.clusters import endings  # noqa: F401  (importing registers its actions)
from semie.app.clusters.findings import describe_endings
from semie.app.clusters.workbench import WHAT_IF_SETTINGS, Workbench, changed, controls_for
from semie.app.form import describe_judge
from semie.app.questions.sets import is_set, open_set
from semie.app.server.actions import Key, Upload, Visit, action
from semie.debug.branch import branch_from_edit, branch_unchanged
from semie.debug.case import Case, case_of_step, labels_of, regrouped
from semie.debug.evidence import embedding_map, texts_of
from semie.debug.explain import differences, explain, nearest
from semie.debug.miss import find_miss
from semie.debug.pairs import as_labelled, corrections, labelled_pairs, pairs_to_jsonl, score_judge
from semie.debug.rejudge import change
from semie.debug.samples import load_samples
from semie.debug.warnings import warnings_for
from semie.errors import SemieError
from semie.judges.fitted import parse_weights, weights_for
from semie.judges.inputs import INPUTS
from semie.judges.registry import reads_whole_answers
from semie.judges.views import read
from semie.search.clusters import cluster_letter
from semie.settings import JUDGE_SETTINGS, Settings, settings_from
from semie.trace import Verdict
from semie.view.frames import Json, describe_case

Place = Annotated[int, Field(ge=0)]

_MAX_MATRIX = 60  # candidates; judging all their pairs takes about a minute on a CPU
_MAX_SCORED_PAIRS = 1000


class WhatIf(BaseModel):
    """The browser keeps these, so the server can forget every case."""

    subject: Key  # a run, or a set of questions
    index: Place  # its step, or its question
    changes: dict[str, Any] = {}
    labels: list[int] | None = None  # clusters made by hand


@action
def open_case(visit: Visit, subject: Key, index: Place) -> Json:
    bench = _workbench(visit, subject, index)
    about: Json = {"settings": asdict(bench.case.settings), "original": describe_case(bench.case)}
    if bench.run:
        trace = bench.run.trace
        about |= {"title": trace.prompt, "groups": None, "count": len(trace.steps), "model": trace.model, "notes": []}
    else:
        held = open_set(visit, subject)
        names = [(question.text or question.name)[:200] for question in held.questions]
        notes = held.warnings + held.notes
        about |= {"title": held.title, "groups": names, "count": len(names), "model": None, "notes": notes}
    return about | {"map": bench.case.step.map}


@action
def view(visit: Visit, what_if: WhatIf, judge_all: bool = False) -> Json:
    bench, settings = _opened(visit, what_if)
    fits_matrix = len(bench.case.samples) <= _MAX_MATRIX
    if judge_all and fits_matrix:
        bench.judge_every_pair(settings)
    judged, case = _outcomes(bench, settings, what_if.labels)
    verdicts = tuple(bench.verdicts(settings).values())
    warnings = warnings_for(replace(case.step, verdicts=verdicts), case.samples, settings)
    readings = [candidate.reading or candidate.text for candidate in case.step.candidates]
    return describe_case(case) | {
        "pieces": [differences(reading, nearest(reading, readings)) for reading in readings],
        "cells": [[v.a, v.b, v.same, _odds(v)] for v in verdicts] if fits_matrix else None,
        "threshold": weights_for(settings).threshold,
        "warnings": [asdict(warning) for warning in warnings],
        "corrections": corrections(judged, case),
        "controls": controls_for(settings, searching=bench.run is not None),
        "endings": bench.run and describe_endings(bench.run.trace, bench.index, case),
    }


@action
def pair(visit: Visit, what_if: WhatIf, a: Place, b: Place) -> Json:
    bench, settings = _opened(visit, what_if)
    if a == b or max(a, b) >= len(bench.case.samples):
        raise SemieError("Choose two different candidates.")
    verdict = bench.pair(settings, (a, b))
    judged, case = _outcomes(bench, settings, what_if.labels)
    first, second = texts_of(verdict, judged.step)
    by_hand = case is not judged or (case.step.edit is not None and bench.overrules(case))
    shown = {
        "pieces": _pieces(first, second),
        "explanation": f"{explain(verdict, settings)} {_despite(verdict, case, by_hand)}".strip(),
    }
    return asdict(verdict) | shown


@action
def teachable(visit: Visit, subject: Key, index: Place) -> Json:
    """All that the browser needs to teach the fitted judge on this case by itself."""
    bench = _workbench(visit, subject, index)
    own = bench.case.settings.with_judge("nli")
    settings = replace(own, rule="fitted", checks="all" if own.checks == "off" else own.checks)
    weighed, step = bench.teachable(settings), bench.judged(settings).step
    pairs = [
        {"a": v.a, "b": v.b, "same": v.same, "inputs": row, "pieces": _pieces(*texts_of(v, step))}
        for v, row in weighed
        if row
    ]
    return {"judge": json.loads(weights_for(settings).text), "signs": INPUTS, "pairs": pairs}


@action
def open_judge(visit: Visit, file: Upload) -> Json:
    return dict(json.loads(parse_weights(file.data(), file.name).text))


@action
def positions(visit: Visit, subject: Key, index: Place) -> tuple[tuple[float, float], ...]:
    samples = _workbench(visit, subject, index).case.samples
    with visit.models.turn() as models:
        return embedding_map(samples, models.embedder())


@action
def continue_from(visit: Visit, what_if: WhatIf) -> Json:
    bench, settings = _opened(visit, what_if)
    if bench.run is None:
        raise SemieError("These samples are not a step of a run, so there is nothing to continue.")
    judged, case = _outcomes(bench, settings, what_if.labels)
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
    return visit.visitor.open(branch).whole()


@action
def export_corrections(visit: Visit, what_ifs: list[WhatIf]) -> str:
    pairs = []
    for what_if in what_ifs:
        _, corrected = _outcomes(*_opened(visit, what_if), what_if.labels)
        pairs += as_labelled(corrected, f"{what_if.subject}/{what_if.index + 1}")
    return pairs_to_jsonl(pairs)


@action
def survey_step(visit: Visit, run: Key, index: Place, changes: dict[str, Any]) -> Json | None:
    """What other settings would change at one step. With none, every pair is judged, for the tree's warnings."""
    bench, settings = _opened(visit, WhatIf(subject=run, index=index, changes=changes))
    if settings == bench.case.settings:
        if len(bench.case.samples) <= _MAX_MATRIX:
            bench.judge_every_pair(settings)
        return None
    found = change(index, bench.case.step, bench.judged(settings).step)
    return asdict(found) if found else None


@action
def miss(visit: Visit, run: Key, other: Key) -> Json:
    return asdict(find_miss(visit.run(run).trace, visit.run(other).trace))


@action
def score(visit: Visit, judge: dict[str, Any], file: Upload | None = None) -> Json:
    settings = settings_from({name: judge[name] for name in JUDGE_SETTINGS if name in judge})
    whole = reads_whole_answers(settings)
    name = file.name if file else "answer_pairs.jsonl" if whole else "judge_pairs.jsonl"
    pairs = labelled_pairs(
        load_samples(file.data() if file else (files("semie.assets") / name).read_bytes(), name).rows
    )
    if len(pairs) > _MAX_SCORED_PAIRS:
        raise SemieError(f"The page scores up to {_MAX_SCORED_PAIRS:,} pairs, not {len(pairs):,}. Use semie score.")
    with visit.models.turn():
        result = score_judge(pairs, visit.models.judge(settings))
    mistakes = [
        {
            "texts": [read(sample, "answer" if whole else "sentence") for sample in wrong.samples],
            "explanation": explain(verdict, settings),
        }
        for wrong, verdict in result.mistakes[:50]
    ]
    return vars(result) | {"mistakes": mistakes, "judge": describe_judge(settings)}


def _workbench(visit: Visit, subject: str, index: int) -> Workbench:
    holder = open_set(visit, subject) if is_set(subject) else visit.run(subject)

    def make() -> Workbench:
        if is_set(subject):
            return Workbench(open_set(visit, subject).case(index, visit.models), visit.models, None, index)
        run = visit.run(subject)
        return Workbench(case_of_step(run.trace, index), visit.models, run, index)

    # A run that was restored is another object, and verdicts must go into that one.
    return visit.visitor.cases.get_or_make(f"{subject} {id(holder)} {index}", make)


def _opened(visit: Visit, what_if: WhatIf) -> tuple[Workbench, Settings]:
    bench = _workbench(visit, what_if.subject, what_if.index)
    return bench, changed(bench.case.settings, what_if.changes)


def _outcomes(bench: Workbench, settings: Settings, labels: list[int] | None) -> tuple[Case, Case]:
    """The judge's clusters, and the user's. They are one object where they agree."""
    judged = bench.judged(settings)
    by_hand = labels is not None and regrouped(judged, labels)
    return judged, by_hand if by_hand and labels_of(by_hand.step) != labels_of(judged.step) else judged


def _odds(verdict: Verdict) -> str | None:
    """P(same) in percent, for a cell."""
    if verdict.probability is None or (verdict.history and not verdict.history.same):
        return None
    percent = 100 * verdict.probability
    return f"<{math.ceil(percent) or 1}" if verdict.reason == "out of reach" else f"{min(percent, 99):.0f}"


def _pieces(first: str, second: str) -> list[list[tuple[str, bool]]]:
    return [differences(first, second), differences(second, first)]


def _despite(verdict: Verdict, case: Case, by_hand: bool) -> str:
    """Why two candidates stand together or apart, where their own verdict says otherwise."""
    candidates = case.step.candidates
    clusters = [candidates[place].cluster for place in (verdict.a, verdict.b)]
    if (clusters[0] == clusters[1]) == verdict.same:
        return ""
    if by_hand:
        return f"They stand {'apart' if verdict.same else 'together'} in the clusters that were made by hand."
    first, second = (
        1
        + max((at for at, c in enumerate(candidates) if c.cluster == cluster), key=lambda at: candidates[at].log_weight)
        for cluster in clusters
    )
    if verdict.same:
        return f"They are apart because each joined the first representative that it matched, #{first} and #{second}."
    return f"They share cluster {cluster_letter(clusters[0])} because each matches its representative, #{first}."
