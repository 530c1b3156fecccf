"""Generates a model's responses to questions: one greedy answer, which is the one graded, and several samples."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from semie.chat import Chat
from semie.engine.base import Engine
from semie.errors import SemieError
from semie.judges.controls import NO_CLUSTERING
from semie.search.run import Batch, Run, new_trace
from semie.search.served import runnable
from semie.settings import SPECS, Settings
from semie.tables.questions import QuestionRow
from semie.tables.samples import SampleRow
from semie.trace import Beam, Trace

INSTRUCTION = "Answer in one brief sentence."
ASKING = Settings(decoder="best-of-n", budget=10, max_tokens=40)  # the budget is the number of samples
PARALLEL_QUESTIONS = 6
_LENGTH_WITH_THINKING = 1024  # the default length when the model thinks, since 40 tokens would end before the answer

AnswerRows = list[SampleRow]  # one question's answer, then its samples


def with_samples(settings: Settings, samples: int) -> Settings:
    """Returns the settings for drawing this many samples. With 0, only the greedy answer is generated."""
    _, high = SPECS["budget"].bounds or (0, samples)
    if samples not in range(int(high) + 1):
        raise SemieError(f"The number of samples must be from 0 to {high}, not {samples!r}.")
    return replace(settings, budget=samples or 1, decoder=ASKING.decoder if samples else "greedy")


def samples_in(settings: Settings) -> int:
    return 0 if settings.decoder == "greedy" else settings.budget


@dataclass(frozen=True)
class _InProgress:
    question: QuestionRow
    runs: list[Run]  # the greedy one first


class QuestionAsker:
    """Generates the answer and samples for each question, batching several questions in each forward pass.

    Iterate over it for each question's rows. They come in the questions' order, and batching does not change them.
    """

    def __init__(
        self,
        questions: Iterable[QuestionRow],
        engine: Engine,
        settings: Settings = ASKING,
        instruction: str = INSTRUCTION,
        parallel: int = PARALLEL_QUESTIONS,
    ) -> None:
        if settings.max_tokens == ASKING.max_tokens and _thinks(engine, settings):
            settings = replace(settings, max_tokens=_LENGTH_WITH_THINKING)
        # Build every trace now, so that a question that is too long is refused before any work is done.
        self._waiting = deque((question, _start(question, engine, settings, instruction)) for question in questions)
        self._engine, self._parallel, self._samples = engine, parallel, samples_in(settings)
        self._batch = Batch(engine)
        self._live: deque[_InProgress] = deque()

    @property
    def finished(self) -> bool:
        return not self._waiting and not self._live

    def __iter__(self) -> Iterator[AnswerRows]:
        while not self.finished:
            yield from self.tick()

    def tick(self) -> list[AnswerRows]:
        """Runs one forward pass, and returns the rows of the questions that are now finished, in order."""
        # Each question is two runs. The batch is refilled only when half empty, which keeps the passes wide for models
        # whose rows cannot join a batch midway.
        if len(self._batch) <= self._parallel:
            while self._waiting and len(self._batch) < 2 * self._parallel:
                self._admit(*self._waiting.popleft())
        self._batch.tick()
        done = []
        while self._live and all(run.finished for run in self._live[0].runs):
            done.append(_rows(self._live.popleft()))
        return done

    def _admit(self, question: QuestionRow, start: Trace) -> None:
        """Adds a question's greedy run to the batch, and its sampling run if samples are wanted."""
        greedy = new_trace(
            self._engine, start.prompt, replace(start.settings, decoder="greedy"), start.prompt_token_ids
        )
        runs = [
            Run.of(trace, self._engine, lambda _: NO_CLUSTERING) for trace in (greedy, start)[: 1 + bool(self._samples)]
        ]
        self._live.append(_InProgress(question, runs))
        for run in runs:
            self._batch.add(run)


def prompt_for(question: str, context: str, instruction: str) -> str:
    source = context and f"Answer from this text:\n\n{context}"
    return "\n\n".join(filter(None, (source, instruction, question))).strip()


def _thinks(engine: Engine, settings: Settings) -> bool:
    """Returns whether the chat template has thinking on, so that replies need more tokens.

    It is false for a chat route, where the engine allows for thinking tokens itself.
    """
    if engine.served and not engine.served.continues:
        return False
    chat = Chat("Hi", system=settings.system, think=settings.think)
    tokens = engine.encode(chat)
    try:
        return tokens == engine.encode(replace(chat, think="on")) != engine.encode(replace(chat, think="off"))
    except SemieError:  # the template has no switch for thinking
        return bool(engine.opening(tokens))


def _start(question: QuestionRow, engine: Engine, settings: Settings, instruction: str) -> Trace:
    """Returns the empty trace for a question's sampling run."""
    [decoder, *_] = runnable(("best-of-n", "self-consistency"), engine.served)  # both draw the same samples
    try:
        return new_trace(
            engine, prompt_for(question.question, question.context, instruction), replace(settings, decoder=decoder)
        )
    except SemieError as error:
        raise SemieError(f"The question on line {question.line}: {error}" if question.line else str(error)) from None


def _rows(asked: _InProgress) -> AnswerRows:
    """Returns a finished question's rows: the greedy answer, then the samples in the order of their draws."""
    greedy, *sampling = (run.trace for run in asked.runs)
    answer = greedy.answer
    assert answer is not None
    drawn = {draw: beam for trace in sampling for beam in trace.final_beams for draw in beam.draws}
    marked = replace(
        _row(asked.question, answer), is_answer=True, gold=asked.question.gold, context=asked.question.context
    )
    rows = [marked, *(_row(asked.question, drawn[draw]) for draw in sorted(drawn))]
    served = greedy.served
    is_unscored = served and not served.continues and not all(beam.logprob for beam in (answer, *drawn.values()))
    return [replace(row, logprob=None) for row in rows] if is_unscored else rows


def _row(question: QuestionRow, beam: Beam) -> SampleRow:
    return SampleRow(
        group=question.id,
        question=question.question,
        text=beam.text.strip(),
        logprob=round(beam.logprob, 4),
        tokens=len(beam.token_ids),
        cut=not beam.finished,
    )
