"""The words of a response's final answer."""

import re
import unicodedata

from semie.answers.symbolic import last_boxed


def conclusion(response: str) -> str:
    """The words of the last box, else of the sentence after the last "answer is", else of the last sentence."""
    if (boxed := last_boxed(response)) is not None:
        return words_of(re.sub(r"\\[a-z]+", " ", boxed))
    *before, rest = re.split(r"(?i)\banswer\**(?: is\b|:)", response)
    # A full stop after a short capitalised word ("St. Louis", "J. Smith") ends no sentence.
    pieces = re.split(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?]\s|\n", rest)
    sentences = [words for piece in pieces if (words := words_of(piece))] or [""]
    return sentences[0] if before else sentences[-1]


def words_of(text: str) -> str:
    """Without case, punctuation or a leading article. Each Chinese or Japanese character counts as a word."""
    unspaced = "\u3040-\u30ff\u3400-\u9fff"
    words = re.findall(rf"[{unspaced}]|[^\W{unspaced}]+", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(words[1:] if len(words) > 1 and words[0] in ("a", "an", "the") else words)
