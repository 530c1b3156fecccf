"""The view's scripts and styles as text, for a page to inline."""

from importlib.resources import files
from pathlib import Path

# In order of dependence.
_SCRIPTS = ("dom.js", "plot.js", "run.js", "tree.js", "chart.js", "inspector.js", "viewer.js")


def view_script() -> str:
    return "\n".join(_static(name) for name in _SCRIPTS)


def view_style() -> str:
    return _static("viewer.css")


def plotly_script() -> Path:
    """The copy that the plotly package ships, so that no page asks another host for it."""
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def _static(name: str) -> str:
    return (files("semie.view") / "static" / name).read_text(encoding="utf-8")
