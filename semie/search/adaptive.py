"""Adaptive consistency, after Aggarwal et al. (2023) but with a simpler stopping rule.

It generates the greedy answer and then samples, until the leading meaning is two votes ahead or G answers are drawn.
"""

from dataclasses import replace

from semie.errors import count
from semie.search.answer import Vote
from semie.search.propose import Proposal, Querying, Rollout, RunContext, roll_out
from semie.search.width import KeepAll
from semie.settings import Settings
from semie.trace import AnswerForm, Candidate, Step
from semie.trace.state import State

_LEAD = 2
_GREEDY = 0  # the index of the draw that decodes greedily


def whole_answers(state: State, context: RunContext) -> Querying[Proposal]:
    """Generates the fewest further answers that could settle the vote, in one batch.

    The vote cannot be settled by fewer, so these are the same answers that drawing one at a time would give.
    """
    drawn, lead = _drawn(state), Vote().lead(state, context.settings, context.answer_form)
    draws = tuple(range(drawn, drawn + max(1, min(context.settings.budget - drawn, _LEAD - int(lead)))))
    [start] = state.live(context.settings.max_tokens)  # the prompt, or the text that a user wrote after it
    proposal = yield from roll_out([Rollout(start, draws)], state, context, greedy=_GREEDY, keeping=[start.token_ids])
    return replace(proposal, waiting=tuple(beam.id for beam in state.beams))


class WholeAnswers(KeepAll):
    """The width rule for adaptive consistency. It keeps every answer, and differs from KeepAll only in its wording."""

    def headline(self, step: Step, settings: Settings) -> str:
        if all(_GREEDY not in candidate.draws for candidate in step.candidates):
            return f"No answer leads by {_LEAD} votes yet, so {count(step.samples, 'more sample')}"
        return "The greedy answer" + (f" and {count(step.samples - 1, 'sample')}" if step.samples > 1 else "")

    def why(self, candidate: Candidate, step: Step) -> str:
        drawn = "The greedy answer." if _GREEDY in candidate.draws else "An independent sample."
        return drawn if candidate.finished else f"{drawn} It was cut at the length limit."


class VoteUntilAhead(Vote):
    """A vote that stops the run once one answer is two votes ahead, or G answers are drawn."""

    stops_early = True

    def is_settled(self, state: State, settings: Settings, form: AnswerForm) -> bool:
        return _drawn(state) >= settings.budget or self.lead(state, settings, form) >= _LEAD

    def _why_it_stopped(self, state: State, settings: Settings, form: AnswerForm) -> str:
        if _drawn(state) >= settings.budget:
            return ""
        return f" It was {_LEAD} votes ahead, so no more were drawn."


def _drawn(state: State) -> int:
    """Returns how many answers have been drawn so far."""
    return 1 + max((draw for beam in state.final_beams for draw in beam.draws), default=-1)
