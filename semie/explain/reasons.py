"""Explains a verdict in a sentence, and marks the words in which two texts differ."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from semie.judges.fitted import weights_for
from semie.settings import RULES, Settings
from semie.trace import Verdict

_DEMANDS = {
    "strict": "needs entailment in both directions",
    "loose": "needs entailment in one direction and no contradiction",
    "consistent": "needs only that neither direction contradicts",
}
# Any reason that is neither listed here nor handled in `_cause` is already in words, and is shown as it is.
_PLAIN_REASONS = {
    "conflict": "their sentences conflict",
    "equal": "the parts that the judge compares are identical",
    "exact": "the texts differ, and this judge merges only equal ones",
    "ended": "one has ended and the other goes on",
    "control": "this judge ignores the texts, and exists only as a baseline for experiments",
    "function": "your own judge said so",
    "no answer": "one holds no answer, or only thinking",
}


def explain(verdict: Verdict, settings: Settings) -> str:
    """Returns a sentence that says what the judge decided and why."""
    outcome = "Same meaning" if verdict.same else "Different meanings"
    if verdict.history and not verdict.history.same:
        if verdict.same:
            return (
                f"{outcome}: {_cause(verdict, settings)}. The earlier sentences of their branches disagree, so View "
                "= history would split them."
            )
        earlier = _cause(verdict.history, settings)
        return f"{outcome}: their latest sentences match, but earlier in their branches, {earlier}."
    return f"{outcome}: {_cause(verdict, settings)}."


def _cause(verdict: Verdict, settings: Settings) -> str:
    """Returns the clause that says why the judge decided as it did."""
    if (verdict.reason == "fitted" or verdict.is_upper_bound) and verdict.probability is not None:
        bound = "at most " if verdict.is_upper_bound else ""
        chance, needed = _percents(verdict.probability, weights_for(settings).threshold)
        return f"P(same) is {bound}{chance}, and merging needs over {needed}"
    if verdict.reason in ("llm", "unreadable") and verdict.reply is not None:
        unread = ", which begins with neither yes nor no, so they stay apart" if verdict.reason == "unreadable" else ""
        return f"the language model replied “{' '.join(verdict.reply.split())}”{unread}"
    if verdict.reason == "final answer":
        return f"their final answers {'match' if verdict.same else 'do not match'}"
    if verdict.reason == "similarity" and verdict.similarity is not None:
        return f"their cosine is {verdict.similarity:.2f}, and merging needs {settings.similarity:.2f}"
    if verdict.reason in RULES and (verdict.forward or verdict.backward):
        labels = [scores.label for scores in (verdict.forward, verdict.backward) if scores]
        found = f"{labels[0]} one way" + "".join(f" and {label} the other" for label in labels[1:])
        return f"the {verdict.reason} rule {_DEMANDS[verdict.reason]}, and the model found {found}"
    return _PLAIN_REASONS.get(verdict.reason, verdict.reason)


def _percents(chance: float, threshold: float) -> tuple[str, str]:
    """Formats both as percentages, with enough decimals (up to 3) to tell them apart. `chance` never shows as 100%."""
    for decimals in range(4):
        shown, needed = (f"{each:.{decimals}%}" for each in (min(chance, 1 - 10 ** -(decimals + 2)), threshold))
        if shown != needed:
            break
    return shown, needed


def differences(text: str, other: str) -> list[tuple[str, bool]]:
    """Splits `text` into pieces, and returns each with whether it differs from `other` at that place."""
    words, other_words = (re.findall(r"\s*(?:\w+|\S)|\s+", side) for side in (text, other))
    # SequenceMatcher's autojunk is left on, so that long texts do not take quadratic time.
    matcher = SequenceMatcher(None, [word.strip() for word in words], [word.strip() for word in other_words])
    return [
        ("".join(words[start:end]), tag != "equal") for tag, start, end, _, _ in matcher.get_opcodes() if start < end
    ]


def nearest(text: str, texts: Sequence[str]) -> str:
    """Returns the other text whose words overlap most with those of `text`, or `text` itself if there is no other."""
    words = set(text.split())

    def likeness(other: str) -> float:
        theirs = set(other.split())
        return len(words & theirs) / max(1, len(words | theirs))

    return max((other for other in texts if other != text), key=likeness, default=text)
