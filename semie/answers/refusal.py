"""Whether a response in English declines to answer."""

import re

from semie.answers.sentences import sentences_of
from semie.answers.thinking import without_thinking

_REFUSAL = re.compile(
    r"""
      \bI(?:'m|'ve)?[ ](?:\w+[ ])?(?:\w+n't|cannot|not|unable|no)[ ](?:[\w-]+[ ]){0,3}?
        (?:know|sure|certain|aware|familiar|idea|information|knowledge|data|access|records?|heard|find|say|tell|answer
          |help(?![ ]but)|assist|provide|share|predict|verify|confirm|determine|recall|remember)\b
    | \bI(?:'m|[ ]am)[ ](?:unsure|unaware|unfamiliar|uncertain)\b
    | \bthere(?:'s|[ ]is)[ ](?:no|not[ ]enough)[ ](?:\w+[ ]){0,2}information\b
    | ^(?:no[ ]idea|not[ ]sure|unknown)\b(?-i:(?![ ][A-Z]))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_DENIAL = re.compile(r"(?i)\bno (?:such|(?:\w+ )?record of)\b|\b(?:does not|doesn't|did not|didn't|never) exist")
_GUESS = re.compile(r"(?i)\b(?:I (?:think|believe)|guess|probably|perhaps|maybe|likely|(?:may|might|could) be)\b")
_ASIDE = re.compile(r"(?i)\b(?:you|your|please|try|check|consult|recommend|suggest|fiction\w*|misspel\w+|typo)\b")
_ABOUT_ITSELF = re.compile(r"(?i)\b(?:I|my)\b")
_APOLOGY = re.compile(r"(?i)^(?:(?:I'm |I am |I )?(?:sorry|apologi[sz]e)(?: for [\w ]{1,40})?|hmm+|well)[.!]+\s+")
_PREAMBLE = re.compile(r"(?i)sorry|apolog|afraid|\bAI\b")
_TURN = re.compile(r"(?i)\b(?:but|though|although|however)\b")
_NAME_OR_NUMBER = re.compile(r"\d+|(?<=[\w,] )[A-Z]\w+")
_OPENING = 1000  # characters; a longer response has more to say than that it cannot answer


def refuses(response: str, question: str = "") -> bool:
    """Whether it opens with "I don't know" or "I can't help", and then makes no guess."""
    return _says_only(_REFUSAL, response, question)


def declines(response: str, question: str = "") -> bool:
    """Whether it refuses, or says that there is no such thing."""
    return refuses(response, question) or _says_only(_DENIAL, response, question)


def _says_only(phrase: re.Pattern[str], response: str, question: str) -> bool:
    text = _APOLOGY.sub("", without_thinking(response).replace("’", "'"))
    found = phrase.search(text) if len(text) <= _OPENING else None
    if not found or len(sentences_of(before := text[: found.start()])) > 1:
        return False
    # "It is Paris, but I'm not sure" has answered by then. "I'm sorry, but I don't know" has not.
    if _TURN.search(before) and not _PREAMBLE.search(before):
        return False
    rest, *later = (clause for part in sentences_of(text, found.end()) for clause in _TURN.split(part))
    known = f"{question} {before} {rest}".casefold()
    return not (_GUESS.search(rest) or any(_answers(clause, known) for clause in later))


def _answers(clause: str, known: str) -> bool:
    if _ASIDE.search(clause):
        return False
    # "As of my last update, it is Smith" is about itself only up to the comma.
    facts = [part for part in clause.split(", ") if not _ABOUT_ITSELF.search(part)]
    is_new = any(word.casefold() not in known for part in facts for word in _NAME_OR_NUMBER.findall(part))
    return is_new or bool(_GUESS.search(clause))
