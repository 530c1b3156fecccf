"""The part of a response that answers the question. Graders and votes read nothing else."""

import re

from semie.answers.thinking import without_thinking

_NEW_QUESTION = re.compile(r"^[#* ]*(?:Question|Problem|Q)\**:", re.MULTILINE | re.IGNORECASE)
_FINAL = re.compile(r"####|\\boxed|\banswer\** is\b|\bfinal answer\b", re.IGNORECASE)
_RESULT = re.compile(r"=\s*[-−$€£]?\d|\banswer\**:", re.IGNORECASE)


def answering_part(response: str) -> str:
    """Without thinking, and without a next question that the model went on to invent."""
    said = without_thinking(response)
    if said == response.strip():
        said = response  # a function's body starts with its indent
    start = 0
    for place, heading in enumerate(_NEW_QUESTION.finditer(said)):
        # A response may restate its question, or ask itself several on the way to its answer.
        if _FINAL.search(said, start, heading.start()) or (place == 0 and _RESULT.search(said, 0, heading.start())):
            return said[: heading.start()]
        start = heading.start()
    return said
