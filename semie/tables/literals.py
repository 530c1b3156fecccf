"""Parses a list or an object that JSON, Python or NumPy wrote into a cell as text."""

import ast
import json
import re

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_WRAPPER = r"(?:np\.\w+|array)\(|,\s*dtype=[^)]*\)|\)"  # np.float64(-0.5), array(['a'], dtype=object)
_TOKEN = re.compile(rf"\s*+(?:{_WRAPPER}|,|({_STRING}|[\[\]{{}}:]|[-+\w.]+))", re.DOTALL)
_WORDS = {"None": "null", "True": "true", "False": "false", "nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def as_json(text: str) -> str | None:
    """Rewrites a Python or NumPy literal as JSON, or returns None if it cannot. The result may still be invalid JSON.

    Python's own parser is not used, because it would read NumPy's ['a' 'b'] as ['ab'].
    """
    pieces, at, text = [""], 0, text.strip()
    while at < len(text):
        if not (match := _TOKEN.match(text, at)):
            return None
        at = match.end()
        if token := match[1]:
            if pieces[-1] not in ("", "[", "{", ":") and token not in ("]", "}", ":"):
                pieces.append(",")
            try:
                pieces.append(_spelled(token))
            except (SyntaxError, ValueError):
                return None
    return "".join(pieces)


def _spelled(token: str) -> str:
    if token[0] not in "'\"":
        return _WORDS.get(token, token + "0" if token.endswith(".") else token)
    if "\\" not in token:
        return json.dumps(token[1:-1])
    if token[0] == '"' and not re.search(r"\\[^\"\\/bfnrtu]", token.replace("\\\\", "")):
        return token
    return json.dumps(ast.literal_eval(token))
