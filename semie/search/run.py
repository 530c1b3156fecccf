"""Runs the search: `Run` takes one search step by step, and `Batch` runs many in shared forward passes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from semie.chat import Chat, Prompt, chat_from
from semie.engine.base import Engine, Query, ReadingAhead, Reply
from semie.errors import OutOfMemory, SemieError
from semie.judges.base import Judge
from semie.judges.controls import NO_CLUSTERING
from semie.judges.partition import Clustering, Partition, partition_all
from semie.search.decoders import DECODER_PARTS, answer_rule, uses_judge, vote_judge, with_its_weights
from semie.search.own_width import WidthFunction, check_same_rule
from semie.search.propose import Draft, RunContext, drafts_of
from semie.search.scorer import Scorer
from semie.search.served import adapted_to_server, check_runnable, served_for
from semie.search.step import Searching, search_step
from semie.search.written import tokens_after, written_steps
from semie.settings import MAX_TOKENS, Settings
from semie.sharing import sharing
from semie.trace import AnswerForm, Beam, Step, Tokens, Trace
from semie.trace.state import State


def new_trace(
    engine: Engine,
    prompt: Prompt,
    settings: Settings,
    prompt_ids: Tokens | None = None,
    answer_form: AnswerForm | None = None,
) -> Trace:
    """Validates the prompt and settings, and returns the trace for a new run.

    It has no steps, except those for `settings.prefix`. `answer_form` says how the task's answers are read, if the run
    belongs to a task.
    """
    chat = Chat(prompt) if prompt_ids is not None and isinstance(prompt, str) else chat_from(prompt, settings)
    if prompt_ids is None:
        prompt_ids, settings = engine.encode(chat), replace(settings, system=chat.system)
    if not prompt_ids:
        raise SemieError("The prompt has no tokens for this model.")
    check_runnable(settings, engine.served)  # before tokenizing the prefix, which a chat route cannot do
    tokens = tokens_after(engine, settings.prefix) if settings.prefix else ()
    check_room(engine, prompt_ids, len(tokens), "The prefix")
    check_fits(engine, prompt_ids, settings)
    pinned = adapted_to_server(DECODER_PARTS[settings.decoder].pin(settings), engine)
    rule = answer_rule(pinned)
    form = answer_form if answer_form and rule.votes else rule.own_form
    trace = Trace(
        model=engine.name,
        dtype=engine.dtype,
        served=served_for(engine, settings),
        prompt=chat.prompt,
        earlier=chat.earlier,
        prompt_token_ids=prompt_ids,
        settings=with_its_weights(pinned, form),
        answer_form=form,
    )
    if not settings.prefix:
        return trace
    if len(tokens) >= settings.max_tokens:
        raise SemieError(
            f"The prefix has {len(tokens):,} tokens, which uses up the length T={settings.max_tokens:,}. "
            f"Raise T to between {len(tokens) + 1:,} and {_largest_t(engine, prompt_ids):,}."
        )
    return replace(trace, steps=written_steps(trace, Beam(), tokens, engine))


def check_room(engine: Engine, prompt_ids: Tokens, written: int, name: str, spare: int = 1) -> None:
    """Raises a SemieError if a user's text of `written` tokens leaves fewer than `spare` more at the largest T."""
    most = _largest_t(engine, prompt_ids) - spare
    if written > max(most, 0) and len(prompt_ids) < (engine.context_length or math.inf):
        advice = f"Shorten it to {most:,}." if most > 0 else "Shorten the prompt."
        raise SemieError(f"{name} has {written:,} tokens, which leaves the model no room to continue. {advice}")


def _largest_t(engine: Engine, prompt_ids: Tokens) -> int:
    return min(MAX_TOKENS, engine.context_length - len(prompt_ids)) if engine.context_length else MAX_TOKENS


def check_fits(engine: Engine, prompt_ids: Tokens, settings: Settings) -> None:
    """Raises a SemieError unless the engine supports these settings and its context holds the prompt and T tokens."""
    check_runnable(settings, engine.served)
    if settings.dtype and engine.dtype not in (None, settings.dtype):
        raise SemieError(f"This run asks for {settings.dtype}, but {engine.name} is loaded in {engine.dtype}.")
    limit = engine.context_length
    if limit is not None and len(prompt_ids) + settings.max_tokens > limit:
        advice = f"Shorten it or lower T to {limit - len(prompt_ids):,}." if len(prompt_ids) < limit else "Shorten it."
        raise SemieError(
            f"The prompt is too long: its {len(prompt_ids):,} tokens and T={settings.max_tokens:,} more "
            f"do not fit the {limit:,} that {engine.name} reads. {advice}"
        )


