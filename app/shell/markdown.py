"""An answer's Markdown as a tree of plain data. The page builds its elements from that, so no text becomes HTML."""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from semie.questions.passages import WORD

# The rules that hide text, fetch a file or pass HTML through are off. So is the one that takes indented lines for code.
_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["reference", "image", "entity", "autolink", "code", "lheading"])
)
_WORDS = regex.compile(rf"{WORD.pattern}|.", regex.V1 | regex.DOTALL)  # a word, or any other single character
_MARKUP = 400  # the most characters of markup between two words, such as a link's address


@dataclass(frozen=True)
class TextRun:
    """A stretch of text that has one set of styles and lies in one sentence."""

    text: str
    styles: tuple[str, ...] = ()  # strong, em, code, and u for a word that the evidence lacks
    sentence: int | None = None  # the index of its sentence


@dataclass(frozen=True)
class Block:
    """A block element, such as a paragraph or a list, with its nested blocks and its text."""

    tag: str
    start: int | None = None  # the first number of a numbered list
    blocks: list["Block"] = field(default_factory=list)
    runs: list[TextRun] = field(default_factory=list)


def blocks_of(answer: str, sentences: Sequence[str], lacking: Sequence[Sequence[str]]) -> list[Block]:
    """Parses an answer's Markdown into blocks, and tags each run of text with its sentence.

    `sentences` are parts of the answer as written, and `lacking` has the words to underline in each.
    """
    text = _Text(answer, sentences, lacking)
    open_blocks = [Block("div")]
    for token in _PARSER.parse(answer):
        if token.nesting < 0:
            open_blocks.pop()
            continue
        if token.map:
            text.skip_to_line(token.map[0] + (token.type == "fence"))
        if token.type == "inline":
            open_blocks[-1].runs.extend(text.runs(_styled(token.children or [])))
            continue
        start = token.attrGet("start")
        block = Block("pre" if token.type == "fence" else token.tag, None if start is None else int(start))
        block.runs.extend(text.runs([TextRun(token.content.rstrip("\n"))]))
        open_blocks[-1].blocks.append(block)
        if token.nesting > 0:
            open_blocks.append(block)
    return open_blocks[0].blocks


def _styled(tokens: Sequence[Token]) -> Iterator[TextRun]:
    """Yields inline tokens as styled runs of text.

    A link becomes its text followed by its address, so that nothing in an answer is clickable or hidden.
    """
    styles, address = tuple[str, ...](), ""
    for token in tokens:
        if token.type == "link_open":
            address = str(token.attrGet("href"))
        elif token.type == "link_close":
            yield TextRun(f" ({address})", styles)
        elif token.nesting:
            styles = (*styles, token.tag) if token.nesting > 0 else styles[:-1]
        elif token.tag == "br":
            yield TextRun("\n")
        else:
            yield TextRun(token.content, (*styles, "code") if token.tag == "code" else styles)


class _Text:
    """Finds the parser's text in the answer again, word by word, since the parser gives only line numbers."""

    def __init__(self, answer: str, sentences: Sequence[str], lacking: Sequence[Sequence[str]]) -> None:
        self._answer, self._lacking, self._at = answer, lacking, 0
        self._lines = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", answer)), len(answer)]
        self._spans = [(0, 0, 0)]  # (start, end, sentence index)
        for place, sentence in enumerate(sentences):
            if (start := answer.find(sentence, self._spans[-1][1])) >= 0:
                self._spans.append((start, start + len(sentence), place))

    def skip_to_line(self, line: int) -> None:
        self._at = max(self._at, self._lines[line])

    def runs(self, styled: Iterable[TextRun]) -> list[TextRun]:
        words = (self._placed(word, run.styles) for run in styled for word in _WORDS.findall(run.text))
        alike = itertools.groupby(words, key=lambda word: replace(word, text=""))
        return [replace(kind, text="".join(word.text for word in own)) for kind, own in alike]

    def _placed(self, word: str, styles: tuple[str, ...]) -> TextRun:
        # Search far ahead only for words. The parser drops and adds spaces and punctuation, so a distant match for one
        # of those could lie in another sentence.
        start = self._answer.find(word, self._at, self._at + len(word) + (_MARKUP if word[0].isalnum() else 3))
        if start >= 0:
            self._at = start + len(word)
        at = self._at - 1
        _, end, place = self._spans[bisect.bisect_right(self._spans, at, key=lambda span: span[0]) - 1]
        if not 0 <= at < end:
            return TextRun(word, styles)
        return TextRun(word, (*styles, "u") if word in self._lacking[place] else styles, place)
