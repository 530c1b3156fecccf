"""The answer rules, which choose a run's answer from its final beams and explain why it won."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from semie.equations import cluster_masses
from semie.errors import count
from semie.judges.base import Judge
from semie.judges.partition import Clustering, Partition
from semie.search.propose import RunContext
from semie.search.vote import MEANING, ballot, cast_ballots
from semie.search.wording import rounded_so_that, told_apart
from semie.settings import Settings
from semie.trace import AnswerForm, Beam, Candidate
from semie.trace.state import State

# A coroutine that may ask for a clustering, and returns (the candidates with ballots, the number of pairs judged).
Balloting = Generator[Clustering, Partition, tuple[Sequence[Candidate], int]]

_DECIMALS = 9  # vote totals that are equal to this many decimals are a tie


@dataclass(frozen=True)
class Standing:
    """One beam's result under an answer rule: its score and, in a vote, its ballot and votes."""

    beam: Beam
    score: float
    ballot: str | None = None  # the final answer that it voted for
    votes: float | None = None  # the total for that ballot: a number of votes, or a share of the carried mass


class AnswerRule(ABC):
    """Chooses a run's answer from its final beams."""

    votes = False
    stops_early = False
    own_form = AnswerForm()  # how answers are read when no task gives a form

    @abstractmethod
    def standings(self, state: State, settings: Settings, form: AnswerForm) -> list[Standing]:
        """Returns the standings of the beams that compete, with the winner first."""

    @abstractmethod
    def explain(self, state: State, settings: Settings, form: AnswerForm) -> str:
        """Returns a sentence or two, for the user, on why the winner won."""

    def with_ballots(
        self, candidates: Sequence[Candidate], state: State, context: RunContext, judge: Judge | None
    ) -> Balloting:
        """Returns the candidates with their ballots set, and the number of pairs judged. By default there are none."""
        yield from ()
        return candidates, 0

    def is_settled(self, state: State, settings: Settings, form: AnswerForm) -> bool:
        """Returns whether the run can stop now. It is called only if `stops_early` is set."""
        return False


@dataclass(frozen=True)
class BestScore(AnswerRule):
    """Chooses the beam with the best length-normalised score."""

    cut_beams_compete: bool = False  # whether beams that were cut at T compete even when some answer has ended

    def standings(self, state: State, settings: Settings, form: AnswerForm) -> list[Standing]:
        beams = state.final_beams if self.cut_beams_compete else state.answers or state.final_beams
        return sorted((Standing(beam, beam.score(settings.length_penalty)) for beam in beams), key=lambda s: -s.score)

    def explain(self, state: State, settings: Settings, form: AnswerForm) -> str:
        standings = self.standings(state, settings, form)
        ended = [standing.beam.finished for standing in standings]
        if len(standings) == 1:
            return (
                "It is the only answer that ended."
                if ended[0]
                else "It was cut at the length limit, and no other answer finished."
            )
        rivals = count(len(standings), "ended answer" if all(ended) else "branch")
        best = f"It has the best score of {rivals}{_scores(standings, settings)}."
        best = best if _are_scored(standings) else f"It was drawn first, of {rivals}."
        return best if any(ended) else f"No answer finished within the length limit. {best}"


