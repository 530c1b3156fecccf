"""Each decoder is a choice of parts for the one search loop (Proposition 4.4)."""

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
    pick = Settings(decoder=settings.decoder).pick
    return replace(settings, unit="tokens", rollouts=1, weights="path", pick=pick, max_width=None, width=PAPERS_WIDTH)


def _token_level(settings: Settings) -> Settings:
    return replace(_baseline(settings), judge="none", lookahead=1, estimator="distinct")


def _greedy(settings: Settings) -> Settings:
    return replace(_token_level(settings), max_width=1)


def _chain_level(settings: Settings) -> Settings:
    return replace(_baseline(settings), judge="none")


def _answer_level(settings: Settings) -> Settings:
    """The judge stays, for the vote. The probabilities of whole answers mostly measure their length."""
    return replace(_baseline(settings), lookahead=settings.max_tokens, estimator="frequency")


@dataclass(frozen=True)
class Decoder:
    label: str
    colour: str  # the same in every figure; told apart by colour-blind readers too
    propose: Callable[[State, RunContext], Querying[Proposal]]
    width: WidthRule | None = None  # without rules of its own, the settings choose them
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
    """Whether a judge groups this decoder's rollouts."""
    return width_rule(settings).judged


def answer_rule(settings: Settings) -> AnswerRule:
    vote = VoteByMass() if settings.weights == "carried" else Vote()
    return DECODER_PARTS[settings.decoder].answer or (vote if settings.pick == "vote" else BestScore())


def vote_judge(settings: Settings) -> Settings:
    """What groups whole answers in a vote: the run's own kind of judge, or the usual one if that reads nothing."""
    if reads_whole_answers(settings):
        return settings
    if settings.judge == "nli":
        # Weights that were taught on rollouts are for the rollouts, if any are judged.
        own = settings.judge_weights and parse_weights(settings.judge_weights)
        suit = own and (own.kind == "answers" or not uses_judge(settings))
        return replace(
            WHOLE_ANSWERS, judge_model=settings.judge_model, judge_weights=settings.judge_weights if suit else None
        )
    return replace(settings, view="answer") if "view" in judge_kind(settings.judge).settings else WHOLE_ANSWERS


def with_its_weights(settings: Settings, form: AnswerForm) -> Settings:
    """A run records even shipped weights, so that a later release resumes and explains it with the same."""
    judging = settings if uses_judge(settings) else vote_judge(settings) if form.by_meaning else None
    if settings.judge_weights or not (judging and is_fitted(judging)):
        return settings
    return replace(settings, judge_weights=weights_for(replace(judging, threshold=None)).text)


def why_it_won(trace: Trace, state: State) -> str:
    """For a finished run, and the state after its last step."""
    rule = answer_rule(trace.settings)
    winner = rule.standings(state, trace.settings, trace.answer_form)[0].beam
    if trace.answer and winner.id != trace.answer.id:  # the first release did not record a task's vote
        return "It won by a rule that this trace does not record."
    return rule.explain(state, trace.settings, trace.answer_form)


def width_rule(settings: Settings, step: Step | None = None) -> WidthRule:
    """The decoder's rule, or the one that made `step`. The debugger weighs a step that it regroups by SEMIE's."""
    own = DECODER_PARTS[settings.decoder].width or by_meanings(settings)
    if step is None or step.edit is None:
        return own
    return by_meanings(settings) if step.edit.node is None else ChosenByHand(own)
