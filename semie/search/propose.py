"""The proposers, which generate a step's candidates: sampled rollouts, independent chains or the top tokens.

A proposer is a generator. It yields its queries for one forward pass and is sent the replies, so that `Batch` can put
the queries of many runs into the same pass.
"""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from semie.engine.base import Engine, Query, Reply
from semie.engine.text import piece
from semie.search import sentences
from semie.search.allotment import affordable_rollouts, longest_rollout, planned_rollouts
from semie.search.own_width import WidthFunction
from semie.search.scorer import Scorer
from semie.search.weights import WEIGHTS
from semie.settings import Settings
from semie.trace import AnswerForm, Beam, Candidate, Cost, Tokens
from semie.trace.state import State

Result = TypeVar("Result")
Querying = Generator[list[Query], list[Reply], Result]


@dataclass(frozen=True)
class RunContext:
    """The engine, prompt, settings and user functions of a run."""

    engine: Engine
    prompt: str
    prompt_ids: Tokens
    settings: Settings
    answer_form: AnswerForm
    scorer: Scorer | None = None
    width: WidthFunction | None = None
    # The current step's partial rollouts, so that the page can show them as they grow. The only field that changes.
    under_way: list["Rollout"] = field(default_factory=list, compare=False)

    def query(self, tokens: Tokens, draws: tuple[int, ...] = (), top: int = 0, **rollouts: Any) -> Query:
        return Query(self.prompt_ids, tokens, draws, self.settings.seed, self.settings.temperature, top, **rollouts)


@dataclass(frozen=True)
class Proposal:
    """The candidates that a proposer generated for one step, and what they cost."""

    candidates: tuple[Candidate, ...]
    token_entropy: float
    cost: Cost
    narrowed: bool = False
    by_token: bool = False  # the candidates are single next tokens, so the step's entropy is the token entropy
    waiting: tuple[int | None, ...] = ()


@dataclass(frozen=True)
class Draft:
    """The text so far of a sample that the model is still writing."""

    parent: int | None
    text: str
    count: int  # the number of draws that have produced this same text so far


@dataclass(frozen=True)
class Rollout:
    """Tokens that one or more draws have added to a beam so far."""

    beam: Beam
    draws: tuple[int, ...] = ()
    tokens: Tokens = ()
    logprob: float = 0.0
    entropies: tuple[float, ...] = ()

    @property
    def path(self) -> Tokens:
        return self.beam.token_ids + self.tokens

    def extended(self, token: int, logprob: float, token_entropy: float, draws: tuple[int, ...] = ()) -> "Rollout":
        return Rollout(
            self.beam, draws, (*self.tokens, token), self.logprob + logprob, (*self.entropies, token_entropy)
        )


def sample_rollouts(state: State, context: RunContext) -> Querying[Proposal]:
    """Samples rollouts from every live beam that the token cap allows (lines 5 to 10 of Algorithm 1)."""
    counts = affordable_rollouts(state, context.settings)
    drawing = zip(state.live(context.settings.max_tokens), counts, strict=False)
    proposal = yield from roll_out([Rollout(beam, tuple(range(count))) for beam, count in drawing], state, context)
    cut = tuple(beam.id for beam in state.beams if beam.is_complete(context.settings.max_tokens))
    return replace(proposal, narrowed=counts != planned_rollouts(state, context.settings), waiting=cut)


def advance_chains(state: State, context: RunContext) -> Querying[Proposal]:
    """Extends each of G independent samples by L tokens. Samples that are still identical share one beam."""
    every_chain = tuple(range(context.settings.budget))
    return (yield from roll_out([Rollout(beam, beam.draws or every_chain) for beam in state.beams], state, context))


def top_tokens(state: State, context: RunContext) -> Querying[Proposal]:
    """Proposes the likeliest (beam, next token) pairs: enough unfinished ones to fill the width, and one runner-up."""
    if context.engine.served and not context.engine.served.continues:  # a chat route returns only whole answers
        return (yield from roll_out([Rollout(Beam(), (0,))], state, context, greedy=0))
    end_ids = context.engine.end_ids
    live_wanted = context.settings.width_limit + 1
    top = live_wanted + len(end_ids)
    # A single beam always takes the likeliest token, so a server can be asked for its whole text at once.
    span = range(context.settings.max_tokens if context.settings.width_limit == 1 else 0)
    replies = yield [context.query(beam.token_ids, top=top, span=span, may_stop=True) for beam in state.beams]
    pairs = [
        Rollout(beam).extended(token, logprob, reply.entropy)
        for beam, reply in zip(state.beams, replies, strict=True)
        for token, logprob in reply.top
    ]
    pairs.sort(key=lambda pair: -(pair.beam.logprob + pair.logprob))
    live = [place for place, pair in enumerate(pairs) if pair.tokens[-1] not in end_ids]
    kept = pairs[: live[live_wanted - 1] + 1] if len(live) >= live_wanted else pairs
    cost = Cost(generated_tokens=len(state.beams), computed_tokens=len(state.beams))
    return Proposal(candidates_from(kept, state, context), replies[0].entropy, cost, by_token=True)


