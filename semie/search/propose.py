"""Where candidates come from: sampled rollouts, independent chains or the top tokens.

A proposer is a generator. It yields its queries for one forward pass and is sent the replies, so whoever drives it
can put the queries of many runs into the same pass.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from semie.engine.base import Engine, Query, Reply
from semie.engine.text import piece
from semie.search.equations import cluster_masses, entropy
from semie.search.weights import WEIGHTS
from semie.settings import Settings
from semie.trace import AnswerForm, Beam, Candidate, Cost, Tokens
from semie.trace.state import State

Result = TypeVar("Result")
Asking = Generator[list[Query], list[Reply], Result]


@dataclass(frozen=True)
class Job:
    """What stays fixed during a run."""

    engine: Engine
    prompt: str
    prompt_ids: Tokens
    settings: Settings
    answer_form: AnswerForm

    def query(self, tokens: Tokens, draws: tuple[int, ...] = (), top: int = 0) -> Query:
        return Query(self.prompt_ids, tokens, draws, self.settings.seed, self.settings.temperature, top)


@dataclass(frozen=True)
class Proposal:
    candidates: tuple[Candidate, ...]
    token_entropy: float
    cost: Cost
    narrowed: bool = False
    exact_entropy: float | None = None  # known when the whole distribution was seen


@dataclass(frozen=True)
class Rollout:
    """Tokens that one or more draws have added to a beam so far."""

    beam: Beam
    draws: tuple[int, ...] = ()
    tokens: Tokens = ()
    logprob: float = 0.0
    entropies: tuple[float, ...] = ()

    def extended(self, token: int, logprob: float, token_entropy: float, draws: tuple[int, ...] = ()) -> "Rollout":
        return Rollout(
            self.beam, draws, (*self.tokens, token), self.logprob + logprob, (*self.entropies, token_entropy)
        )


def sample_rollouts(state: State, job: Job) -> Asking[Proposal]:
    """Lines 5 to 10 of Algorithm 1: m rollouts from every beam, or fewer under the cap."""
    beams, rollouts = fit_budget(state, job.settings)
    proposal = yield from _roll_out([Rollout(beam, tuple(range(rollouts))) for beam in state.beams[:beams]], state, job)
    return replace(proposal, narrowed=(beams, rollouts) != (len(state.beams), job.settings.rollouts))


def advance_chains(state: State, job: Job) -> Asking[Proposal]:
    """G independent samples, L tokens further. Chains that are still equal share a beam."""
    every_chain = tuple(range(job.settings.budget))
    return (yield from _roll_out([Rollout(beam, beam.draws or every_chain) for beam in state.beams], state, job))


def top_tokens(state: State, job: Job) -> Asking[Proposal]:
    """The likeliest (beam, token) pairs: enough to fill the width with live ones, and one runner-up."""
    end_ids = job.engine.end_ids
    live_wanted = job.settings.width_limit + 1
    replies = yield [job.query(beam.token_ids, top=live_wanted + len(end_ids)) for beam in state.beams]
    pairs = [
        Rollout(beam).extended(token, logprob, reply.entropy)
        for beam, reply in zip(state.beams, replies, strict=True)
        for token, logprob in reply.top
    ]
    pairs.sort(key=lambda pair: -(pair.beam.logprob + pair.logprob))
    live = [place for place, pair in enumerate(pairs) if pair.tokens[-1] not in end_ids]
    kept = pairs[: live[live_wanted - 1] + 1] if len(live) >= live_wanted else pairs

    # The chain rule gives the entropy over all pairs without listing them.
    shares = cluster_masses(range(len(state.beams)), [beam.logprob for beam in state.beams])
    joint = entropy(shares.values()) + sum(shares[place] * reply.entropy for place, reply in enumerate(replies))
    cost = Cost(generated_tokens=len(state.beams), computed_tokens=len(state.beams))
    return Proposal(candidates_from(kept, state, job), replies[0].entropy, cost, exact_entropy=joint)


def fit_budget(state: State, settings: Settings) -> tuple[int, int]:
    """How many beams and rollouts this step can afford, if one beam must still be able to reach T."""
    beams, rollouts = len(state.beams), settings.rollouts
    if not settings.cap:
        return beams, rollouts
    length = _rollout_length(state, settings)
    reserve = settings.max_tokens - state.position - length
    affordable = max(1, (settings.token_budget - state.generated_tokens - reserve) // length)
    return min(beams, max(1, affordable // rollouts)), min(rollouts, affordable)


def candidates_from(rollouts: Sequence[Rollout], state: State, job: Job) -> tuple[Candidate, ...]:
    return tuple(_candidate(rollout, state.next_id + place, job) for place, rollout in enumerate(rollouts))


def _candidate(rollout: Rollout, node: int, job: Job) -> Candidate:
    finished = rollout.tokens[-1] in job.engine.end_ids
    return Candidate(
        id=node,
        parent=rollout.beam.id,
        token_ids=rollout.tokens,
        text=piece(job.engine.decode, rollout.beam.token_ids, rollout.tokens[:-1] if finished else rollout.tokens),
        logprob=rollout.logprob,
        log_weight=WEIGHTS[job.settings.weights].log_weight(rollout.beam, rollout.logprob),
        count=max(1, len(rollout.draws)),
        draws=rollout.draws,
        token_entropies=rollout.entropies,
        finished=finished,
    )


def _rollout_length(state: State, settings: Settings) -> int:
    return min(settings.lookahead, settings.max_tokens - state.position)


def _roll_out(live: list[Rollout], state: State, job: Job) -> Asking[Proposal]:
    """Draws stay in one row until their first different token, and leave the batch when they end."""
    ended: list[Rollout] = []
    rows = 0
    for _ in range(_rollout_length(state, job.settings)):
        replies = yield [job.query(rollout.beam.token_ids + rollout.tokens, rollout.draws) for rollout in live]
        rows += len(live)
        forks = [fork for rollout, reply in zip(live, replies, strict=True) for fork in _fork(rollout, reply)]
        ended += [fork for fork in forks if fork.tokens[-1] in job.engine.end_ids]
        live = [fork for fork in forks if fork.tokens[-1] not in job.engine.end_ids]
        if not live:
            break
    beam_order = {beam.id: place for place, beam in enumerate(state.beams)}
    rollouts = sorted(ended + live, key=lambda rollout: (beam_order[rollout.beam.id], rollout.draws))
    cost = Cost(generated_tokens=sum(len(r.tokens) * len(r.draws) for r in rollouts), computed_tokens=rows)
    return Proposal(candidates_from(rollouts, state, job), rollouts[0].entropies[0], cost)


def _fork(rollout: Rollout, reply: Reply) -> list[Rollout]:
    draws_of: dict[int, list[int]] = {}
    for draw, (token, _) in zip(rollout.draws, reply.samples, strict=True):
        draws_of.setdefault(token, []).append(draw)
    logprobs = dict(reply.samples)
    return [rollout.extended(token, logprobs[token], reply.entropy, tuple(draws)) for token, draws in draws_of.items()]
