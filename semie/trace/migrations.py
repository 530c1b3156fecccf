"""Brings a trace that an earlier release wrote up to date as it is read, so that other code sees one format."""

from typing import Any

# Earlier judges decided some pairs by exact checks, and stored the check's name as the verdict's reason.
_CHECKS = {
    "numbers": "each has a number that the other lacks",
    "sign": "only one of them has a sign, such as a minus, on a number or a name",
    "operators": "they apply different operators, or the same one the other way round",
    "units": "they give one number in different units",
    "wording": "they differ only in spelling or layout",
    "names": "they are the same code with different variable names",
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
    "one more word": "they differ by at most one word, apart from words such as “the”, and do not contradict",
    "one way": "entailment runs one way only, and one of them brings in something new",
    "other names": "each has a name that the other lacks",
    "little shared": "they have too few words in common to say the same",
    "adds a number": "entailment runs one way only, and one of them brings in a number",
    "other details": "both begin with the same answer, and the model finds no contradiction",
    "nearly entailed": "the model finds some entailment and next to no contradiction",
}


def migrate_trace(document: dict[str, Any]) -> None:
    """Updates a trace's JSON document and its branches in place.

    It goes by the content, since releases that wrote the same version number differ. It passes over any part of the
    wrong type, which the validation that follows then reports.
    """
    for run in (document, *_objects(document.get("branches"))):
        for step in _objects(run.get("steps")):
            for verdict in _objects(step.get("verdicts")):
                for part in _objects([verdict, verdict.get("history")]):
                    _put_reason_in_words(part)
        forks = run.get("forks")
        for form in _objects([run.get("answer_form"), isinstance(forks, dict) and forks.get("form")]):
            if form.get("kind") == "words":  # the judge now groups such answers
                form["kind"] = "meaning"


def _put_reason_in_words(verdict: dict[str, Any]) -> None:
    """Replaces a reason that no judge gives any more with the words that explain it."""
    reason, claim = str(verdict.get("reason")), verdict.pop("claim", None)
    if reason in _CHECKS:
        verdict["reason"] = f"{_CHECKS[reason]}. This verdict comes from a fixed rule in an earlier version of the app"
    elif claim:
        verdict["reason"] = f"one says “{claim}”, which the other {'lacks' if 'lacking' in reason else 'contradicts'}"
    elif reason == "same claims":
        verdict["reason"] = "neither has a claim that the other contradicts or plainly lacks"


def _objects(items: Any) -> list[dict[str, Any]]:
    """Returns the JSON objects in a list, or none if `items` is not a list."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
