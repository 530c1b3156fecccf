"""Small models whose behaviour can be worked out on paper."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from semie.engine.table import END, TableEngine
from semie.judges.meaning import MeaningJudge
from semie.judges.plugin import by_function
from semie.models import Models
from semie.search.run import Run, new_trace
from semie.settings import Settings
from semie.trace import Cost

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FIXTURES = Path(__file__).parent / "fixtures"
WORDS = (" red", " green", " blue", " grey")

# For a case that the trained model gets wrong. It fails once training mends that, and the mark must then go.
KNOWN_MISS = pytest.mark.xfail(strict=True, raises=AssertionError, reason="the trained model gets this wrong")


def random_table(seed, ends=True):
    """Every prefix has its own fixed, uneven distribution."""
    words = (*WORDS, END) if ends else WORDS

    def table(before):
        generator = random.Random(f"{seed} {before}")
        weights = {word: generator.random() ** 3 * (0.3 if word == END else 1) + 1e-3 for word in words}
        return {word: weight / sum(weights.values()) for word, weight in weights.items()}

    return words, table


def random_engine(seed, ends=True):
    return TableEngine(*random_table(seed, ends))


def judge_by(key):
    """Two texts mean the same if `key` gives the same for both."""
    return MeaningJudge(by_function(lambda a, b: key(a) == key(b)), "sentence")


def by_last_initial(text):
    return (text.split() or [" "])[-1][0]


def start(engine, judge=None, prompt="prompt", answer_form=None, **settings):
    trace = new_trace(engine, prompt, Settings(**{"judge": "exact"} | settings), answer_form=answer_form)
    return resumed(trace, engine, judge)


def resumed(trace, engine, judge=None):
    return Run.of(trace, engine, lambda settings: judge or Models().judge(settings))


def finish(engine, judge=None, prompt="prompt", **settings):
    return start(engine, judge, prompt, **settings).finish()


def untimed(steps):
    return [replace(s, cost=Cost(s.cost.generated_tokens, s.cost.computed_tokens, s.cost.judge_pairs)) for s in steps]


def shape(trace):
    """What "the same run" means: equal tokens, clusters and beams."""
    return [[(c.parent, c.token_ids, c.count, c.cluster, c.promoted) for c in step.candidates] for step in trace.steps]


def paths(trace):
    """Each candidate with the tokens generated before it."""
    before = {None: ()}
    for step in trace.steps:
        for candidate in step.candidates:
            before[candidate.id] = before[candidate.parent] + candidate.token_ids
            yield before[candidate.parent], candidate


def worst_logprob_error(model, trace):
    """Against one plain forward pass for each candidate."""
    import torch

    errors = []
    for before, candidate in paths(trace):
        ids = torch.tensor([trace.prompt_token_ids + before + candidate.token_ids], device=model.device)
        new = len(candidate.token_ids)
        with torch.no_grad():
            logprobs = model(ids, use_cache=False).logits[0, -new - 1 : -1].float().log_softmax(-1)
        errors.append(abs(logprobs.gather(1, ids[0, -new:, None]).sum().item() - candidate.logprob))
    return np.max(errors)
