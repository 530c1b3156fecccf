"""The search tree as a networkx graph, grown one step at a time."""

from collections.abc import Hashable

import networkx as nx

from semie.trace import Candidate, Step

ROOT = "prompt"
_FAMILY_GAP = 0.4  # rows between the children of two parents


def new_graph() -> nx.DiGraph:
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_node(ROOT, row=0.0, position=0, logprob=0.0)
    return graph


def add_step(graph: nx.DiGraph, step: Step) -> list[Candidate]:
    """Adds the candidates and returns them from top to bottom. Children follow their parents, so no edges cross."""
    for candidate in step.candidates:
        parent = graph.nodes[_parent(candidate)]
        position, logprob = parent["position"] + len(candidate.token_ids), parent["logprob"] + candidate.logprob
        graph.add_node(candidate.id, candidate=candidate, position=position, logprob=logprob)
        graph.add_edge(_parent(candidate), candidate.id)

    ordered: list[Candidate] = []
    rows: list[float] = []
    parents = sorted({_parent(candidate) for candidate in step.candidates}, key=lambda node: graph.nodes[node]["row"])
    for family, parent_node in enumerate(parents):
        children = [graph.nodes[child]["candidate"] for child in graph.successors(parent_node)]
        for child in sorted(children, key=lambda candidate: (candidate.cluster, -candidate.log_weight)):
            rows.append(len(ordered) + family * _FAMILY_GAP)
            ordered.append(child)
    for candidate, row in zip(ordered, rows, strict=True):
        graph.nodes[candidate.id]["row"] = row - rows[-1] / 2
    return ordered


def _parent(candidate: Candidate) -> Hashable:
    return ROOT if candidate.parent is None else candidate.parent
