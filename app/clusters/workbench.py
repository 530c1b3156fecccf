"""A case that is open in the debugger, with everything that has been judged about it so far."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from semie.app.server.shared_models import SharedModels
from semie.app.server.visitors import OpenRun
from semie.errors import SemieError
from semie.explain.case import Case, labels_of, regrouped, rejudged
from semie.explain.evidence import (
    NotRecorded,
    RememberingJudge,
    by_pair,
    compared_in,
    every_pair,
    facing,
    fully_judged,
    recorded_models,
    scores_in,
    with_all_scores,
)
from semie.explain.teaching import is_teachable
from semie.judges.base import Judge, Pair
from semie.judges.inputs import inputs
from semie.judges.reader import LoadPairModel, ModelInput
from semie.judges.registry import is_fitted, judge_kind
from semie.settings import JUDGE_SETTINGS, Settings
from semie.trace import Scores, Verdict

Result = TypeVar("Result")

_BYTES_A_PAIR = 600


def controls_for(settings: Settings, searching: bool) -> list[str]:
    """Returns the what-if settings that can affect a case. `searching` is true for a step of a run."""
    return [
        "judge",
        *judge_kind(settings.judge).settings,
        *["threshold"] * is_fitted(settings),
        "estimator",
        *(["alpha"] if searching else []),
    ]


@dataclass
class Workbench:
    """Judges one step or question under any settings, and caches the scores and verdicts for later requests."""

    case: Case
    models: SharedModels
    run: OpenRun | None
    index: int
    _scores: dict[ModelInput, Scores] = field(default_factory=dict)
    _verdicts: dict[tuple[Any, ...], dict[frozenset[int], Verdict]] = field(default_factory=dict)
    _latest: Case | None = None  # the last result, cached because each click on a pair needs it again

    def __post_init__(self) -> None:
        self.case = replace(self.case, width=self.models.offered_width(self.case.settings))
        if judge_kind(self.case.settings.judge).model == "nli":
            self._scores.update(scores_in(self.case))
        self.verdicts(self.case.settings).update(by_pair(self.case.step.verdicts))

    @property
    def size(self) -> int:
        """Estimates the bytes that its caches take. The case itself is counted with its run or set of questions."""
        return _BYTES_A_PAIR * (len(self._scores) + sum(map(len, self._verdicts.values())))

    def verdicts(self, settings: Settings) -> dict[frozenset[int], Verdict]:
        """Returns the cache of verdicts for the judge that these settings describe, keyed by pair."""
        return self._verdicts.setdefault(_judge_key(settings), {})

    def judged(self, settings: Settings) -> Case:
        """Returns the case as clustered under `settings`, before the visitor's regrouping."""
        if settings == self.case.settings:
            return self.case
        if _judge_key(settings) == _judge_key(self.case.settings):
            return regrouped(replace(self.case, settings=settings), labels_of(self.case.step))
        if judge_kind(settings.judge).model == "nli" and not (self._latest and self._latest.settings == settings):
            with suppress(NotRecorded):
                self._offline(
                    settings,
                    lambda judge, _: self._remembering(judge, settings).verdicts(
                        self.case.samples, every_pair(self.case.samples)
                    ),
                )
        return self.rejudged_by(settings)

    def overrules(self, case: Case) -> bool:
        """Returns whether the clusters of `case` differ from its judge's, which means that somebody regrouped them."""
        return labels_of(case.step) != labels_of(self.rejudged_by(case.settings).step)

    def pair(self, settings: Settings, pair: Pair) -> Verdict:
        """Returns the verdict on one pair.

        For the NLI judge it includes all models' scores, even those that the decision did not need.
        """
        first, second = (self.case.samples[place] for place in pair)
        if first.finished != second.finished:
            return Verdict(False, "ended", *pair)
        judged = self.judged(settings)

        def judge_pair(judge: Judge, load: LoadPairModel) -> Verdict:
            verdicts = self._remembering(judge, settings).verdicts(self.case.samples, [pair])
            return (with_all_scores(verdicts, judged, load) if settings.judge == "nli" else verdicts)[0]

        try:
            return self._with_judge(settings, judge_pair)
        except SemieError:  # the model is unavailable, so fall back on the verdict that the search stored
            if known := self.verdicts(settings).get(frozenset(pair)):
                return facing(known, pair)
            raise

    def judge_every_pair(self, settings: Settings) -> None:
        """Judges all pairs that have no verdict yet, including those that clustering did not need."""
        judged = self.judged(settings)
        known = replace(judged, step=replace(judged.step, verdicts=tuple(self.verdicts(settings).values())))
        step = self._with_judge(settings, lambda judge, _: fully_judged(known, judge))
        self.verdicts(settings).update(by_pair(step.verdicts))
        if self.run and settings == self.case.settings:
            # Kept in the trace, so that the tree shows what they reveal and a saved file carries them.
            self.run.amend_step(self.index, verdicts=step.verdicts)

    def teachable(self, settings: Settings) -> list[tuple[Verdict, list[float]]]:
        """Returns the verdicts behind the clusters that other weights could change, each with all of its inputs."""
        case = self.rejudged_by(settings)
        verdicts = list(filter(is_teachable, case.step.verdicts))
        scored = self._with_judge(settings, lambda _, load: with_all_scores(verdicts, case, load))
        return [(verdict, inputs(compared_in(verdict, case), verdict)) for verdict in scored]

    def rejudged_by(self, settings: Settings) -> Case:
        """Clusters the samples again with these settings, ignoring any regrouping that the step records."""
        case = self._latest
        if not case or case.settings != settings:
            case = self._latest = self._with_judge(
                settings, lambda judge, _: rejudged(self.case, settings, self._remembering(judge, settings))
            )
        return case

    def _remembering(self, judge: Judge, settings: Settings) -> Judge:
        return RememberingJudge(judge, self.verdicts(settings))

    def _with_judge(self, settings: Settings, work: Callable[[Judge, LoadPairModel], Result]) -> Result:
        """Runs `work` with a judge that uses only recorded scores, or with the real models if a score is missing.

        A recording therefore neither loads a model nor waits for one.
        """
        with suppress(NotRecorded):
            return self._offline(settings, work)
        with self.models.turn() as models:
            load = recorded_models(self._scores, models.nli)
            return work(self.models.judge(settings, load), load)

    def _offline(self, settings: Settings, work: Callable[[Judge, LoadPairModel], Result]) -> Result:
        if judge_kind(settings.judge).model not in (None, "nli"):
            raise NotRecorded
        load = recorded_models(self._scores)
        return work(self.models.judge(settings, load), load)


def _judge_key(settings: Settings) -> tuple[Any, ...]:
    return tuple(getattr(settings, name) for name in JUDGE_SETTINGS)
