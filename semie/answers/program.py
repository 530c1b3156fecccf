"""Turns a model's response to a coding problem into a program."""

import ast
import re
import textwrap

_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
_CODE_START = re.compile(r"^(?:def|class|import|from \S+ import) ", re.MULTILINE)


def program_from(response: str, stub: str, function: str) -> str | None:
    """Returns the stub followed by the response's code, or None if the response has no valid code.

    The code may be a whole function or just its body. The stub is kept for its imports and helpers, and a function that
    the response restates overrides the stub's empty one.
    """
    head = re.compile(rf"^[ \t]*def {re.escape(function)}\(", re.MULTILINE)
    fenced = [block for block, _ in _FENCED.findall(response)]
    whole = [textwrap.dedent(block) for block in reversed(fenced) if head.search(block)]
    if head.search(response) and (start := _CODE_START.search(response)):
        whole.append(response[start.start() :])
    bodies = [response] if re.match(r"(?:[ \t]*\n)*(?:  |\t)", response) else []
    bodies += [textwrap.indent(textwrap.dedent(block), "    ") for block in fenced[:1]]
    if re.search(r"^\s*return\b", response, re.MULTILINE):  # a body with no indent, or none on its first line
        bodies += [textwrap.indent(response, "    "), f"    {response.lstrip()}"]
    others = [tree for block in fenced if not head.search(block) and (tree := _parse(textwrap.dedent(block)))]
    for code in whole or bodies:
        if (tree := _parse(f"{stub}\n{code}")) and not any(isinstance(each, ast.Return) for each in tree.body):
            tree.body = _without_usage(_with_helpers(tree.body, others if whole else []), function)
            try:
                return ast.unparse(tree)
            except (RecursionError, ValueError):
                return None
    return None


def _parse(source: str) -> ast.Module | None:
    """Parses the code, cutting off any unindented prose or closing fence after it. Returns None if it is invalid."""
    lines = source.split("\n")
    for _ in range(5):  # several tries, since an apostrophe further down is reported before the first line of prose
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


def _with_helpers(statements: list[ast.stmt], blocks: list[ast.Module]) -> list[ast.stmt]:
    """Prepends each of the other code blocks that defines a name which `statements` use but do not define."""
    missing = _names(statements, ast.Load) - _defined(statements) - _parameters(statements)
    for block in reversed(blocks):
        if missing & _defined(block.body):
            return _with_helpers(block.body + statements, [other for other in blocks if other is not block])
    return statements


def _without_usage(statements: list[ast.stmt], function: str) -> list[ast.stmt]:
    """Drops top-level asserts and example calls, and all that uses their results, so they cannot fail the function."""
    callers, results = {function, "input"}, {"print"}
    kept = []
    for statement in statements:
        used = _names([statement], ast.Load)
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            callers |= {statement.name} if used & callers else set()
        elif isinstance(statement, ast.Assert) or used & (callers | results):
            results |= _names([statement], ast.Store)
            continue
        # Also drop `from __future__` imports, which are a syntax error after the stub.
        if not (isinstance(statement, ast.ImportFrom) and statement.module == "__future__"):
            kept.append(statement)
    return kept


def _nodes(statements: list[ast.stmt]) -> list[ast.AST]:
    return [node for statement in statements for node in ast.walk(statement)]


def _names(statements: list[ast.stmt], use: type[ast.expr_context]) -> set[str]:
    return {node.id for node in _nodes(statements) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _parameters(statements: list[ast.stmt]) -> set[str]:
    return {node.arg for node in _nodes(statements) if isinstance(node, ast.arg)}


def _defined(statements: list[ast.stmt]) -> set[str]:
    named = (node for node in _nodes(statements) if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.alias))
    return _names(statements, ast.Store) | {(getattr(node, "asname", "") or node.name).split(".")[0] for node in named}
