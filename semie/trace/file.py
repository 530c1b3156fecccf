"""Writes traces as JSON, and reads and checks them."""

import gzip
import json
import math
import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from semie.errors import SemieError
from semie.files import gunzipped, read_bytes
from semie.memory import BYTES_HELD_FOR_A_STORED_BYTE, VARIABLE, in_words, memory_budget
from semie.outputs import write_whole
from semie.trace.migrations import migrate_trace
from semie.trace.records import MAX_ENDINGS, MAX_ROLLOUTS_ENDED, AnswerForm, Step, Trace
from semie.trace.state import State
from semie.trace.versions import NEWEST, refuse_unknown_settings

FORMAT = "semie-trace"
_ALWAYS_READ = 64 * 2**20  # a file of up to this many bytes is read whatever the memory budget
_LARGEST_NUMBER = 1e18


@cache
def _adapter() -> TypeAdapter[Trace]:
    return TypeAdapter(Trace)


def trace_to_dict(trace: Trace) -> dict[str, Any]:
    """Returns the trace as a document, ready for `json.dumps`."""
    document = _adapter().dump_python(trace, mode="json", by_alias=True, exclude={"branches"})
    if trace.answer_form == AnswerForm():
        del document["answer_form"]
    _drop_unused(document, "earlier", "served", "forks")
    for beam in filter(None, [document["answer"], *document["final_beams"]]):
        _drop_unused(beam, "ballot", "opening", "reward")
    for step in document["steps"]:
        _drop_unused(step, "waiting", "ended", "settled", "endings", *["asked_width"] * (step["asked_width"] is None))
        for candidate in step["candidates"]:
            _drop_unused(candidate, "ballot", "opening", "push", *["reward"] * (candidate["reward"] is None))
        step["verdicts"] = [_without_blanks(verdict) for verdict in step["verdicts"]]
    branches = [trace_to_dict(branch) for branch in trace.branches]
    head = {"format": FORMAT, "version": NEWEST, "decoder": trace.decoder}
    return head | document | {"cost": vars(trace.cost), "branches": branches}


def trace_to_json(trace: Trace) -> str:
    return json.dumps(trace_to_dict(trace), separators=(",", ":"))


def save_trace(trace: Trace, path: str | os.PathLike[str]) -> None:
    """Writes the trace as JSON, compressed if the name ends in .gz."""
    write_whole(Path(path), trace_to_bytes(trace, Path(path)))


def trace_to_bytes(trace: Trace, path: Path) -> bytes:
    """Returns the trace as JSON bytes, compressed if `path` ends in .gz."""
    data = trace_to_json(trace).encode()
    return gzip.compress(data, mtime=0) if path.suffix == ".gz" else data


