"""Groups a baseline's branches by meaning after its run, to show how many of them were paraphrases of each other.

This is for display only: it does not change the run, and is not counted in its cost.
"""

from semie.clusters import cluster_letter
from semie.judges.base import Judge, Sample
from semie.judges.partition import Clustering, partition_all
from semie.settings import Settings
from semie.trace import Trace
from semie.trace.state import State

# step index -> node id -> the letter of that branch's meaning
Afterwards = dict[int, dict[int, str]]

AS_SEMIE = Settings()  # SEMIE's defaults, which give the judge and how often it is asked (every L tokens)


def meanings_afterwards(trace: Trace, judge: Judge) -> Afterwards:
    """Groups the kept branches by meaning after every L tokens and at the end, as SEMIE would have."""
    state, stride = State(), AS_SEMIE.lookahead
    pieces: dict[int | None, list[tuple[int, str]]] = {None: []}  # node id -> recent (end position, text) pieces
    asked: dict[int, dict[int, Sample]] = {}
    for index, step in enumerate(trace.steps):
        kept = [(each, state.parent(each.parent).extended(each)) for each in step.candidates if each.promoted]
        for candidate, beam in kept:
            pieces[candidate.id] = [*pieces[candidate.parent][-stride:], (len(beam.token_ids), candidate.text)]
        state = state.after(step)
        length = max(len(beam.token_ids) for _, beam in kept)
        if length % stride and index < len(trace.steps) - 1:
            continue
        asked[index] = {}
        for candidate, beam in kept:
            last_boundary = (len(beam.token_ids) - 1) // stride * stride
            text = "".join(piece for end, piece in pieces[candidate.id] if end > last_boundary)
            asked[index][candidate.id] = Sample(text, beam.written.removesuffix(text), trace.prompt, beam.logprob)

    partitions = partition_all([Clustering(list(samples.values()), judge) for samples in asked.values()])
    letters: Afterwards = {}
    for (index, samples), partition in zip(asked.items(), partitions, strict=True):
        ranks = {label: rank for rank, label in enumerate(dict.fromkeys(partition.labels))}
        letters[index] = {
            node: cluster_letter(ranks[label]) for node, label in zip(samples, partition.labels, strict=True)
        }
    return letters
