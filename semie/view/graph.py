"""The search tree as a networkx graph, grown one step at a time. An edge weighs what flows along it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import networkx as nx

from semie.trace import Candidate, Step
from semie.view.frame_types import Card

ROOT = "prompt"
_FAMILY_GAP = 0.4  # rows between the children of two parents


def new_graph() -> nx.DiGraph:
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_node(ROOT, row=0.0, position=0, logprob=0.0)
    return graph


def add_step(graph: nx.DiGraph, step: Step, weights: Sequence[float]) -> list[Candidate]:
    """Adds the candidates and returns them from top to bottom. Children follow their parents, so no edges cross."""
    # A decoder that draws from the prompt again lists the new answers below the earlier ones.
    earlier = [graph.nodes[child]["row"] for child in graph.successors(_parent(step.candidates[0]))]
    for candidate, weight in zip(step.candidates, weights, strict=True):
        parent = graph.nodes[_parent(candidate)]
        position, logprob = parent["position"] + len(candidate.token_ids), parent["logprob"] + candidate.logprob
        graph.add_node(candidate.id, position=position, logprob=logprob)
        graph.add_edge(_parent(candidate), candidate.id, weight=weight)

    ordered: list[Candidate] = []
    rows: list[float] = []
    parents = sorted({_parent(candidate) for candidate in step.candidates}, key=lambda node: graph.nodes[node]["row"])
    for family, parent_node in enumerate(parents):
        children = [candidate for candidate in step.candidates if _parent(candidate) == parent_node]
        for child in sorted(children, key=lambda candidate: (candidate.cluster, -candidate.log_weight)):
            rows.append(len(ordered) + family * _FAMILY_GAP)
            ordered.append(child)
    for candidate, row in zip(ordered, rows, strict=True):
        graph.nodes[candidate.id]["row"] = row + (max(earlier) + 1 if earlier else -rows[-1] / 2)
    return ordered


def meaning(graph: nx.DiGraph, members: Sequence[Candidate]) -> Card:
    """A cluster as one node: the member that speaks for it, and how much weight each parent sends."""
    sources: dict[int | None, float] = defaultdict(float)
    for member in members:
        sources[member.parent] += graph.edges[_parent(member), member.id]["weight"]
    lead = max(members, key=lambda member: (member.promoted, member.log_weight))
    return {"lead": lead.id, "sources": list(sources.items())}


def _parent(candidate: Candidate) -> Hashable:
    return ROOT if candidate.parent is None else candidate.parent
