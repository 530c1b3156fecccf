import json

import pytest

from semie.bench.tasks import open_task
from semie.errors import SemieError

RECORDS = [
    {"question": "A pier has 2 rows of 600 planks. How many planks?", "answer": "2 * 600 = 1200\n#### 1,200"},
    {"question": "It is 2 degrees and cools by 5. How warm is it?", "answer": "2 - 5 = -3\n#### -3"},
]
CARD = "---\nconfigs:\n- config_name: main\n  data_files:\n  - split: test\n    path: main/test-*\n---\n"


@pytest.fixture
def datasets(monkeypatch, tmp_path):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return datasets


def test_the_hub_layout_gives_the_same_problems_as_the_publishers_file(tmp_path, datasets):
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    parquet = tmp_path / "hub" / "main" / "test-00000-of-00001.parquet"
    datasets.Dataset.from_list(RECORDS).to_parquet(parquet)
    (tmp_path / "hub" / "README.md").write_text(CARD)
    problems = open_task(f"gsm8k={tmp_path / 'test.jsonl'}").problems()
    assert [(problem.id, problem.answer) for problem in problems] == [("0", "1200"), ("1", "-3")]
    assert open_task(f"gsm8k={tmp_path / 'hub'}").problems() == problems
    assert open_task(f"gsm8k={parquet}").problems() == problems


def test_scibench_on_the_hub_is_read_without_its_worked_examples(tmp_path, datasets, monkeypatch):
    for book in ("atkins", "calculus", "chemmc", "class", "diff", "fund", "matter", "quan", "stat", "thermo"):
        for name, text in ((book, "A problem?"), (f"{book}_sol", "An example?")):
            (tmp_path / f"{name}.json").write_text(json.dumps([{"problem_text": text, "answer_number": "4"}]))
    load = datasets.load_dataset
    monkeypatch.setattr(datasets, "load_dataset", lambda _, *args, **kwargs: load(str(tmp_path), *args, **kwargs))
    assert [problem.prompt[:10] for problem in open_task("scibench").problems()] == ["A problem?"] * 10


def test_an_unreachable_hub_is_one_line(datasets, monkeypatch):
    def unreachable(*args, **kwargs):
        raise ConnectionError("no route\nto the hub")

    monkeypatch.setattr(datasets, "load_dataset", unreachable)
    with pytest.raises(SemieError, match=r"cannot load openai/gsm8k \(no route to the hub\).*NAME=PATH"):
        open_task("gsm8k").problems()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gsm9k", "unknown data set 'gsm9k'; choose from word-problems, gsm8k"),
        ("gsm8k={}/gone", "no such file"),
        ("gsm8k={}", "holds no test.jsonl"),
        ("word-problems={}", "takes no path"),
        ("custom", "custom=PATH"),
    ],
)
def test_a_wrong_choice_is_named(tmp_path, spec, message):
    with pytest.raises(SemieError, match=message):
        open_task(spec.format(tmp_path)).problems()
