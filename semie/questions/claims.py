"""An answer's sentences as claims, each with what is needed to understand it."""

import re
from dataclasses import dataclass

from semie.answers.sentences import CITATION
from semie.questions.statements import Statement, statements_of

_CITATIONS = re.compile(rf" ?(?<![A-Za-z_]){CITATION}|(?<=\w){CITATION}(?=[.,;!?]|$)")
_FRAGMENT = 30  # bytes
_BARE = 3  # words; a sentence as short as "No." or "About 17 months" says nothing without its question
_QUESTION_END = 160  # characters
_OPENING_WORDS = 6  # of an earlier sentence, where it names what "it" or "she" stands for


@dataclass(frozen=True)
class Claim:
    start: int  # where it is in the answer
    end: int
    plain: str  # without Markdown and citation marks
    lead: str = ""  # its heading or lead-in, or the question that it answers
    earlier: str = ""  # how the sentences just before it open
    cites: tuple[int, ...] = ()

    @property
    def context(self) -> str:
        return " ".join(filter(None, [self.lead, self.earlier]))

    @property
    def hypothesis(self) -> str:
        """As the trained model reads it. It has learned that the part in brackets is only context."""
        return f"[{self.context}] {self.plain}" if self.context else self.plain

    @property
    def plain_hypothesis(self) -> str:
        """As a plain NLI model reads it. That would check the context too, so only a fragment is given its lead."""
        is_fragment = len(self.plain.encode()) < _FRAGMENT
        return f"{self.lead} {self.plain}".strip() if is_fragment else self.plain


def claims_of(answer: str, question: str = "") -> list[Claim]:
    """Returns every sentence, heading, list item, table row and line of code. None is left out for its form."""
    statements = statements_of(answer)
    claims = []
    for at, statement in enumerate(statements):
        plain, cites = _without_citations(statement)
        lead = " ".join(_CITATIONS.sub("", heading) for heading in statement.headings[-2:])
        if not lead and (not at or len(plain.split()) <= _BARE):
            lead = " ".join(question.split())[-_QUESTION_END:]
        before = [each for each in statements[max(0, at - 2) : at] if each.line == statement.line]
        earlier = " ".join(_opening(_without_citations(each)[0]) for each in before)
        claims.append(Claim(statement.start, statement.end, plain, lead, earlier, cites))
    return claims


def _without_citations(statement: Statement) -> tuple[str, tuple[int, ...]]:
    if statement.is_code or not (plain := _CITATIONS.sub("", statement.plain).strip()):
        return statement.plain, ()
    marks = " ".join(mark for mark in _CITATIONS.findall(statement.plain) if "†" not in mark)  # those name a file
    ranges = re.findall(r"(\d+)(?:[–-] ?(\d+))?", marks)
    return plain, tuple(sorted({n for first, last in ranges for n in range(int(first), int(last or first) + 1)}))


def _opening(sentence: str) -> str:
    words = sentence[:80].split()
    return " ".join(words[:_OPENING_WORDS]) + "…" * (len(words) > _OPENING_WORDS)
