"""The rows that come with the package."""

import json

import pytest

from semie.app.compare.folders import SHIPPED
from semie.bench.results.rows import RESULTS_FILE, ResultRow, read_results
from semie.bench.running.folder import PLAN_FILE, fingerprint, read_plan
from semie.bench.tasks import open_task
from semie.bench.tasks.problem import Problem
from semie.tables import TableFile

FOLDERS = sorted(SHIPPED.iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_folder_holds_every_run_of_neighbouring_problems(folder):
    """Short runs finish first, so a folder copied while it grew would flatter whichever decoder is slowest."""
    plan, rows = read_plan(folder).plan, read_results(TableFile(str(folder)))
    ids = {row.problem for row in rows}
    cells = plan.cells([Problem(id=name, prompt="", answer="") for name in ids])
    # An ablation may have gained variants since, but each that was run must be whole.
    cells = [cell for cell in cells if cell.variant in {row.variant for row in rows}]
    assert {(row.problem, row.decoder, row.budget, row.variant): row.seed for row in rows} == {
        cell.key: cell.settings.seed for cell in cells
    }
    if all(name.isdigit() for name in ids):
        assert max(map(int, ids)) - min(map(int, ids)) + 1 == len(ids)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_folder_has_no_place_for_question_text(folder):
    assert {file.name for file in folder.iterdir()} == {PLAN_FILE, RESULTS_FILE}
    for line in (folder / RESULTS_FILE).read_text().splitlines():
        assert json.loads(line).keys() <= ResultRow.__dataclass_fields__.keys()


def test_the_built_in_problems_are_still_those_that_were_measured():
    plans = map(read_plan, FOLDERS)
    measured = {stored.problems for stored in plans if stored.plan.dataset == "word-problems"}
    assert measured == {fingerprint(open_task("word-problems").problems())}
