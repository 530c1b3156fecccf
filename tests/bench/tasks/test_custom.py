import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semie.bench.tasks import custom, open_task
from semie.bench.tasks.custom import one_question
from semie.errors import SemieError
from semie.tables import TableFile
from semie.tables.responses import parted_at_bars


def answers(content, name="pasted"):
    return [problem.answer for problem in custom.task(TableFile(name, content.encode())).problems()]


def test_pasted_lines():
    pasted = "Is |-2| big? | no\nHalf of 5?\t2.5\n\nCost? => $1,200.00\nShare? | 1/4\nWeight? | 1.250 kg"
    assert answers(pasted) == ["no", "2.5", "1200", "0.25", "1.25 kg"]


def test_a_file(tmp_path):
    (tmp_path / "q.csv").write_text("ID;Prompt;Expected\nx;Half of 5?;2,5\ny;Where?;Oslo\n")
    problems = open_task(f"custom={tmp_path / 'q.csv'}").problems()
    assert [(problem.id, problem.answer) for problem in problems] == [("x", "2.5"), ("y", "Oslo")]
    assert problems[0].prompt == "Half of 5?"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("One? | 1\nTwo?", "line 2: no answer"),
        ("Many? | 1,200", "could mean 1200 or 1.2"),
        ("id,question,answer\n1,a,b\n1,c,d", "line 3: the id '1' is used twice"),
        ("question,answer\nOne?,1\nTwo?,2\nTOTAL:,3\n,", "line 4: 'TOTAL:' looks like a footer"),
        ("question,answer\nWhy?,", "line 2: answer is empty"),
        ("question,answer\nLoss?,(40)", "line 2: answer is '.40.', which may or may not"),
        ("Loss? | 40-", "line 1: answer is '40-', which may or may not"),
    ],
)
def test_mistakes_name_their_line(content, message):
    with pytest.raises(SemieError, match=message):
        answers(content)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.text("0123456789.,-/e$% ab|\t\n#", max_size=12))
def test_any_answer_is_refused_or_accepts_itself(gold):
    try:
        task = custom.task(TableFile("questions", f"Well? | {gold}".encode()))
        problems = task.problems()
    except SemieError:
        return
    assert all(
        task.grade(problem, rf"\boxed{{{gold}}}").right
        for problem in problems
        for gold in parted_at_bars(problem.answer)
    )


@pytest.mark.parametrize(
    ("typed", "gold"), [("1,000", "1000"), (" $1,234,567.50", "1234567.5"), ("2,5", "2.5"), ("1.250", "1.25")]
)
def test_a_typed_answer(typed, gold):
    task, problem = one_question(typed)
    assert problem.answer == gold and task.grade(problem, f"The answer is {gold}.").right