def check_same_route(engine: Engine, trace: Trace) -> None:
    """Raises a SemieError if the trace was made with another kind of engine: local, continuing server or chat route.

    The kinds have different token ids and different limitations, and a trace records only one.
    """
    made, now = (
        "a local model"
        if served is None
        else "a server that can continue a partial answer"
        if served.continues
        else "a chat route"
        for served in (trace.served, engine.served)
    )
    if made != now:
        raise SemieError(f"This run was made with {trace.model:.100} through {made}. It cannot go on through {now}.")


def concluded(trace: Trace, state: State) -> Trace:
    """Returns `trace` with its status and answer set from `state`, the state after its last step."""
    if not state.is_over(trace.settings.max_tokens):
        return replace(trace, status="unfinished", answer=None, final_beams=(), forks=None)
    answer = answer_rule(trace.settings).standings(state, trace.settings, trace.answer_form)[0].beam
    return replace(trace, status="finished", answer=answer, final_beams=state.final_beams)


class Run:
    """A search that goes on from the end of `trace`. Iterate over it for the steps; `trace` is the record so far."""

    def __init__(
        self,
        trace: Trace,
        engine: Engine,
        judge: Judge,
        vote_judge: Judge | None = None,
        scorer: Scorer | None = None,
        width: WidthFunction | None = None,
    ) -> None:
        own = trace.settings.own_code
        # A trace may come from anyone, so the code that it names is never imported. The caller must pass it.
        for name, noun, function in (("scorer", "scorer", scorer), ("width", "width rule", width)):
            if name in own and not function:
                raise SemieError(
                    f"This run was made with a custom {noun}, {own[name]}. Give it again: "
                    f"as --{name} on the command line, or as the keyword {name}= in Python."
                )
        if width:
            check_same_rule(width, trace.steps)
        check_same_route(engine, trace)
        check_fits(engine, trace.prompt_token_ids, trace.settings)  # a trace from a file has not been checked yet
        self._start = trace
        self._context = RunContext(
            engine, trace.prompt, trace.prompt_token_ids, trace.settings, trace.answer_form, scorer, width
        )
        self._judges = judge, vote_judge
        self._steps = list(trace.steps)
        self._state = State.replay(trace.steps)
        self._batch: Batch | None = None

    @classmethod
    def of(
        cls,
        trace: Trace,
        engine: Engine,
        judge_for: Callable[[Settings], Judge],
        scorer: Scorer | None = None,
        width: WidthFunction | None = None,
    ) -> Run:
        """Builds a run, calling `judge_for` for each judge that its settings need.

        `scorer` and `width` are used only if the trace's settings name such a function.
        """
        judge = judge_for(trace.settings) if uses_judge(trace.settings) else NO_CLUSTERING
        by_meaning = trace.answer_form.by_meaning
        voting = judge_for(vote_judge(trace.settings)) if by_meaning else None
        own = trace.settings.own_code
        return cls(trace, engine, judge, voting, scorer if "scorer" in own else None, width if "width" in own else None)

    @property
    def finished(self) -> bool:
        return self._state.is_over(self._context.settings.max_tokens)

    @property
    def trace(self) -> Trace:
        return concluded(replace(self._start, steps=tuple(self._steps)), self._state)

    @property
    def drafts(self) -> list[Draft]:
        """The samples of the next step, as far as the model has written them."""
        return drafts_of(self._context)

    def finish(self) -> Trace:
        for _ in self:
            pass
        return self.trace

    def __iter__(self) -> Iterator[Step]:
        return self

    def __next__(self) -> Step:
        while not self.finished:
            if step := self.tick():
                return step
        raise StopIteration

    def tick(self) -> Step | None:
        """Advances the run by one token. Returns the step if that completed one, and otherwise None."""
        # The batch is stored again only after a successful pass, so that an error discards the partial step, and a
        # finished run frees its cache.
        batch, self._batch = self._batch or Batch(self._context.engine, [self]), None
        done = batch.tick()
        if not self.finished:
            self._batch = batch
        return done[0][1] if done else None

    def _begin_step(self) -> Searching:
        return search_step(self._state, self._context, *self._judges)

    def _record(self, step: Step) -> None:
        self._state = self._state.after(step)
        self._steps.append(step)
        self._context.under_way.clear()


