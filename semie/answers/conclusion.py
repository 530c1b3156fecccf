"""The words of a response's final answer."""

import re
import unicodedata

from semie.answers.sentences import sentences_of
from semie.answers.symbolic import last_boxed


def conclusion(response: str) -> str:
    """The words of the last box, else of the sentence after the last "answer is", else of the last sentence."""
    if (boxed := last_boxed(response)) is not None:
        return words_of(re.sub(r"\\[a-z]+", " ", boxed))
    start = max((marker.end() for marker in re.finditer(r"(?i)\banswer\**(?: is\b|:)", response)), default=0)
    sentences = [words for sentence in sentences_of(response, start) if (words := words_of(sentence))] or [""]
    return sentences[0] if start else sentences[-1]


def words_of(text: str) -> str:
    """Without case, punctuation or a leading article. Each Chinese or Japanese character counts as a word."""
    unspaced = "\u3040-\u30ff\u3400-\u9fff"
    words = re.findall(rf"[{unspaced}]|[^\W{unspaced}]+", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(words[1:] if len(words) > 1 and words[0] in ("a", "an", "the") else words)