def load_trace(path: str | os.PathLike[str]) -> Trace:
    """Reads a trace from a JSON file, which may be compressed. Raises SemieError if it is damaged or too large."""
    memory = max(memory_budget(), _ALWAYS_READ * BYTES_HELD_FOR_A_STORED_BYTE)
    return parse_trace(read_bytes(Path(path), memory // BYTES_HELD_FOR_A_STORED_BYTE), Path(path).name, memory)


def parse_trace(data: bytes, name: str, memory: int = _ALWAYS_READ * BYTES_HELD_FOR_A_STORED_BYTE) -> Trace:
    """Returns the trace in a file's bytes, migrated and checked. Errors call the file `name`.

    `memory` is the number of bytes that the trace may take up once it is open.
    """
    document = _document(data, name, memory // BYTES_HELD_FOR_A_STORED_BYTE)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise SemieError(f'{name} is not a SEMIE trace: it lacks "format": "{FORMAT}".')
    version = document.get("version")
    if isinstance(version, int) and version > NEWEST:
        raise SemieError(
            f"{name} has format version {version}; this release reads up to {NEWEST}. Update SEMIE Explorer."
        )
    if version not in range(1, NEWEST + 1):
        raise SemieError(f"{name} is damaged: its version is {version!r:.30}.")
    branches = document.get("branches")
    for run in (document, *(branches if isinstance(branches, list) else ())):
        refuse_unknown_settings(isinstance(run, dict) and run.get("settings"), name)
    migrate_trace(document)
    try:
        trace = _adapter().validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:120]
        raise SemieError(f"{name} is damaged at {where}: {first['msg'].removeprefix('Value error, ')}") from None
    for fault in _faults(trace):
        raise SemieError(f"{name} is damaged: {fault}.")
    return trace


def _drop_unused(record: dict[str, Any], *keys: str) -> None:
    """Removes those of `keys` whose values are empty, so that files hold rarely used keys only where needed.

    A ballot that is the empty string stays, since it differs from having no ballot.
    """
    for key in keys:
        if not record[key] and (key, record[key]) != ("ballot", ""):
            del record[key]


def _without_blanks(verdict: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in verdict.items() if value is not None}


def _document(data: bytes, name: str, limit: int) -> Any:
    data = gunzipped(data, name, limit)
    if len(data) > limit:
        raise SemieError(
            f"{name} is larger than {in_words(limit)}, the most that the memory budget allows for a trace. "
            f"Raise {VARIABLE} to open it."
        )
    try:
        document = json.loads(data, parse_constant=_bounded_float, parse_float=_bounded_float, parse_int=_bounded_int)
        json.dumps(document, ensure_ascii=False).encode()  # refuses half a character, which no page could show
    except json.JSONDecodeError as error:
        raise SemieError(f"{name} is not a whole JSON file: {error.msg} (line {error.lineno}).") from None
    except UnicodeError:
        raise SemieError(f"{name} is not a SEMIE trace: it is not Unicode text.") from None
    except RecursionError:
        raise SemieError(f"{name} is not a SEMIE trace: it is nested too deeply.") from None
    except OverflowError as error:
        raise SemieError(f"{name} is damaged: it holds the number {error}.") from None
    return document


def _bounded_float(text: str) -> float:
    if not abs(number := float(text)) < _LARGEST_NUMBER:
        raise OverflowError(text[:20])
    return number


def _bounded_int(text: str) -> int:
    _bounded_float(text)
    return int(text)


def _faults(trace: Trace) -> Iterator[str]:
    """Yields each inconsistency that validating the types cannot find, such as steps that do not form a tree."""
    state = State()
    for number, step in enumerate(trace.steps, 1):
        if state.is_over(trace.settings.max_tokens):
            yield f"step {number} comes after the end of the run"
        yield from (f"step {number} {fault}" for fault in _step_faults(step, state))
        state = state.after(step)
    finished = state.is_over(trace.settings.max_tokens)
    if finished != (trace.status == "finished") or finished != (trace.answer is not None):
        yield "its status and answer do not fit its steps"
    final_ids = {beam.id for beam in state.final_beams}
    if any(beam and beam.id not in final_ids for beam in (trace.answer, *trace.final_beams)):
        yield "its answer is not one of its final beams"
    if (forks := trace.forks) and not (trace.answer and "".join(forks.sentences) == trace.answer.written):
        yield "the sentences in its field `forks` do not match its answer"
    if forks and not all(0 <= ending.place <= len(forks.sentences) for ending in forks.endings):
        yield "its field `forks` refers to a sentence that the answer lacks"
    if not trace.prompt_token_ids or min(trace.prompt_token_ids) < 0:
        yield "its prompt tokens are missing or negative"
    for number, branch in enumerate(trace.branches, 1):
        if branch.branches:
            yield f"branch {number} has branches of its own"
        yield from (f"in branch {number}, {fault}" for fault in _faults(branch))


def _step_faults(step: Step, state: State) -> Iterator[str]:
    candidates = step.candidates
    if not any(candidate.promoted for candidate in candidates):
        yield "promotes no candidate"
    if [candidate.id for candidate in candidates] != list(range(state.next_id, state.next_id + len(candidates))):
        yield "does not number its candidates in order"
    if not {candidate.parent for candidate in candidates} <= {beam.id for beam in state.beams}:
        yield "has a candidate whose parent is not a live beam"
    if not set(step.waiting) <= {beam.id for beam in state.beams}:
        yield "lists a waiting branch that does not exist"
    if {candidate.cluster for candidate in candidates} != set(range(len(step.masses))):
        yield "does not have one entry in `masses` for each cluster"
    if min(step.masses) < 0 or not math.isclose(sum(step.masses), 1, abs_tol=1e-3):
        yield "has `masses` that do not add up to 1"
    if any(c.count < 1 or not c.token_ids or min(c.token_ids) < 0 or c.logprob > 1e-3 for c in candidates):
        yield "has a candidate with no tokens, no count or a positive log probability"
    if not all(0 <= place < len(candidates) for verdict in step.verdicts for place in (verdict.a, verdict.b)):
        yield "has a verdict on a candidate that it does not hold"
    if step.map is not None and len(step.map) != len(candidates):
        yield "does not have one entry in `map` for each candidate"
    endings = Counter(ending.place for ending in step.endings)
    if not all(0 <= place < len(candidates) for place in endings):
        yield "has an entry in `endings` for a candidate that does not exist"
    if len(endings) > MAX_ROLLOUTS_ENDED or max(endings.values(), default=0) > MAX_ENDINGS:
        yield (
            f"has more than {MAX_ENDINGS} endings for one candidate, or more than {MAX_ROLLOUTS_ENDED} candidates "
            "with endings"
        )
    entropies = (step.semantic_entropy, step.lexical_entropy, step.token_entropy)
    if not all(0 <= entropy < 100 for entropy in entropies) or min(step.branching_factor, step.max_width) < 1:
        yield "has an entropy or a width out of range"
    if step.alpha <= 0:
        yield "has an alpha that is not above 0"
