"""One answer as the page shows it: its text by sentence, and its source with the evidence for each."""

import itertools
from dataclasses import dataclass

from semie.answers.thinking import without_thinking
from semie.app.shell.markdown import Block, blocks_of
from semie.questions.asking import prompt_for
from semie.questions.doubt import Sentence
from semie.questions.judged import Judged
from semie.questions.summary import why_unchecked
from semie.questions.support import Finding


@dataclass(frozen=True)
class SourcePart:
    """A stretch of the source text, with the sentences that it is evidence for."""

    text: str
    sentences: list[int]  # their indexes


@dataclass(frozen=True)
class AnswerView:
    question: str
    answer: str
    prompt: str  # as the model was given it
    doubt: float | None
    unchecked: str | None  # why the answer could not be checked, if `doubt` is None
    blocks: list[Block]
    sentences: list[Sentence]
    source: list[SourcePart]  # the whole source, in order
    by_meaning: bool  # true if the answer was judged whole, against the samples' meanings
    by_result: bool  # true if its sentences were checked, but its doubt is that of its marked final answer


def answer_view(judged: Judged, instruction: str = "") -> AnswerView:
    """Builds the view of a judged answer. An answer that was judged whole is shown as a single sentence."""
    question = judged.question
    answer = without_thinking(question.answer) or question.answer
    others = zip(question.others, judged.agreeing, strict=True)
    found = (Finding("agrees" if agrees else "contradicts", 1 - agrees, (sample.text,)) for sample, agrees in others)
    sentences = list(judged.sentences) or [Sentence(answer, judged.doubt, tuple(found))]
    return AnswerView(
        question=question.text or question.name,
        answer=answer,
        prompt=prompt_for(question.text, question.context, instruction),
        doubt=judged.doubt,
        unchecked=why_unchecked(judged),
        blocks=blocks_of(answer, [each.text for each in sentences], [_lacking(each) for each in sentences]),
        sentences=sentences,
        source=_parts(question.context, sentences),
        by_meaning=not judged.sentences,
        by_result=judged.is_worked_solution,
    )


def _lacking(sentence: Sentence) -> list[str]:
    """Returns the sentence's words that the source lacks, or without a source, those that every other sample lacks."""
    findings = [sentence.source] if sentence.source else sentence.samples
    words = findings[0].lacking if findings and sentence.is_claim else ()
    return [word for word in words if all(word in found.lacking for found in findings)]


def _parts(source: str, sentences: list[Sentence]) -> list[SourcePart]:
    """Splits the source wherever a sentence's evidence starts or ends.

    If a stored finding has no offsets, its evidence is searched for in the source.
    """
    spans = [
        (start, start + len(text), place)
        for place, sentence in enumerate(sentences)
        if (found := sentence.source) and sentence.is_claim
        for text, start in zip(found.evidence, found.starts or map(source.find, found.evidence), strict=True)
        if start >= 0
    ]
    cuts = sorted({0, len(source), *(edge for span in spans for edge in span[:2])})
    return [
        SourcePart(source[start:end], [place for first, last, place in spans if first <= start < last])
        for start, end in itertools.pairwise(cuts)
    ]
