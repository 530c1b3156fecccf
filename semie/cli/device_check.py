"""Checks a model's probabilities on this machine's device, and times a step."""

import gc
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from transformers import AutoModelForCausalLM

from semie.engine.cache_choice import FULL_PRECISION
from semie.engine.catalogue import ADAPTERS
from semie.engine.hub import cached_folder, model_folder
from semie.engine.loading import load_engine
from semie.engine.runtime import loading
from semie.engine.transformer import TransformerEngine
from semie.judges.base import Sample, verdicts_on
from semie.judges.controls import NO_CLUSTERING
from semie.memory import in_words, memory_budget
from semie.models import Models
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings
from semie.trace import Beam, Tokens, Trace

# The random model's tokenizer knows only words of this form.
_PROMPT = "Describe this list: " + " ".join(f"w{100 + 7 * place}" for place in range(12))
_SEARCH = Settings(judge="none", max_tokens=30, alpha=100)  # the widest search: 5 branches, with 3 rollouts each
# In nats, for a rollout of five tokens. On a CPU, rounding to 16 bits gave at most 0.30, and a dropped mask at least
# 4.2 (python -m benchmarks.precision). This is about three times the first, and a quarter of the second.
_LIMIT_IN_16_BITS = 1.0
_SAME, _OPPOSITE = ("A man sleeps.", "A man is asleep."), ("A man sleeps.", "A man is wide awake.")


@dataclass(frozen=True)
class CheckResult:
    """One line of the doctor's report. `passed` is None for a line that only informs."""

    name: str
    text: str
    passed: bool | None = None


def check_model(name: str, dtype: str | None) -> Iterator[CheckResult]:
    """Loads a model, times a step, and compares its log probabilities with a plain pass. Yields a result for each."""
    started = time.perf_counter()
    engine = load_engine(name, dtype=dtype)
    yield CheckResult("Loading", f"{time.perf_counter() - started:.1f} s, in {engine.dtype}")
    yield CheckResult("Memory budget", in_words(memory_budget(engine.device_memory)))
    alone, *others = trial_runs(engine)
    seconds, rows = zip(*((step.cost.seconds, step.cost.computed_tokens) for step in alone.steps[1:]), strict=True)
    timing = f"{1000 * statistics.median(seconds):,.0f} ms for 5 tokens and {statistics.median(rows):.0f} rows"
    yield CheckResult("A step", f"{timing}, without the judge (median of {len(seconds)})")
    limit = FULL_PRECISION if engine.dtype == "float32" else _LIMIT_IN_16_BITS
    del engine
    gc.collect()  # free the engine, or a large model would be in memory twice
    errors = rollout_errors(name, [alone, *others])
    measured = f"differ by at most {max(errors):.2g} from a plain float32 pass on the CPU, over {len(errors)} samples"
    yield CheckResult(
        "Log probabilities", f"{measured} (the limit is {limit:g})", all(error <= limit for error in errors)
    )


def trial_runs(engine: TransformerEngine, seed: int = 0) -> list[Trace]:
    """Returns three short searches: one that ran alone, and two that shared their passes."""
    engine.end_ids = frozenset()  # so that every step does the same work
    settings = replace(_SEARCH, seed=seed)
    alone, *shared = (
        Run(new_trace(engine, prompt, settings), engine, NO_CLUSTERING)
        for prompt in (_PROMPT, _PROMPT[:30], _PROMPT[:50])
    )
    alone.finish()
    Batch(engine, shared).finish()
    return [run.trace for run in (alone, *shared)]


def rollout_errors(name: str, traces: Sequence[Trace]) -> list[float]:
    """Returns how far the log probabilities of some rollouts are from a plain float32 pass on the CPU, in nats."""
    with loading(name, "a causal language model"):
        plain = AutoModelForCausalLM.from_pretrained(model_folder(name), dtype=torch.float32).eval()
    return [error for trace in traces for beam in trace.final_beams[:2] for error in _errors(plain, trace, beam)]


def check_judge() -> CheckResult:
    """Checks the default judge on a pair that means the same and a pair that does not, and times it."""
    if not cached_folder(ADAPTERS["fragments"]):
        return CheckResult("The judge", "not checked, since it is not downloaded")
    judge = Models().judge(Settings())

    def are_same(pairs: Sequence[tuple[str, str]]) -> list[bool]:
        return [each.same for each in verdicts_on([(Sample(a), Sample(b)) for a, b in pairs], judge)]

    found = are_same([_SAME, _OPPOSITE])
    started = time.perf_counter()
    are_same([(f"She has {count} pens left over.", "Some of her pens are left.") for count in range(16)])
    timing = f"{1000 * (time.perf_counter() - started) / 16:.1f} ms a pair"
    said = " and ".join("the same" if same else "different" for same in found)
    return CheckResult(
        "The judge", f"{timing}; its verdicts on a paraphrase and a contradiction are {said}", found == [True, False]
    )


@torch.inference_mode()
def _errors(plain: torch.nn.Module, trace: Trace, beam: Beam) -> Iterator[float]:
    """Yields the error in the log probability of each rollout on the path to this beam."""
    candidates = {candidate.id: candidate for step in trace.steps for candidate in step.candidates}
    ids: Tokens = trace.prompt_token_ids + beam.token_ids
    logprobs = plain(torch.tensor([ids[:-1]]), use_cache=False).logits[0].log_softmax(-1)
    truth, node = logprobs[range(len(ids) - 1), ids[1:]].tolist(), beam.id
    while node is not None:
        candidate = candidates[node]
        yield abs(sum(truth.pop() for _ in candidate.token_ids) - candidate.logprob)
        node = candidate.parent
