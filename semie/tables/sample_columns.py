"""Which columns of a user's table hold the samples, and which rows belong together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from semie.tables import Row, Schema
from semie.tables.questions import CONTEXT_NAMES
from semie.tables.responses import is_completion, is_plural, mostly_lists, responses_in, text_of, with_lists
from semie.tables.schema import both, choose, names_for
from semie.tables.values import unwritten

_SAMPLE_COLUMNS = ("text", "responses", "samples", "sample")
_LAST_RESORTS = ("choices", "answer")
_PER_SAMPLE = ("logprob", "tokens", "correct", "cut", "finish_reason")
_OWN_LOGPROB = ("logprob", "cumulative_logprob", "logprobs", "token_logprobs")
_STOP_NAMES = ("finish_reason", "stop_reason", "done_reason", "finishReason")
_AT_THE_LIMIT = ("length", "max_tokens", "max_output_tokens", "model_length")

SCHEMA = Schema(
    required=("text",),
    optional=(
        *_SAMPLE_COLUMNS[1:],
        *_LAST_RESORTS,
        *"logprob sampled_logprobs tokens cut finish_reason prefix question context group question_id id model".split(),
        *"same correct gold is_answer".split(),
    ),
    aliases=names_for(
        text="response completion", logprob="logprobs log_probability logp log_likelihood", question="prompt"
    ),
    guesses=names_for(
        text="output generation generated_text prediction model_output model_response model_answer reply",
        responses="completions outputs generations predictions texts",
        samples="sampled_responses sampled_answers sample_texts",
        answer="answers",
        logprob="cumulative_logprob total_logprob sum_logprob token_logprobs log_likelihoods token_log_likelihoods",
        sampled_logprobs="sampled_logprob sample_logprobs sample_logprob",
        finish_reason="stop_reason done_reason finish_reasons",
        question="questions prompts query problem input instruction messages",
        question_id="qid prompt_id problem_id query_id task_id group_id pair_id pair",
        id="example_id doc_id item_id",
        context=CONTEXT_NAMES,
        correct="is_correct response_correct",
        gold="golds gold_answer gold_answers ground_truth correct_answer reference references expected target "
        "expected_output",
    ),
    instead=(*_SAMPLE_COLUMNS[1:], *_LAST_RESORTS),
    numbered="samples",
    plain="text",
    max_megabytes=100,
    max_rows=100_000,
)


def with_written_lists(rows: list[Row]) -> list[Row]:
    """Parses the cells that hold lists of responses saved as text.

    If questions have several rows each, such a cell is left as the model's own answer, unless the column's name is
    plural.
    """
    keys = _filled(rows, ("group", "question_id", "question"))
    questions = {str([row.cells.get(key) for key in keys]) for row in rows}
    repeated = keys and len(rows) >= 2 * len(questions)
    for column in _filled(rows, (*_SAMPLE_COLUMNS, *_LAST_RESORTS)):
        if is_plural(rows, column) or (not repeated and mostly_lists(rows, column)):
            rows = [with_lists(row, column) for row in rows]
    return rows


def sample_columns(rows: list[Row], names: Sequence[str]) -> list[str]:
    """Returns the column that holds the samples.

    If each row has a judged response and a list of samples, it returns both columns, in that order.
    """
    present = _filled(rows, _SAMPLE_COLUMNS)
    if not present:
        resorts = [column for column in _filled(rows, _LAST_RESORTS) if column == "answer" or is_completion(rows[0])]
        if not resorts and not any("text" in row.cells for row in rows):
            raise rows[0].error(f"no text column; {choose('text', names)}")
        return resorts[:1] or ["text"]
    lists = [column for column in present if any(responses_in(row, column) is not None for row in rows)]
    # A column of whole numbers beside another column is a count or an index of the samples, and not their text.
    singles = [c for c in present if c not in lists and (c == present[0] or not _whole_numbers(rows, c))]
    for rivals in (singles, lists):
        first, second = ([_name(rows, column) for column in rivals] + ["", ""])[:2]
        if second and first.casefold() != "text":
            raise rows[0].error(both(first, second, "samples", choose("text")))
    return singles[:1] + lists[:1]


def group_names(rows: list[Row], questions: Sequence[str], columns: Sequence[str]) -> tuple[list[str], str | None]:
    """Returns each row's group, and the column that the groups came from."""
    if _filled(rows, ["group"]):
        return [row.identifier("group") for row in rows], "group"
    listed = any(responses_in(row, columns[-1]) is not None for row in rows)
    names, column = list(questions), "question" if any(questions) else None
    ids = _ids(rows, "question_id")
    if column is None and any(ids):
        names, column = [row.identifier("question_id") for row in rows], "question_id"
    elif all(ids) and (listed or _repeats(ids)) and len(set(zip(ids, names, strict=True))) > len(set(names)):
        names, column = ids, "question_id"  # two different questions have the same wording
    elif column is None and all(ids := _ids(rows, "id")) and (listed or _repeats(ids)):
        names, column = ids, "id"
    if listed and (len(columns) == 2 or column in (None, "id")):
        # Make each row its own group: it has its own judged response, or nothing shows that it shares a question.
        return _made_unique([name or (str(n) if len(rows) > 1 else "") for n, name in enumerate(names, 1)]), column
    return names, column


