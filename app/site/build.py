"""Writes a site's files: the page's own scripts and styles, the precomputed replies, and a page to start from."""

from importlib import import_module
from pathlib import Path

from semie.app.form import describe_form
from semie.app.server.host import Host
from semie.app.server.scripts import PREFIX, page_head, page_scripts
from semie.app.site.precompute import Precomputer
from semie.app.tabs import TABS
from semie.view.bundle import script_json

_POLICY = "default-src 'self'; style-src 'unsafe-inline'; img-src data: blob:"


def script_files() -> dict[str, bytes]:
    return {f"{PREFIX}/{name}": file.read_bytes() for name, file in page_scripts().items()}


def site_files(recordings: Path | None = None, results: Path | None = None) -> dict[str, bytes]:
    """Builds the site, and returns each file's contents by name.

    index.html comes last, so that it is written only after everything that it needs.
    """
    host = Host(share=True, recordings=recordings, results=results)  # treat the site's visitors as strangers
    site = Precomputer(host)
    # Compare first, so that a mistake in the host's results shows at once.
    for tab in sorted(TABS, key=lambda tab: tab != "compare"):
        import_module(f"semie.app.{tab}.precompute").make(site)
    replies, indexes = site.packed()
    about = {"tabs": TABS, "form": describe_form(host), "indexes": indexes}
    return script_files() | replies | {"index.html": _page(about).encode()}


def _page(about: object) -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="description" content="See how a language model's answers branch only where their meanings diverge.">
<title>SEMIE Explorer</title>
<link rel="icon" href="data:,">
{page_head()}
<script type="application/json" id="semie-site">{script_json(about)}</script>
<script type="module" src="{PREFIX}/app/site/frame.js"></script>
</head>
<body class="s-site">
<p class="semie s-not-started">SEMIE Explorer is loading. It needs JavaScript and a web server: if you opened it as a
file, run <code>python3 -m http.server</code> in its folder, and go to http://localhost:8000.</p>
</body>
</html>
"""
