"""Saves the trace of `semie run` and `semie forks` as they go, and resumes from it when the command is repeated."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from pathlib import Path

from semie.errors import SemieError, count
from semie.forking.turns import all_drawn
from semie.outputs import GrowingOutput, check_same_settings, growing
from semie.search.run import Run, concluded
from semie.trace import Step, Trace
from semie.trace.file import load_trace, trace_to_bytes
from semie.trace.state import State
from semie.view.terminal import one_line


class TraceOutput:
    """The file that a command saves its trace to. Get one from `saving_trace`. With no file, it does nothing."""

    def __init__(self, output: GrowingOutput | None, with_forks: bool) -> None:
        self._output, self._with_forks = output, with_forks
        self._saved: Trace | None = None  # the last trace saved, or the one that the command began with

    @property
    def keeps_steps(self) -> bool:
        """Returns whether steps are saved as they come, which needs a file and not a pipe."""
        return bool(self._output and not self._output.final.is_stream)

    def check_prompt(self, prompt: str) -> None:
        """Refuses an output file that holds another prompt's run or no trace.

        It needs no model, so it can fail early.
        """
        self._earlier(lambda path, stored: _check_prompt(path, stored, prompt))

    def resumed(self, start: Trace) -> Trace:
        """Returns `start` with the steps and endings that the same command has saved already."""
        stored = self._earlier(lambda path, stored: _check_same_run(path, stored, start, self._with_forks))
        if stored and (len(stored.steps) > len(start.steps) or stored.forks != start.forks):
            steps = start.steps + stored.steps[len(start.steps) :]
            start = concluded(replace(start, steps=steps, forks=stored.forks or start.forks), State.replay(steps))
            done = count(len(start.forks.endings), "ending") if start.forks else count(len(steps), "step")
            print(f"Resuming after the {done} that the same command saved.", file=sys.stderr)
        self._saved = None if self._is_finished(start) else start
        return start

    def saving(self, search: Run) -> Iterator[Step]:
        """Yields the search's further steps, and saves them."""
        for number, step in enumerate(search, len(search.trace.steps) + 1):
            # Writing a long run after every step would take longer than the steps. A kill costs it at most 1%.
            if number % (1 + number // 100) == 0:
                self.save(search.trace)
            yield step

    def save(self, trace: Trace, last: bool = False) -> None:
        """Saves the trace, if it has anything new. A pipe can be written only once, so it gets only the `last`."""
        is_new = not self._saved or _progress(trace) != _progress(self._saved)
        if not (self._output and is_new and (last or self.keeps_steps)):
            return
        self._output.save(trace_to_bytes(trace, self._output.final.path), self._is_finished(trace))
        self._saved = trace

    def tell_what_waits(self) -> None:
        """Tells the user if unfinished work was saved beside an earlier output, which stays as it was."""
        if self._output:
            final, unfinished = self._output.final, self._output.unfinished
            if unfinished is not final and not unfinished.is_empty and not final.is_empty:
                print(one_line(f"{final.path} stays as it was. The new work is in {unfinished.path}."), file=sys.stderr)

    def _is_finished(self, trace: Trace) -> bool:
        return bool(trace.forks and all_drawn(trace.forks)) if self._with_forks else trace.status == "finished"

    def _earlier(self, check: Callable[[Path, Trace], None]) -> Trace | None:
        def examine(path: Path) -> Trace:
            check(path, stored := load_trace(path))
            return stored

        return self._output.earlier(examine, self._is_finished) if self._output else None


@contextmanager
def saving_trace(
    path: Path | None, overwrite: bool, inputs: list[Path], with_forks: bool = False
) -> Iterator[TraceOutput]:
    """Locks the output file and yields its `TraceOutput`.

    With `with_forks`, a run counts as finished only once the endings along its answer are drawn.
    """
    with growing(path, overwrite, inputs) if path else nullcontext() as output:
        yield TraceOutput(output, with_forks)


def _check_prompt(path: Path, stored: Trace, prompt: str) -> None:
    if stored.prompt != prompt:
        raise SemieError(f"{path} holds the run of another prompt, {stored.prompt!r:.60}.")


def _check_same_run(path: Path, stored: Trace, start: Trace, with_forks: bool) -> None:
    """Refuses a stored trace that holds anything which continuing from `start` would not produce."""
    _check_prompt(path, stored, start.prompt)
    check_same_settings(path, *({"model": each.model, **asdict(each.settings)} for each in (stored, start)))
    if (stored.earlier, stored.prompt_token_ids) != (start.earlier, start.prompt_token_ids):
        raise SemieError(f"{path} holds the run of another chat, or of another chat template.")
    if stored.answer_form != start.answer_form:
        raise SemieError(f"{path} holds a benchmark's run.")
    if any(_choices(theirs) != _choices(ours) for theirs, ours in zip(stored.steps, start.steps, strict=False)):
        raise SemieError(f"{path} holds another answer to this prompt.")
    if any(step.edit for step in stored.steps[len(start.steps) :]) or stored.branches not in ((), start.branches):
        raise SemieError(f"{path} holds edits or branches of this run.")
    endings = {at: step.endings for at, step in enumerate(start.steps)}
    if any(step.endings not in ((), endings.get(at)) for at, step in enumerate(stored.steps)) or (
        not with_forks and stored.forks not in (None, start.forks)
    ):
        raise SemieError(f"{path} also holds sampled continuations of this run, which would be lost.")


def _choices(step: Step) -> object:
    """Returns what a step drew and decided, without its timings."""
    return step.edit, [(each.parent, each.token_ids, each.cluster, each.promoted) for each in step.candidates]


def _progress(trace: Trace) -> tuple[int, int]:
    return len(trace.steps), len(trace.forks.endings) if trace.forks else 0
