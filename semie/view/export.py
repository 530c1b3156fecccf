"""A run as one self-contained page, with the same view as the app."""

import html

from semie.trace import Trace
from semie.view.bundle import plotly_script, script_json, view_import_map, view_style
from semie.view.frames import Frames

# The page needs nothing from outside, so it may load nothing from outside.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'; img-src data: blob:"
)


def export_html(trace: Trace, member: int = 0, step: int | None = None) -> str:
    """It opens on the run itself (member 0) or a branch, at `step` (from 0) or else at the end."""
    runs = [Frames().whole(run) for run in (trace, *trace.branches)]
    saved = {"wholes": runs, "member": member, "step": step}
    data = script_json(saved)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>SEMIE: {html.escape(trace.prompt[:60])}</title>
<style>{view_style()}</style>
<script>{plotly_script().read_text(encoding="utf-8")}</script>
<script type="importmap">{view_import_map()}</script>
</head>
<body class="s-standalone">
<main class="semie"></main>
<script type="module">
import {{ standalone }} from "view/standalone.js";
standalone(document.querySelector("main"), {data});
</script>
</body>
</html>
"""


def notebook_html(trace: Trace) -> str:
    """In a frame of its own, so that the notebook's scripts and styles and the view's never meet."""
    return (
        '<iframe title="SEMIE run" sandbox="allow-scripts allow-downloads" style="width:100%;height:860px;border:0" '
        f'srcdoc="{html.escape(export_html(trace))}"></iframe>'
    )
