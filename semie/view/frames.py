"""What the browser needs to draw a run: a header, one frame for each step, and the ending."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from semie.debug.warnings import warnings_for
from semie.search.clusters import cluster_letter
from semie.search.decoders import DECODER_PARTS
from semie.search.equations import cluster_masses, log_mass
from semie.search.step import samples_of
from semie.search.wording import derivation, fate, headline, measured, why
from semie.settings import Settings
from semie.trace import Candidate, Cost, Step, Trace
from semie.trace.state import State
from semie.view.graph import add_step, new_graph

Json = dict[str, Any]


class Frames:
    """Keeps up with a growing trace. Each step is worked out once."""

    def __init__(self) -> None:
        self._graph = new_graph()
        self._state = State()
        self._cost = Cost()
        self._frames: list[Json] = []

    def whole(self, trace: Trace) -> Json:
        header = {
            "model": trace.model,
            "prompt": trace.prompt,
            "settings": asdict(trace.settings),
            "label": DECODER_PARTS[trace.decoder].label,
            "colour": DECODER_PARTS[trace.decoder].colour,
            "origin": trace.origin and asdict(trace.origin),
        }
        return {"header": header} | self.since(trace, 0)

    def since(self, trace: Trace, have: int) -> Json:
        for step in trace.steps[len(self._frames) :]:
            self._frames.append(self._frame(step, trace))
        answer = trace.answer and {"node": trace.answer.id, "text": trace.answer.text, "cut": not trace.answer.finished}
        return {"first": have, "steps": self._frames[have:], "answer": answer}

    def _frame(self, step: Step, trace: Trace) -> Json:
        settings = trace.settings
        samples = samples_of(step.candidates, self._state, trace.prompt)
        first_id, beams = self._state.next_id, len(self._state.beams)
        self._state = self._state.after(step)
        self._cost += step.cost
        described = describe_candidates(step, settings)
        nodes = [
            described[candidate.id - first_id]
            | {key: self._graph.nodes[candidate.id][key] for key in ("row", "position")}
            for candidate in add_step(self._graph, step)
        ]
        leader = max(self._state.beams or self._state.answers, key=lambda beam: beam.score(settings.length_penalty))
        return describe_step(step, settings) | {
            "nodes": nodes,
            "leader": leader.id,
            "fork": sum(candidate.promoted for candidate in step.candidates) > beams,
            "spent": asdict(self._cost),
            "warnings": [asdict(warning) for warning in warnings_for(step, samples, settings)],
        }


def describe_step(step: Step, settings: Settings) -> Json:
    kept = {candidate.cluster for candidate in step.candidates if candidate.promoted}
    return {
        "headline": headline(step, settings),
        "derivation": derivation(step, settings),
        "clusters": [
            {"letter": cluster_letter(rank), "mass": mass, "kept": rank in kept}
            for rank, mass in enumerate(step.masses)
        ],
        "entropy": step.semantic_entropy if measured(step, settings) else None,
        "lexical": step.lexical_entropy if measured(step, settings) else None,
        "tokenEntropy": step.token_entropy,
        "width": step.branching_factor,
        "narrowed": step.narrowed,
        "edit": step.edit and step.edit.description,
    }


def describe_candidates(step: Step, settings: Settings) -> list[Json]:
    shares = _shares(step.candidates, settings)
    return [
        {
            "id": candidate.id,
            "place": place,
            "parent": candidate.parent,
            "text": candidate.text,
            "count": candidate.count,
            "cluster": candidate.cluster,
            "fate": fate(candidate, step),
            "why": why(candidate, step, settings),
            "finished": candidate.finished,
            "probability": math.exp(min(0.0, candidate.logprob)),
            "share": shares[place],
            "reading": candidate.reading,
            "tokenEntropies": [round(entropy, 3) for entropy in candidate.token_entropies],
        }
        for place, candidate in enumerate(step.candidates)
    ]


def _shares(candidates: Sequence[Candidate], settings: Settings) -> dict[int, float]:
    log_masses = [log_mass(candidate.log_weight, candidate.count, settings.estimator) for candidate in candidates]
    return cluster_masses(range(len(candidates)), log_masses)