def roll_out(
    live: list[Rollout], state: State, context: RunContext, greedy: int | None = None, keeping: Sequence[Tokens] = ()
) -> Querying[Proposal]:
    """Extends the rollouts in `live` one token at a time until each ends, and returns them as a Proposal.

    Draws share one batch row until their tokens differ, and leave the batch when they end. The draw whose index is
    `greedy` always takes the likeliest token. The engine is asked to keep its cache for the paths in `keeping`, and for
    completed sentences while the other rollouts go on.
    """
    engine, settings, by_sentence = context.engine, context.settings, context.settings.unit == "sentence"
    done: list[Rollout] = []
    kept = list(keeping)
    # Count computed rows. After the first step, the starting rows are already cached if they were computed to find the
    # end of a sentence or were in `keeping`, so they are subtracted.
    rows = -len(live) if state.next_id and (by_sentence or keeping) else 0
    extra_tokens = 0
    while live:
        may_stop = [by_sentence and sentences.may_stop(engine, r.beam, r.tokens) for r in live]
        tops = [sentences.NEXT_TOKENS if may else int(greedy in r.draws) for r, may in zip(live, may_stop, strict=True)]
        queries = [
            context.query(r.path, r.draws, top, span=_span(r.beam, settings), may_stop=by_sentence, greedy=greedy)
            for r, top in zip(live, tops, strict=True)
        ]
        replies = yield queries + [context.query(tokens) for tokens in kept]
        rows += len(live)
        extra_tokens += sum(reply.extra_tokens for reply in replies)
        asked, live = live, []
        for rollout, may, reply in zip(asked, may_stop, replies, strict=False):
            is_long = len(rollout.tokens) == longest_rollout(rollout.beam, settings)
            if is_long or (may and sentences.stops(engine, rollout.beam, rollout.tokens, reply)):
                done.append(rollout)
                kept.append(rollout.path)
                continue
            for fork in _fork(rollout, reply, greedy):
                room = (
                    settings.max_tokens - len(fork.beam.token_ids)
                    if by_sentence
                    else longest_rollout(fork.beam, settings)
                )
                (done if fork.tokens[-1] in engine.end_ids or len(fork.tokens) == room else live).append(fork)
        context.under_way[:] = done + live
    rollouts = _in_order(done, state, settings)
    cost = Cost(
        generated_tokens=extra_tokens + sum(len(r.tokens) * len(r.draws) for r in rollouts), computed_tokens=rows
    )
    return Proposal(candidates_from(rollouts, state, context), rollouts[0].entropies[0], cost)


def drafts_of(context: RunContext) -> list[Draft]:
    """Returns the current step's partial samples, ordered by beam and draw so that each keeps its place as it grows."""
    drafts = []
    for rollout in sorted(context.under_way, key=lambda each: (each.beam.id or 0, each.draws)):
        tokens = tuple(token for token in rollout.tokens if token not in context.engine.end_ids)
        drafts.append(
            Draft(rollout.beam.id, piece(context.engine.decode, rollout.beam.token_ids, tokens), len(rollout.draws))
        )
    return drafts


def candidates_from(rollouts: Sequence[Rollout], state: State, context: RunContext) -> tuple[Candidate, ...]:
    """Turns finished rollouts into weighted candidates, with ids counting up from the state's next id."""
    drawn = Counter(rollout.beam.id for rollout in rollouts for _ in rollout.draws or [0])
    return tuple(
        _candidate(rollout, state.next_id + place, drawn[rollout.beam.id], state, context)
        for place, rollout in enumerate(rollouts)
    )


def _candidate(rollout: Rollout, node: int, drawn: int, state: State, context: RunContext) -> Candidate:
    finished, count = rollout.tokens[-1] in context.engine.end_ids, max(1, len(rollout.draws))
    return Candidate(
        id=node,
        parent=rollout.beam.id,
        token_ids=rollout.tokens,
        text=piece(context.engine.decode, rollout.beam.token_ids, rollout.tokens[:-1] if finished else rollout.tokens),
        logprob=rollout.logprob,
        log_weight=WEIGHTS[context.settings.weights].log_weight(rollout.logprob, count / drawn, rollout.beam, state),
        count=count,
        draws=rollout.draws,
        token_entropies=rollout.entropies,
        finished=finished,
    )


def _span(beam: Beam, settings: Settings) -> range:
    """Returns the token positions that a rollout from this beam may query, including one past the end of a sentence."""
    start = len(beam.token_ids)
    return range(
        start, min(start + longest_rollout(beam, settings) + (settings.unit == "sentence"), settings.max_tokens)
    )


def _in_order(rollouts: Sequence[Rollout], state: State, settings: Settings) -> list[Rollout]:
    """Sorts rollouts by beam, then by mean log probability if the weights often tie, then by draw.

    Later ties between candidates are broken by this order.
    """
    places = {beam.id: place for place, beam in enumerate(state.beams)}
    by_score = WEIGHTS[settings.weights].ties_often
    return sorted(rollouts, key=lambda r: (places[r.beam.id], -r.logprob / len(r.tokens) if by_score else 0, r.draws))


def _fork(rollout: Rollout, reply: Reply, greedy: int | None) -> list[Rollout]:
    """Extends a rollout by one token, splitting it into one rollout for each distinct token that its draws sampled."""
    draws_of: dict[tuple[int, float], list[int]] = {}
    for draw, sample in zip(rollout.draws, reply.samples, strict=True):
        draws_of.setdefault(reply.top[0] if draw == greedy else sample, []).append(draw)
    return [rollout.extended(*sample, reply.entropy, tuple(draws)) for sample, draws in draws_of.items()]
