"""Turn a model's response to a coding problem into a program."""

import ast
import re
import textwrap

_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
_CODE_START = re.compile(r"^(?:def|class|import|from \S+ import) ", re.MULTILINE)


def program_from(response: str, stub: str, function: str) -> str | None:
    """The stub, then the response's code: a whole function or just its body. None if there is no valid code.

    The stub stays because its imports and helpers are needed; a restated function replaces its empty one.
    """
    head = re.compile(rf"^[ \t]*def {re.escape(function)}\(", re.MULTILINE)
    fenced = [block for block, _ in _FENCED.findall(response)]
    whole = [textwrap.dedent(block) for block in reversed(fenced) if head.search(block)]
    if head.search(response) and (start := _CODE_START.search(response)):
        whole.append(response[start.start() :])
    bodies = [response] if re.match(r"(?:[ \t]*\n)*(?:  |\t)", response) else []
    bodies += [textwrap.indent(textwrap.dedent(block), "    ") for block in fenced[:1]]
    for code in whole or bodies:
        if tree := _parse(f"{stub}\n{code}"):
            tree.body = [statement for statement in tree.body if not _is_extra(statement, function)]
            try:
                return ast.unparse(tree)
            except (RecursionError, ValueError):
                return None
    return None


def _parse(source: str) -> ast.Module | None:
    """Prose or a closing fence may follow the code. It starts at the margin, and the code ends there."""
    lines = source.split("\n")
    for _ in range(5):  # an apostrophe further down is reported before the first line of prose
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as error:
            stop = min(error.lineno or 0, len(lines)) - 1
            if stop < 1 or lines[stop].startswith((" ", "\t", "def ")):
                return None
            del lines[stop:]
        except (ValueError, RecursionError, MemoryError):
            return None
    return None


def _is_extra(statement: ast.stmt, function: str) -> bool:
    """A usage example, whose mistakes are not the function's, or an import that cannot follow the stub."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return isinstance(statement, ast.Assert) or not names.isdisjoint([function, "print", "input"])
