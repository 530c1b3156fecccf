"""Turns a trace into what the browser draws: a header, one frame for each step, and the conclusion."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from semie.answers.marked import answering_part
from semie.answers.thinking import thinking_parts, without_thinking
from semie.clusters import cluster_letter
from semie.explain.case import Case
from semie.explain.warnings import warnings_for
from semie.forking.turns import turns_of
from semie.judges.fitted import weights_for
from semie.judges.registry import is_fitted
from semie.search.answer import Standing
from semie.search.decoders import DECODER_PARTS, answer_rule, uses_judge, why_it_won, width_rule
from semie.search.served import caveat
from semie.search.step import samples_of
from semie.search.vote import MEANING, Name, commonest_mark, group_names
from semie.search.weights import WEIGHTS, flow_into, in_play
from semie.search.width import WidthRule
from semie.search.wording import fate
from semie.settings import Settings
from semie.trace import Candidate, Cost, Step, Trace
from semie.trace.state import State
from semie.view import frame_types
from semie.view.frame_types import AllFrames, Conclusion, DescribedStep, Frame, Header, NewFrames, StepFigures, TreeNode
from semie.view.graph import add_step, card_of, new_graph
from semie.view.verdict import verdict_of

Json = dict[str, Any]


class Frames:
    """Builds the frames of one trace as it grows, and keeps them so that each step is processed once."""

    def __init__(self) -> None:
        self._graph = new_graph()
        self._state = State()
        self._cost = Cost()
        self._frames: list[Frame] = []

    def whole(self, trace: Trace) -> AllFrames:
        """Returns the header, every frame and the conclusion."""
        return {"header": header_of(trace), **self.since(trace, 0)}

    def since(self, trace: Trace, have: int) -> NewFrames:
        """Returns the frames after the first `have`, which the browser already has, and any conclusion."""
        for step in trace.steps[len(self._frames) :]:
            self._frames.append(self._frame(step, trace))
        return {"first": have, "steps": self._frames[have:], "answer": self._ending(trace)}

    def _ending(self, trace: Trace) -> Conclusion | None:
        if trace.answer is None:
            return None
        rule = answer_rule(trace.settings)
        standings = rule.standings(self._state, trace.settings, trace.answer_form)
        competing, held = {standing.beam.id for standing in standings}, in_play(self._state, trace.settings)
        unfinished = {node: share for node, share in held.items() if node is not None and node not in competing}
        return {
            "node": trace.answer.id,
            "text": trace.answer.text,
            "said": without_thinking(trace.answer.text),
            "cut": not trace.answer.finished,
            "rule": "vote" if rule.votes else "score",
            "why": why_it_won(trace, self._state),
            "settled": self._state.settled,
            "open": list(unfinished.items()),
            "verdict": verdict_of(trace, self._frames, self._graph, standings, unfinished),
            "turns": turns_of(trace.forks, trace.prompt, trace.answer.opening) if trace.forks else None,
            "answers": [
                {
                    "node": standing.beam.id,
                    "text": standing.beam.text,
                    "telling": name.sentence or ("Only thinking, and no answer." if standing.beam.text.strip() else ""),
                    "final": name.final if standing.beam.finished or standing.ballot else None,
                    "cut": not standing.beam.finished,
                    "won": standing.beam.id == trace.answer.id,
                    "score": standing.score,
                    "ballot": standing.ballot,
                    "votes": standing.votes,
                }
                for standing, name in zip(standings, _names(standings, trace), strict=True)
            ],
        }

    def _frame(self, step: Step, trace: Trace) -> Frame:
        """Builds the frame for the next step, and advances the graph, the state and the cost past it."""
        settings = trace.settings
        samples = samples_of(step.candidates, self._state, trace.prompt, trace.settings)
        first_id, beams = self._state.next_id, len(self._state.live(settings.max_tokens))
        held, flow = in_play(self._state, settings), flow_into(step.candidates, self._state, settings)
        before, self._state = self._state, self._state.after(step)
        self._cost += step.cost
        described = describe_candidates(step, settings, flow)
        passing = [(node, held.get(node, 0.0)) for node in self._state.log_masses if node is None or node < first_id]
        nodes: list[TreeNode] = []
        add_step(self._graph, len(self._frames), step, [node["share"] for node in described])
        for candidate, node in zip(step.candidates, described, strict=True):
            nodes.append({**node, "step": len(self._frames), "position": self._graph.nodes[candidate.id]["position"]})
            parts = thinking_parts(candidate.text, before.parent(candidate.parent).text + candidate.opening)
            if any(is_thinking for _, is_thinking in parts):
                nodes[-1]["parts"] = parts
        members: list[list[Candidate]] = [[] for _ in step.masses]
        for candidate in step.candidates:
            members[candidate.cluster].append(candidate)
        return {
            **describe_step(step, settings, flow),
            "nodes": nodes,
            "cards": [card_of(self._graph, cluster) for cluster in members],
            "passing": passing,
            "leader": _leader(self._state, settings),
            "fork": sum(candidate.promoted for candidate in step.candidates) > beams,
            "spent": self._cost,
            "warnings": warnings_for(step, samples, settings),
        }


def header_of(trace: Trace) -> Header:
    return {
        "model": trace.model,
        "dtype": trace.dtype,
        "prompt": trace.prompt,
        "earlier": trace.earlier,
        "settings": trace.settings,
        "label": DECODER_PARTS[trace.decoder].label,
        "colour": DECODER_PARTS[trace.decoder].colour,
        "judged": uses_judge(trace.settings),
        "taught": bool(is_fitted(trace.settings) and weights_for(trace.settings).labels),
        "extended": _is_extended(trace.settings),
        "caveat": caveat(trace.served),
        "scored": not trace.served or trace.served.continues,
        "origin": trace.origin,
    }


def _is_extended(settings: Settings) -> bool:
    """Returns whether the settings are SEMIE with options that the paper does not have."""
    parts = (settings.unit == "sentence", settings.weights == "carried", settings.pick == "vote")
    return uses_judge(settings) and (settings.decoder == "semie-plus" or any(parts))


def _leader(state: State, settings: Settings) -> int | None:
    """Returns the id of the beam that is currently ahead.

    With carried weights that is the heaviest beam, as in the vote. Otherwise it is the best-scored unfinished beam, or
    the best-scored answer if all have finished.
    """
    if held := in_play(state, settings):
        return max(state.final_beams, key=lambda beam: held[beam.id]).id
    going_on = [beam for beam in state.final_beams if not beam.finished]
    return max(going_on or state.answers, key=lambda beam: beam.score(settings.length_penalty)).id


def _names(standings: Sequence[Standing], trace: Trace) -> list[Name]:
    """Returns a display name for each standing, from its group of equal ballots.

    One without a ballot is its own group.
    """
    keys = [standing.ballot or f"{MEANING}of {standing.beam.id}" for standing in standings]
    groups: dict[str, list[str]] = {}
    for key, standing in zip(keys, standings, strict=True):
        groups.setdefault(key, []).append(standing.beam.text)
    names = group_names(groups, trace.prompt, trace.answer_form)

    def own_final(standing: Standing, name: Name) -> Name:
        """Gives a text that has no ballot its own marked answer, even if another text has the same one."""
        if standing.ballot or name.final:
            return name
        return name._replace(final=commonest_mark([answering_part(standing.beam.text).strip()], trace.prompt) or None)

    return [own_final(standing, names[key]) for key, standing in zip(keys, standings, strict=True)]


def describe_case(case: Case) -> DescribedStep:
    """Describes a debugger case as a step, using the explanations of the case's width rule."""
    step, settings, rule = case.step, case.settings, case.rule
    return {
        **describe_step(step, settings, case.flow, rule),
        "nodes": describe_candidates(step, settings, case.flow, rule),
    }


