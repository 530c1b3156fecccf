"""What a response marks as its answer. Where nothing is marked, this finds nothing: a model must read the prose."""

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
_LONGEST = 200  # characters of a marked answer; more is an explanation
_NEW_QUESTION = re.compile(r"^[#* ]{0,9}(?:Question|Problem|Q)\**:", re.MULTILINE | re.IGNORECASE)
_OPTION = re.compile(r"(?:^|(?<=\s))\(?([A-Ja-j])[).:]\s+")
_LETTERS = r"(?i:option |choice )?\(?([A-J](?:(?:, ?| and | or )[A-J]\b)*|[a-j](?=\)|\.?$))"
_CHOICE = re.compile(rf"{_LETTERS}(?:\)|[.:,]?$|[.:,]\s|\n)")
_MARKED_CHOICE = re.compile(r"(?i:option |choice )?([B-HJ]) [a-z]")  # "A" and "I" may as well open a sentence


def answering_part(response: str) -> str:
    """Without thinking, and without a next question that the model went on to invent."""
    said = without_thinking(response)
    if said == response.strip():
        said = response  # a function's body starts with its indent
    start = 0
    for place, heading in enumerate(_NEW_QUESTION.finditer(said)):
        # A response may restate its question, or ask itself several on the way to its answer.
        before = said[start : heading.start()]
        if marked_answer(before) or (place == 0 and re.search(r"= ?[-−$€£]?\d", before)):
            return said[: heading.start()]
        start = heading.start()
    return said


def final_answer(response: str, question: str) -> str:
    """The options that a response chooses, with their texts, or else what it marks as its answer, or else all of it."""
    options, letters = options_in(question), chosen_letters(response)
    if letters and options.keys() >= set(letters):
        return f"{', '.join(letters)}) {', '.join(options[letter] for letter in letters)}"
    return marked_answer(response) or response


def marked_answer(response: str) -> str | None:
    return next(marked_answers(response), None)


def marked_answers(response: str) -> Iterator[str]:
    """From the last to the first, since a later one corrects an earlier one."""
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
    """What the last \\boxed{…} holds, as LaTeX. A box that is empty or cut off does not count."""
    return next(filter(None, map(_box, reversed(re.split(r"\\boxed\s*\{", response)[1:]))), None)


def options_in(question: str) -> dict[str, str]:
    """The options that a question lists, by their letters."""
    _, *parts = _OPTION.split(question)
    options: dict[str, str] = {}
    for letter, text in zip(parts[::2], parts[1::2], strict=True):
        if letter.upper() == "A":
            options = {}
        if ord(letter.upper()) == ord("A") + len(options):
            options[letter.upper()] = text.strip().partition("\n")[0].rstrip(",;.?")
    return options if len(options) > 1 and all(options.values()) else {}


def chosen_letters(response: str) -> list[str]:
    """The option letters that the marked answer opens with, or else the response."""
    marked = marked_answer(response)
    text = marked or response.replace("**", "").strip()
    choice = _CHOICE.match(text) or (marked and _MARKED_CHOICE.match(marked))
    # A response that goes through the options one by one has not chosen the first.
    if not choice or options_in(text):
        return []
    return sorted({letter.upper() for letter in re.findall(r"\b\w\b", choice[1])})


def _announced(mark: re.Match[str], rest: str) -> str:
    """The sentence after the mark, unless it leads up to the answer or only talks about it."""
    answer, *later = sentences_of(rest.lstrip()[: 2 * _LONGEST]) or [""]
    answer = re.sub(r"^([02-9]|\d\d)\. .*", r"\1", answer)  # the splitter took it for a list's numbering
    lead_in = re.split(r"[.,:;!?\n]", mark.string[max(0, mark.start() - 40) : mark.start()])[-1].split()
    is_prose = mark["verb"] and answer[:1].islower() and not re.search(r"\d", answer) and not _CHOICE.match(answer)
    # "The answer is complex. It…" and "I hope this answer is helpful"
    is_a_remark = is_prose and (later or len(lead_in) > 2)
    opens_a_list = re.match(r"(?:1[.)]|[-*•]) \S", answer) and later
    labels_a_text = not mark["verb"] and mark.start() == 0 and len(rest) > _LONGEST and len(answer.split()) > 5
    if is_a_remark or opens_a_list or labels_a_text or answer.endswith(":") or len(answer) > _LONGEST:
        return ""
    return answer.removesuffix(".")


def _box(rest: str) -> str:
    depth = 1
    for brace in re.finditer(r"\\.|[{}]", rest):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return rest[: brace.start()].strip()
    return ""


def _plain(latex: str) -> str:
    """Without styles, and with a fraction of two numbers as 1/2."""
    return plain_fractions(re.sub(r"\\(?:text\w*|math(?:rm|bf|it|sf))\s?\{([^{}]*)\}", r"\1", latex))


def plain_fractions(latex: str) -> str:
    fraction = r"(\d?)\\[dt]?frac(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))"
    return re.sub(fraction, lambda m: f"{m[1]} {m[2] or m[3]}/{m[4] or m[5]}".lstrip(), latex)
