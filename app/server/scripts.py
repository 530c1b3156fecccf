"""Serves the page's scripts as native modules, at addresses that mirror the source tree so that imports resolve."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from semie.view.bundle import VIEW_FOLDER, plotly_script

PREFIX = "scripts"
_FOLDERS = {"semie/view/static": VIEW_FOLDER, "app": Path(str(files("semie.app")))}


@cache
def page_files(suffix: str) -> dict[str, Path]:
    """Returns the page's files with this suffix, keyed by their address.

    The view's files come first and the shell's next, so that a tab's styles override theirs.
    """
    return {
        f"{name}/{file.relative_to(folder).as_posix()}": file
        for name, folder in _FOLDERS.items()
        for file in sorted(folder.rglob(f"*{suffix}"), key=lambda file: (file.parent.name != "shell", file))
    }


def page_scripts() -> dict[str, Path]:
    return page_files(".js") | {"plotly.js": plotly_script()}


def page_head() -> str:
    """Returns the HTML for the page's head.

    Styles are inline, so that Gradio does not rewrite them, and scripts are preloaded, so that the browser fetches them
    all at once.
    """
    styles = "\n".join(file.read_text(encoding="utf-8") for file in page_files(".css").values())
    links = [f'<link rel="modulepreload" href="{PREFIX}/{name}">' for name in page_files(".js")]
    return f'<style>{styles}</style><link rel="preload" as="script" href="{PREFIX}/plotly.js">{"".join(links)}'


def scripts_route() -> Route:
    served = page_scripts()

    async def script(request: Request) -> Response:
        if (file := served.get(request.path_params["name"])) is None:
            return Response(status_code=404)
        # Checked on every load, so that an upgraded server never meets an old script.
        reply = FileResponse(
            file, media_type="text/javascript", headers={"Cache-Control": "no-cache"}, stat_result=file.stat()
        )
        return Response(status_code=304) if request.headers.get("If-None-Match") == reply.headers["ETag"] else reply

    return Route(f"/{PREFIX}/{{name:path}}", script)
