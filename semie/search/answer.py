"""The answer rules: which of a run's last beams is its answer. Each also says why that one won."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.answers.ballots import ballot
from semie.answers.numeric import extract_number
from semie.search.propose import Job
from semie.search.wording import count, told_apart
from semie.settings import Settings
from semie.trace import AnswerForm, Beam, Candidate
from semie.trace.state import State


@dataclass(frozen=True)
class Standing:
    """How one beam did under the rule."""

    beam: Beam
    score: float
    ballot: str | None = None  # the final answer that it voted for
    votes: float | None = None  # of all who voted for that


class AnswerRule(ABC):
    votes = False

    @abstractmethod
    def standings(self, state: State, settings: Settings, form: AnswerForm) -> list[Standing]:
        """The beams that compete, the winner first."""

    @abstractmethod
    def explain(self, standings: Sequence[Standing], settings: Settings) -> str: ...

    def with_ballots(self, candidates: Sequence[Candidate], state: State, job: Job) -> Sequence[Candidate]:
        return candidates


@dataclass(frozen=True)
class BestScore(AnswerRule):
    cut_beams_compete: bool = False  # with the ended ones

    def standings(self, state: State, settings: Settings, form: AnswerForm) -> list[Standing]:
        beams = state.answers + state.beams if self.cut_beams_compete else state.answers or state.beams
        return sorted((Standing(beam, beam.score(settings.length_penalty)) for beam in beams), key=lambda s: -s.score)

    def explain(self, standings: Sequence[Standing], settings: Settings) -> str:
        ended = [standing.beam.finished for standing in standings]
        if len(standings) == 1:
            return "It is the only answer that ended." if ended[0] else "It was cut at T, and no answer ended."
        rivals = count(len(standings), "ended answer" if all(ended) else "beam")
        best = f"It has the best score of {rivals}{_scores(standings, settings)}."
        return best if any(ended) else f"No answer ended before T. {best}"


class Vote(AnswerRule):
    """The commonest final answer wins, and its best-scored member is shown. A text that states none has no vote."""

    votes = True

    def with_ballots(self, candidates: Sequence[Candidate], state: State, job: Job) -> Sequence[Candidate]:
        """Recorded, so that showing a run never needs a task's reader. A number is read again from the text."""
        if job.answer_form.kind == "number":
            return candidates
        beams = [state.parent(candidate.parent).extended(candidate) for candidate in candidates]
        return [
            replace(candidate, ballot=ballot(job.answer_form, beam.text))
            if beam.is_complete(job.settings.max_tokens)
            else candidate
            for candidate, beam in zip(candidates, beams, strict=True)
        ]

    def standings(self, state: State, settings: Settings, form: AnswerForm) -> list[Standing]:
        voters = state.answers or state.beams
        ballots = [extract_number(beam.text) if form.kind == "number" else beam.ballot for beam in voters]
        tally: dict[str | None, float] = {}
        for beam, choice in zip(voters, ballots, strict=True):
            tally[choice] = tally.get(choice, 0) + (0 if choice is None else len(beam.draws))
        standings = [
            Standing(beam, beam.score(settings.length_penalty), choice, tally[choice])
            for beam, choice in zip(voters, ballots, strict=True)
        ]
        return sorted(standings, key=lambda standing: (-tally[standing.ballot], -standing.score))

    def explain(self, standings: Sequence[Standing], settings: Settings) -> str:
        winner = standings[0]
        if winner.ballot is None:
            return f"No text states a final answer to vote on. {BestScore().explain(standings, settings)}"
        tally = {standing.ballot: standing.votes or 0 for standing in standings if standing.ballot is not None}
        tied = [standing for standing in standings if standing.votes == winner.votes]
        tie = sum(votes == winner.votes for votes in tally.values()) - 1
        parts = [
            "" if winner.beam.finished else "No answer ended before T. ",
            f"“{winner.ballot:.60}” has {winner.votes} of {count(int(sum(tally.values())), 'vote')}",
            f", in a tie with {count(tie, 'other answer')}." if tie else ".",
            f" Of their {len(tied)} texts, this has the best score{_scores(tied, settings)}." if len(tied) > 1 else "",
        ]
        return "".join(parts)


def _scores(standings: Sequence[Standing], settings: Settings) -> str:
    best, second = told_apart(standings[0].score, standings[1].score)
    per_length = {0: "", 1: " ÷ length"}.get(settings.length_penalty, f" ÷ length^{settings.length_penalty:g}")  # type: ignore[call-overload]
    return f" (log probability{per_length}): {best} against {second}"
