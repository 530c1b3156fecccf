"""Groups a baseline's branches by meaning after its run, so that a reader sees how much of its width was paraphrase.

This is only for show: it changes nothing in the run, and is no part of its cost.
"""

from semie.clusters import cluster_letter
from semie.judges.base import Judge, Sample
from semie.judges.partition import Clustering, partition_all
from semie.settings import Settings
from semie.trace import Trace
from semie.trace.state import State

# By step and then by node, the letter of a branch's meaning.
Afterwards = dict[int, dict[int, str]]

AS_SEMIE = Settings()  # its judge reads the branches, and its L says how often


def meanings_afterwards(trace: Trace, judge: Judge) -> Afterwards:
    """Asks the judge about the kept branches after every L tokens, and at the end, as SEMIE would have."""
    state, stride = State(), AS_SEMIE.lookahead
    pieces: dict[int | None, list[tuple[int, str]]] = {None: []}  # by node, its path as (tokens so far, text)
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
