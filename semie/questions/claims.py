"""Splits an answer into claims: its sentences, each with the context that is needed to understand it."""

import re
from dataclasses import dataclass

from semie.answers.sentences import CITATION
from semie.questions.statements import Statement, statements_of

_CITATIONS = re.compile(rf" ?(?<![A-Za-z_]){CITATION}|(?<=\w){CITATION}(?=[.,;!?]|$)")
_FRAGMENT = 30  # a claim with fewer bytes than this is treated as a fragment
_BARE = 3  # a sentence of at most this many words, such as "About 17 months", gets the question as its context
_QUESTION_END = 160  # how many characters from the end of the question are used as context
_OPENING_WORDS = 6  # words kept from the start of an earlier sentence, which usually name what "it" or "she" means


@dataclass(frozen=True)
class Claim:
    """One sentence of an answer, with its context and the numbers of the passages that it cites."""

    start: int  # character offsets in the answer
    end: int
    plain: str  # without Markdown and citation marks
    lead: str = ""  # its heading or lead-in, or the question that it answers
    earlier: str = ""  # the first words of up to two preceding sentences in the same paragraph
    cites: tuple[int, ...] = ()

    @property
    def context(self) -> str:
        return " ".join(filter(None, [self.lead, self.earlier]))

    @property
    def hypothesis(self) -> str:
        """The claim as input for our trained model, which has learned that the part in brackets is only context."""
        return f"[{self.context}] {self.plain}" if self.context else self.plain

    @property
    def plain_hypothesis(self) -> str:
        """The claim as input for an ordinary NLI model.

        Such a model would check the context as if it were claimed too, so only a fragment is given its lead.
        """
        is_fragment = len(self.plain.encode()) < _FRAGMENT
        return f"{self.lead} {self.plain}".strip() if is_fragment else self.plain


def claims_of(answer: str, question: str = "") -> list[Claim]:
    """Returns a Claim for every sentence, heading, list item, table row and line of code in the answer."""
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
    """Returns the statement's text without citation marks, and the passage numbers that those marks cite."""
    if statement.is_code or not (plain := _CITATIONS.sub("", statement.plain).strip()):
        return statement.plain, ()
    # Marks with a dagger name a file, not a numbered passage.
    marks = " ".join(mark for mark in _CITATIONS.findall(statement.plain) if "†" not in mark)
    ranges = re.findall(r"(\d+)(?:[–-] ?(\d+))?", marks)
    return plain, tuple(sorted({n for first, last in ranges for n in range(int(first), int(last or first) + 1)}))


def _opening(sentence: str) -> str:
    words = sentence[:80].split()
    return " ".join(words[:_OPENING_WORDS]) + "…" * (len(words) > _OPENING_WORDS)
