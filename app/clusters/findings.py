"""Compares the endings of a step's samples, to tell whether its merges and splits were right.

Every finding follows from the 95% confidence intervals that the page shows.
"""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from semie.bench.results.stats import wilson_interval
from semie.clusters import falling_weight
from semie.explain.case import Case
from semie.forking.endings import form_of, paths_of
from semie.search.vote import group_names
from semie.trace import Beam, Ending, Trace
from semie.trace.records import MAX_ENDINGS

EndingsCompared = Literal["differ", "same", "unknown"]

_LONGEST_NAME = 90
_interval = cache(wilson_interval)


@dataclass(frozen=True)
class EndingCounts:
    """How often each final answer came up among one rollout's endings. The key None counts endings with no answer."""

    place: int
    counts: Counter[str | None]

    @property
    def runs(self) -> int:
        return self.counts.total()

    @property
    def lead(self) -> str | None:
        """Returns the answer whose whole confidence interval lies above one half, or None if there is none."""
        return next((answer for answer in self.answers if self.interval(answer)[0] > 0.5), None)

    @property
    def answers(self) -> list[str]:
        return [answer for answer, _ in self.counts.most_common() if answer is not None]

    def interval(self, answer: str | None) -> tuple[float, float]:
        """Returns the 95% Wilson interval for the share of endings that give `answer`.

        An ending that was cut at T could have given any answer, so it raises the upper bound.
        """
        count = 0 if answer is None else self.counts[answer]
        return _interval(count, self.runs)[0], _interval(count + self.counts[None], self.runs)[1]


@dataclass(frozen=True)
class EndedRollout:
    """One rollout's row in the table of endings."""

    place: int
    text: str  # the last words of its text, counted from the start of the answer
    endings: list[Ending]
    # (answer, low, high) for each answer. The entry for None applies to every answer that this rollout never gave.
    intervals: list[tuple[str | None, float, float]]


@dataclass(frozen=True)
class PairFinding:
    """What the endings show about the judge's decision to merge or split two rollouts."""

    a: int
    b: int
    merged: bool
    outcome: EndingsCompared
    text: str
    telling: bool  # whether it is one of the few pairs shown in the step's summary


@dataclass(frozen=True)
class Endings:
    """A step's endings as the page shows them: a row for each rollout, and a finding for each pair."""

    names: dict[str, str]  # the name to show for each answer, keyed by its ballot
    rows: list[EndedRollout]
    findings: list[PairFinding]
    most: int = MAX_ENDINGS


def compare(first: EndingCounts, second: EndingCounts, names: Mapping[str, str]) -> tuple[EndingsCompared, str]:
    """Returns whether two rollouts lead to the same answers, and a phrase that says so.

    They differ if their confidence intervals for some answer do not overlap.
    """
    a, b = f"#{first.place + 1}", f"#{second.place + 1}"
    if first.lead and second.lead and first.lead != second.lead:
        return "differ", f"{a} leads to “{names[first.lead]}” and {b} to “{names[second.lead]}”"
    for more, less in ((first, second), (second, first)):
        for answer in more.answers:
            if more.interval(answer)[0] > less.interval(answer)[1]:
                shares = " against ".join(f"{each.counts[answer]} of {each.runs}" for each in (more, less))
                return "differ", f"#{more.place + 1} leads to “{names[answer]}” more often, {shares}"
    if first.lead and first.lead == second.lead:
        return "same", f"they lead to the same answer, “{names[first.lead]}”"
    if any(2 * each.counts[None] >= each.runs for each in (first, second)):
        return "unknown", "too few runs reach an answer within the length limit to tell"
    if min(first.runs, second.runs) == MAX_ENDINGS:
        return "unknown", f"even {MAX_ENDINGS} runs each do not show whether they lead to the same answer"
    return "unknown", "too few runs to tell"


def describe_endings(trace: Trace, index: int, case: Case) -> Endings:
    """Returns the endings of step `index`, with a finding for each pair of rollouts that have endings.

    `case` gives the clusters that the page shows now, which may come from a what-if.
    """
    endings = trace.steps[index].endings
    by_place: dict[int, list[Ending]] = {}
    for ending in endings:
        by_place.setdefault(ending.place, []).append(ending)
    tallies = {place: EndingCounts(place, Counter(ending.ballot for ending in own)) for place, own in by_place.items()}
    paths = paths_of(trace, index) if endings else []
    names = _names(endings, paths, trace)
    telling = _telling_pairs(case, list(tallies))
    rows = []
    for place, tally in tallies.items():
        intervals = [(answer, *tally.interval(answer)) for answer in (*tally.answers, None)]
        rows.append(EndedRollout(place, _brief(paths[place].written.strip()), by_place[place], intervals))
    pairs = itertools.combinations(sorted(tallies), 2)
    return Endings(names, rows, [_finding(tallies[a], tallies[b], case, names, {a, b} in telling) for a, b in pairs])


def _finding(
    first: EndingCounts, second: EndingCounts, case: Case, names: Mapping[str, str], telling: bool
) -> PairFinding:
    merged = case.step.candidates[first.place].cluster == case.step.candidates[second.place].cluster
    outcome, words = compare(first, second, names)
    joint = ":" if outcome == "unknown" else ", and" if merged == (outcome == "same") else ", but"
    text = f"{'merged' if merged else 'split'}{joint} {words}."
    return PairFinding(first.place, second.place, merged, outcome, text, telling)


def _telling_pairs(case: Case, places: Sequence[int]) -> set[frozenset[int]]:
    """Returns the pairs that summarize a step.

    Each rollout is paired with its cluster's representative, and each representative with that of the heaviest cluster.
    """
    candidates = case.step.candidates
    heaviest_first = [at for at in falling_weight([each.log_weight for each in candidates]) if at in places]
    leaders: dict[int, int] = {}
    pairs = {frozenset((at, leaders.setdefault(candidates[at].cluster, at))) for at in heaviest_first}
    return pairs | {frozenset((leaders[min(leaders)], leader)) for leader in leaders.values()}


def _names(endings: Sequence[Ending], paths: Sequence[Beam], trace: Trace) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for ending in endings:
        if ending.ballot is not None:
            groups.setdefault(ending.ballot, []).append(paths[ending.place].text + ending.text)
    names = group_names(groups, trace.prompt, form_of(trace))
    return {ballot: name.final or name.sentence.removesuffix(".") for ballot, name in names.items()}


def _brief(name: str) -> str:
    if len(name) > _LONGEST_NAME:
        name = "…" + name[-_LONGEST_NAME:].split(" ", 1)[-1]
    return name.removesuffix(".")
