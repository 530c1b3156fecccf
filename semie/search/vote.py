"""Turns answers into ballots, and names the groups of a vote. The decoders and the sampled endings both use it.

A ballot is the parsed final answer if the task has an answer form, and otherwise a meaning that the judge finds.
"""

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

from semie.answers.marked import answering_part, marked_answer
from semie.answers.numeric import canonical, extract_number, worked_result
from semie.answers.program import program_from
from semie.answers.quantity import boxed_quantity
from semie.answers.sentences import sentences_of
from semie.answers.symbolic import final_expression, normal_form
from semie.answers.thinking import without_thinking
from semie.judges.base import Judge, Sample
from semie.judges.partition import Clustering, Partition
from semie.trace import AnswerForm

MEANING = "meaning "  # the prefix of a ballot in a vote by meaning, as in "meaning 2"
_LONGEST_NAME = 90
_WORD = re.compile(r"\w+(?:[.,/'’-]\w+)*[+#%]*")


def cast_ballots(
    texts: Sequence[str],
    earlier: Sequence[tuple[str | None, str]],
    question: str,
    form: AnswerForm,
    judge: Judge | None,
) -> Generator[Clustering, Partition, tuple[list[str | None], int]]:
    """Returns each text's ballot, and the number of pairs that the judge's model compared.

    `earlier` holds (ballot, text) for the answers that have already voted. A text joins the first earlier meaning that
    it matches, so a later answer never changes an earlier one's ballot.
    """
    if not form.by_meaning:
        return [ballot(form, text, question) for text in texts], 0
    assert judge is not None, "A vote by meaning is given its judge."
    if not (voters := [text for text in dict.fromkeys(texts) if without_thinking(text)]):
        return [None] * len(texts), 0
    known: dict[str, str] = {}
    for choice, text in earlier:
        if choice is not None:
            known.setdefault(choice, text)
    samples = [Sample(text, question=question) for text in (*known.values(), *voters)]
    judged = yield Clustering(samples, judge, range(len(samples)))
    unused = (name for number in itertools.count(1) if (name := f"{MEANING}{number}") not in known)
    names = dict(enumerate(known))
    names |= {leader: next(unused) for leader in dict.fromkeys(judged.labels) if leader not in names}
    ballots = {text: names[leader] for text, leader in zip(voters, judged.labels[len(known) :], strict=True)}
    return [ballots.get(text) for text in texts], judged.model_pairs


def ballot(form: AnswerForm, response: str, question: str = "") -> str | None:
    """Returns the response's final answer in a normal form, so that equal answers compare equal, or else None.

    It does not handle a vote by meaning, which needs a judge: see `cast_ballots`.
    """
    response = answering_part(response)
    match form.kind:
        case "number":
            return extract_number(response, question)
        case "latex":
            return normal_form(final_expression(response))
        case "quantity":
            # Three significant figures, since the same answer is rarely rounded the same way twice.
            return None if (quantity := boxed_quantity(response)) is None else f"{quantity + 0.0:.3g}"
        case "program":
            return program_from(response, form.stub, form.function)
    raise ValueError(f"no ballot of the kind {form.kind}")


class Name(NamedTuple):
    """How a group of answers is labelled for the user."""

    final: str | None  # the group's marked answer, if no other group has the same
    sentence: str  # a sentence of the group's first text that holds that answer, or a word that other groups lack


def group_names(groups: Mapping[str, Sequence[str]], question: str, form: AnswerForm) -> dict[str, Name]:
    """Returns a Name for each group that distinguishes it from the others. `groups` maps each ballot to its texts."""
    said = {choice: [answering_part(text).strip() for text in texts] for choice, texts in groups.items()}
    words = {choice: Counter(word for text in texts for word in _words(text)) for choice, texts in said.items()}
    groups_with, asked = Counter(word for own in words.values() for word in own), _words(question)
    finals = {
        choice: commonest_mark(texts, question) if choice.startswith(MEANING) or form.kind == "program" else choice
        for choice, texts in said.items()
    }
    taken, names = Counter(finals.values()), {}
    for choice, final in finals.items():
        own = {
            word: times / (4 if word in asked else 1) for word, times in words[choice].items() if groups_with[word] == 1
        }
        telling = dict.fromkeys(_words(final), 1.0) if taken[final] == 1 else {}
        names[choice] = Name(final if telling else None, _sentence_with(telling or own, said[choice][0]))
    return names


def commonest_mark(texts: Sequence[str], question: str) -> str:
    """Returns the final answer that these texts most often mark or calculate, or "" if none does."""
    marked = ((stated := marked_answer(text), worked_result(stated or text, question)) for text in texts)
    marks = Counter(canonical(result.value) if result else mark for mark, result in marked if result or mark)
    return (min(marks, key=lambda mark: (-marks[mark], len(mark or "")), default="") or "")[:_LONGEST_NAME]


def _sentence_with(weights: Mapping[str, float], text: str) -> str:
    """Returns the sentence of `text` that holds the highest-weighted word, shortened around that word if it is long.

    Numbers count most, later ones more so, and capitalised words count more than the rest.
    """
    places = [
        (sentence, word)
        for sentence in sentences_of(text)
        if "```" not in sentence
        for word in _WORD.finditer(sentence)
    ]

    def weight(at: int) -> float:
        word = places[at][1]
        kind = 3 + at / len(places) if word[0][0].isdigit() else 1 + word[0][0].isupper() * (1 + bool(word.start()))
        return weights.get(word[0].casefold(), 0) * kind

    if not places:
        return text.replace("```", "").strip()[:_LONGEST_NAME]
    sentence, word = places[max(range(len(places)), key=weight)]
    if len(sentence) <= _LONGEST_NAME:
        return sentence
    start = sentence.rfind(" ", 0, max(0, word.end() + 20 - _LONGEST_NAME)) + 1
    shown, *rest = textwrap.wrap(sentence[start:], _LONGEST_NAME)  # wrap also cuts a text that has no spaces
    return "…" * bool(start) + shown + "…" * bool(rest)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
