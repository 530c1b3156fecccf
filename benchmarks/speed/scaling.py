"""Many runs at once, and one very long run."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.speed.rig import Rig, faster, forward_times, prompt, timed
from benchmarks.table import Row
from semie.search.run import Batch, Run
from semie.trace.state import State
from semie.view.frames import Frames

_SHARED_TOKENS = 50
_LONG_TOKENS = 2000
_WINDOW = 20  # steps at each end of the long run


def measure_sharing(rig: Rig) -> Iterator[Row]:
    def eight_runs() -> list[Run]:
        runs = [rig.start(prompt(number), max_tokens=_SHARED_TOKENS, seed=number) for number in range(8)]
        rig.forget_pairs()
        return runs

    def together(runs: list[Run]) -> None:
        Batch(rig.engine, runs).finish()

    def outcome(run: Run) -> list[list[object]]:
        return [[(c.token_ids, c.cluster) for c in step.candidates] for step in run.trace.steps]

    alone = eight_runs()
    one_by_one = sum(timed(run.finish) for run in alone)
    shared = eight_runs()
    at_once = timed(partial(together, shared))
    equal = sum(outcome(a) == outcome(b) for a, b in zip(alone, shared, strict=True))
    work = f"Eight SEMIE runs on eight prompts, T={_SHARED_TOKENS}, sharing passes"
    yield faster(work, "one after another", at_once, one_by_one, 1.5, f"; {equal} of 8 equal")


def measure_long_run(rig: Rig) -> Iterator[Row]:
    """Everything but the forward passes and the judge: search, cache upkeep, sampling, text, trace and frame."""
    run, frames = rig.start(prompt(), max_tokens=_LONG_TOKENS), Frames()
    other, model, judge = list[float](), list[float](), list[float]()

    def step_and_frame() -> None:
        next(run)
        frames.since(run.trace, len(other))

    while not run.finished:
        if len(other) == _LONG_TOKENS // 5 - 1:
            slots, live = _cache_size(run)
        with forward_times(rig.engine.model) as forward:
            seconds = timed(step_and_frame)
        cost = run.trace.steps[-1].cost
        other.append(1000 * (seconds - sum(forward) - cost.judge_seconds) / cost.computed_tokens)
        model.append(1000 * sum(forward) / cost.computed_tokens)
        judge.append(1000 * cost.judge_seconds / max(1, len(run.trace.steps[-1].verdicts)))

    def ends(values: list[float]) -> tuple[float, float]:
        return median(values[1 : _WINDOW + 1]), median(values[-_WINDOW:])

    growth = (
        "the model {:.1f} → {:.1f} ms a row, all else {:.2f} → {:.2f} ms a row, the judge {:.0f} → {:.0f} ms a pair"
    )
    work = f"The last {_WINDOW} steps at T={_LONG_TOKENS}"
    # A quarter is about what two windows of the same run differ by anyway.
    flat = all(late <= 1.25 * early for early, late in (ends(other), ends(judge)))
    yield Row(
        work,
        f"the first {_WINDOW}",
        growth.format(*ends(model), *ends(other), *ends(judge)),
        "only the model grows",
        flat,
    )
    if slots:
        yield Row(
            "Its cache at the last step", "the live beams' distinct tokens", f"{slots:,} slots for {live:,} tokens"
        )


def _cache_size(run: Run) -> tuple[int, int]:
    pools = getattr(getattr(run._batch and run._batch._session, "_cache", None), "_pools", {})
    live = State.replay(run.trace.steps).beams
    tokens = {beam.token_ids[:end] for beam in live for end in range(1, len(beam.token_ids) + 1)}
    return sum(pool.capacity for pool in pools.values()), len(run.trace.prompt_token_ids) + len(tokens)
