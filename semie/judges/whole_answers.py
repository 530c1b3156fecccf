"""Judges for samples that are whole answers, whatever the default for five-token rollouts may be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from semie.answers.final import final_answer
from semie.judges.answer_checks import MERGING_ANSWER_CHECKS, after_reading, before_reading
from semie.judges.base import Pair, Sample
from semie.judges.entailment import Scorer, by_rule
from semie.judges.excerpts import excerpts, question_end
from semie.judges.meaning import Texts
from semie.judges.views import read
from semie.settings import Settings
from semie.trace import Verdict

WHOLE_ANSWERS = Settings(rule="loose", view="answer", checks="literal")


@dataclass(frozen=True)
class Answers:
    question: str
    first: str
    second: str


@dataclass(frozen=True)
class AnswerJudge:
    """Compares two answers without their thinking, in the light of their question."""

    compare: Callable[[Sequence[Answers]], list[Verdict]]

    def reading(self, sample: Sample) -> str:
        return read(sample, "answer")

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        readings = {place: self.reading(samples[place]) for place in {place for pair in pairs for place in pair}}
        plain = {pair: _without_comparing(readings[pair[0]], readings[pair[1]]) for pair in pairs}
        asked = [Answers(samples[a].question.strip(), readings[a], readings[b]) for a, b in pairs if not plain[a, b]]
        compared = iter(self.compare(asked) if asked else [])
        return [replace(plain[a, b] or next(compared), a=a, b=b) for a, b in pairs]


def _without_comparing(first: str, second: str) -> Verdict | None:
    if first == second:
        return Verdict(True, "equal")
    return None if first and second else Verdict(False, "no answer")


@dataclass(frozen=True)
class ByAnswerEntailment:
    """An NLI model reads each answer after its question. Equal ones can judge several questions in one batch."""

    scorer: Scorer
    rule: str
    checks: str
    after: Callable[[str, str], str]  # writes an answer after its question

    def __call__(self, pairs: Sequence[Answers]) -> list[Verdict]:
        prepared = [self._prepared(pair) for pair in pairs]
        scored = iter(by_rule([texts for _, texts, _, check in prepared if not check], self.scorer, self.rule))
        verdicts = []
        for shown, texts, cut, check in prepared:
            verdict = (
                Verdict(check in MERGING_ANSWER_CHECKS, check) if check else self._second_look(shown, next(scored))
            )
            verdicts.append(replace(verdict, texts=texts, cut=verdict.cut or (cut and not check)))
        return verdicts

    def _prepared(self, pair: Answers) -> tuple[Answers, Texts, bool, str | None]:
        """The answers as shown, the model's two texts, whether they leave anything out, and the check that decides."""
        first, second, check = pair.first, pair.second, None
        if self.checks != "off":
            first, second = (final_answer(text, pair.question) or text for text in (first, second))
            check = before_reading(first, second, pair.question)
        whole = Answers(pair.question, first, second)
        shown = Answers(question_end(pair.question), *excerpts(first, second, pair.question))
        texts = self.after(shown.question, shown.first), self.after(shown.question, shown.second)
        return shown, texts, shown != whole, check

    def _second_look(self, pair: Answers, verdict: Verdict) -> Verdict:
        if verdict.same or self.checks == "off" or self.rule != "loose" or not (verdict.forward and verdict.backward):
            return verdict
        check = after_reading(pair.first, pair.second, pair.question, (verdict.forward, verdict.backward))
        return replace(verdict, same=True, reason=check) if check else verdict


def after_question(question: str, answer: str) -> str:
    """The model learnt from whole sentences, so each part ends like one."""
    asked = question[:1].upper() + question[1:] + ("?" if question[-1:].isalnum() else "")
    return f"{asked} {answer}{'.' if answer[-1:].isalnum() else ''}".strip()


def after_quoted_question(question: str, answer: str) -> str:
    """For the multilingual model, which takes a bare question for a claim and then overlooks a "not" in the answer."""
    return f'The answer to "{question}" is: {answer}' if question else answer
