"""The doubt in each sentence of an answer, from the source or the other samples, and the doubt in the whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from semie.answers.sentences import sentences_of
from semie.answers.thinking import without_thinking
from semie.errors import SemieError, count
from semie.judges.registry import judge_kind
from semie.models import Models
from semie.questions.calibration import any_of_the_worst, calibration, over_samples
from semie.questions.claims import claims_of
from semie.questions.question import Question
from semie.questions.support import ClaimReader, Finding, Reading, claim_reader
from semie.settings import Settings

FLAG_FROM = 0.5  # doubt
NOT_CHECKED = "not checked"  # what every output says where there is no doubt to give
MAX_READINGS = 2000  # the answer's sentences × the distinct texts that they are checked against
MAX_CHARACTERS = 1_000_000  # of the answer and those texts together


@dataclass(frozen=True)
class Sentence:
    text: str
    doubt: float | None = None  # the chance that it is not backed, or None if it could not be checked
    samples: tuple[Finding, ...] = ()  # one for each of the other samples
    source: Finding | None = None
    ruling: bool | None = None  # whether it is sound, if the user has said so
    is_claim: bool = True  # false for a greeting, a plain heading or a refusal

    @property
    def contradicted(self) -> float:
        """The share of the other samples that say otherwise."""
        return fmean([found.stance == "contradicts" for found in self.samples] or [0])

    def overruled(self, is_sound: bool) -> "Sentence":
        return replace(self, doubt=float(not is_sound), ruling=is_sound)

    @property
    def why_doubted(self) -> str:
        """What the source and the other samples say, for a sentence that is shown in doubt."""
        stances = Counter(found.stance for found in self.samples)
        said = (
            f"other samples: {stances['agrees']} agree, {stances['contradicts']} contradict, {stances['silent']} silent"
        )
        name = "the cited passage" if self.source and self.source.cited else "the source"
        # A flagged answer shows its most doubted sentence, though that one alone would pass.
        says = {"agrees": "may not back it", "contradicts": "contradicts", "silent": "is silent"}
        source = f"{name} {says[self.source.stance]}" if self.source else None
        return "; ".join(filter(None, [source, said if stances else None]))


def source_of(question: Question) -> str:
    """Its context, unless that holds nothing to read."""
    return question.context if any(map(str.isalnum, question.context)) else ""


def samples_against(question: Question, settings: Settings) -> list[str]:
    """The other samples that the answer's sentences are looked for in. Among lone sentences, their meanings say all."""
    texts = [without_thinking(sample.text) for sample in question.others if not sample.prefix]
    # A judge that needs no model was chosen for that.
    if not judge_kind(settings.judge).model:
        return []
    are_paragraphs = any(len(sentences_of(text)) > 1 for text in (without_thinking(question.answer), *texts))
    return texts if are_paragraphs else []


def check_limits(question: Question, settings: Settings) -> None:
    """Refuses an answer whose check would take too long."""
    if not (texts := {*samples_against(question, settings), source_of(question)} - {""}):
        return
    answer, name = without_thinking(question.answer), f" to {question.name!r:.60}" if question.name else ""
    if (characters := len(answer) + sum(map(len, texts))) > MAX_CHARACTERS:
        raise SemieError(
            f"The answer{name}, its source and its samples have {characters:,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}. Give only the part of the source that the answer is about, or fewer samples."
        )
    if (sentences := len(claims_of(answer))) * len(texts) > MAX_READINGS:
        fewer = f", or against at most {MAX_READINGS // sentences} of them" if sentences <= MAX_READINGS else ""
        raise SemieError(
            f"The answer{name} has {sentences:,} sentences, and the limit is {MAX_READINGS:,} sentences × texts. "
            f"Against its {count(len(texts), 'text')}, check it in parts of {MAX_READINGS // len(texts):,} "
            f"sentences{fewer}."
        )


def sentences_checked(question: Question, settings: Settings, models: Models) -> tuple[Sentence, ...]:
    """Empty where there is no source and no paragraph to compare."""
    check_limits(question, settings)
    answer, source, samples = (
        without_thinking(question.answer),
        source_of(question),
        samples_against(question, settings),
    )
    if not (source or any(samples)) or not (claims := claims_of(answer, question.text)):
        return ()
    reader = claim_reader(models, settings, [answer, source or max(samples, key=len)], question.text)
    by_sample = {text: reader.read(claims, text) for text in dict.fromkeys(samples)}
    by_source = reader.read(claims, source, follow_citations=True) if source else []
    sentences = []
    for at, (claim, is_claim) in enumerate(zip(claims, reader.are_claims(claims), strict=True)):
        read = [reading for text in samples if (reading := by_sample[text][at])]
        sentence = Sentence(
            answer[claim.start : claim.end], None, tuple(each.finding(1 - each.scores.entailment) for each in read)
        )
        if source and (reading := by_source[at]):
            found = reading.finding(_doubt_by_source(reading, reader))
            sentence = replace(sentence, doubt=found.doubt, source=found)
        elif read and not source:
            sentence = replace(sentence, doubt=round(_doubt_by_samples(read, reader), 4))
        sentences.append(replace(sentence, is_claim=is_claim or sentence.doubt is None or sentence.doubt >= FLAG_FROM))
    return tuple(sentences)


def _doubt_by_source(reading: Reading, reader: ClaimReader) -> float:
    """The calibration is that of our model, so another model's own probability stands."""
    score = 1 - reading.scores.entailment
    return calibration().source(score) if reader.is_trained else score


def _doubt_by_samples(readings: Sequence[Reading], reader: ClaimReader) -> float:
    unbacked, contradicted = over_samples([each.scores for each in readings])
    return calibration().samples(unbacked, contradicted) if reader.is_trained else unbacked


def answer_doubt(sentences: Sequence[Sentence]) -> float | None:
    """The doubt in the whole. With a sentence that was not checked, an answer can be flagged but not trusted."""
    if not (doubts := [each.doubt for each in sentences if each.doubt is not None]):
        return None
    # No labelled set has enough sound answers with samples to calibrate on, so there the worst sentence decides.
    doubt = (
        round(calibration().answer(any_of_the_worst(doubts)), 4)
        if any(each.source for each in sentences)
        else max(doubts)
    )
    return doubt if doubt >= FLAG_FROM or len(doubts) == len(sentences) else None
