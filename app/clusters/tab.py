"""The Clusters tab: why the judge grouped a step as it did, and what would happen otherwise."""

from dataclasses import asdict, replace
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, Field

from semie.app.clusters.workbench import WHAT_IF_SETTINGS, Workbench, changed
from semie.app.form import Fields, on, view_of
from semie.app.server.actions import Upload, Visit, action
from semie.debug.branch import branch_from_edit, branch_unchanged
from semie.debug.case import Case, case_of_step, labels_of, regrouped
from semie.debug.evidence import embedding_map, texts_of
from semie.debug.explain import differences, explain, nearest
from semie.debug.miss import find_miss
from semie.debug.pairs import corrections, labelled_pairs, pairs_to_jsonl, score_judge
from semie.debug.rejudge import change
from semie.debug.samples import read_samples
from semie.debug.warnings import warnings_for
from semie.errors import SemieError
from semie.judges.views import read
from semie.settings import SPECS, Settings
from semie.view.frames import Json, describe_candidates, describe_step

Place = Annotated[int, Field(ge=0)]

_MAX_MATRIX = 60  # candidates; judging all their pairs takes about a minute on a CPU
_MAX_SCORED_PAIRS = 1000


class WhatIf(BaseModel):
    """The browser keeps the history of these, which makes undo free."""

    case: str
    changes: dict[str, Any] = {}
    labels: list[int] | None = None  # clusters made by hand


def build(settings: Fields) -> None:
    # The view has its own controls, and asks for the settings form when it samples answers.
    on(view_of("clusters").submit, "ownSamples.sample", settings)


def open_workbench(visit: Visit, bench: Workbench) -> Json:
    own_judge = (visit.host.judge,) if visit.host.judge else ()
    controls = [
        {
            "name": name,
            "label": spec.label,
            "help": spec.help,
            "choices": spec.choices + (own_judge if name == "judge" else ()),
        }
        for name, spec in SPECS.items()
        if name in WHAT_IF_SETTINGS
    ]
    return {
        "case": visit.visitor.cases.add(bench),
        "title": bench.title,
        "run": bench.run and bench.run.key,
        "model": bench.run and bench.run.trace.model,
        "index": bench.index,
        "steps": len(bench.run.trace.steps) if bench.run else 0,
        "settings": asdict(bench.case.settings),
        "controls": sorted(controls, key=lambda control: WHAT_IF_SETTINGS.index(str(control["name"]))),
        "original": _described(bench.case),
        "map": bench.case.step.map,
    }


@action
def open_step(visit: Visit, run: str, index: int) -> Json:
    return open_workbench(visit, _workbench(visit, run, index))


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
    return _described(case) | {
        "pieces": [differences(reading, nearest(reading, readings)) for reading in readings],
        "cells": [[v.a, v.b, v.same] for v in verdicts] if fits_matrix else None,
        "warnings": [asdict(warning) for warning in warnings],
        "corrections": len(corrections(judged, case, "")),
    }


@action
def pair(visit: Visit, what_if: WhatIf, a: Place, b: Place) -> Json:
    bench, settings = _opened(visit, what_if)
    if a == b or max(a, b) >= len(bench.case.samples):
        raise SemieError("Choose two different candidates.")
    verdict = bench.pair(settings, (a, b))
    first, second = texts_of(verdict, bench.judged(settings).step)
    shown = {
        "pieces": [differences(first, second), differences(second, first)],
        "explanation": explain(verdict, settings),
    }
    return asdict(verdict) | shown


@action
def positions(visit: Visit, case: str) -> tuple[tuple[float, float], ...]:
    bench: Workbench = visit.visitor.cases[case]
    with visit.models.turn() as models:
        return embedding_map(bench.case.samples, models.embedder())


