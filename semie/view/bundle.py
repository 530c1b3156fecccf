"""The view's scripts and styles as text, for a page that must hold everything itself."""

import json
import re
from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from pydantic_core import to_jsonable_python

VIEW_FOLDER = Path(str(files("semie.view") / "static"))


def view_import_map() -> str:
    """Each module as a data address named view/FILE. Such an address has no folder, so its imports are renamed too."""
    imports = {}
    for file in sorted(VIEW_FOLDER.glob("*.js")):
        source = re.sub(r'(?<= from ")\./', "view/", file.read_text(encoding="utf-8"))
        imports[f"view/{file.name}"] = f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
    return json.dumps({"imports": imports})


def view_style() -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in sorted(VIEW_FOLDER.glob("*.css")))


def plotly_script() -> Path:
    """The copy that the plotly package ships, so that no page asks another host for it."""
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def script_json(value: object) -> str:
    """For the inside of a script element, which no text can then close."""
    return json.dumps(to_jsonable_python(value)).replace("<", "\\u003c")
