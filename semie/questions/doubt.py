"""Doubt by sentence: what the other samples, and the source, say on each claim of an answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from semie.answers.sentences import sentences_of
from semie.answers.thinking import without_thinking
from semie.errors import SemieError
from semie.judges.registry import judge_kind
from semie.judges.support import Check, ClaimReader, Finding
from semie.questions.question import Question
from semie.settings import Settings

FLAG_FROM = 0.5  # doubt; half of the other samples say otherwise
MAX_READINGS = 2000  # the answer's sentences × the distinct texts that they are checked against
MAX_CHARACTERS = 1_000_000  # of those texts together


@dataclass(frozen=True)
class Sentence:
    text: str
    doubt: float | None = None  # from 0 to 1, or None if it claims nothing
    samples: tuple[Finding, ...] = ()  # one for each of the other samples
    source: Finding | None = None
    ruling: bool | None = None  # whether it is sound, if the user has said so

    @property
    def contradicted(self) -> float:
        """The share of the other samples that say otherwise."""
        return fmean([found.stance == "contradicts" for found in self.samples] or [0])

    def overruled(self, is_sound: bool) -> "Sentence":
        return replace(self, doubt=float(not is_sound), ruling=is_sound)

    @property
    def tally(self) -> str:
        stances = Counter(found.stance for found in self.samples)
        said = (
            f"other samples: {stances['agrees']} agree, {stances['contradicts']} contradict, {stances['silent']} silent"
        )
        source = f"the source {self.source.stance.replace('silent', 'is silent')}" if self.source else None
        return "; ".join(filter(None, [source, said if stances else None]))


def texts_against(question: Question, settings: Settings) -> list[str]:
    """What the answer's sentences are looked for in, the source last. Among lone sentences, their meanings say all."""
    sentences = len(sentences_of(without_thinking(question.answer)))
    texts = [without_thinking(sample.text) for sample in question.others if not sample.prefix]
    are_paragraphs = sentences > 1 or any(len(sentences_of(text)) > 1 for text in texts)
    # A judge that needs no model was chosen for that.
    texts = (texts if are_paragraphs and judge_kind(settings.judge).model else []) + [question.context] * bool(
        question.context
    )
    readings, characters = sentences * len(set(texts)), sum(map(len, set(texts)))
    if readings > MAX_READINGS or characters > MAX_CHARACTERS:
        name = f" to {question.name!r:.60}" if question.name else ""
        raise SemieError(
            f"The answer{name} has {sentences:,} sentences, to be checked against {len(set(texts))} texts of "
            f"{characters:,} characters. The limits are {MAX_READINGS:,} sentences × texts and {MAX_CHARACTERS:,} "
            "characters. The judge `answer` compares final answers alone."
        )
    return texts if sentences else []


def sentences_checked(question: Question, settings: Settings, reader: ClaimReader) -> tuple[Sentence, ...]:
    if not (texts := texts_against(question, settings)):
        return ()
    distinct = [text for text in dict.fromkeys(texts) if text]
    answer, *others = reader.claims([without_thinking(question.answer), *distinct])
    places = [0] if len(answer.sentences) == 1 else answer.places
    checks = {
        (at, text): Check(answer, at, other) for at in places for text, other in zip(distinct, others, strict=True)
    }
    found = dict(zip(checks, reader.findings([*checks.values()], question.text), strict=True))
    sentences = [Sentence(text) for text in answer.sentences]
    for at in places:
        own = [found.get((at, text), Finding("silent", 0.5, ())) for text in texts]
        source = own.pop() if question.context else None
        sentence = Sentence(answer.sentences[at], None, tuple(own), source)
        # The source decides, unless the samples say otherwise. That they are silent on a true detail is no fault.
        doubt = max(source.doubt if source else fmean(each.doubt for each in own), sentence.contradicted)
        sentences[at] = replace(sentence, doubt=round(doubt, 4))
    return tuple(sentences)


def answer_doubt(support: float | None, sentences: Sequence[Sentence], has_source: bool) -> float:
    """Its most doubted sentence's. Where most samples come to the same answer, only their contradictions count."""
    claims = [sentence for sentence in sentences if sentence.doubt is not None]
    dissent, worst = 0.0 if support is None else 1 - support, max((each.doubt or 0 for each in claims), default=0)
    if not any(each.samples for each in claims):
        return max(dissent, worst)
    denied = (each.contradicted if each.ruling is None else float(not each.ruling) for each in claims)
    return worst if has_source else max(min(dissent, worst), *denied)
