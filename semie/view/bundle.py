"""Provides the view's scripts and styles as text, to embed in a self-contained page."""

import json
import re
from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from pydantic_core import to_jsonable_python

VIEW_FOLDER = Path(str(files("semie.view") / "static"))
# Comments that have their lines to themselves are a third of the scripts, and every cell of a notebook holds a copy.
_COMMENT_LINES = re.compile(r"(?m)^ *(//.*|/\*\*(?:[^*]|\*(?!/))*\*/)\n")


def view_import_map() -> str:
    """Returns an import map, as JSON, that maps view/FILE to a data URL for each of the view's modules.

    Relative imports do not work from a data URL, so "./FILE" is rewritten to "view/FILE" in each module.
    """
    imports = {}
    for file in sorted(VIEW_FOLDER.glob("*.js")):
        source = re.sub(r'(?<= from ")\./', "view/", _COMMENT_LINES.sub("", file.read_text(encoding="utf-8")))
        imports[f"view/{file.name}"] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
    return json.dumps({"imports": imports})


def view_style() -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in sorted(VIEW_FOLDER.glob("*.css")))


def plotly_script() -> Path:
    """Returns the path of plotly.js in the plotly package, so that no page has to load it from another host."""
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def script_json(value: object) -> str:
    """Returns `value` as JSON that is safe inside a script element: "<" is escaped, so no text can close it."""
    return json.dumps(to_jsonable_python(value)).replace("<", "\\u003c")
