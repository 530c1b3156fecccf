"""A verdict as a sentence, and a pair of texts with their differences marked."""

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
# The exact checks of earlier releases, which decided pairs in stored runs.
_CHECKS = {
    "numbers": "each has a number that the other lacks",
    "sign": "a number or a name has a sign in only one of them",
    "operators": "they apply different operators, or the same one the other way round",
    "units": "they give one number in different units",
    "wording": "they say the same, but for spelling or layout",
    "names": "they are the same code with other names",
    "same result": "they work out the same result from the same numbers",
    "one result": "one of them works out a result that the other never names",
    "histories": "they match here, but their branches have reached different numbers",
    "both decline": "both decline to answer",
    "one declines": "one declines to answer and the other answers",
    "same option": "they choose the same option",
    "other option": "they choose different options",
    "yes and no": "one says yes and the other no",
    "same amount": "they give the same amount",
    "look-alike names": "they give names that look alike but are spelt differently",
    "formulas": "they are formulas that are written differently, and the model cannot do algebra",
    "far apart": "too many of their words differ for a model to compare such fragments",
    "one more word": "small words such as “the” and “now” aside, one adds a word at most, and neither contradicts",
    "one way": "entailment runs one way only, and one of them brings in something new",
    "other names": "each has a name that the other lacks",
    "little shared": "they have too few words in common to say the same",
    "adds a number": "entailment runs one way only, and one of them brings in a number",
    "other details": "they lead with the same name, number, yes or no, and the model finds no contradiction",
    "nearly entailed": "the model finds some entailment and next to no contradiction",
}
_PLAIN_REASONS = {
    "conflict": "their sentences conflict",
    "same claims": "neither has a claim that the other contradicts or plainly lacks",
    "equal": "the judge read the same text for both",
    "exact": "the texts differ, and this judge merges only equal ones",
    "ended": "one has ended and the other goes on",
    "control": "this judge is a control and reads nothing",
    "function": "your own judge said so",
    "no answer": "one holds no answer, or only thinking",
}


def explain(verdict: Verdict, settings: Settings) -> str:
    outcome = "Same meaning" if verdict.same else "Different meanings"
    if verdict.history and not verdict.history.same:
        if verdict.same:
            return f"{outcome}: {_cause(verdict, settings)}. The history view would split them: their parents disagree."
        earlier = _cause(verdict.history, settings)
        return f"{outcome}: the present sentences match, but earlier in their branches, {earlier}."
    return f"{outcome}: {_cause(verdict, settings)}."


def _cause(verdict: Verdict, settings: Settings) -> str:
    if check := _CHECKS.get(verdict.reason):
        return f"{check}. A check of an earlier release decided this"
    if verdict.claim:
        return (
            f"one says “{verdict.claim}”, which the other {'lacks' if 'lacking' in verdict.reason else 'contradicts'}"
        )
    if verdict.probability is not None:
        bound = "at most " if verdict.reason == "out of reach" else ""
        chance, needed = _percents(verdict.probability, weights_for(settings).threshold)
        return f"P(same) is {bound}{chance}, and merging needs over {needed}"
    if verdict.reason in ("llm", "unreadable") and verdict.reply is not None:
        unread = ", which opens with neither yes nor no, so they stay apart" if verdict.reason == "unreadable" else ""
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
    """With as many decimals as it takes to tell them apart, and to keep a chance below 100%."""
    for decimals in range(4):
        shown, needed = (f"{each:.{decimals}%}" for each in (min(chance, 1 - 10 ** -(decimals + 2)), threshold))
        if shown != needed:
            break
    return shown, needed


def differences(text: str, other: str) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether `other` lacks it there."""
    words, other_words = (re.findall(r"\s*(?:\w+|\S)|\s+", side) for side in (text, other))
    # The usual heuristic for long inputs keeps this from going quadratic.
    matcher = SequenceMatcher(None, [word.strip() for word in words], [word.strip() for word in other_words])
    return [
        ("".join(words[start:end]), tag != "equal") for tag, start, end, _, _ in matcher.get_opcodes() if start < end
    ]


def nearest(text: str, texts: Sequence[str]) -> str:
    """The other text that shares the most words with `text`, or `text` itself if there is no other."""
    words = set(text.split())

    def likeness(other: str) -> float:
        theirs = set(other.split())
        return len(words & theirs) / max(1, len(words | theirs))

    return max((other for other in texts if other != text), key=likeness, default=text)