@action
def continue_from(visit: Visit, what_if: WhatIf) -> Json:
    bench, settings = _opened(visit, what_if)
    if bench.run is None:
        raise SemieError("These samples are not a step of a run, so there is nothing to continue.")
    judged, case = _outcomes(bench, settings, what_if.labels)
    edits = [
        f"{name} = {getattr(settings, name)}"
        for name in WHAT_IF_SETTINGS
        if getattr(settings, name) != getattr(bench.case.settings, name)
    ]
    edits += ["regrouped by hand"] if labels_of(case.step) != labels_of(judged.step) else []
    trace = bench.run.trace
    branch = (
        branch_from_edit(trace, bench.index, case, ", ".join(edits)) if edits else branch_unchanged(trace, bench.index)
    )
    return visit.visitor.branch(bench.run, branch).whole()


@action
def export_corrections(visit: Visit, what_if: WhatIf) -> str:
    bench, settings = _opened(visit, what_if)
    return pairs_to_jsonl(corrections(*_outcomes(bench, settings, what_if.labels), what_if.case))


@action
def survey_step(visit: Visit, run: str, index: int, changes: dict[str, Any]) -> Json | None:
    """What other settings would change at one step. With none, every pair is judged, for the tree's warnings."""
    bench = _workbench(visit, run, index)
    settings = changed(bench.case.settings, changes)
    if settings == bench.case.settings:
        if len(bench.case.samples) <= _MAX_MATRIX:
            bench.judge_every_pair(settings)
        return None
    found = change(index, bench.case.step, bench.judged(settings).step)
    return asdict(found) if found else None


@action
def rivals(visit: Visit, run: str) -> list[tuple[str, str]]:
    """The visitor's other finished runs on the same prompt."""
    ours = visit.visitor.run(run).trace
    return [
        (other.key, f"{other.trace.decoder}, G={other.trace.settings.budget}: …{other.trace.answer.text[-40:]}")
        for other in visit.visitor.runs()
        if other.key != run
        and other.trace.answer
        and (other.trace.model, other.trace.prompt) == (ours.model, ours.prompt)
    ]


@action
def miss(visit: Visit, run: str, other: str) -> Json:
    return asdict(find_miss(visit.visitor.run(run).trace, visit.visitor.run(other).trace))


@action
def score(visit: Visit, changes: dict[str, Any], file: Upload | None = None) -> Json:
    data = file.data() if file else (files("semie.assets") / "judge_pairs.jsonl").read_bytes()
    pairs = labelled_pairs(read_samples(data, file.name if file else "judge_pairs.jsonl"))
    if len(pairs) > _MAX_SCORED_PAIRS:
        raise SemieError(f"The page scores up to {_MAX_SCORED_PAIRS:,} pairs, not {len(pairs):,}. Use semie score.")
    settings = changed(Settings(), changes)
    result = score_judge(pairs, visit.models.judge_by_turns(settings))
    mistakes = [
        {"texts": [read(sample, "sentence") for sample in wrong.samples], "explanation": explain(verdict, settings)}
        for wrong, verdict in result.mistakes[:50]
    ]
    return vars(result) | {"mistakes": mistakes}


def _workbench(visit: Visit, run: str, index: int) -> Workbench:
    opened = visit.visitor.run(run)
    return Workbench(case_of_step(opened.trace, index), visit.models, opened.trace.prompt, opened, index)


def _opened(visit: Visit, what_if: WhatIf) -> tuple[Workbench, Settings]:
    bench: Workbench = visit.visitor.cases[what_if.case]
    return bench, changed(bench.case.settings, what_if.changes)


def _outcomes(bench: Workbench, settings: Settings, labels: list[int] | None) -> tuple[Case, Case]:
    """The judge's clusters, and the user's."""
    judged = bench.judged(settings)
    by_hand = labels is not None and regrouped(judged, labels)
    return judged, by_hand if by_hand and labels_of(by_hand.step) != labels_of(judged.step) else judged


def _described(case: Case) -> Json:
    # Any step is weighed here as SEMIE would weigh it.
    settings = replace(case.settings, decoder="semie")
    return describe_step(case.step, settings) | {"nodes": describe_candidates(case.step, settings)}
