"""Judges for samples that are whole answers, whatever the default for five-token rollouts may be."""

import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace

from semie.answers.grader import REFUSAL, names_something
from semie.answers.marked import options_in
from semie.judges.answer_checks import MERGING_ANSWER_CHECKS, before_reading, final_answers
from semie.judges.base import Pair, Sample
from semie.judges.entailment import Scorer, by_rule
from semie.judges.excerpts import excerpts, question_end
from semie.judges.fitted import Weights
from semie.judges.languages import is_another_language
from semie.judges.meaning import Texts
from semie.judges.views import read
from semie.settings import Settings
from semie.trace import Scores, Verdict

WHOLE_ANSWERS = Settings(view="answer", checks="literal")
_DECLINES = 0.7  # P(entailment) of the refusal
_LONGEST_REFUSAL = 400  # characters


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
    rule: str | Weights
    checks: str

    def __call__(self, pairs: Sequence[Answers]) -> list[Verdict]:
        prepared = [self._prepared(pair) for pair in pairs]
        asked = [known.texts for known in prepared if known.texts and not known.reason]
        scored = iter(by_rule(asked, self.scorer, self.rule))
        verdicts = []
        for known in prepared:
            read = known if known.reason else next(scored)
            cut = not known.reason and (read.cut or known.cut)
            verdicts.append(replace(read, texts=known.texts, refusals=known.refusals, cut=cut))
        return verdicts

    def _prepared(self, pair: Answers) -> Verdict:
        """All that is known before the model compares them: any check's reason too."""
        first, second, question, check = pair.first, pair.second, pair.question, None
        refusals: tuple[Scores | None, Scores | None] = None, None
        if self.checks != "off":
            first, second = final_answers(first, second, pair.question)
            check = before_reading(first, second, pair.question)
            if options_in(question):  # a premise that lists every option entails each of them
                question = re.sub(r"(?s)(.*)(?:^|\s)\(?[Aa][).:]\s.*", r"\1", question).strip()
            if check not in MERGING_ANSWER_CHECKS:
                refusals = self._refusal(pair.first, pair.question), self._refusal(pair.second, pair.question)
                less, more = sorted(scores.entailment if scores else 0 for scores in refusals)
                check = check if more <= _DECLINES else "both decline" if less > 0.5 else "one declines"
        shown = Answers(question_end(question), *excerpts(first, second, question))
        texts, cut = after_question(*astuple(shown)), shown != Answers(question, first, second)
        read = refusals if any(refusals) else None
        return Verdict(check in MERGING_ANSWER_CHECKS, check or "", texts=texts, cut=cut, refusals=read)

    def _refusal(self, answer: str, question: str) -> Scores | None:
        """An answer that names something has made a guess, whatever else it says."""
        if names_something(answer, question) or len(answer) > _LONGEST_REFUSAL or " " not in answer:
            return None
        return self.scorer.scores([(answer, REFUSAL)])[0]


def after_question(question: str, first: str, second: str) -> Texts:
    """The model learnt from whole sentences, so each part ends like one."""
    asked = question[:1].upper() + question[1:] + ("?" if question[-1:].isalnum() else "")
    a, b = (f"{asked} {text}{'.' if text[-1:].isalnum() else ''}".strip() for text in (first, second))
    if question and is_another_language((a, b)):
        # The multilingual model takes a bare question for a claim, and then overlooks a "not" in the answer.
        a, b = (f'The answer to "{question}" is: {text}' for text in (first, second))
    return a, b
