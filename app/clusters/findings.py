"""What a step's endings say of its merges and splits. Every claim can be read off the 95% intervals."""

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
    """The final answers of one rollout's endings. None counts those that gave none."""

    place: int
    counts: Counter[str | None]

    @property
    def runs(self) -> int:
        return self.counts.total()

    @property
    def lead(self) -> str | None:
        """The answer that it gives more than half the time, if its endings show that."""
        return next((answer for answer in self.answers if self.interval(answer)[0] > 0.5), None)

    @property
    def answers(self) -> list[str]:
        return [answer for answer, _ in self.counts.most_common() if answer is not None]

    def interval(self, answer: str | None) -> tuple[float, float]:
        """An ending that was cut at T could have given any answer, so it widens the interval."""
        count = 0 if answer is None else self.counts[answer]
        return _interval(count, self.runs)[0], _interval(count + self.counts[None], self.runs)[1]


@dataclass(frozen=True)
class EndedRollout:
    place: int
    text: str  # the end of its whole path
    endings: list[Ending]
    intervals: list[tuple[str | None, float, float]]  # by ballot; that of None holds for every answer it never gave


@dataclass(frozen=True)
class PairFinding:
    a: int
    b: int
    merged: bool
    outcome: EndingsCompared
    text: str
    telling: bool  # it is among the few that sum up the step


@dataclass(frozen=True)
class Endings:
    names: dict[str, str]  # of the answers, by ballot
    rows: list[EndedRollout]
    findings: list[PairFinding]
    most: int = MAX_ENDINGS


def compare(first: EndingCounts, second: EndingCounts, names: Mapping[str, str]) -> tuple[EndingsCompared, str]:
    """They differ if some answer's two intervals do not overlap."""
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
        return "unknown", f"{MAX_ENDINGS} runs each show neither a difference nor one answer"
    return "unknown", "too few runs to tell"


def describe_endings(trace: Trace, index: int, case: Case) -> Endings:
    """`case` is the step in the clusters on show, which may be a what-if."""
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
    """Each rollout with the one that stands for its cluster, and each of those with the heaviest cluster's."""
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
