"""Runs paths to their ends, several times each, to see which final answers they lead to."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from semie.engine.base import CANNOT_CONTINUE, Engine
from semie.errors import SemieError
from semie.judges.base import Judge
from semie.judges.controls import NO_CLUSTERING
from semie.judges.partition import partition_all
from semie.judges.registry import judge_kind
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.search.decoders import DECODER_PARTS, answer_rule, vote_judge
from semie.search.run import Batch, Run
from semie.search.vote import cast
from semie.settings import Settings
from semie.trace import AnswerForm, Beam, Cost, Ending, Trace
from semie.trace.records import MAX_ENDINGS, MAX_ROLLOUTS_ENDED
from semie.trace.state import State

_ROWS = 48  # at once, so that a pass stays short and results come early
_FIRST_DRAW = 1000  # past the search's own draws, so that no ending repeats the luck of the run
_TOKENS_A_STEP = 16


class RunningOn(ABC):
    """Brings paths up to a number of endings each: plain samples at the run's temperature, with no search.

    An ending depends only on its path and its number, so stopping and going on changes nothing.
    """

    def __init__(
        self,
        trace: Trace,
        paths: Sequence[Beam],
        endings: tuple[Ending, ...],
        form: AnswerForm,
        engine: Engine,
        judge_for: Callable[[Settings], Judge],
    ) -> None:
        if trace.served and not trace.served.continues:
            raise SemieError(CANNOT_CONTINUE)
        self.endings, self.tokens = endings, 0  # the earlier ones, then the new; and what the new ones cost
        self._trace, self._paths, self._form, self._engine = trace, paths, form, engine
        self._judge = judge_for(answer_judge(trace.settings)) if form.by_meaning else None
        self._under_way: dict[Run, int] = {}
        self._batch = Batch(engine)

    @abstractmethod
    def wanted(self) -> Mapping[int, int]:
        """By a path's place, how many endings it should have."""

    @property
    def finished(self) -> bool:
        return not self._under_way and not self._missing()

    @property
    def progress(self) -> tuple[int, int]:
        """Of how many. It counts the endings that wait for the others of their path."""
        waiting = sum(len(beam.draws) for run in self._under_way for beam in State.replay(run.trace.steps).answers)
        total = sum(self.wanted().values())
        return min(total - sum(self._missing().values()) + waiting, total - (not self.finished)), total

    def finish(self) -> tuple[Ending, ...]:
        while not self.finished:
            self.tick()
        return self.endings

    def tick(self) -> None:
        """One token further. A path's samples are kept only together, or a stop would favour the short ones."""
        if not self._under_way:
            self._begin_round()
        if self._batch:
            self._batch.tick()
        for run in [run for run in self._under_way if run.finished]:
            self.endings += self._endings_of(self._under_way[run], run.trace.final_beams)
            self.tokens += run.trace.cost.generated_tokens
            del self._under_way[run]

    def _missing(self) -> dict[int, int]:
        have = Counter(ending.place for ending in self.endings)
        return {place: runs - have[place] for place, runs in self.wanted().items() if have[place] < runs}

    def _begin_round(self) -> None:
        missing, have = self._missing(), Counter(ending.place for ending in self.endings)
        for place, lacking in missing.items():
            first = _FIRST_DRAW + have[place]
            draws = range(first, first + min(lacking, max(1, _ROWS // len(missing))))
            self._under_way[Run(self._start(place, tuple(draws)), self._engine, NO_CLUSTERING)] = place
        self._batch = Batch(self._engine, self._under_way)

    def _start(self, place: int, draws: tuple[int, ...]) -> Trace:
        """A best-of-n run whose first step wrote the whole path, for these chains to go on from."""
        step, path = self._trace.steps[0], self._paths[place]
        whole = replace(step.candidates[0], token_ids=path.token_ids, text=path.written, opening=path.opening)
        only = replace(whole, draws=draws, promoted=True, finished=path.finished)
        first = replace(step, candidates=(only,), waiting=(), settled=False, cost=Cost())
        chains = replace(self._trace.settings, decoder="best-of-n", rollouts=1, lookahead=_TOKENS_A_STEP, cap=False)
        settings = replace(DECODER_PARTS["best-of-n"].pin(chains), scorer=None)
        return replace(self._trace, steps=(first,), settings=settings, answer_form=AnswerForm())

    def _endings_of(self, place: int, beams: Sequence[Beam]) -> tuple[Ending, ...]:
        ballots = self._ballots([beam.text for beam in beams if beam.finished])
        by_draw = {draw: beam for beam in beams for draw in beam.draws}
        known = len(self._paths[place].text)
        return tuple(
            Ending(place, beam.text[known:], beam.finished, ballots.get(beam.text) if beam.finished else None)
            for _, beam in sorted(by_draw.items())
        )

    def _ballots(self, texts: Sequence[str]) -> dict[str, str | None]:
        earlier = [(ending.ballot, self._paths[ending.place].text + ending.text) for ending in self.endings]
        casting = cast(texts, earlier, self._trace.prompt, self._form, self._judge)
        try:
            casting.send(partition_all([next(casting)])[0])
        except StopIteration as done:
            return dict(zip(texts, done.value[0], strict=True))
        raise AssertionError("A vote asks the judge once.")


class Finishing(RunningOn):
    """For the candidates of one step."""

    def __init__(
        self,
        trace: Trace,
        index: int,
        places: Sequence[int],
        runs: int,
        engine: Engine,
        judge_for: Callable[[Settings], Judge],
    ) -> None:
        check_request(trace, index, places, runs)
        super().__init__(trace, paths_of(trace, index), trace.steps[index].endings, form_of(trace), engine, judge_for)
        self._wanted = dict.fromkeys(places, runs)

    def wanted(self) -> Mapping[int, int]:
        return self._wanted


def check_request(trace: Trace, index: int, places: Sequence[int], runs: int) -> None:
    if not 0 <= index < len(trace.steps):
        raise SemieError(f"This run has no step {index + 1}.")
    if trace.served and not trace.served.continues:
        raise SemieError(CANNOT_CONTINUE)
    step = trace.steps[index]
    if not places or not all(0 <= place < len(step.candidates) for place in places):
        raise SemieError(f"Choose among the {len(step.candidates)} wordings of step {index + 1}.")
    if not 1 <= runs <= MAX_ENDINGS:
        raise SemieError(f"A wording can be run to its end 1 to {MAX_ENDINGS} times, not {runs:,}.")
    if (wanted := len({*places, *(ending.place for ending in step.endings)})) > MAX_ROLLOUTS_ENDED:
        raise SemieError(f"Up to {MAX_ROLLOUTS_ENDED} wordings of a step can be run to their ends, not {wanted}.")


def paths_of(trace: Trace, index: int) -> list[Beam]:
    """From the prompt to each candidate of the step."""
    before = State.replay(trace.steps[:index])
    return [before.parent(candidate.parent).extended(candidate) for candidate in trace.steps[index].candidates]


def form_of(trace: Trace) -> AnswerForm:
    """A run that does not vote records the form `number`, whatever its task."""
    return trace.answer_form if answer_rule(trace.settings).votes else AnswerForm("meaning")


def answer_judge(settings: Settings) -> Settings:
    """Two judges go by wording, and would take 14 for 24 or part two ways to say 14."""
    return WHOLE_ANSWERS if judge_kind(settings.judge).by_wording else vote_judge(settings)
