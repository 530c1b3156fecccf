"""Puts the tabs together and serves them."""

import json
import socket
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import gradio as gr

from semie.app.benchmarks import tab as benchmarks
from semie.app.clusters import own_samples  # noqa: F401  (registers actions)
from semie.app.clusters import tab as clusters
from semie.app.compare import tab as compare
from semie.app.explore import tab as explore
from semie.app.learn import tab as learn
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.app.shell import tab as shell  # noqa: F401  (registers actions)
from semie.errors import SemieError
from semie.judges.plugin import load_function
from semie.search.decoders import DECODER_PARTS
from semie.settings import Settings, is_plugin
from semie.view.bundle import plotly_script, view_script, view_style

# Each waiting visitor holds a thread, and recordings must still find a free one.
_THREADS = 256


def build_page(server: Server) -> gr.Blocks:
    def call(request: Any) -> dict[str, Any]:
        return server.call(request)

    with gr.Blocks(title="SEMIE Explorer", analytics_enabled=False, fill_width=True) as page:
        gr.HTML(
            html_template="<header class='semie'></header>",
            js_on_load="Semie.connect(element.querySelector('header'), server.call)",
            server_functions=[call],
            apply_default_css=False,
            padding=False,
        )
        with gr.Tabs(elem_id="tabs"):
            with _tab("Explore"):
                settings = explore.build(server.host)
            with _tab("Compare"):
                compare.build(settings)
            with _tab("Clusters"):
                clusters.build(settings)
            with _tab("Benchmarks"):
                benchmarks.build(settings)
            with _tab("Learn"):
                learn.build()
    return page


def launch(server: Server) -> gr.Blocks:
    """Serves in the background."""
    host = server.host
    _check_address(host)
    if host.judge and is_plugin(Settings(judge=host.judge).judge):
        load_function(host.judge)  # a mistake in it should stop the host, not a visitor
    gr.set_static_paths([plotly_script()])
    page = build_page(server)
    system_fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    page.launch(
        server_name=host.address,
        server_port=host.port,
        share=host.share,
        auth=host.admits if host.auth else None,
        theme=gr.themes.Base(primary_hue="sky", neutral_hue="slate", **system_fonts),
        head=_head(),
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        max_threads=_THREADS,
        max_file_size=1,  # files arrive through actions, so Gradio's own upload route has no use
        prevent_thread_lock=True,
        quiet=True,
    )
    return page


def serve(host: Host) -> None:
    page = launch(Server(host))
    print(f"SEMIE Explorer is at {page.share_url or page.local_url}  (Ctrl-C stops it)", flush=True)
    page.block_thread()


def _tab(title: str) -> Any:
    return gr.Tab(title, id=title.lower(), render_children=True)


def _head() -> str:
    """Inline, so that the scripts are there before any component asks for them, and Gradio rewrites no style."""
    static = sorted(
        files("semie.app").joinpath("static").iterdir(), key=lambda file: (file.name != "shell.js", file.name)
    )
    scripts, styles = (
        "\n".join(file.read_text(encoding="utf-8") for file in static if file.name.endswith(suffix))
        for suffix in (".js", ".css")
    )
    plotly = f"gradio_api/file={quote(plotly_script().as_posix())}"
    decoders = json.dumps(
        {name: {"label": parts.label, "colour": parts.colour} for name, parts in DECODER_PARTS.items()}
    )
    start = f"Semie.decoders = {decoders}; Semie.loadPlotly('{plotly}');"
    return f"<style>{view_style()}\n{styles}</style><script>{view_script()}\n{scripts}\n{start}</script>"


def _check_address(host: Host) -> None:
    if not 0 < host.port < 2**16:
        raise SemieError(f"--port must be from 1 to 65535, not {host.port}.")
    try:
        family = socket.getaddrinfo(host.address, host.port)[0][0]
        socket.create_server((host.address, host.port), family=family).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise SemieError(
            f"Cannot serve on {host.address}:{host.port}: {reason}. Try another --host or --port."
        ) from None
