"""Samples endings from between the sentences of an answer, with more samples where the outcome changes."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import replace

from semie.answers.numeric import numbers_in
from semie.answers.sentences import sentences_of
from semie.answers.thinking import without_thinking
from semie.engine.base import Engine
from semie.engine.text import piece
from semie.errors import SemieError
from semie.forking.endings import RunningOn, form_of
from semie.forking.turns import Turns, plan_for, turns_of
from semie.judges.base import Judge
from semie.search.run import check_same_route
from semie.search.written import by_sentence
from semie.settings import MAX_TOKENS, Settings
from semie.trace import AnswerForm, Beam, Forks, Trace

FORKING = Settings(decoder="greedy", temperature=0.6)  # the decoder writes the answer, if the user gives none


class Forking(RunningOn):
    """Samples the endings along a finished run's answer. Path i is the answer's first i sentences."""

    def __init__(self, trace: Trace, engine: Engine, judge_for: Callable[[Settings], Judge]) -> None:
        if not (answer := trace.answer) or not answer.written.strip():
            raise SemieError("This run has no answer yet.")
        check_same_route(engine, trace)
        paths = [Beam(text=answer.opening, opening=answer.opening)]
        for tokens in by_sentence(engine, (), answer.token_ids[: -1 if answer.finished else None]):
            text = paths[-1].text + piece(engine.decode, paths[-1].token_ids, tokens)
            paths.append(replace(paths[-1], token_ids=paths[-1].token_ids + tokens, text=text))
        sentences = tuple(after.text[len(before.text) :] for before, after in itertools.pairwise(paths))
        self._original, self._earlier = trace, trace.forks or Forks(sentences, _form(trace, answer.text))
        if "".join(sentences) != answer.written or sentences != self._earlier.sentences:
            raise SemieError(
                "This tokenizer is not the run's: it turns the same tokens into different text. "
                f"The run was made with {trace.model}."
            )
        # An ending that is still going at twice the answer's length is rambling, and would cost the most.
        room = (engine.context_length or 2**31) - len(trace.prompt_token_ids)
        settings = replace(trace.settings, max_tokens=min(2 * len(answer.token_ids) + 64, room, MAX_TOKENS))
        super().__init__(
            replace(trace, settings=settings), paths, self._earlier.endings, self._earlier.form, engine, judge_for
        )

    @property
    def forks(self) -> Forks:
        return replace(self._earlier, endings=self.endings, tokens=self._earlier.tokens + self.tokens)

    @property
    def trace(self) -> Trace:
        """The original run, with the endings sampled so far as its `forks`."""
        return replace(self._original, forks=self.forks)

    @property
    def turns(self) -> Turns:
        return turns_of(self.forks, self._trace.prompt, self._paths[0].opening)

    def wanted(self) -> Mapping[int, int]:
        return plan_for(self.forks)


def _form(trace: Trace, answer: str) -> AnswerForm:
    """Returns how to compare the endings' final answers.

    It uses the run's own form, with one exception. If the judge would group the answers, but the question has several
    numbers and the answer's last sentence has a new one, it takes this for arithmetic and compares numbers.
    """
    given = {number.value for number in numbers_in(trace.prompt)}
    closing = {number.value for last in sentences_of(without_thinking(answer))[-1:] for number in numbers_in(last)}
    return AnswerForm("number") if form_of(trace).by_meaning and len(given) > 1 and closing - given else form_of(trace)