class Vote(AnswerRule):
    """Chooses the final answer with the most votes, and shows its best-scored text.

    A text that states no final answer does not vote.
    """

    votes = True
    own_form = AnswerForm("meaning")

    def with_ballots(
        self, candidates: Sequence[Candidate], state: State, context: RunContext, judge: Judge | None
    ) -> Balloting:
        """Sets the ballot of each candidate that ends or reaches T.

        Ballots are stored in the trace, so that showing a run later needs neither the judge nor the task's parser.
        """
        beams = (state.parent(candidate.parent).extended(candidate) for candidate in candidates)
        complete = [beam for beam in beams if beam.is_complete(context.settings.max_tokens)]
        earlier = [(beam.ballot, beam.text) for beam in sorted(state.final_beams, key=lambda beam: beam.id or 0)]
        ballots, pairs = yield from cast_ballots(
            [beam.text for beam in complete], earlier, context.prompt, context.answer_form, judge
        )
        by_id = {beam.id: choice for beam, choice in zip(complete, ballots, strict=True)}
        return [replace(candidate, ballot=by_id.get(candidate.id)) for candidate in candidates], pairs

    def standings(self, state: State, settings: Settings, form: AnswerForm) -> list[Standing]:
        voters = state.answers or state.final_beams
        # A stored run may lack the ballots of numeric answers, so those are read from the text.
        ballots = [beam.ballot or (ballot(form, beam.text) if form.kind == "number" else None) for beam in voters]
        weights = self._weights(state, settings)
        tally: dict[str | None, float] = {}
        for beam, choice in zip(voters, ballots, strict=True):
            tally[choice] = tally.get(choice, 0) + (0 if choice is None else weights[beam.id])
        standings = [
            Standing(beam, beam.score(settings.length_penalty), choice, round(tally[choice], _DECIMALS))
            for beam, choice in zip(voters, ballots, strict=True)
        ]
        return sorted(
            standings, key=lambda standing: (standing.ballot is None, -(standing.votes or 0), -standing.score)
        )

    def lead(self, state: State, settings: Settings, form: AnswerForm) -> float:
        """Returns the leading answer's votes minus the runner-up's, counting only answers that have ended."""
        first, second, *_ = (*_tally(self.standings(state, settings, form) if state.answers else []), 0, 0)
        return first - second

    def explain(self, state: State, settings: Settings, form: AnswerForm) -> str:
        standings = self.standings(state, settings, form)
        winner, tally = standings[0], _tally(standings)
        if winner.ballot is None:
            return f"No text states a final answer to vote on. {BestScore().explain(state, settings, form)}"
        tied = [standing for standing in standings if standing.votes == winner.votes]
        scored = len(tied) > 1 and _are_scored(tied)
        others = tally.count(tally[0]) - 1
        parts = [
            "" if winner.beam.finished else "No answer finished within the length limit. ",
            "Its meaning" if winner.ballot.startswith(MEANING) else f"“{winner.ballot:.60}”",
            f" has {self._support(tally, state, settings)}",
            f", in a tie with {count(others, 'other answer')}." if others else ".",
            self._why_it_stopped(state, settings, form) if state.settled else "",
            f" Of those {len(tied)} texts, this has the best score{_scores(tied, settings)}." if scored else "",
        ]
        return "".join(parts)

    def _weights(self, state: State, settings: Settings) -> dict[int | None, float]:
        """Returns each beam's votes: one for each independent sample that it stands for, or one for a search's beam.

        With a user's scorer, votes are multiplied by exp(reward), scaled so that no factor is above 1.
        """
        most = max([0, *(beam.reward for beam in state.final_beams)])
        votes = {beam.id: len(beam.draws) if settings.rollouts == 1 else 1 for beam in state.final_beams}
        return {
            beam.id: votes[beam.id] * (math.exp(beam.reward - most) if settings.scorer else 1)
            for beam in state.final_beams
        }

    def _support(self, tally: Sequence[float], state: State, settings: Settings) -> str:
        """Words the winner's support, such as "3 of 5 votes"."""
        if settings.scorer:
            return f"{tally[0]:.3g} of {sum(tally):.3g} votes, as your scorer weighs them"
        return f"{tally[0]} of {count(int(sum(tally)), 'vote')}"

    def _why_it_stopped(self, state: State, settings: Settings, form: AnswerForm) -> str:
        return ""


class VoteByMass(Vote):
    """A vote in which each answer counts for its carried mass.

    The run stops once live beams cannot change the winner.
    """

    stops_early = True

    def is_settled(self, state: State, settings: Settings, form: AnswerForm) -> bool:
        return self.lead(state, settings, form) > self._live(state, settings) + 10 ** (1 - _DECIMALS)

    def _weights(self, state: State, settings: Settings) -> dict[int | None, float]:
        return cluster_masses(list(state.log_masses), list(state.log_masses.values()))

    def _live(self, state: State, settings: Settings) -> float:
        """Returns the share of the mass that is held by beams that have not ended."""
        weights = self._weights(state, settings)
        return sum(weights[beam.id] for beam in state.live(settings.max_tokens))

    def _support(self, tally: Sequence[float], state: State, settings: Settings) -> str:
        return f"{tally[0]:.0%} of the weight, not counting dropped branches"

    def _why_it_stopped(self, state: State, settings: Settings, form: AnswerForm) -> str:
        percents = (100 * self.lead(state, settings, form), 100 * self._live(state, settings))
        lead, live = rounded_so_that(lambda lead, live: lead > live > 0, percents, least=0, most=6) or (None, None)
        margin = (
            f"It led by {lead}% with only {live}% left in unfinished branches"
            if lead
            else "The unfinished branches could not change that"
        )
        return f" {margin}, so the run stopped."


def _tally(standings: Sequence[Standing]) -> list[float]:
    """Returns the vote total of each distinct ballot, in the order of the standings."""
    return list({s.ballot: s.votes or 0 for s in standings if s.ballot is not None}.values())


def _are_scored(standings: Sequence[Standing]) -> bool:
    """Returns whether the beams have real log probabilities.

    A server's chat route gives none, and they are stored as 0.
    """
    return any(standing.beam.logprob for standing in standings)


def _scores(standings: Sequence[Standing], settings: Settings) -> str:
    """Words the two best scores and how they were computed."""
    best, second = told_apart(standings[0].score, standings[1].score)
    penalty = settings.length_penalty
    per_length = "" if penalty == 0 else " ÷ length" if penalty == 1 else f" ÷ length^{penalty:g}"
    return f" (log probability{per_length}{', plus your scorer' * bool(settings.scorer)}): {best} against {second}"
