import psutil
import pytest

from semie import memory


@pytest.mark.parametrize(("limit", "budget"), [("1000000\n", 500_000), ("max\n", psutil.virtual_memory().total // 2)])
def test_the_budget_is_half_of_what_a_container_may_use(limit, budget, tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(limit)
    monkeypatch.setattr(memory, "LIMIT_FILES", (tmp_path / "memory.max", tmp_path / "absent"))
    monkeypatch.delenv(memory.VARIABLE, raising=False)
    assert memory.memory_budget() == budget