def describe_step(step: Step, settings: Settings, flow: float, rule: WidthRule | None = None) -> StepFigures:
    """Returns the numbers and explanations that are shown for a step.

    `flow` is the share of the run's weight that enters this step. Cluster weights are multiplied by it, so that a
    meaning shows the same weight everywhere on the page.
    """
    rule = rule or width_rule(settings, step)
    kept = {candidate.cluster for candidate in step.candidates if candidate.promoted}
    samples = Counter[int]()
    for candidate in step.candidates:
        samples[candidate.cluster] += candidate.count
    # A carried weight is already a share of samples, and it also counts those that merged or ended earlier.
    is_carried = settings.weights == "carried"
    return {
        "headline": rule.headline(step, settings),
        "derivation": [("Weights, scaled to add up to 100%", f"p = weight ÷ {flow:.0%}")] * (flow < 0.995)
        + rule.derivation(step, settings),
        "meanings": rule.has_meanings(settings),
        "weighing": WEIGHTS[settings.weights].explain(settings),
        "clusters": [
            {
                "letter": cluster_letter(rank),
                "weight": flow * mass,
                "kept": rank in kept,
                "agreement": flow * mass if is_carried else samples[rank] / step.samples,
            }
            for rank, mass in enumerate(step.masses)
        ],
        "entropy": step.semantic_entropy if rule.measured(step) else None,
        "lexical": step.lexical_entropy if rule.measured(step) else None,
        "earlier": len(step.ended),
        "tokenEntropy": step.token_entropy,
        "width": step.branching_factor,
        "narrowed": step.narrowed,
        "edit": step.edit.description if step.edit else None,
        "written": bool(step.edit and step.edit.written),
    }


def describe_candidates(
    step: Step, settings: Settings, flow: float, rule: WidthRule | None = None
) -> list[frame_types.DrawnCandidate]:
    """Returns what is shown for each of a step's candidates. Shares are multiplied by `flow`, as in `describe_step`."""
    rule = rule or width_rule(settings, step)
    shares = WEIGHTS[settings.weights].shares(step.candidates, settings)
    unscored = [replace(c, log_weight=c.log_weight - c.push, push=0) for c in step.candidates]
    before = WEIGHTS[settings.weights].shares(unscored, settings) if settings.scorer else shares
    return [
        {
            "id": candidate.id,
            "place": place,
            "parent": candidate.parent,
            "text": candidate.text,
            "count": candidate.count,
            "cluster": candidate.cluster,
            "fate": fate(candidate, step),
            "why": rule.why(candidate, step),
            "finished": candidate.finished,
            "probability": math.exp(min(0.0, candidate.logprob)),
            "share": flow * shares[place],
            "reading": candidate.reading,
            "scorer": None if candidate.reward is None else (candidate.reward, flow * before[place]),
            "tokenEntropies": [round(entropy, 3) for entropy in candidate.token_entropies],
        }
        for place, candidate in enumerate(step.candidates)
    ]
