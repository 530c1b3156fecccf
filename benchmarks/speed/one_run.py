"""One SEMIE run against the obvious version, bare forward passes and a judge that takes one pair at a time.

The references repeat the run's own work: its beams, batch shapes and pairs. The obvious version is slow, so it is
compared on every eighth step.
"""

import inspect
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, DynamicCache

from benchmarks.speed.rig import Rig, faster, forward_times, prompt, timed
from benchmarks.table import Row
from semie.engine.catalogue import NLI_MODEL
from semie.engine.hub import model_folder
from semie.engine.runtime import best_device, loading
from semie.explain.case import Case
from semie.explain.evidence import compared_in
from semie.explain.rejudge import cases_of
from semie.trace import Trace
from semie.trace.state import State

_STRIDE = 8


@torch.inference_mode()
def measure(rig: Rig) -> Iterator[Row]:
    run = rig.start(prompt(), max_tokens=200)
    rig.forget_pairs()
    with forward_times(rig.engine.model) as forward:
        seconds = [timed(partial(next, run)) for _ in range(40)]
    trace = run.trace
    judging = [step.cost.judge_seconds for step in trace.steps]
    sampled = range(_STRIDE // 2, len(trace.steps), _STRIDE)
    cases = list(cases_of(trace))[_STRIDE // 2 :: _STRIDE]

    obvious_judge = 0.0 if rig.random_weights else _judge_pair_by_pair(cases)
    obvious = obvious_judge + sum(_generate_per_beam(rig.plain_model, trace, index) for index in sampled)
    yield faster("SEMIE, m=3, L=5, G=5, T=200", "the obvious version", sum(seconds[i] for i in sampled), obvious, 5)

    ours, bare = sum(seconds) - sum(judging), _bare_passes(rig.packed_model, trace)
    measured = f"{ours / bare:.2f}× the time ({ours:.1f} s against {bare:.1f} s)"
    yield Row("The same without its judge", "bare forward passes", measured, "≤ 1.15×", ours / bare <= 1.15)
    yield Row("The same without its judge", "its own forward passes", f"{ours / sum(forward):.2f}× the time")
    if rig.random_weights:
        return

    share = f"; {sum(judging) / sum(seconds):.0%} of the run's {sum(seconds):.0f} s"
    one_by_one = "one NLI call per pair and direction"
    yield faster("The judge", one_by_one, sum(judging[index] for index in sampled), obvious_judge, 3, share)


def _generate_per_beam(model: Any, trace: Trace, index: int) -> float:
    options = {"do_sample": True, "top_k": 0, "max_new_tokens": 5, "num_return_sequences": 3, "pad_token_id": 0}
    seconds = 0.0
    for beam in State.replay(trace.steps[:index]).beams:
        ids = torch.tensor([trace.prompt_token_ids + beam.token_ids], device=model.device)
        seconds += timed(partial(model.generate, ids, attention_mask=torch.ones_like(ids), **options))
    return seconds


def _judge_pair_by_pair(cases: list[Case]) -> float:
    with loading(NLI_MODEL, "an NLI model"):
        tokenizer = AutoTokenizer.from_pretrained(model_folder(NLI_MODEL))
        model = AutoModelForSequenceClassification.from_pretrained(model_folder(NLI_MODEL)).to(best_device())

    def score(*pairs: tuple[str, str]) -> None:
        for pair in pairs:
            model(**tokenizer(*pair, return_tensors="pt").to(model.device)).logits.argmax().item()

    score(("Warm up.", "Once."))
    pairs = [compared_in(each, case).texts for case in cases for each in case.step.verdicts if each.reason != "equal"]
    return timed(partial(score, *pairs, *(pair[::-1] for pair in pairs)))


def _bare_passes(model: Any, trace: Trace) -> float:
    """The prompt, then one pass for each token, with as many rows as the run computed and no forking between them."""
    name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
    cache = DynamicCache(config=model.config)
    ids = torch.tensor([trace.prompt_token_ids], device=model.device)
    seconds = timed(partial(model, ids, logits_to_keep=1, **{name: cache}))
    for step in trace.steps:
        for offset in range(1 if step is trace.steps[0] else 0, 5):
            rows = len({(c.parent, c.token_ids[:offset]) for c in step.candidates})
            cache.reorder_cache(torch.zeros(rows, dtype=torch.long, device=model.device))
            seconds += timed(partial(model, ids[:, -1:].repeat(rows, 1), **{name: cache}))
    return seconds
