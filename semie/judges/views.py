"""Picks the text that a judge reads for a sample.

Each view keeps little context, since a model overlooks a difference that follows a long shared text.
"""

from os.path import commonprefix

from semie.answers.sentences import sentence_ends
from semie.answers.thinking import without_thinking
from semie.judges.base import Sample

# Characters of context. Two `full` readings must fit an NLI model's 512 tokens.
_CONTEXT = {"sentence": 200, "history": 200, "full": 700, "answer": 200}
CUT_MARK = "…"


def read(sample: Sample, view: str) -> str:
    """Returns the text that a judge reads for the sample under this view.

    `sentence` and `history` start at the sample's sentence, `full` includes the question and the text so far, and
    `answer` is the whole answer without its thinking.
    """
    if view == "answer":
        return without_thinking(sample.prefix + sample.text)
    limit = _CONTEXT[view]
    if view == "full":
        return (_tail(f"{sample.question}\n{sample.prefix}".lstrip(), limit) + sample.text).strip()
    return _from_sentence(sample.prefix, sample.text, limit).strip()


def without_shared_start(first: str, second: str, view: str) -> tuple[str, str]:
    """Returns both texts with a long shared start cut short, so that the model reads the difference after it."""
    shared, limit = len(commonprefix([first, second])), _CONTEXT[view]
    if shared <= 2 * limit:
        return first, second
    context = _tail(first[:shared], limit) if view == "full" else _from_sentence(first[:shared], "", limit)
    return (context + first[shared:]).strip(), (context + second[shared:]).strip()


def parting_sentences(first: Sample, second: Sample) -> tuple[str, str] | None:
    """Returns the sentence of each branch in which the two samples' prefixes first differ.

    Returns None if the prefixes are equal, or if both samples are still in that sentence.
    """
    if first.prefix == second.prefix:
        return None
    shared = len(commonprefix([first.prefix, second.prefix]))
    sentences = _sentence_at(first, shared), _sentence_at(second, shared)
    if all(end > len(sample.prefix) for sample, (_, end) in zip((first, second), sentences, strict=True)):
        return None
    return sentences[0][0], sentences[1][0]


def _from_sentence(before: str, text: str, limit: int) -> str:
    """Returns `text` with the start of its sentence, taken from `before`.

    If that sentence has no words yet, it starts from the last sentence that has some.
    """
    recent = before[-2 * limit :]
    whole = recent + text
    starts = [end for end in sentence_ends(whole) if end <= len(recent) and _has_words(whole[end:])]
    return _tail(recent[max(starts, default=0) :], limit) + text


def _sentence_at(sample: Sample, at: int) -> tuple[str, int]:
    """Returns the sentence around character `at` of the sample's prefix and text, and the position where it ends."""
    whole = sample.prefix + sample.text
    offset = max(0, at - 2 * _CONTEXT["history"])
    window = whole[offset : at + _CONTEXT["history"]]
    ends = [offset + end for end in sentence_ends(window)]
    start = max((end for end in ends if end <= at), default=offset)
    open_end = offset + len(window) + (offset + len(window) == len(whole))
    end = next((end for end in ends if end > at and _has_words(whole[start:end])), open_end)
    return whole[start:end].strip(), end


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _tail(text: str, limit: int) -> str:
    """Returns at most the last `limit` characters, after a mark if the text was cut. It tries to start at a word."""
    if len(text) <= limit:
        return text
    tail = text[-limit:]
    return CUT_MARK + (tail.partition(" ")[2] if " " in tail[: limit // 2] else tail)
