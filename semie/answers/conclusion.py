"""The words of a response's final answer."""

import re
import unicodedata

from semie.answers.sentences import sentences_of
from semie.answers.symbolic import last_boxed

_MARKER = re.compile(r"(?i)\banswer\**(?: is\b|:)")
# "It has five acts." says more about an answer that came before. "It is Bergen." and "It is thus…" give one.
_ABOUT_THE_LAST = re.compile(r"(?i)\W*(?:it|he|she|they|its|his|her|their|this|these)\b")
_CONCLUDES = re.compile(
    r"(?i)^\W*\w+(?:['’]s| is| are| was| were| \w+ be)(?:\W+\w+){1,3}\W*$"
    r"|\b(?:so|thus|therefore|hence|means|must|actually|instead|but|however)\b"
)


def conclusion(response: str) -> str:
    """The words of the last box, else of the sentence after the last "answer is", else of the last sentence."""
    return words_of(_closing_sentences(response)[-1])


def graded_part(response: str) -> str:
    """As `conclusion`, but as written, and with the sentence that the last ones only add to."""
    sentences = _closing_sentences(response)
    start = len(sentences) - 1
    while start and _ABOUT_THE_LAST.match(sentences[start]) and not _CONCLUDES.search(sentences[start]):
        start -= 1
    return ". ".join(sentence.strip() for sentence in sentences[start:])


def _closing_sentences(response: str) -> list[str]:
    """Only the final answer, if it is marked."""
    if (boxed := last_boxed(response)) is not None:
        return [re.sub(r"\\[a-z]+|[{}]", " ", boxed)]
    start = max((marker.end() for marker in _MARKER.finditer(response)), default=0)
    sentences = [sentence for sentence in sentences_of(response, start) if words_of(sentence)] or [""]
    return sentences[:1] if start else sentences


def words_of(text: str) -> str:
    """Without case, punctuation or a leading article. Each Chinese or Japanese character counts as a word."""
    unspaced = "\u3040-\u30ff\u3400-\u9fff"
    words = re.findall(rf"[{unspaced}]|[^\W{unspaced}]+", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(words[1:] if len(words) > 1 and words[0] in ("a", "an", "the") else words)
