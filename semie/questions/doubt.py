"""Computes the doubt in each sentence of an answer, from the source or the other samples, and in the whole answer."""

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

FLAG_FROM = 0.5  # an answer or a sentence is flagged if its doubt is at least this
NOT_CHECKED = "not checked"  # shown in every output for an answer whose doubt could not be computed
MAX_READINGS = 2000  # the limit on the answer's sentences × the distinct texts that they are checked against
MAX_CHARACTERS = 1_000_000  # the limit on the length of the answer and those texts together


@dataclass(frozen=True)
class Sentence:
    """One sentence of an answer, with its doubt and what the source and the other samples say about it."""

    text: str
    doubt: float | None = None  # the probability that it is unsupported, or None if it could not be checked
    samples: tuple[Finding, ...] = ()  # one for each of the other samples
    source: Finding | None = None
    ruling: bool | None = None  # the user's own verdict: True if sound, False if not, None if none was given
    is_claim: bool = True  # false for a greeting, a plain heading or a refusal

    @property
    def contradicted(self) -> float:
        """The share of the other samples that contradict this sentence."""
        return fmean([found.stance == "contradicts" for found in self.samples] or [0])

    def overruled(self, is_sound: bool) -> "Sentence":
        """Returns the sentence with the user's verdict in place of the model's, so that its doubt is 0 or 1."""
        return replace(self, doubt=float(not is_sound), ruling=is_sound)

    @property
    def why_doubted(self) -> str:
        """A short note on what the source and the other samples say, to show beside a doubted sentence."""
        stances = Counter(found.stance for found in self.samples)
        said = (
            f"other samples: {stances['agrees']} agree, {stances['contradicts']} contradict, {stances['silent']} silent"
        )
        name = "the cited passage" if self.source and self.source.cited else "the source"
        # Even a sentence that the source agrees with is shown, if it is the most doubted one of a flagged answer.
        says = {"agrees": "may not back it", "contradicts": "contradicts", "silent": "is silent"}
        source = f"{name} {says[self.source.stance]}" if self.source else None
        return "; ".join(filter(None, [source, said if stances else None]))


def source_of(question: Question) -> str:
    """Returns the question's source text, or "" if that has no letters or digits."""
    return question.context if any(map(str.isalnum, question.context)) else ""


def samples_against(question: Question, settings: Settings) -> list[str]:
    """Returns the other samples to check the answer's sentences against, or [] if no such check is needed.

    If the answer and every sample are single sentences, grouping them by meaning has already compared them.
    """
    texts = [without_thinking(sample.text) for sample in question.others if not sample.prefix]
    # A user who chose a judge without a model does not want one loaded for this check either.
    if not judge_kind(settings.judge).model:
        return []
    are_paragraphs = any(len(sentences_of(text)) > 1 for text in (without_thinking(question.answer), *texts))
    return texts if are_paragraphs else []


def check_limits(question: Question, settings: Settings) -> None:
    """Raises a SemieError if the answer and its texts are too long to check in a reasonable time."""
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
            f"The answer{name} has {sentences:,} sentences to check against {count(len(texts), 'text')}, and the "
            f"limit is {MAX_READINGS:,} such checks. Check it in parts of {MAX_READINGS // len(texts):,} "
            f"sentences{fewer}."
        )


def sentences_checked(question: Question, settings: Settings, models: Models) -> tuple[Sentence, ...]:
    """Checks each sentence of the answer against the source and the other samples, and returns the results.

    The doubt comes from the source if there is one, and otherwise from the samples. The result is empty if there is no
    source and `samples_against` gives no samples.
    """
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
    """Returns the probability that the source does not support the claim. Only our trained model is calibrated."""
    score = 1 - reading.scores.entailment
    return calibration().source(score) if reader.is_trained else score


def _doubt_by_samples(readings: Sequence[Reading], reader: ClaimReader) -> float:
    unbacked, contradicted = over_samples([each.scores for each in readings])
    return calibration().samples(unbacked, contradicted) if reader.is_trained else unbacked


def answer_doubt(sentences: Sequence[Sentence]) -> float | None:
    """Returns the doubt in the whole answer, or None if it is unknown.

    If some sentence could not be checked, the others can still flag the answer, but they cannot clear it.
    """
    if not (doubts := [each.doubt for each in sentences if each.doubt is not None]):
        return None
    # Without a source, the most doubted sentence decides, because no labelled data set has enough correct answers with
    # samples to calibrate on.
    doubt = (
        round(calibration().answer(any_of_the_worst(doubts)), 4)
        if any(each.source for each in sentences)
        else max(doubts)
    )
    return doubt if doubt >= FLAG_FROM or len(doubts) == len(sentences) else None
