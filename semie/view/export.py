"""A run or a race outside the app: as one self-contained page, as a notebook's cell, or as an SVG file."""

import html
from collections.abc import Sequence

from pydantic_core import to_jsonable_python

from semie.search.afterwards import Afterwards
from semie.trace import Trace
from semie.view.bundle import VIEW_FOLDER, plotly_script, script_json, view_import_map, view_style
from semie.view.frames import Frames

# The page needs nothing from outside, so it may load nothing from outside.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'; img-src data: blob:"
)


def export_html(trace: Trace, member: int = 0, step: int | None = None) -> str:
    """A page that opens on the run itself (member 0) or a branch, at `step` (from 0) or else at the end."""
    plotly = plotly_script().read_text(encoding="utf-8")
    return _page(trace.prompt, "showRun", _saved_run(trace, member, step), plotly)


def export_svg(trace: Trace) -> str:
    """The figure that Save gives in the page. It runs the page's own scripts, in QuickJS, so it needs no browser."""
    import dukpy

    script = dukpy.JSInterpreter()
    script.loader.register_path(VIEW_FOLDER)
    # The scripts listen to a window as they load, and here there is none.
    script.evaljs("function addEventListener() {}")
    script.run(VIEW_FOLDER / "svg_file.js", run=to_jsonable_python(Frames().whole(trace), inf_nan_mode="null"))
    return script.evaljs("globalThis.svg")


def notebook_run(trace: Trace) -> str:
    return _notebook_cell(_page(trace.prompt, "showRun", _saved_run(trace, 0, None)))


def notebook_race(traces: Sequence[Trace], afterwards: Sequence[Afterwards | None]) -> str:
    saved = {"wholes": [Frames().whole(trace) for trace in traces], "afterwards": afterwards}
    return _notebook_cell(_page(traces[0].prompt, "showRace", saved))


def _saved_run(trace: Trace, member: int, step: int | None) -> object:
    return {"wholes": [Frames().whole(run) for run in (trace, *trace.branches)], "member": member, "step": step}


def _notebook_cell(page: str) -> str:
    """A frame of its own, so that the notebook's scripts and styles and the view's never meet.

    Its page comes without plotly, which would add 5 MB to every cell, and shows the figure's SVG instead.
    """
    return (
        '<iframe title="SEMIE" sandbox="allow-scripts allow-downloads" style="width:100%;height:860px;border:0" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )


def _page(prompt: str, show: str, saved: object, plotly: str = "") -> str:
    """`show` is the function of standalone.js that is given `saved`."""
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
