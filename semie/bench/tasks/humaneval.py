"""HumanEval: Python functions, graded by running their tests in the sandbox."""

from semie.answers.program import program_from
from semie.answers.sandbox import require_sandbox, runs_to_the_end
from semie.bench.tasks.problem import Problem
from semie.bench.tasks.source import Dataset, source_rows, with_unique_ids
from semie.bench.tasks.task import Task
from semie.tables import Row, Schema, TableFile
from semie.trace import AnswerForm

_SCHEMA = Schema(("task_id", "prompt", "test", "entry_point"), ("canonical_solution",))
_SOURCE = Dataset("openai/openai_humaneval", None, "test", "HumanEval.jsonl*", _SCHEMA)
_INSTRUCTION = "Complete this Python function. Reply with the whole function in one code block."


def task(file: TableFile | None, sandboxed: bool = True) -> Task:
    if sandboxed:
        require_sandbox()  # fail now, rather than after a long stretch of decoding

    def problems() -> list[Problem]:
        rows = source_rows(_SOURCE, file)
        return with_unique_ids(rows, map(_problem, rows))

    def grade(problem: Problem, response: str) -> bool:
        program = program_from(response, problem.stub, problem.function)
        return program is not None and runs_to_the_end(f"{program}\n{problem.tests}", sandboxed)

    return Task(
        "humaneval", problems, lambda problem: AnswerForm("program", problem.stub, problem.function), None, grade
    )


def _problem(row: Row) -> Problem:
    stub, function = row.text("prompt"), row.label("entry_point")
    return Problem(
        id=row.label("task_id"),
        prompt=f"{_INSTRUCTION}\n\n```python\n{stub}```",
        answer=row.text("canonical_solution", ""),
        stub=stub,
        function=function,
        tests=f"{row.text('test')}\ncheck({function})\n",
    )
