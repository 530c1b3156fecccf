"""Reads the endings along an answer to decide where to sample more, and to find the sentence that decides it.

A place is a number of sentences from the start of the answer. A turn is a sentence that changes the outcome.
"""

import itertools
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from semie.search.vote import group_names
from semie.trace import Forks

NO_ANSWER = "no answer"

_DRAWS = 8  # endings added to a place at a time
_MOST_AT_A_PLACE = 24
_MOST_IN_ALL = 160
_FIRST_GAPS = 5  # the first endings come from places that cut the answer into this many parts
_WORTH_A_LOOK = 0.3  # two places differ if an outcome's share changes by more than this
_FALSE_TURNS = 0.05  # the highest chance of reporting a turn in an answer that has none

BallotCounts = Counter[str | None]  # endings, by their ballots


@dataclass(frozen=True)
class Turns:
    answer: str
    sentences: list[str]
    # Before the first sentence, then after each: how many endings come to each outcome. Empty where none was drawn.
    outcomes: list[dict[str, int]]
    decided: int | None  # the sentence at which the outcome turns
    finding: str
    tokens: int
    finished: bool


@lru_cache(maxsize=16)
def plan_for(forks: Forks) -> Mapping[int, int]:
    """Returns how many endings each place needs, as far as the endings so far can tell.

    It starts with evenly spaced places, halves the gaps in which the outcome changes, and then samples more on both
    sides of a single sentence. The result does not depend on the order in which the endings arrived.
    """
    last = len(forks.sentences)
    plan = dict.fromkeys((round(last * part / _FIRST_GAPS) for part in range(_FIRST_GAPS + 1)), _DRAWS)
    while sum(plan.values()) < _MOST_IN_ALL:
        counts, further = _counts(forks, plan), dict(plan)
        if any(counts[place].total() < draws for place, draws in plan.items()):
            break
        # Skip a clear turn toward an outcome other than the answer's own, since it did not decide the answer.
        gaps = [(a, b) for a, b in _gaps(counts) if not _is_turn(counts, a, b) or _leads_to_own(counts, a, b)]
        for before, after in gaps[:2]:
            if after > before + 1:
                further[(before + after) // 2] = _DRAWS
            elif _is_significant(counts[before], counts[after], last):
                break
            else:
                draws = min(plan[before] + _DRAWS, plan[after] + _DRAWS, _MOST_AT_A_PLACE)
                further |= {place: max(draws, further[place]) for place in (before, after)}
        if further == plan:
            break
        plan = further
    return plan


def all_drawn(forks: Forks) -> bool:
    """Returns whether every place has the endings that it needs."""
    plan = plan_for(forks)
    return all(counts.total() == plan[place] for place, counts in _counts(forks, plan).items())


def turns_of(forks: Forks, question: str, opening: str = "") -> Turns:
    """Returns the outcomes at each place, the sentence that decided the answer if there is one, and a summary."""
    plan, last = plan_for(forks), len(forks.sentences)
    counts, names = _counts(forks, plan), _names(forks, question, opening)
    finished = all_drawn(forks)
    turns = [(a, b) for a, b in _gaps(counts) if _is_turn(counts, a, b)] if finished else []
    decided = next((a for a, b in turns if _leads_to_own(counts, a, b)), None)

    def share(place: int, ballot: str | None) -> str:
        times, draws = counts[place][ballot], counts[place].total()
        return f"{f'all {draws}' if times == draws else f'{times} of {draws}'} end on {names[ballot]}"

    own = _leading(counts[last])
    if decided is not None:
        before = share(decided, _leading(counts[decided]))
        after = share(decided + 1, _leading(counts[decided + 1]) if own is None else own)
        finding = f"Sentence {decided + 1} decided it. Before this, {before}. After it, {after}."
    elif not finished:
        finding = "The model is still finishing the text from each sentence."
    elif own is not None and all(each[own] >= 0.75 * each.total() for each in counts.values()):
        finding = f"The answer was settled from the start: before the first sentence, {share(0, own)}."
    elif turns:
        finding = (
            "No deciding sentence was found: the likely answer changes on the way, but no single sentence brings it "
            f"to {names[own]}."
        )
    else:
        finding = "No deciding sentence was found: none changes the final answer by more than chance could."
    drawn = (counts.get(place, Counter()).most_common() for place in range(last + 1))
    outcomes = [{names[ballot]: times for ballot, times in each} for each in drawn]
    sentences = [sentence.strip() for sentence in forks.sentences]
    return Turns(opening + "".join(forks.sentences), sentences, outcomes, decided, finding, forks.tokens, finished)


def _counts(forks: Forks, plan: Mapping[int, int]) -> dict[int, BallotCounts]:
    ballots = {place: [ending.ballot for ending in forks.endings if ending.place == place] for place in sorted(plan)}
    return {place: Counter(own[: plan[place]]) for place, own in ballots.items()}


def _leading(counts: BallotCounts) -> str | None:
    """Returns the most common ballot, ignoring endings that have none."""
    return next((ballot for ballot, _ in counts.most_common() if ballot is not None), None)


def _gaps(counts: Mapping[int, BallotCounts]) -> list[tuple[int, int]]:
    """Returns the pairs of neighbouring places whose outcomes differ, the largest change first.

    A fall in an outcome's share counts twice as much as a rise, so an overturned outcome ranks above one that firms up.
    """
    changes = {}
    for before, after in itertools.pairwise(counts):
        rises = [0, *_rises(counts[before], counts[after]).values()]
        if max(map(abs, rises)) > _WORTH_A_LOOK:
            changes[before, after] = max(rises) - 2 * min(rises)
    return sorted(changes, key=lambda gap: -changes[gap])


def _is_turn(counts: Mapping[int, BallotCounts], before: int, after: int) -> bool:
    """Returns whether one sentence lies between the two places, and changes the outcome by more than chance could."""
    return after == before + 1 and _is_significant(counts[before], counts[after], max(counts))


def _leads_to_own(counts: Mapping[int, BallotCounts], before: int, after: int) -> bool:
    """Returns whether the outcome that gains most between the two places is that of the whole answer.

    It may not be, since an answer can make a mistake and then correct it.
    """
    own, rises = _leading(counts[max(counts)]), _rises(counts[before], counts[after])
    return own is None or 0 < rises.get(own, 0) == max(rises.values())


def _rises(before: BallotCounts, after: BallotCounts) -> dict[str, float]:
    """Returns the change in each outcome's share."""
    ballots = (ballot for ballot in before + after if ballot is not None)
    return {ballot: after[ballot] / after.total() - before[ballot] / before.total() for ballot in ballots}


def _is_significant(before: BallotCounts, after: BallotCounts, sentences: int) -> bool:
    """Returns whether the outcomes at two places differ significantly.

    It uses Fisher's exact test on each common outcome, with Bonferroni's correction for the outcomes and the sentences.
    """
    common = [ballot for ballot, times in (before + after).items() if ballot is not None and times > 3]
    chances = (_fisher_p_value(before[ballot], before.total(), after[ballot], after.total()) for ballot in common)
    return any(chance * len(common) * sentences < _FALSE_TURNS for chance in chances)


def _fisher_p_value(ours: int, of_ours: int, theirs: int, of_theirs: int) -> float:
    """Returns the two-sided p-value of Fisher's exact test, for `ours` in `of_ours` against `theirs` in `of_theirs`."""
    ways = [math.comb(of_ours, k) * math.comb(of_theirs, ours + theirs - k) for k in range(ours + theirs + 1)]
    return sum(each for each in ways if each <= ways[ours]) / sum(ways)


def _names(forks: Forks, question: str, opening: str) -> dict[str | None, str]:
    """Returns a distinct name to show for each ballot."""
    groups: dict[str, list[str]] = {}
    for ending in forks.endings:
        if ending.ballot is not None:
            groups.setdefault(ending.ballot, []).append(
                opening + "".join(forks.sentences[: ending.place]) + ending.text
            )
    names: dict[str | None, str] = {None: NO_ANSWER}
    for ballot, (final, sentence) in group_names(groups, question, forks.form).items():
        name = final or f"“{sentence}”"
        names[ballot] = f"{name} ({len(names)})" if name in names.values() else name
    return names
