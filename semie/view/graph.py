"""The search tree as a networkx graph, built one step at a time. An edge's weight is its candidate's share."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import networkx as nx

from semie.trace import Candidate, Step
from semie.view.frame_types import Card

ROOT = "prompt"


def new_graph() -> nx.DiGraph:
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_node(ROOT, step=-1, position=0)
    return graph


def add_step(graph: nx.DiGraph, index: int, step: Step, weights: Sequence[float]) -> None:
    """Adds the step's candidates. A node's position is the number of tokens from the prompt to its end."""
    for candidate, weight in zip(step.candidates, weights, strict=True):
        position = graph.nodes[_parent(candidate)]["position"] + len(candidate.token_ids)
        graph.add_node(candidate.id, step=index, position=position)
        graph.add_edge(_parent(candidate), candidate.id, weight=weight)


def card_of(graph: nx.DiGraph, members: Sequence[Candidate]) -> Card:
    """Returns the card for a cluster: its representative, and how much weight comes from each parent."""
    sources: dict[int | None, float] = defaultdict(float)
    for member in members:
        sources[member.parent] += graph.edges[_parent(member), member.id]["weight"]
    lead = max(members, key=lambda member: (member.promoted, member.log_weight))
    return {"lead": lead.id, "sources": list(sources.items())}


def step_of_parting(graph: nx.DiGraph, winner: int, rivals: Mapping[int, float]) -> int:
    """Returns the step at which the most weight leaves the winner's path.

    `rivals` maps the last node of each other path to its weight.
    """
    shared = nx.ancestors(graph, winner)
    left_at: dict[int, float] = defaultdict(float)
    for rival, weight in rivals.items():
        own = (nx.ancestors(graph, rival) | {rival}) - shared
        left_at[min(graph.nodes[node]["step"] for node in own)] += weight
    return max(sorted(left_at), key=lambda index: left_at[index])


def _parent(candidate: Candidate) -> Hashable:
    return ROOT if candidate.parent is None else candidate.parent
