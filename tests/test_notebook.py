"""The shipped notebook, run from top to bottom by a real kernel, with the small model."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

from semie.engine.catalogue import CPU_MODEL
from tests.support import SMALL_MODEL

NOTEBOOK = Path(__file__).parents[1] / "docs" / "tour.ipynb"


def test_the_notebook_runs_and_its_three_figures_stay_small(tmp_path):
    notebook = nbformat.reads(NOTEBOOK.read_text(encoding="utf-8").replace(CPU_MODEL, SMALL_MODEL), as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    figures = [output.data["text/html"] for output in outputs if "text/html" in output.get("data", {})]
    assert ["showRace(" in figure.rpartition("import")[2] for figure in figures] == [False, True, False]
    assert sum(map(len, figures)) < 1_000_000
    assert "Yours: B_t = [" in "".join(output.get("text", "") for output in outputs)
