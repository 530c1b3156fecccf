"""Algorithm 1: one step of the search."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

from semie.engine.base import Query
from semie.judges.base import Judge, Sample
from semie.judges.partition import Clustering, Partition
from semie.search.clusters import Clusters
from semie.search.decoders import Decoder, answer_rule
from semie.search.propose import Job
from semie.search.weights import WEIGHTS
from semie.search.width import Promotion
from semie.trace import Candidate, Step
from semie.trace.state import State

# A step yields what it needs from the models, and is sent their answers. So many runs can share each batch.
Searching = Generator[list[Query] | Clustering, Any, Step]


def search_step(state: State, job: Job, decoder: Decoder, judge: Judge) -> Searching:
    # 1. Monte Carlo lookahead
    proposal = yield from decoder.propose(state, job)

    # 2. Semantic abstraction
    samples = samples_of(proposal.candidates, state, job.prompt)
    judged: Partition = yield Clustering(samples, judge)
    candidates = [replace(c, reading=judge.reading(s)) for c, s in zip(proposal.candidates, samples, strict=True)]
    clusters = WEIGHTS[job.settings.weights].clusters(candidates, judged.labels, job.settings)
    if proposal.exact_entropy is not None:
        clusters = replace(clusters, semantic_entropy=proposal.exact_entropy, lexical_entropy=proposal.exact_entropy)

    # 3. Adaptive branching
    leaders = [candidates[place] for place in clusters.representatives]
    promotion = decoder.width.promote(leaders, clusters.semantic_entropy, state, job.settings)

    # 4. Sample reuse: each chosen cluster's heaviest rollout becomes a beam
    return Step(
        candidates=promoted(answer_rule(job.settings).with_ballots(candidates, state, job), clusters, promotion),
        masses=clusters.masses,
        semantic_entropy=clusters.semantic_entropy,
        lexical_entropy=clusters.lexical_entropy,
        token_entropy=proposal.token_entropy,
        branching_factor=promotion.width,
        max_width=promotion.max_width,
        alpha=job.settings.alpha,
        narrowed=proposal.narrowed,
        verdicts=judged.verdicts,
        cost=replace(proposal.cost, judge_pairs=judged.model_pairs),
    )


def samples_of(candidates: Sequence[Candidate], state: State, question: str) -> list[Sample]:
    return [Sample(c.text, state.parent(c.parent).text, question, c.log_weight, c.finished) for c in candidates]


def promoted(candidates: Sequence[Candidate], clusters: Clusters, promotion: Promotion) -> tuple[Candidate, ...]:
    chosen = {clusters.representatives[rank] for rank in promotion.ranks}
    return tuple(
        replace(candidate, cluster=clusters.ranks[place], promoted=place in chosen)
        for place, candidate in enumerate(candidates)
    )
