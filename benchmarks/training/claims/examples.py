"""Turns labelled answers into training examples, through the same claims and passages that the product reads."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

from benchmarks.claim_data import LabelledAnswer
from benchmarks.training.claims.generated import Case, framed, no_claim
from benchmarks.training.lora import CONFLICT, NO, OTHER, YES, Example
from semie.judges.similarity import Embedder
from semie.questions.claims import Claim, claims_of
from semie.questions.passages import Source

_source = lru_cache(maxsize=400)(Source)


def example(text: str, claim: Claim, labels: tuple[str, ...], embed: Embedder) -> Example:
    """Builds a training example from a claim and the passage of `text` that the product would check it against."""
    source = _source(text, embed)
    return Example(source.premise(source.passage(claim)), claim.hypothesis, labels)


def annotated(answers: Sequence[LabelledAnswer], share: float, draw: Random, embed: Embedder) -> Iterator[Example]:
    """Yields an example for every sentence that the annotators marked, and for a share of the others.

    The others are sampled because they are ten times as many.
    """
    for answer in answers:
        for claim in claims_of(answer.answer, answer.question):
            is_unbacked = answer.is_unbacked(claim.start, claim.end)
            if is_unbacked or draw.random() < share:
                yield example(answer.source, claim, NO if is_unbacked else YES, embed)


def biographies(passages: Sequence[LabelledAnswer], draw: Random, embed: Embedder) -> Iterator[Example]:
    """Yields examples that check each biography's sentences against its source and some of its samples.

    An accurate sentence need not be in a given text, so it is used only with texts that have most of its words.
    """
    for passage in passages:
        for claim in claims_of(passage.answer):
            is_false = passage.is_unbacked(claim.start, claim.end)
            for text in [passage.source, *draw.sample(passage.samples, 1 if is_false else 6)]:
                if is_false or len(_source(text, embed).lacking(claim.plain)) < 3:
                    yield example(text, claim, NO if is_false else YES, embed)


def biographies_altered(
    passages: Sequence[LabelledAnswer], count: int, draw: Random, embed: Embedder
) -> Iterator[Example]:
    """Yields examples that check a sentence against the sample that it came from.

    The sentence is left as it is, changed, or removed from the sample, which teaches the difference between a conflict
    and silence.
    """
    own = [(text, claim) for passage in passages for text in passage.samples for claim in claims_of(text)]
    for text, claim in draw.sample(own, count):
        if draw.random() < 0.5 and (changed := _changed(claim.plain, text, draw)):
            yield example(text, replace(claim, plain=changed), CONFLICT, embed)
        elif (
            draw.random() < 0.5
            and len(_source(rest := text[: claim.start] + text[claim.end :], embed).lacking(claim.plain)) > 4
        ):
            yield example(rest, claim, OTHER, embed)
        else:
            yield example(text, claim, YES, embed)


def altered(answers: Sequence[LabelledAnswer], count: int, draw: Random, embed: Embedder) -> Iterator[Example]:
    """Yields examples from real sound sentences, some wrapped in a frame such as a courtesy.

    About half have a number, a name or a verb changed.
    """
    sound = [
        (answer, claim)
        for answer in answers
        for claim in claims_of(answer.answer, answer.question)
        if not answer.unbacked and 40 < len(claim.plain) < 160 and not re.search(r"(?i)passage|:$", claim.plain)
    ]
    for answer, claim in draw.sample(sound, count):
        changed = _changed(claim.plain, answer.source, draw) if draw.random() < 0.75 else None
        plain = claims_of(framed(changed or claim.plain, draw, 0.4))[0].plain
        yield example(answer.source, replace(claim, plain=plain), CONFLICT if changed else YES, embed)
        if draw.random() < 0.4:
            yield Example("", replace(claim, plain=plain).hypothesis, OTHER)


def _changed(sentence: str, source: str, draw: Random) -> str | None:
    names = r"(?<=[a-z] )[A-Z][a-z]{3,}(?= [a-z]|[,.])"
    others = [name for name in re.findall(names, source) if name not in sentence]
    changes = [
        (found, str(int(found[0]) + draw.choice([1, 2, 3, 10])))
        for found in re.finditer(r"(?<![\d:.])[1-9]\d*", sentence)
    ]
    changes += [(found, draw.choice(others)) for found in re.finditer(names, sentence) if others]
    changes += [(found, "") for found in re.finditer(r"(?<= )not (?!only)", sentence)]
    changes += [
        (found, f"{found[0]} not") for found in re.finditer(r"\b(?:is|was|are|were|will|should)\b(?! not)", sentence)
    ][:1]
    if not changes:
        return None
    found, new = draw.choice(changes)
    return sentence[: found.start()] + new + sentence[found.end() :]


def generated(kind: Callable[[Random], Case], count: int, draw: Random, embed: Embedder) -> Iterator[Example]:
    """Yields the examples for `count` generated cases of one kind.

    Some are repeated with an empty source, against which only a sentence that claims nothing is backed.
    """
    for _ in range(count):
        case = kind(draw)
        claim = claims_of(case.answer, case.question)[-1]
        yield example(case.source, claim, case.labels, embed)
        if kind is no_claim and draw.random() < 0.6:
            yield Example("", claim.hypothesis, YES)
        elif kind is not no_claim and draw.random() < 0.06 and (case.labels != YES or "." in case.answer):
            yield Example("", claim.hypothesis, OTHER)
