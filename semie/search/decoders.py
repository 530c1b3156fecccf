"""Each decoder is a choice of parts for the one search loop (Proposition 4.4)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from semie.search.answer import AnswerRule, BestScore, Vote
from semie.search.propose import Asking, Job, Proposal, advance_chains, sample_rollouts, top_tokens
from semie.search.width import ByMeanings, ByPaths, ChosenByHand, FixedWidth, KeepAll, WidthRule
from semie.settings import Settings
from semie.trace import Step, Trace
from semie.trace.state import State


def _token_level(settings: Settings) -> Settings:
    return replace(
        settings, judge="none", lookahead=1, rollouts=1, weights="path", estimator="distinct", max_width=None
    )


def _greedy(settings: Settings) -> Settings:
    return replace(_token_level(settings), max_width=1)


def _chain_level(settings: Settings) -> Settings:
    return replace(settings, judge="none", rollouts=1, weights="path", max_width=None)


@dataclass(frozen=True)
class Decoder:
    label: str
    colour: str  # the same in every figure; from the Okabe–Ito palette
    propose: Callable[[State, Job], Asking[Proposal]]
    width: WidthRule
    answer: AnswerRule
    pin: Callable[[Settings], Settings] = lambda settings: settings  # fixes the settings that define the decoder


_BEST_OF_ALL = BestScore(cut_beams_compete=True)

DECODER_PARTS = {
    "semie": Decoder("SEMIE", "#0072b2", sample_rollouts, ByMeanings(), BestScore()),
    "greedy": Decoder("Greedy", "#8a8f98", top_tokens, FixedWidth(), _BEST_OF_ALL, _greedy),
    "best-of-n": Decoder("Best-of-n", "#e69f00", advance_chains, KeepAll(), BestScore(), _chain_level),
    "self-consistency": Decoder("Self-consistency", "#cc79a7", advance_chains, KeepAll(), Vote(), _chain_level),
    "beam": Decoder("Beam search", "#d55e00", top_tokens, FixedWidth(), _BEST_OF_ALL, _token_level),
    "eden": Decoder("EDEN", "#009e73", top_tokens, ByPaths(), BestScore(), _token_level),
}


def uses_judge(settings: Settings) -> bool:
    """Whether a judge groups this decoder's rollouts."""
    return DECODER_PARTS[settings.decoder].width.judged


def answer_rule(settings: Settings) -> AnswerRule:
    return DECODER_PARTS[settings.decoder].answer


def why_it_won(trace: Trace, state: State) -> str:
    """For a finished run, and the state after its last step."""
    rule = answer_rule(trace.settings)
    standings = rule.standings(state, trace.settings, trace.answer_form)
    if trace.answer and standings[0].beam.id != trace.answer.id:  # the first release did not record a task's vote
        return "It won by a rule that this trace does not record."
    return rule.explain(standings, trace.settings)


def width_rule(step: Step, settings: Settings) -> WidthRule:
    """The rule that made this step. The debugger weighs a step that it regroups by SEMIE's."""
    own = DECODER_PARTS[settings.decoder].width
    if step.edit is None:
        return own
    return ByMeanings() if step.edit.node is None else ChosenByHand(own)
