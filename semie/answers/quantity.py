"""Extracts the number from a science answer, which may have a power of ten and a unit."""

import math
import re

from semie.answers import symbolic
from semie.answers.marked import last_boxed

POWER_OF_TEN = r"10\s*\^\s*[{(]?\s*(?P<power>[-+]?\d{1,3})(?!\d)\s*[})]?"
_QUANTITY = re.compile(
    rf"""\s*(?: (?P<sign>[-+]?)(?=10\s*\^)
              | (?P<digits>[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?+) \s*
                (?:(?:\\times|\\cdot|[×x*·])\s*(?=10\s*\^))? )
        (?:{POWER_OF_TEN})?+
        # Nothing but a unit may follow.
        \s* (?: $ | \\?% | \^\s*\{{?\\circ | \\(?:text|mathrm|rm|mu|Omega|AA)\b | (?!e\s*\^)[A-Za-z°µμΩÅ] )
    """,
    re.VERBOSE | re.ASCII,
)


def boxed_quantity(response: str) -> float | None:
    boxed = last_boxed(response)
    return None if boxed is None else quantity_in(re.split(r"=|\\approx|≈", boxed)[-1])


def quantity_in(latex: str) -> float | None:
    text = re.sub(r"\\[,;:! ]|\\?\$|~", "", latex).replace("−", "-").replace("{,}", ",")
    text = re.sub(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)", lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    number: float | None
    if quantity := _QUANTITY.match(text):
        number = float(quantity["digits"] or quantity["sign"] + "1") * float(f"1e{quantity['power'] or 0}")
    else:
        number = symbolic.value(text) if text.strip() else None
    return number if number is not None and math.isfinite(number) else None
