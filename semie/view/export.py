"""Exports a run or a race as a self-contained HTML page, a notebook cell or an SVG file."""

import html
from collections.abc import Sequence

from pydantic_core import to_jsonable_python

from semie.search.afterwards import Afterwards
from semie.trace import Trace
from semie.view.bundle import VIEW_FOLDER, plotly_script, script_json, view_import_map, view_style
from semie.view.frames import Frames

# The Content-Security-Policy forbids loading anything from the network, since the page embeds all that it needs.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'; img-src data: blob:"
)


def export_html(trace: Trace, member: int = 0, step: int | None = None) -> str:
    """Returns a self-contained HTML page that shows the run.

    It opens on the run itself (`member` 0) or on one of its branches (from 1), at `step` (from 0) or else at the end.
    """
    plotly = plotly_script().read_text(encoding="utf-8")
    return _page(trace.prompt, "showRun", _saved_run(trace, member, step), plotly)


def export_svg(trace: Trace) -> str:
    """Returns the run's figure as SVG, as the page's Save does.

    It runs the page's scripts in QuickJS, with no browser.
    """
    import dukpy

    script = dukpy.JSInterpreter()
    script.loader.register_path(VIEW_FOLDER)
    # The scripts call addEventListener as they load, and QuickJS does not have it.
    script.evaljs("function addEventListener() {}")
    script.run(VIEW_FOLDER / "svg_file.js", run=to_jsonable_python(Frames().whole(trace), inf_nan_mode="null"))
    return script.evaljs("globalThis.svg")


def notebook_run(trace: Trace) -> str:
    """Returns the HTML that shows a run in a notebook cell."""
    return _notebook_cell(_page(trace.prompt, "showRun", _saved_run(trace, 0, None)))


def notebook_race(traces: Sequence[Trace], afterwards: Sequence[Afterwards | None]) -> str:
    """Returns the HTML that shows a race in a notebook cell."""
    saved = {"wholes": [Frames().whole(trace) for trace in traces], "afterwards": afterwards}
    return _notebook_cell(_page(traces[0].prompt, "showRace", saved))


def _saved_run(trace: Trace, member: int, step: int | None) -> object:
    return {"wholes": [Frames().whole(run) for run in (trace, *trace.branches)], "member": member, "step": step}


def _notebook_cell(page: str) -> str:
    """Wraps a page in an iframe, which isolates its scripts and styles from the notebook's.

    Notebook pages leave out plotly, which would add 5 MB to every cell, and show the figure as SVG instead.
    """
    return (
        '<iframe title="SEMIE" sandbox="allow-scripts allow-downloads" style="width:100%;height:860px;border:0" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )


def _page(prompt: str, show: str, saved: object, plotly: str = "") -> str:
    """Returns an HTML page that calls `show`, the name of a function in standalone.js, with the data `saved`."""
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>SEMIE: {html.escape(prompt[:60])}</title>
<style>{view_style()}</style>
<script>{plotly}</script>
<script type="importmap">{view_import_map()}</script>
</head>
<body class="s-standalone">
<main class="semie"></main>
<script type="module">
import {{ {show} }} from "view/standalone.js";
{show}(document.querySelector("main"), {script_json(saved)});
</script>
</body>
</html>
"""
