"""Judges for samples that are whole answers, whatever the default for five-token rollouts may be."""

import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace

from semie.answers.grader import REFUSAL, names_something
from semie.answers.marked import marked_answer, options_in
from semie.answers.sentences import sentences_of
from semie.judges.answer_checks import MERGING_ANSWER_CHECKS, before_reading, final_answers
from semie.judges.base import Pair, Sample
from semie.judges.claims import LIST_MARK, Claims
from semie.judges.entailment import by_rule
from semie.judges.excerpts import after_question, excerpts, question_end
from semie.judges.fitted import Weights
from semie.judges.support import BY_CLAIMS, ClaimReader
from semie.judges.views import read
from semie.settings import Settings
from semie.trace import Scores, Verdict

WHOLE_ANSWERS = Settings(view="answer", checks="literal")
# The checks that hold for a paragraph. The others would part rewordings over a name or a number on the side.
_DECISIVE = {"wording", "yes and no", "one result", "other option", "one declines"}
_DECLINES = 0.7  # P(entailment) of the refusal
_LONGEST_REFUSAL = 400  # characters


@dataclass(frozen=True)
class Answers:
    question: str
    first: str
    second: str
    every_claim: bool = False


@dataclass(frozen=True)
class AnswerJudge:
    """Compares two answers without their thinking, in the light of their question."""

    compare: Callable[[Sequence[Answers]], list[Verdict]]

    def reading(self, sample: Sample) -> str:
        return read(sample, "answer")

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        readings = {place: self.reading(samples[place]) for place in {place for pair in pairs for place in pair}}
        plain = {pair: _without_comparing(readings[pair[0]], readings[pair[1]]) for pair in pairs}
        asked = [
            Answers(samples[a].question.strip(), readings[a], readings[b], samples[a].every_claim)
            for a, b in pairs
            if not plain[a, b]
        ]
        compared = iter(self.compare(asked) if asked else [])
        return [replace(plain[a, b] or next(compared), a=a, b=b) for a, b in pairs]


def _without_comparing(first: str, second: str) -> Verdict | None:
    if first == second:
        return Verdict(True, "equal")
    return None if first and second else Verdict(False, "no answer")


@dataclass(frozen=True)
class ByAnswerEntailment:
    """An NLI model reads each answer after its question. Equal ones can judge several questions in one batch."""

    reader: ClaimReader
    rule: str | Weights
    checks: str

    def __call__(self, pairs: Sequence[Answers]) -> list[Verdict]:
        prepared = [self._by_claims(pair) or self._prepared(pair) for pair in pairs]
        asked = [known.texts for known in prepared if known.texts and not known.reason]
        scored = iter(by_rule(asked, self.reader.scorer, self.rule))
        verdicts = []
        for pair, known in zip(pairs, prepared, strict=True):
            read = known if known.reason else next(scored)
            cut = not known.reason and (read.cut or known.cut)
            verdict = replace(read, texts=known.texts, refusals=known.refusals, cut=cut)
            verdicts.append(self._with_last_claims(pair, verdict))
        return verdicts

    def _are_paragraphs(self, pair: Answers) -> bool:
        texts = pair.first, pair.second
        if self.checks == "off" or any("```" in text for text in texts):
            return False
        are_lists = all(len(LIST_MARK.findall(text)) > 1 for text in texts)  # whose items are the answer
        return are_lists or (pair.every_claim and any(len(sentences_of(text)) > 1 for text in texts))

    def _by_claims(self, pair: Answers) -> Verdict | None:
        """For paragraphs that single out no final answer."""
        texts = pair.first, pair.second
        if not self._are_paragraphs(pair) or final_answers(*texts, pair.question) != texts:
            return None
        ours, theirs = self.reader.claims(texts)
        if len(ours.places) == len(theirs.places) == 1:
            return self._prepared(Answers(pair.question, ours.plain[ours.places[0]], theirs.plain[theirs.places[0]]))
        if (known := self._prepared(pair)).reason in _DECISIVE | MERGING_ANSWER_CHECKS or not (
            ours.places and theirs.places
        ):
            return known
        return self.reader.compare(ours, theirs, pair.question, lambda _: 0)

    def _with_last_claims(self, pair: Answers, verdict: Verdict) -> Verdict:
        """Equal final answers may differ in what follows them. A marked one or a refusal may add its reasons."""
        if not (verdict.same and pair.every_claim and self._are_paragraphs(pair)) or verdict.reason in BY_CLAIMS:
            return verdict

        def after_the_answer(claims: Claims) -> int:
            answering = (at for at, each in enumerate(claims.plain) if re.search(r"\b\d", each) or marked_answer(each))
            return max(answering, default=-1) + 1

        may_lack = verdict.reason == "both decline" or bool(marked_answer(pair.first) or marked_answer(pair.second))
        claims = self.reader.claims((pair.first, pair.second))
        if max(len(each.places) for each in claims) < 2:
            return verdict
        last = self.reader.compare(claims[0], claims[1], pair.question, after_the_answer, may_lack)
        return verdict if last.same else last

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
        texts, cut = after_question(*astuple(shown)[:3]), shown != Answers(question, first, second)
        read = refusals if any(refusals) else None
        return Verdict(check in MERGING_ANSWER_CHECKS, check or "", texts=texts, cut=cut, refusals=read)

    def _refusal(self, answer: str, question: str) -> Scores | None:
        """An answer that names something has made a guess, whatever else it says."""
        if names_something(answer, question) or len(answer) > _LONGEST_REFUSAL or " " not in answer:
            return None
        return self.reader.scorer.scores([(answer, REFUSAL)])[0]
