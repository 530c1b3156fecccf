"""Implements `--vary NAME=A,B`, which runs every combination of some settings' values into one folder."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from semie.errors import SemieError
from semie.settings import SPECS, Settings, settings_from

Value = bool | int | float | str
Varied = dict[str, tuple[Value, ...]]

MAX_COMBINATIONS = 256
_CANNOT_VARY = {
    "decoder": "Use --decoders.",
    "budget": "Use --budgets.",
    "dtype": "All runs in a results folder use the same model. Use a folder for each.",
}


def parse_varied(flags: Sequence[str]) -> Varied:
    varied: Varied = {}
    for flag in flags:
        typed, _, texts = flag.partition("=")
        name = typed.strip().replace("-", "_")
        if not texts.strip() or name in varied:
            raise SemieError(f"--vary takes NAME=A,B once for each setting, not {flag!r:.60}.")
        values = (getattr(settings_from({name: _value(name, text.strip())}), name) for text in texts.split(","))
        varied[name] = tuple(dict.fromkeys(values))
    return dict(sorted(varied.items()))  # so that the flags' order does not rename the variants


def combinations(base: Settings, varied: Mapping[str, Sequence[Value]]) -> dict[str, Settings]:
    """Returns the settings for every combination of the values, keyed by a variant name like "alpha=0.67,seed=1"."""
    for name in varied.keys() & _CANNOT_VARY.keys():
        raise SemieError(f"--vary cannot vary {name}. {_CANNOT_VARY[name]}")
    if (total := math.prod(map(len, varied.values()))) > MAX_COMBINATIONS:
        raise SemieError(f"--vary makes {total:,} combinations; the limit is {MAX_COMBINATIONS}.")
    variants = {}
    for values in itertools.product(*varied.values()):
        chosen = dict(zip(varied, values, strict=True))
        name = ",".join(f"{setting}={_text(value)}" for setting, value in chosen.items())
        variants[name] = replace(base.with_judge(str(chosen.get("judge", base.judge))), **chosen)  # type: ignore[arg-type]
    return variants


def _value(name: str, text: str) -> Value:
    """Converts text to the setting's type. Text that does not convert is returned as is, for validation to report."""
    kind = SPECS[name].kind if name in SPECS else str
    if kind is bool:
        return {"true": True, "on": True, "false": False, "off": False}.get(text.lower(), text)
    try:
        return kind(text)
    except ValueError:
        return text


def _text(value: Value) -> str:
    return (
        str(value).lower()
        if isinstance(value, bool)
        else str(value).removesuffix(".0" if isinstance(value, float) else "")
    )
