"""Imports run one way between the folders."""

import ast
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions
from pathlib import Path

from semie.app.tabs import TABS

ROOT = Path(__file__).parents[1]

# Each may import from the layers before its own.
LAYERS = [
    {"errors"},
    {"settings", "files", "memory", "equations"},
    {"outputs"},
    {"chat", "journal", "receipts"},
    {"trace", "tables"},
    {"sharing", "clusters", "answers"},
    {"engine"},
    {"judges"},
    {"search", "models"},
    {"explain", "generate"},
    {"forking"},
    {"view", "bench", "questions"},
    {"api"},
    {"app"},
    {"cli", "__init__"},
    {"__main__"},
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}


def imported(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for module in [node.module] if isinstance(node, ast.ImportFrom) else modules:
            package, *names = module.split(".")
            if package == "semie" and names[:1] != ["assets"]:
                yield names[0] if names else "__init__"


def test_no_folder_imports_from_its_own_layer_or_a_later_one():
    files = {file: file.relative_to(ROOT / "semie") for file in (ROOT / "semie").rglob("*.py")}
    files |= {file: file.relative_to(ROOT) for file in (ROOT / "app").rglob("*.py")}
    imports = {(name.with_suffix("").parts[0], to) for file, name in files.items() for to in imported(file)}
    assert ("cli", "app") in imports
    assert [(part, to) for part, to in imports if part != to and HEIGHT[to] >= HEIGHT[part]] == []


def test_the_architecture_page_names_each_folder_and_no_other():
    folders = {f"{file.parent.relative_to(ROOT).as_posix()}/" for file in ROOT.glob("[as]*/*/__init__.py")}
    table = re.findall(r"(?m)^\| (`.*?/`) \|", (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8"))
    assert set(re.findall(r"`(.*?)`", " ".join(table))) == folders | {"semie/", "assets/"}


def test_the_dependencies_are_those_that_the_source_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = project["dependencies"] + project["optional-dependencies"]["hub"] + project["optional-dependencies"]["ray"]
    source = "\n".join(file.read_text("utf-8") for folder in ("semie", "app") for file in (ROOT / folder).rglob("*.py"))
    modules = {
        a or b
        for a, b in re.findall(r"(?m)^ *(?:from (\w+)\S* import |import (\w+)\S*(?: as \w+)?(?:  #.*)?$)", source)
    }
    modules.add("plotly")  # for the script that it ships
    owners = packages_distributions()
    used = {owners[module][0].lower().replace("_", "-") for module in modules - sys.stdlib_module_names - {"semie"}}
    assert used == {re.match(r"[\w-]+", requirement)[0] for requirement in listed}


def test_no_tab_imports_from_another():
    scripts = {
        (file.relative_to(ROOT / "app").parts[0], target.relative_to(ROOT / "app").parts[0])
        for file in (ROOT / "app").rglob("*.js")
        for path in re.findall(r'(?:from |import ?\(?)"(\.[^"]+)"', file.read_text("utf-8"))
        if (target := (file.parent / path).resolve()).is_relative_to(ROOT / "app")
    }
    modules = {
        (file.relative_to(ROOT / "app").parts[0], folder)
        for file in (ROOT / "app").glob("*/**/*.py")
        for folder in re.findall(r"semie\.app\.(\w+)", file.read_text("utf-8"))
    }
    assert ("learn", "shell") in scripts and ("learn", "server") in modules
    assert sorted((own, other) for own, other in scripts | modules if other in TABS and other != own) == []


def test_no_two_classes_share_a_name():
    sources = [file.read_text("utf-8") for folder in ("semie", "app") for file in (ROOT / folder).rglob("*.py")]
    names = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w+)", source))
    assert names["Trace"] == 1 and [name for name, times in names.items() if times > 1] == []