class _StepInProgress:
    """A step's coroutine, with the request that it is waiting on and the time that it has used."""

    def __init__(self, searching: Searching) -> None:
        self._searching = searching
        self.need: list[Query] | Clustering | Step = next(searching)  # the pending request, or the finished Step
        self._seconds = self._judge_seconds = 0.0

    def send(self, answer: list[Reply] | Partition, seconds: float) -> None:
        """Answers the pending request and resumes the step.

        `seconds` is this run's share of the time for the answer.
        """
        started = sharing().clock()
        try:
            self.need = self._searching.send(answer)
        except StopIteration as stop:
            self.need = stop.value
        self._seconds += seconds + sharing().clock() - started
        self._judge_seconds += seconds if isinstance(answer, Partition) else 0.0
        if isinstance(self.need, Step):
            cost = replace(self.need.cost, seconds=self._seconds, judge_seconds=self._judge_seconds)
            self.need = replace(self.need, cost=cost)


class Batch:
    """Advances many runs together, sharing one cache, each forward pass and the judge's batches.

    Each run gives the same result as it would alone.
    """

    def __init__(self, engine: Engine, runs: Iterable[Run] = (), memory: float = math.inf) -> None:
        """Opens a cache for the runs. Whenever it outgrows `memory` bytes, it is reset and half as many run at once."""
        self._engine, self._memory = engine, memory
        self._session = engine.open()
        self._holds = self._session.holds if isinstance(self._session, ReadingAhead) else None
        self._live: dict[Run, _StepInProgress] = {}
        self._at_once: int | None = None  # the most runs in one pass, oldest first; None until memory runs out
        for run in runs:
            self.add(run)

    def __len__(self) -> int:
        return len(self._live)

    def add(self, run: Run) -> None:
        if not run.finished:
            self._live[run] = _StepInProgress(run._begin_step())

    def tick(self) -> list[tuple[Run, Step]]:
        """Advances the runs by one token, and returns (run, step) for each step that this completed."""
        sharing().make_way()
        # A run that still waits for the judge was interrupted in the previous tick, which is finished first.
        if not any(isinstance(each.need, Clustering) for each in self._live.values()):
            self._ask_engine()
        while asking := {each: each.need for each in self._live.values() if isinstance(each.need, Clustering)}:
            self._ask_judges(asking)  # first to cluster the rollouts, then to group any finished answers for the vote
        done = [(run, progress.need) for run, progress in self._live.items() if isinstance(progress.need, Step)]
        for run, step in done:
            run._record(step)
            if run.finished:
                del self._live[run]
            self.add(run)
        return done

    def finish(self) -> None:
        while self._live:
            self.tick()

    def _ask_engine(self) -> None:
        """Answers the runs' pending queries in one forward pass.

        If memory runs out, halves the runs for the next try.
        """
        asking = {progress: progress.need for progress in self._live.values() if isinstance(progress.need, list)}
        if self._holds:  # serve buffered replies first, so that all runs' requests to the server go out together
            asking = {progress: own for progress, own in asking.items() if self._holds(own)} or asking
        asking = dict(itertools.islice(asking.items(), self._at_once))
        queries = [query for own in asking.values() for query in own]
        started = sharing().clock()
        try:
            replies = iter(self._session.ask(queries))
        except OutOfMemory:
            if len(asking) == 1:
                raise
            self._at_once = len(asking) // 2
            return
        seconds_per_query = (sharing().clock() - started) / sum(not query.waits for query in queries)
        for progress, own in asking.items():
            progress.send([next(replies) for _ in own], seconds_per_query * sum(not query.waits for query in own))
        if self._session.size > self._memory and len(asking) > 1:
            self._session, self._at_once = self._engine.open(), len(asking) // 2

    def _ask_judges(self, asking: dict[_StepInProgress, Clustering]) -> None:
        """Answers the pending clusterings together, and divides the time among the runs by their number of pairs."""
        started = sharing().clock()
        partitions = partition_all(list(asking.values()))
        seconds, pairs = sharing().clock() - started, sum(judged.model_pairs for judged in partitions)
        for progress, judged in zip(asking, partitions, strict=True):
            progress.send(judged, seconds * judged.model_pairs / pairs if pairs else seconds / len(asking))
