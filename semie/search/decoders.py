"""Defines each decoder as a choice of proposer, width rule and answer rule for the search loop (Proposition 4.4)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from semie.judges.fitted import parse_weights, weights_for
from semie.judges.registry import is_fitted, judge_kind, reads_whole_answers
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.search.adaptive import VoteUntilAhead, WholeAnswers, whole_answers
from semie.search.answer import AnswerRule, BestScore, Vote, VoteByMass
from semie.search.propose import Proposal, Querying, RunContext, advance_chains, sample_rollouts, top_tokens
from semie.search.width import ByNextToken, ChosenByHand, FixedWidth, KeepAll, WidthRule, by_meanings
from semie.settings import PAPERS_WIDTH, Settings
from semie.trace import AnswerForm, Step, Trace
from semie.trace.state import State


def _baseline(settings: Settings) -> Settings:
    """Resets the settings that only SEMIE uses, so that they cannot change a baseline."""
    pick = Settings(decoder=settings.decoder).pick
    return replace(settings, unit="tokens", rollouts=1, weights="path", pick=pick, max_width=None, width=PAPERS_WIDTH)


def _token_level(settings: Settings) -> Settings:
    """Fixes the settings of a decoder that advances one token at a step, without a judge."""
    return replace(_baseline(settings), judge="none", lookahead=1, estimator="distinct")


def _greedy(settings: Settings) -> Settings:
    return replace(_token_level(settings), max_width=1)


def _chain_level(settings: Settings) -> Settings:
    """Fixes the settings of a decoder that advances independent samples, without a judge."""
    return replace(_baseline(settings), judge="none")


def _answer_level(settings: Settings) -> Settings:
    """Fixes the settings of a decoder that generates whole answers in one step. It keeps the judge, for the vote.

    Answers are weighed by frequency, because the probability of a whole answer mostly reflects its length.
    """
    return replace(_baseline(settings), lookahead=settings.max_tokens, estimator="frequency")


@dataclass(frozen=True)
class Decoder:
    """The parts that make up a decoder, with its label and colour."""

    label: str
    colour: str  # used in every figure, and distinguishable by colour-blind readers
    propose: Callable[[State, RunContext], Querying[Proposal]]
    width: WidthRule | None = None  # if `width` or `answer` is None, the settings choose that rule
    answer: AnswerRule | None = None
    pin: Callable[[Settings], Settings] = lambda settings: settings  # fixes the settings that define the decoder


_BEST_OF_ALL = BestScore(cut_beams_compete=True)

DECODER_PARTS = {
    "semie": Decoder("SEMIE", "#0072b2", sample_rollouts),
    "greedy": Decoder("Greedy", "#8a8f98", top_tokens, FixedWidth(), _BEST_OF_ALL, _greedy),
    "best-of-n": Decoder("Best-of-n", "#e69f00", advance_chains, KeepAll(), BestScore(), _chain_level),
    "self-consistency": Decoder("Self-consistency", "#cc79a7", advance_chains, KeepAll(), Vote(), _baseline),
    "beam": Decoder("Beam search", "#d55e00", top_tokens, FixedWidth(), _BEST_OF_ALL, _token_level),
    "eden": Decoder("EDEN", "#009e73", top_tokens, ByNextToken(), BestScore(), _token_level),
    "semie-plus": Decoder("SEMIE+", "#56b4e9", sample_rollouts),
    "adaptive-consistency": Decoder(
        "Adaptive consistency", "#c2306f", whole_answers, WholeAnswers(), VoteUntilAhead(), _answer_level
    ),
}


def uses_judge(settings: Settings) -> bool:
    """Returns whether a judge groups this decoder's rollouts."""
    return width_rule(settings).judged


def answer_rule(settings: Settings) -> AnswerRule:
    vote = VoteByMass() if settings.weights == "carried" else Vote()
    return DECODER_PARTS[settings.decoder].answer or (vote if settings.pick == "vote" else BestScore())


def vote_judge(settings: Settings) -> Settings:
    """Returns the settings of the judge that groups whole answers in a vote.

    That is the run's own kind of judge, set to read whole answers, or the default judge if that kind cannot.
    """
    if reads_whole_answers(settings):
        return settings
    if settings.judge == "nli":
        # Custom weights carry over only if they were fitted on whole answers, or the run judges no rollouts.
        own = settings.judge_weights and parse_weights(settings.judge_weights)
        suit = own and (own.kind == "answers" or not uses_judge(settings))
        return replace(
            WHOLE_ANSWERS, judge_model=settings.judge_model, judge_weights=settings.judge_weights if suit else None
        )
    return replace(settings, view="answer") if "view" in judge_kind(settings.judge).settings else WHOLE_ANSWERS


def with_its_weights(settings: Settings, form: AnswerForm) -> Settings:
    """Returns the settings with the judge's weights written into them, if the run uses a judge that has weights.

    Even the default weights are recorded, so that a release with new defaults resumes and explains the run unchanged.
    """
    judging = settings if uses_judge(settings) else vote_judge(settings) if form.by_meaning else None
    if settings.judge_weights or not (judging and is_fitted(judging)):
        return settings
    return replace(settings, judge_weights=weights_for(replace(judging, threshold=None)).text)


def why_it_won(trace: Trace, state: State) -> str:
    """Explains why a finished run's answer won. `state` is the state after its last step."""
    rule = answer_rule(trace.settings)
    winner = rule.standings(state, trace.settings, trace.answer_form)[0].beam
    if trace.answer and winner.id != trace.answer.id:  # a stored trace may not record the form of its task's vote
        return "It won by a rule that this trace does not record."
    return rule.explain(state, trace.settings, trace.answer_form)


def width_rule(settings: Settings, step: Step | None = None) -> WidthRule:
    """Returns the decoder's width rule, or the rule that decided `step` if the user edited that step.

    A step that was regrouped in the debugger uses SEMIE's rule, and one that was continued by hand uses ChosenByHand.
    """
    own = DECODER_PARTS[settings.decoder].width or by_meanings(settings)
    if step is None or step.edit is None:
        return own
    return by_meanings(settings) if step.edit.node is None else ChosenByHand(own)
