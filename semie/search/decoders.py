"""Each decoder is a choice of parts for the one search loop (Proposition 4.4)."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from semie.search.equations import branching_factor
from semie.search.propose import Asking, Job, Proposal, advance_chains, sample_rollouts, top_tokens
from semie.settings import Settings
from semie.trace import Beam, Candidate
from semie.trace.state import State

VoteKey = Callable[[str], Hashable | None]


@dataclass(frozen=True)
class Promotion:
    """Which clusters go on, by rank."""

    ranks: Sequence[int]
    width: int
    max_width: int


def by_entropy(leaders: Sequence[Candidate], entropy: float, state: State, settings: Settings) -> Promotion:
    """Lines 17 to 19 of Algorithm 1. Every answer found so far has used up one branch."""
    max_width = max(1, settings.width_limit - len(state.answers))
    width = min(len(leaders), branching_factor(entropy, settings.alpha, max_width))
    return Promotion(range(width), width, max_width)


def fixed_width(leaders: Sequence[Candidate], entropy: float, state: State, settings: Settings) -> Promotion:
    """As in transformers: ended ones among the top G are answers, and the best G live ones go on until G answers."""
    width = settings.width_limit
    ended = [rank for rank, leader in enumerate(leaders[:width]) if leader.finished]
    live = [rank for rank, leader in enumerate(leaders) if not leader.finished][:width]
    # In the last step, beams cut at T compete with the answers.
    stops = len(state.answers) + len(ended) >= width and state.position + 1 < settings.max_tokens
    return Promotion(ended if stops else ended + live, min(width, len(leaders)), width)


def keep_all(leaders: Sequence[Candidate], entropy: float, state: State, settings: Settings) -> Promotion:
    return Promotion(range(len(leaders)), len(leaders), settings.budget)


def best_ended(state: State, settings: Settings, vote_key: VoteKey) -> Beam:
    return _best(state.answers or state.beams, settings)


def best_of_all(state: State, settings: Settings, vote_key: VoteKey) -> Beam:
    return _best(state.answers + state.beams, settings)


def majority(state: State, settings: Settings, vote_key: VoteKey) -> Beam:
    """The best-scored sample among those with the commonest final answer, or among all if none states one."""
    voters = state.answers or state.beams
    ballots = [vote_key(beam.text) for beam in voters]
    votes = Counter(
        ballot for beam, ballot in zip(voters, ballots, strict=True) if ballot is not None for _ in beam.draws
    )
    most = max(votes.values(), default=0)
    return _best([beam for beam, ballot in zip(voters, ballots, strict=True) if votes[ballot] == most], settings)


def _best(beams: Sequence[Beam], settings: Settings) -> Beam:
    return max(beams, key=lambda beam: beam.score(settings.length_penalty))


def _token_level(settings: Settings) -> Settings:
    return replace(
        settings, judge="none", lookahead=1, rollouts=1, weights="path", estimator="distinct", max_width=None
    )


def _chain_level(settings: Settings) -> Settings:
    return replace(settings, judge="none", rollouts=1, weights="path", max_width=None)


@dataclass(frozen=True)
class Decoder:
    label: str
    colour: str  # the same in every figure; from the Okabe–Ito palette
    propose: Callable[[State, Job], Asking[Proposal]]
    promote: Callable[[Sequence[Candidate], float, State, Settings], Promotion]
    choose: Callable[[State, Settings, VoteKey], Beam]
    pin: Callable[[Settings], Settings] = lambda settings: settings  # fixes the settings that define the decoder


DECODER_PARTS = {
    "semie": Decoder("SEMIE", "#0072b2", sample_rollouts, by_entropy, best_ended),
    "greedy": Decoder(
        "Greedy", "#8a8f98", top_tokens, fixed_width, best_of_all, lambda s: replace(_token_level(s), max_width=1)
    ),
    "best-of-n": Decoder("Best-of-n", "#e69f00", advance_chains, keep_all, best_ended, _chain_level),
    "self-consistency": Decoder("Self-consistency", "#cc79a7", advance_chains, keep_all, majority, _chain_level),
    "beam": Decoder("Beam search", "#d55e00", top_tokens, fixed_width, best_of_all, _token_level),
    "eden": Decoder("EDEN", "#009e73", top_tokens, by_entropy, best_ended, _token_level),
}
