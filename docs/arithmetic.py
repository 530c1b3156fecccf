"""A scorer that checks each "a + b = c": semie run PROMPT --scorer docs/arithmetic.py:score"""

import operator
import re

NUMBER = r"\$?(\d+(?:\.\d+)?)"
# Only a whole sum of two numbers, and only once something follows its result, which may otherwise be half written.
SUM = re.compile(
    rf"(?<![-+*×x/÷.,\d$])(?<![-+*×x/÷] ){NUMBER} ?([-+*×x/÷]) ?{NUMBER} ?= ?{NUMBER}(?=\.(?!\d)|, |\n| [a-wyzA-Z])"
)
OPERATIONS = {"+": operator.add, "-": operator.sub, "/": operator.truediv, "÷": operator.truediv}


def score(question: str, text: str) -> float:
    """Each slip makes a text about 150 times lighter."""
    slips = 0
    for first, sign, second, result in SUM.findall(text):
        if float(second):
            slips += abs(OPERATIONS.get(sign, operator.mul)(float(first), float(second)) - float(result)) > 0.01
    return -5.0 * slips
