"""Imports run one way between the folders."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]

# Each may import from the layers before its own. The equations and the clusters serve engines and judges too.
LAYERS = [
    {"errors"},
    {"settings", "files", "memory", "sharing"},
    {"chat"},
    {"trace", "tables"},
    {"search.equations"},
    {"search.clusters", "answers"},
    {"engine"},
    {"judges"},
    {"search", "models"},
    {"debug", "generate"},
    {"view", "bench"},
    {"questions"},
    {"api"},
    {"app"},
    {"cli", "__init__"},
    {"__main__"},
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}


def part_of(names):
    return ".".join(names[:2]) if ".".join(names[:2]) in HEIGHT else names[0]


def imported(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for module in [node.module] if isinstance(node, ast.ImportFrom) else modules:
            package, *names = module.split(".")
            if package == "semie" and names[:1] != ["assets"]:
                yield part_of(names or ["__init__"])


def test_no_folder_imports_from_its_own_layer_or_a_later_one():
    files = {file: file.relative_to(ROOT / "semie") for file in (ROOT / "semie").rglob("*.py")}
    files |= {file: file.relative_to(ROOT) for file in (ROOT / "app").rglob("*.py")}
    imports = {(part_of(name.with_suffix("").parts), to) for file, name in files.items() for to in imported(file)}
    assert ("cli", "app") in imports
    assert [(part, to) for part, to in imports if part != to and HEIGHT[to] >= HEIGHT[part]] == []
