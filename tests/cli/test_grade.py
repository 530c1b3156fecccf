import argparse
import json

import pytest

from semie.bench.tasks.word_templates import word_problems
from semie.cli import grade
from semie.errors import SemieError


@pytest.fixture
def graded(tmp_path, capsys):
    def run(dataset, records, *flags):
        (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, records)))
        parser = argparse.ArgumentParser()
        grade.add_arguments(parser)
        grade.run(parser.parse_args(["--dataset", dataset, str(tmp_path / "r.jsonl"), *flags]))
        return capsys.readouterr().out

    return run


def test_gold_answers_need_no_data_set(graded):
    records = [{"response": "So 52000.", "answer": "52,000"}, {"response": "", "answer": 0}]
    assert json.loads(graded("gsm8k", records, "--json")).items() >= {"correct": [True, False], "accuracy": 0.5}.items()
    assert graded("gsm8k", records) == "1 of 2 correct (50.0%)\nResponse 2: wrong. It gives no answer.\n"


def test_golds_with_decimal_commas(graded):
    records = [{"response": "2.5", "answer": "2,5"}, {"response": "1200", "answer": "1.200"}]
    assert json.loads(graded("gsm8k", records, "--json"))["correct"] == [True, True]


def test_problems_by_id(graded):
    answer = word_problems(1, start=3)[0].answer
    records = [{"response": answer, "problem": 3}, {"response": answer + "1", "problem": "3"}]
    assert json.loads(graded("word-problems", records, "--json"))["correct"] == [True, False]


@pytest.mark.parametrize("footer", [{"response": "Total"}, {"response": "", "problem": "grand total"}])
def test_a_footer_is_not_graded_as_a_response(graded, footer):
    records = [{"response": "The total is 3.", "answer": 3}, footer | {"answer": 3}]
    with pytest.raises(SemieError, match=r"line 2: .* looks like a footer"):
        graded("gsm8k", records)
    assert json.loads(graded("gsm8k", records[::-1], "--json"))["correct"] == [False, True]


@pytest.mark.parametrize("gold", ["gold", "ground_truth"])
def test_answer_beside_gold_may_be_the_models_own(graded, gold):
    with pytest.raises(SemieError, match=f"line 1: both 'answer' and '{gold}' could be the right answer"):
        graded("gsm8k", [{"response": "So 2.", "answer": 2, gold: 3}])
    agreed = [{"response": "So 2.", "answer": "1 + 2 = 3\n#### 3", gold: 3}, {"response": "So 3.", gold: 3}]
    assert json.loads(graded("gsm8k", agreed, "--json"))["correct"] == [False, True]


@pytest.mark.parametrize("spell", [list, str, lambda texts: {"choices": [{"message": {"content": t}} for t in texts]}])
def test_each_response_of_a_list_is_graded(graded, spell):
    records = [{"response": spell(["So 2.", "So 3."]), "answer": gold} for gold in (3, 2)]
    assert json.loads(graded("gsm8k", records, "--json"))["correct"] == [False, True, True, False]
    assert graded("gsm8k", records).endswith("Response 4: wrong. Its final answer is 3.\n")


def test_numbers_in_brackets_are_a_list_only_under_a_plural(graded):
    assert json.loads(graded("gsm8k", [{"responses": "[2, 3]", "answer": 2}] * 2, "--json"))["correct"] == [1, 0] * 2
    assert len(json.loads(graded("gsm8k", [{"response": "[2, 3]", "answer": 2}], "--json"))["correct"]) == 1


def test_an_empty_column_is_not_an_accuracy_of_zero(graded):
    with pytest.raises(SemieError, match="every response is empty"):
        graded("gsm8k", [{"response": None, "answer": 1}] * 2)


def test_colour_codes_are_not_numbers(graded):
    records = [{"response": "\x1b[1;32mSo 27 in all.\x1b[0m", "answer": gold} for gold in (27, 0)]
    assert json.loads(graded("gsm8k", records, "--json"))["correct"] == [True, False]


def test_a_unit_beside_the_gold(graded):
    records = [{"response": r"\boxed{2000}", "answer": 2, "unit": "10^3 m"}, {"response": r"\boxed{2000}", "answer": 2}]
    assert json.loads(graded("scibench", records, "--json"))["correct"] == [True, False]


@pytest.mark.parametrize(
    ("dataset", "record", "message"),
    [
        ("word-problems", {"response": "1"}, "line 1: word-problems needs answer"),
        ("word-problems", {"response": "1", "problem": "x"}, "no problem 'x'; its ids look like '0'"),
        ("gsm8k", {"response": "1", "answer": "many"}, "not a number"),
        ("gsm8k", {"response": "0", "answer": "#DIV/0!"}, "not a number"),
        ("custom", {"response": "0", "answer": "#DIV/0!"}, "a missing value"),
        ("custom", {"response": "0", "answer": "n/a"}, "a missing value"),
        ("gsm8k", {"response": "4", "answer": "(4)"}, "may or may not"),
        ("humaneval", {"response": "1", "answer": "1"}, "humaneval needs problem"),
    ],
)
def test_mistakes(graded, dataset, record, message):
    with pytest.raises(SemieError, match=message):
        graded(dataset, [record], "--no-sandbox")
