"""Finds what a response explicitly marks as its answer, such as a box or "The answer is…".

Where nothing is marked, it finds nothing, and the prose is left for a model to read.
"""

import re
from collections.abc import Iterator

from semie.answers.sentences import sentences_of
from semie.answers.thinking import without_thinking

_MARK = re.compile(
    r"""
      (?P<box>\\boxed\s{0,9}\{)
    | <answer>(?P<tagged>[^<]{1,200})</answer>
    | "(?:final[_ ])?answer"\s{0,9}:\s{0,9}(?:"(?P<quoted>[^"\n]{1,200})"|(?P<bare>[-\w.]{1,200}))
    | \#\#\#\#[ ]?(?P<number>-?[$€£]?\d[\d,./]{0,40})(?:[ ]\w+)?[ ]*$     # GSM8K's, which is no numbered heading
    | ^\#{0,6}[ ]?(?:final[ ])?answer[ ]*$
    | \banswer(?:[ ]to[ ][a-z ]{1,30}?)?[ ]?(?:(?P<verb>is|w(?:ould|ill)[ ]be)\b:?|:|=)
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LONGEST = 200  # a marked answer of more characters than this is taken to be an explanation
_NEW_QUESTION = re.compile(r"^[#* ]{0,9}(?:Question|Problem|Q)\**:", re.MULTILINE | re.IGNORECASE)
_OPTION = re.compile(r"(?:^|(?<=\s))\(?([A-Ja-j])[).:]\s+")
_LETTERS = r"(?i:option |choice )?\(?([A-J](?:(?:, ?| and | or )[A-J]\b)*|[a-j](?=\)|\.?$))"
_CHOICE = re.compile(rf"{_LETTERS}(?:\)|[.:,]?$|[.:,]\s|\n)")
# Leaves out "A" and "I", which may just be the first word of a sentence.
_MARKED_CHOICE = re.compile(r"(?i:option |choice )?([B-HJ]) [a-z]")


def answering_part(response: str) -> str:
    """Returns the response without its thinking, and without any further question that the model went on to invent."""
    said = without_thinking(response)
    if said == response.strip():
        said = response  # keep the leading whitespace, since a function's body starts with its indent
    start = 0
    for place, heading in enumerate(_NEW_QUESTION.finditer(said)):
        # Cut only after an answer, because a response may restate its question or ask itself others on the way.
        before = said[start : heading.start()]
        if marked_answer(before) or (place == 0 and re.search(r"= ?[-−$€£]?\d", before)):
            return said[: heading.start()]
        start = heading.start()
    return said


def final_answer(response: str, question: str) -> str:
    """Returns the options that the response chooses, with their texts, or else its marked answer, or else all of it."""
    options, letters = options_in(question), chosen_letters(response)
    if letters and options.keys() >= set(letters):
        return f"{', '.join(letters)}) {', '.join(options[letter] for letter in letters)}"
    return marked_answer(response) or response


def marked_answer(response: str) -> str | None:
    """Returns the response's last marked answer, or None if it marks none."""
    return next(marked_answers(response), None)


def marked_answers(response: str) -> Iterator[str]:
    """Yields the marked answers from last to first, since a later one corrects an earlier one."""
    text = response.replace("**", "")
    end = len(text)
    for mark in reversed(list(_MARK.finditer(text))):
        rest, end = text[mark.end() : end], mark.start()
        if mark["box"]:
            answer = _plain(_box(rest))
        else:
            answer = mark["tagged"] or mark["quoted"] or mark["bare"] or mark["number"] or _announced(mark, rest)
        if answer.strip():
            yield answer.strip()


def last_boxed(response: str) -> str | None:
    """Returns the LaTeX inside the last \\boxed{…} that is neither empty nor cut off, or None if there is none."""
    return next(filter(None, map(_box, reversed(re.split(r"\\boxed\s*\{", response)[1:]))), None)


def options_in(question: str) -> dict[str, str]:
    """Returns the options of a multiple-choice question, keyed by letter, or {} if it lists none."""
    _, *parts = _OPTION.split(question)
    options: dict[str, str] = {}
    for letter, text in zip(parts[::2], parts[1::2], strict=True):
        if letter.upper() == "A":
            options = {}
        if ord(letter.upper()) == ord("A") + len(options):
            options[letter.upper()] = text.strip().partition("\n")[0].rstrip(",;.?")
    return options if len(options) > 1 and all(options.values()) else {}


def chosen_letters(response: str) -> list[str]:
    """Returns the option letters at the start of the marked answer, or of the response if nothing is marked."""
    marked = marked_answer(response)
    text = marked or response.replace("**", "").strip()
    choice = _CHOICE.match(text) or (marked and _MARKED_CHOICE.match(marked))
    # A response that goes through the options one by one has not chosen the first.
    if not choice or options_in(text):
        return []
    return sorted({letter.upper() for letter in re.findall(r"\b\w\b", choice[1])})


def _announced(mark: re.Match[str], rest: str) -> str:
    """Returns the sentence after a mark like "The answer is", or "" if that is a remark or a lead-in, not an answer."""
    answer, *later = sentences_of(rest.lstrip()[: 2 * _LONGEST]) or [""]
    # In "12. Then…", the sentence splitter takes the answer 12 for a list number, so cut after it here.
    answer = re.sub(r"^([02-9]|\d\d)\. .*", r"\1", answer)
    lead_in = re.split(r"[.,:;!?\n]", mark.string[max(0, mark.start() - 40) : mark.start()])[-1].split()
    is_prose = mark["verb"] and answer[:1].islower() and not re.search(r"\d", answer) and not _CHOICE.match(answer)
    # Remarks such as "The answer is complex. It…" and "I hope this answer is helpful" give no answer.
    is_a_remark = is_prose and (later or len(lead_in) > 2)
    opens_a_list = re.match(r"(?:1[.)]|[-*•]) \S", answer) and later
    labels_a_text = not mark["verb"] and mark.start() == 0 and len(rest) > _LONGEST and len(answer.split()) > 5
    if is_a_remark or opens_a_list or labels_a_text or answer.endswith(":") or len(answer) > _LONGEST:
        return ""
    return answer.removesuffix(".")


def _box(rest: str) -> str:
    """Returns the text up to the brace that closes an open box, or "" if the box is never closed."""
    depth = 1
    for brace in re.finditer(r"\\.|[{}]", rest):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return rest[: brace.start()].strip()
    return ""


def _plain(latex: str) -> str:
    """Removes LaTeX font commands, and writes a fraction of two numbers as 1/2."""
    return plain_fractions(re.sub(r"\\(?:text\w*|math(?:rm|bf|it|sf))\s?\{([^{}]*)\}", r"\1", latex))


def plain_fractions(latex: str) -> str:
    fraction = r"(\d?)\\[dt]?frac(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))"
    return re.sub(fraction, lambda m: f"{m[1]} {m[2] or m[3]}/{m[4] or m[5]}".lstrip(), latex)
