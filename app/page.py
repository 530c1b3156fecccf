"""Puts the tabs together and serves them."""

import json
import socket
from importlib import import_module
from types import SimpleNamespace
from typing import Annotated, Any

import gradio as gr
from fastapi import Form
from fastapi.security import OAuth2PasswordRequestForm

from semie.app.form import describe_form
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.app.server.scripts import PREFIX, page_files, scripts_route
from semie.errors import SemieError
from semie.judges.plugin import load_function
from semie.settings import Settings, is_plugin

# Each is a folder beside this file, with its actions in tab.py and its picture in tab.js.
TABS = ("explore", "compare", "clusters", "questions", "benchmarks", "learn")
# Each waiting visitor holds a thread, and recordings must still find a free one.
_THREADS = 256

for _folder in ("shell", *TABS):
    import_module(f"semie.app.{_folder}.tab")


def build_page(server: Server) -> gr.Blocks:
    def call(request: Any) -> dict[str, Any]:
        return server.call(request)

    with gr.Blocks(title="SEMIE Explorer", analytics_enabled=False, fill_width=True) as page:
        _view_of("shell", value=json.dumps(describe_form(server.host)), server_functions=[call])
        with gr.Tabs(elem_id="tabs"):
            for name in TABS:
                with gr.Tab(name.title(), id=name, render_children=True):
                    _view_of(name)
    return page


def launch(server: Server) -> gr.Blocks:
    """Serves in the background."""
    host = server.host
    _check_address(host)
    if host.judge and is_plugin(Settings(judge=host.judge).judge):
        load_function(host.judge)  # a mistake in it should stop the host, not a visitor
    page = build_page(server)
    system_fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    page.launch(
        server_name=host.address,
        server_port=host.port,
        share=host.share,
        auth=host.admits if host.auth else None,
        auth_message=f"<b>SEMIE Explorer</b>. {host.login_hint}",
        app_kwargs={"routes": [scripts_route()]},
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
    page.server_app.dependency_overrides[OAuth2PasswordRequestForm] = _login_form
    return page


def serve(host: Host) -> None:
    page = launch(Server(host))
    print(f"SEMIE Explorer is at {page.share_url or page.local_url}  (Ctrl-C stops it)", flush=True)
    page.block_thread()


def _view_of(folder: str, **options: Any) -> None:
    """The element that the folder's tab.js draws in."""
    mount = f"(page) => page.mount('{folder}', element.querySelector('.semie'))"
    gr.HTML(
        html_template="<div class='semie'></div>",
        js_on_load=f"import(`${{window.gradio_config.root}}/{PREFIX}/app/shell/mount.js`).then({mount})",
        apply_default_css=False,
        padding=False,
        **options,
    )


def _head() -> str:
    """Styles are inline, so that Gradio rewrites none. Scripts are fetched at once, not import by import."""
    styles = "\n".join(file.read_text(encoding="utf-8") for file in page_files(".css").values())
    links = [f'<link rel="modulepreload" href="{PREFIX}/{name}">' for name in page_files(".js")]
    return f'<style>{styles}</style><link rel="preload" as="script" href="{PREFIX}/plotly.js">{"".join(links)}'


def _login_form(username: Annotated[str, Form()] = "", password: Annotated[str, Form()] = "") -> Any:
    """Gradio's own refuses an empty user name."""
    return SimpleNamespace(username=username.strip() or "visitor", password=password)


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
