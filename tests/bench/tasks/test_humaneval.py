import gzip
import json

import pytest

from semie.answers.sandbox import why_no_sandbox
from semie.bench.tasks import open_task
from semie.search.vote import ballot

pytestmark = pytest.mark.skipif(why_no_sandbox() is not None, reason=str(why_no_sandbox()))

RECORD = {
    "task_id": "Made/0",
    "prompt": 'import math\n\n\ndef twice(x):\n    return 2 * x\n\n\ndef rim(r):\n    """Rounded up."""\n',
    "entry_point": "rim",
    "canonical_solution": " \n    return math.ceil(twice(r) * math.pi)\n",
    "test": "def check(candidate):\n    assert candidate(1) == 7\n",
}
BODY = "    return math.ceil(twice(r) * math.pi)\n"
RIGHT, WRONG = f"def rim(r):\n{BODY}", "def rim(r):\n    return 6\n"
IN_PARTS = ("TAU = 6.3", "def up(r):\n  return math.ceil(TAU * r)", "def rim(r):\n  return up(r)")


@pytest.fixture
def task(tmp_path):
    (tmp_path / "HumanEval.jsonl.gz").write_bytes(gzip.compress(json.dumps(RECORD).encode()))
    return open_task(f"humaneval={tmp_path}")


@pytest.mark.parametrize(
    ("response", "correct"),
    [
        (RECORD["canonical_solution"], True),
        (f"{BODY}```\nThat's all.", True),
        (f"```python\n{BODY.strip()}\n```", True),
        (f"Here:\n```python\n{RIGHT}```\nIt's called so:\n```python\nrim(3)\n```", True),
        (f"```\n{WRONG}```\nOr rather:\n```py\nfrom __future__ import annotations\n{RIGHT}", True),
        (f"Here it is.\n\n{RIGHT}\nThis multiplies by pi.\nThat's all.", True),
        (f"```python\n{RIGHT}\nassert rim(2) == 1\nprint(rim(input()))\n```", True),
        (f"```python\n{RIGHT}\nsize = rim(2)\nline = f'{{size}} m'\nprint(line)\n```", True),
        (f"```python\n{RIGHT}\ntyped = input()\ntyped = int(typed)\nrim(typed)\n```", True),
        (f"```python\n{RIGHT}\ndef show():\n    assert rim(1) == 0\n\nshow()\n```", True),
        (BODY.strip(), True),
        (f"if r < 0:\n    return 0\n{BODY.strip()}", True),
        (f"if r < 0:\n        return 0\n{BODY}", True),
        ("".join(f"```\n{block}\n```\n" for block in IN_PARTS), True),
        (f"```\nr = 1 / 0\n```\n```\n{RIGHT}```", True),
        (f"<think>\n```\n{WRONG}```\nNo.</think>\n{RIGHT}", True),
        (f"<think>\n```\n{RIGHT}```", False),
        ("return 6", False),
        (f"```python\n{WRONG}```", False),
        (f"```python\n{RIGHT}import sys\nsys.exit(0)\n```", False),
        (f"```python\n{WRONG}def check(candidate):\n    pass\n```", False),
        ("I cannot.", False),
        ("", False),
    ],
)
def test_grading(task, response, correct):
    [problem] = task.problems()
    assert task.grade(problem, response).right is correct


def test_votes_ignore_comments_and_prose(task):
    [problem] = task.problems()
    keys = [ballot(task.answer_form(problem), f"```\n{code}```") for code in (RIGHT, RIGHT + "# done\n", WRONG)]
    assert keys[0] == keys[1] != keys[2]
    assert "math.pi" not in problem.prompt
