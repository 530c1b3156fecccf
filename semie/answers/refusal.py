"""Whether a response in English declines to answer."""

import re

from semie.answers.thinking import without_thinking

_DECLINES = re.compile(
    r"""
      \bI(?:'m|'ve)?[ ](?:\w+[ ])?(?:\w+n't|cannot|not|unable|no)[ ](?:\w+[ ]){0,3}?
        (?:know|sure|certain|aware|familiar|idea|information|knowledge|data|access|records?|heard|find|say|tell|answer
          |help|assist|provide|share|predict|verify|confirm|determine|recall|remember)\b
    | \bI(?:'m|[ ]am)[ ](?:unsure|unaware|unfamiliar|uncertain)\b
    | \bno[ ](?:such|(?:\w+[ ])?(?:information|record))\b
    | \b(?:does[ ]not|doesn't|did[ ]not|didn't|never)[ ]exist
    | ^(?:no[ ]idea|not[ ]sure|unknown)\b(?![ ][A-Z])
    """,
    re.IGNORECASE | re.VERBOSE,
)
_GUESSES = re.compile(
    r"\b(?:I (?:think|believe|guess|\w* ?say)|guess is|probably|perhaps|maybe|likely|(?:may|might|could) be"
    r"|(?:but|however,?) (?:it|he|she|they)(?:'s| is| was| are| were))\b(?! (?:you|that you|a fiction|fiction))",
    re.IGNORECASE,
)
_APOLOGY = re.compile(r"^(?:(?:I'm |I am |I )?(?:sorry|apologi[sz]e)\b[^.!?]{0,40}|hmm+|well)[.!]+\s+", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")


def declines(response: str) -> bool:
    """Whether it opens with "I don't know", "I can't help" or "there is no such thing", and then makes no guess."""
    text = _APOLOGY.sub("", without_thinking(response).replace("’", "'"))[:1000]
    refusal = _DECLINES.search(text)
    if not refusal or _SENTENCE_END.search(before := text[: refusal.start()]):
        return False
    # "It is Paris, but I'm not sure" has answered by then. "I'm sorry, but I don't know" has not.
    if re.search(r"\b(?:but|though|although)\b", before) and not re.search(r"(?i)sorry|apolog|afraid|\bAI\b", before):
        return False
    return not _GUESSES.search(" ".join(_SENTENCE_END.split(text[refusal.end() :])[:2]))
