"""Algorithm 1: one step of the search."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

from semie.clusters import Clusters, with_earlier_answers
from semie.engine.base import Query
from semie.judges.base import Judge, Sample
from semie.judges.controls import NO_CLUSTERING
from semie.judges.partition import Clustering, Partition
from semie.search.decoders import DECODER_PARTS, answer_rule, width_rule
from semie.search.own_width import asked_width
from semie.search.propose import RunContext
from semie.search.scorer import rewarded
from semie.search.weights import WEIGHTS, earlier_answers
from semie.search.width import Choices, Promotion
from semie.settings import Settings
from semie.trace import AnswerForm, Candidate, Step
from semie.trace.state import State

# A step is a coroutine that yields its requests to the models and is sent the replies, so that many runs can share each
# batch.
Searching = Generator[list[Query] | Clustering, Any, Step]


def search_step(state: State, context: RunContext, judge: Judge, vote_judge: Judge | None) -> Searching:
    """Runs one step of the search from `state`, and returns its record."""
    settings, width = context.settings, width_rule(context.settings)
    judge = judge if width.judged else NO_CLUSTERING

    # 1. Monte Carlo lookahead
    proposal = yield from DECODER_PARTS[settings.decoder].propose(state, context)
    sampled = _with_opening_tag(proposal.candidates, context)
    if context.scorer:
        sampled = rewarded(sampled, state, context.prompt, settings, context.scorer)

    # 2. Semantic abstraction
    samples = samples_of(sampled, state, context.prompt, settings)
    judged: Partition = yield Clustering(samples, judge)
    read = [replace(c, reading=judge.reading(s)) for c, s in zip(sampled, samples, strict=True)]
    candidates, vote_pairs = yield from answer_rule(settings).with_ballots(read, state, context, vote_judge)
    clusters = WEIGHTS[settings.weights].clusters(candidates, judged.labels, settings)
    ended = earlier_answers(state, settings)
    clusters = with_earlier_answers(clusters, candidates, ended)
    if proposal.by_token:
        clusters = replace(clusters, semantic_entropy=proposal.token_entropy, lexical_entropy=proposal.token_entropy)

    # 3. Adaptive branching
    leaders = [candidates[place] for place in clusters.representatives]
    asked = asked_width(context.width, clusters.masses, clusters.semantic_entropy) if context.width else None
    promotion = width.promote(Choices(leaders, clusters.semantic_entropy, asked), state, settings)

    # 4. Sample reuse: each chosen cluster's heaviest rollout becomes a beam
    step = Step(
        candidates=promoted(candidates, clusters, promotion),
        masses=clusters.masses,
        semantic_entropy=clusters.semantic_entropy,
        lexical_entropy=clusters.lexical_entropy,
        token_entropy=proposal.token_entropy,
        branching_factor=promotion.width,
        max_width=promotion.max_width,
        alpha=settings.alpha,
        asked_width=asked,
        narrowed=proposal.narrowed,
        waiting=proposal.waiting,
        ended=ended,
        verdicts=judged.verdicts,
        cost=replace(proposal.cost, judge_pairs=judged.model_pairs + vote_pairs),
    )
    return with_early_stop(step, state, settings, context.answer_form)


def _with_opening_tag(candidates: Sequence[Candidate], context: RunContext) -> list[Candidate]:
    """Sets `opening` on the candidates that follow the prompt, if the chat template opened a thinking block."""
    opening = context.engine.opening(context.prompt_ids) if any(c.parent is None for c in candidates) else ""
    return [replace(c, opening=opening) if opening and c.parent is None else c for c in candidates]


def with_early_stop(step: Step, before: State, settings: Settings, form: AnswerForm) -> Step:
    """Returns `step`, marked as settled if beams are still live but the answer rule can stop the run after it."""
    rule = answer_rule(settings)
    if not rule.stops_early:
        return step
    after = before.after(step)
    return replace(step, settled=bool(after.live(settings.max_tokens)) and rule.is_settled(after, settings, form))


def samples_of(candidates: Sequence[Candidate], state: State, question: str, settings: Settings) -> list[Sample]:
    """Returns the candidates as Samples for the judge.

    Ended and live samples are normally kept apart. In a vote by weight they may merge, since that loses no vote.
    """
    return [
        Sample(
            c.text, state.parent(c.parent).written, question, c.log_weight, c.finished and not settings.votes_by_weight
        )
        for c in candidates
    ]


def promoted(candidates: Sequence[Candidate], clusters: Clusters, promotion: Promotion) -> tuple[Candidate, ...]:
    """Returns the candidates with their cluster ranks set, and the chosen clusters' representatives marked promoted."""
    chosen = {clusters.representatives[rank] for rank in promotion.ranks}
    return tuple(
        replace(candidate, cluster=clusters.ranks[place], promoted=place in chosen)
        for place, candidate in enumerate(candidates)
    )
