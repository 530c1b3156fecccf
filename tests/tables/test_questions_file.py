import json

import pandas as pd
import pytest

from semie.bench.tasks import custom
from semie.errors import SemieError
from semie.tables import TableFile, gathering_warnings
from semie.tables.questions import read_questions


def read(content, name="pasted"):
    return [(row.question, *row.gold) for row in read_questions(TableFile(name, content))]


def test_lines_with_and_without_answers():
    whole = ["Is |x| ever below 0?", "What is P(A | B)?", "Work out P(A | B) for two dice.", "What does a => b mean?"]
    assert read("\n".join(whole)) == [(line,) for line in whole]
    assert read("Question\nMetal? | tin\nName a river\tPo\nSum?=>1,000\nWhy? |") == [
        ("Metal?", "tin"),
        ("Name a river", "Po"),
        ("Sum?", "1,000"),
        ("Why?",),
    ]


@pytest.mark.parametrize("column", ["answers", "gold", "ground_truth"])
def test_lists_of_accepted_answers(column):
    frame = pd.DataFrame({"question": ["Metal?", "Why?"], column: [["tin", "Sn"], []]})
    for data in [frame.to_json(orient="records", lines=True), frame.to_json(), frame.to_csv(), frame.to_parquet()]:
        assert read(data) == [("Metal?", "tin", "Sn"), ("Why?",)]


@pytest.mark.parametrize(
    ("answer", "gold"),
    [
        ({"text": ["tin", "Sn"], "answer_start": [0, 9]}, ["tin", "Sn"]),
        ({"value": "tin", "aliases": ["Sn", "tin"]}, ["tin", "Sn"]),
        ("2 + 2 = 4\n#### 4", ["4"]),
        ("[1, 2]", ["[1, 2]"]),
    ],
)
def test_answers_as_data_sets_give_them(answer, gold):
    assert read(json.dumps({"question": "Well?", "answer": answer})) == [("Well?", *gold)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,answer,gold\nSum?,4,5", "line 2: both 'answer' and 'gold' could be the right answer"),
        ("id,question\n1,a\n1,b", "line 3: the id '1' is used twice"),
        ('{"question": ["a", "b"], "answer": ["x"]}', "columns differ in length"),
    ],
)
def test_mistakes(content, message):
    with pytest.raises(SemieError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "Name a metal. | tin | Sn",
        "Name a metal.|tin|Sn",
        "Name a metal.\ttin\tSn",
        "question,gold\nName a metal.,tin | Sn",
    ],
)
def test_the_question_ends_at_the_first_bar_and_further_bars_part_the_golds(content):
    assert read(content) == [("Name a metal.", "tin", "Sn")]
    task = custom.task(TableFile("questions", content))
    [problem] = task.problems()
    assert problem.prompt == "Name a metal." and task.grade(problem, "Sn").right


def test_bars_of_a_formula_part_nothing():
    assert read("Simplify |-x|. | |x|\nWhich is conditional? | P(A | B)") == [
        ("Simplify |-x|.", "|x|"),
        ("Which is conditional?", "P(A | B)"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        'Question;Context\nWhere?;"In Oslo.\n\nBy the sea."\n',
        '{"question": "Where?", "retrieved_contexts": ["In Oslo.", "By the sea."]}\n',
        "question,contexts\nWhere?,\"['In Oslo.', 'By the sea.']\"\n",
    ],
)
def test_a_context_is_one_text_or_a_list_of_passages(content):
    [row] = read_questions(TableFile("questions", content.encode()))
    assert (row.question, row.context) == ("Where?", "In Oslo.\n\nBy the sea.")


def read_with_warnings(content, name="questions.txt"):
    with gathering_warnings() as warnings:
        rows = read_questions(TableFile(name, content.encode()))
    return [(row.id, row.question, row.gold) for row in rows], warnings


@pytest.mark.parametrize("questions", ["Where is Oslo?\nName a metal.\n", "Capital of Peru | Lima\nSum?\t4\n"])
@pytest.mark.parametrize(
    "title",
    [
        "Pub quiz\n\n",
        "\ufeffPub quiz:\r\n\r\n",
        "# Pub quiz\n",
        "Pub quiz\n========\n",
        "-----\nPub quiz\n-----\n\n",
        "Pub quiz\nMarch 2024\n\n",
        "Pub quiz\n\nQuestion\n",
    ],
)
def test_a_title_that_is_set_apart_is_left_out_with_a_warning(title, questions):
    rows, [warning] = read_with_warnings(title + questions)
    assert (rows, []) == read_with_warnings(questions)
    assert "Pub quiz" in warning and "was taken for a title" in warning


@pytest.mark.parametrize(
    "content",
    [
        "Pub quiz\nWhere is Oslo?\nWhy?\n",
        "Name a metal\nWhere is Oslo?\nWhy?\n",
        "Pub quiz\n\nWhere is Oslo?\n\nWhy?\n",
        "Pub quiz\nWhere is Oslo?\n\nWhy?\nWhen?\n",
        "How much do you know?\n\nWhere is Oslo?\nWhy?\n",
        "Pub quiz\n\ncapital of Peru\ncapital of Chad\n",
        "# of moons of Mars?\nWhere is Oslo?\nWhy?\n",
    ],
)
def test_a_first_line_that_may_be_a_title_or_a_question_is_kept_with_a_warning(content):
    rows, [warning] = read_with_warnings(content)
    assert [question for _, question, _ in rows] == list(filter(None, content.splitlines()))
    assert warning.startswith("Line 1, ") and "Delete it if it is a title" in warning


@pytest.mark.parametrize(
    "content",
    [
        "Name a metal\n",
        "capital of Peru\ncapital of Chad\ncapital of Mali\n",
        "Where is Oslo?\n\nWhy?\n\nWhen?\n",
        "Where is Oslo?\nWhy?\n\nWhen?\nHow?\n",
        "Capital of Peru | Lima\n\nWhy?\nWhen?\n",
        "奥斯陆在哪里？\nWhy?\n",
    ],
)
def test_questions_with_no_title_are_all_kept_with_no_warning(content):
    rows, warnings = read_with_warnings(content)
    assert len(rows) == len(list(filter(None, content.splitlines()))) and not warnings


def test_a_pasted_heading_is_not_said_to_be_read_as_a_question():
    assert read_with_warnings("Question\nWhy?", "pasted") == ([("0", "Why?", ())], [])


def test_a_benchmark_reads_its_problems_under_a_title():
    [problem] = custom.task(TableFile("quiz.txt", b"Pub quiz\n\nName a metal. | tin\n")).problems()
    assert (problem.id, problem.prompt) == ("0", "Name a metal.")
