"""Makes a judge from a user's own function, which takes two texts and returns whether they mean the same."""

import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from semie.errors import SemieError
from semie.judges.base import Comparison, Texts
from semie.settings import plugin_file
from semie.sharing import sharing
from semie.trace import Verdict

SameMeaning = Callable[[str, str], bool]


def load_function(reference: str) -> Callable[..., Any]:
    """Returns the function that `file.py:name` names. This runs the file, so the reference must come from the user."""
    file = plugin_file(reference)
    name = reference.removeprefix(f"{file}:")
    if not Path(file).is_file():
        raise SemieError(f"The file {file} does not exist.")
    try:
        function = runpy.run_path(file).get(name)
    except Exception as error:
        raise SemieError(f"The file {file} failed: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise SemieError(f"{file} defines no function {name!r}.")
    return function


def by_function(same_meaning: SameMeaning) -> Comparison:
    """Returns a comparison that calls the user's function on each pair, and reports its failures as SemieError."""

    def decide(pair: Texts) -> Verdict:
        sharing().make_way()
        try:
            same = same_meaning(*pair)
        except Exception as error:
            raise SemieError(f"Your judge failed on {pair!r:.120}: {type(error).__name__}: {error}") from error
        if not isinstance(same, bool | np.bool_):
            raise SemieError(f"Your judge must return True or False, not {same!r:.60}.")
        return Verdict(bool(same), "function")

    return lambda pairs: [decide(pair.texts) for pair in pairs]
