"""Sums up a finished run in one sentence: whether its samples agree, and where their meanings diverge."""

from collections import Counter
from collections.abc import Mapping, Sequence

import networkx as nx

from semie.errors import count
from semie.search.answer import Standing
from semie.trace import Trace
from semie.view.frame_types import Frame, RunVerdict
from semie.view.graph import step_of_parting

_ALL = 0.995  # shares from here up are printed as 100%
_MOST = 2 / 3
_NEGLIGIBLE_ENTROPY = 0.1  # an entropy in nats; below it, one meaning has about 98% of the weight or more
_NOT_PROOF = "Agreeing is not the same as being right."
_WHY_THEY_DISAGREE = "The model may be making this up, or the question may be open."


def verdict_of(
    trace: Trace,
    frames: Sequence[Frame],
    graph: nx.DiGraph,
    standings: Sequence[Standing],
    unfinished: Mapping[int, float],
) -> RunVerdict:
    """Returns a finished run's verdict. `unfinished` holds the weight of each branch that had not ended."""
    if all(frame["written"] for frame in frames):
        return _verdict("This is your own text, so there are no samples to compare.")
    if trace.settings.width_limit == 1 and max(step.samples for step in trace.steps) == 1:
        return _verdict("There is one sample, so there is nothing to compare it with.")
    is_judged = any(frame["meanings"] for frame in frames)
    if standings[0].ballot is not None:
        parting = _parting_of_a_vote(frames, graph, standings, unfinished) if is_judged else None
        return _verdict_of_vote(standings, trace.settings.weights == "carried", parting)
    if not is_judged:
        return _verdict("No judge read this run, so it cannot say whether its branches mean the same.")
    # Steps after the answer's own end had no bearing on it.
    if (parting := _most_uncertain(frames[: graph.nodes[standings[0].beam.id]["step"] + 1])) is None:
        return _verdict(
            "The samples agree: at every step of the answer, one meaning has nearly all the weight.", _NOT_PROOF
        )
    meanings = count(len(frames[parting]["clusters"]), "meaning")
    caution = "This decoder does not compare its final answers, so they may still agree." if len(standings) > 1 else ""
    return _verdict(
        f"The samples differ most at step {parting + 1}, where they split into {meanings}.", caution, parting
    )


def _parting_of_a_vote(
    frames: Sequence[Frame], graph: nx.DiGraph, standings: Sequence[Standing], unfinished: Mapping[int, float]
) -> int | None:
    """Returns the step at which the most weight left the winner's path, or the most uncertain one if none did."""
    winner = standings[0]
    # Texts with the same ballot each report that ballot's total, so divide it among them.
    texts = Counter(each.ballot for each in standings)
    rivals = {e.beam.id or 0: (e.votes or 0) / texts[e.ballot] for e in standings if e.ballot != winner.ballot}
    others = rivals or unfinished
    return step_of_parting(graph, winner.beam.id or 0, others) if others else _most_uncertain(frames)


def _verdict_of_vote(standings: Sequence[Standing], by_weight: bool, parting: int | None) -> RunVerdict:
    """Returns the verdict for a run that voted, from the winning answer's share of the vote."""
    votes = {standing.ballot: standing.votes or 0 for standing in standings if standing.ballot is not None}
    total = 1 if by_weight else sum(votes.values())
    share = (standings[0].votes or 0) / total
    if share >= _ALL:
        way = "they all give one answer" if parting is None else "they take different ways to one answer"
        return _verdict(f"The samples agree: {way}.", _NOT_PROOF, parting)
    support = f"{share:.0%} of the {'weight' if by_weight else 'votes'}"
    if share >= _MOST:
        return _verdict(f"Most samples agree: one answer has {support}.", _NOT_PROOF, parting)
    if share > 0.5:
        rest = (
            f"the next has {sorted(votes.values())[-2] / total:.0%}"
            if len(votes) > 1
            else "the other branches did not finish"
        )
        return _verdict(f"The samples partly agree: one answer has {support}, and {rest}.", _NOT_PROOF, parting)
    if len(votes) == 1:
        return _verdict(f"Only {support} reached an answer, so it is not known whether the samples agree.", "", parting)
    sentence = f"The samples disagree: {len(votes)} different answers, and none has more than {support}."
    return _verdict(sentence, _WHY_THEY_DISAGREE, parting)


def _most_uncertain(frames: Sequence[Frame]) -> int | None:
    """Returns the index of the step with the highest semantic entropy, or None if every step's is negligible."""
    entropies = [(frame["entropy"] or 0.0) if frame["meanings"] else 0.0 for frame in frames]
    return entropies.index(max(entropies)) if max(entropies) >= _NEGLIGIBLE_ENTROPY else None


def _verdict(sentence: str, caution: str = "", parting: int | None = None) -> RunVerdict:
    return {"sentence": sentence, "caution": caution, "parting": parting}