def parted_by_source(rows: list[Row], groups: Sequence[str], contexts: Sequence[str]) -> list[str]:
    """Returns each row's group, after splitting groups whose rows have different sources.

    In a group with several sources, a row with none is a question of its own, unless the table marks its answers. Then
    such a row is a sample for the answer before it.
    """
    sources: dict[str, set[str]] = {}
    texts = [" ".join(context.split()) for context in contexts]
    for group, text in zip(groups, texts, strict=True):
        sources.setdefault(group, set()).update([text] if text else [])
    marks_answers = bool(_filled(rows, ["is_answer"]))
    last: dict[str, str | int] = {}  # by group: its latest source, or the number of its latest row that has none
    keys = []
    for number, (row, group, text) in enumerate(zip(rows, groups, texts, strict=True)):
        if len(sources[group]) > 1 and (text or not marks_answers or row.flag("is_answer")):
            last[group] = text or number
        keys.append((group, last.get(group, "")))
    distinct = list(dict.fromkeys(keys))
    names = [group or (str(n) if len(sources[group]) > 1 else "") for n, (group, _) in enumerate(distinct, 1)]
    name_of = dict(zip(distinct, _made_unique(names), strict=True))
    return [name_of[key] for key in keys]


def one_row_each(row: Row, columns: Sequence[str]) -> Iterator[Row]:
    """Yields a row for each sample in `row`, with its own text, logprob, tokens, correct, cut and is_answer."""
    for column in columns:
        cells = dict(row.cells)
        if len(columns) == 2:
            cells["is_answer"] = column == columns[0]
            if column == columns[1]:
                cells |= dict.fromkeys(_PER_SAMPLE)  # these describe the judged response
        if column == columns[-1] and row.cells.get("sampled_logprobs") is not None:
            cells["logprob"] = row.cells["sampled_logprobs"]
        if (items := responses_in(row, column)) is None:
            yield _sample(row, column, cells, row.cells.get(column))
            continue
        lists = {key: _value_per_sample(row, key, cells.get(key), len(items)) for key in _PER_SAMPLE}
        for at, item in enumerate(items or [None]):
            yield _sample(row, column, cells | {key: values[at] for key, values in lists.items()}, item)


def _value_per_sample(row: Row, column: str, cell: object, length: int) -> list[object]:
    """Returns a cell's value for each of a row's `length` samples.

    A single `correct` is about the question, so it applies to them all.
    """
    values = unwritten(cell)
    if isinstance(values, list) and len(values) == length > 0:
        return values
    if column == "logprob" and length > 1 and cell is not None and values != []:
        raise row.error(f"{length} samples need a list of {length} log probabilities")
    return [cell if column == "correct" or length == 1 else None] * max(length, 1)


def _sample(row: Row, column: str, cells: dict[str, object], item: object) -> Row:
    if isinstance(item, dict):
        cells |= {key: item[key] for key in (*_PER_SAMPLE, "is_answer") if item.get(key) is not None}
        cells["logprob"] = next((item[key] for key in _OWN_LOGPROB if item.get(key) is not None), cells.get("logprob"))
        cells["finish_reason"] = next((item[key] for key in _STOP_NAMES if item.get(key)), cells.get("finish_reason"))
    if str(cells.get("finish_reason")).strip().casefold() in _AT_THE_LIMIT:
        cells["cut"] = True
    return replace(row, cells=cells | {"text": text_of(row, column, item)})


def _made_unique(names: list[str]) -> list[str]:
    used, seen, distinct = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in used:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _filled(rows: list[Row], columns: Sequence[str]) -> list[str]:
    return [column for column in columns if any(str(row.cells.get(column) or "").strip() for row in rows)]


def _name(rows: list[Row], column: str) -> str:
    return next(row for row in rows if column in row.cells).name(column)


def _whole_numbers(rows: list[Row], column: str) -> bool:
    return all(str(row.cells.get(column) or 0).strip().removesuffix(".0").isdigit() for row in rows)


def _ids(rows: list[Row], column: str) -> list[str]:
    return [row.identifier(column, "") if isinstance(row.cells.get(column), str) else "" for row in rows]


def _repeats(ids: list[str]) -> bool:
    return len(set(ids)) < len(ids)
