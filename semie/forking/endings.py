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
from semie.search.vote import cast_ballots
from semie.settings import Settings
from semie.trace import AnswerForm, Beam, Cost, Ending, Trace
from semie.trace.records import MAX_ENDINGS, MAX_ROLLOUTS_ENDED
from semie.trace.state import State

_ROWS = 48  # endings sampled at once; a small batch keeps each pass short, so results come early
_FIRST_DRAW = 1000  # above the search's own draw numbers, so that no ending reuses the run's random numbers
_TOKENS_A_STEP = 16


class RunningOn(ABC):
    """Samples endings until each path has as many as `wanted` asks for.

    Endings are plain samples at the run's temperature, with no search. An ending depends only on its path and its
    number, so stopping and resuming changes nothing.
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
        self.endings = endings  # new endings are added after these
        self.tokens = 0  # generated for the new endings
        self._trace, self._paths, self._form, self._engine = trace, paths, form, engine
        self._judge = judge_for(answer_judge(trace.settings)) if form.by_meaning else None
        self._under_way: dict[Run, int] = {}
        self._batch = Batch(engine)

    @abstractmethod
    def wanted(self) -> Mapping[int, int]:
        """Returns how many endings each path should have, keyed by the path's index."""

    @property
    def finished(self) -> bool:
        return not self._under_way and not self._missing()

    @property
    def progress(self) -> tuple[int, int]:
        """Returns (done, total) in endings. Done includes samples that have ended but are not yet stored."""
        waiting = sum(len(beam.draws) for run in self._under_way for beam in State.replay(run.trace.steps).answers)
        total = sum(self.wanted().values())
        return min(total - sum(self._missing().values()) + waiting, total - (not self.finished)), total

    def finish(self) -> tuple[Ending, ...]:
        """Samples until no ending is missing, and returns all the endings."""
        while not self.finished:
            self.tick()
        return self.endings

    def tick(self) -> None:
        """Generates one more token for every sample under way.

        A path's samples are stored only once all of them have ended. Otherwise stopping early would favour short ones.
        """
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
        """Returns a best-of-n run whose first step holds the whole path, so that these draws continue from it."""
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
        """Returns the final answer that each text votes for, using the same ballots as the earlier endings."""
        earlier = [(ending.ballot, self._paths[ending.place].text + ending.text) for ending in self.endings]
        casting = cast_ballots(texts, earlier, self._trace.prompt, self._form, self._judge)
        try:
            casting.send(partition_all([next(casting)])[0])
        except StopIteration as done:
            return dict(zip(texts, done.value[0], strict=True))
        raise AssertionError("A vote asks the judge once.")


class Finishing(RunningOn):
    """Samples `runs` endings for each of the chosen candidates of one step."""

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
    """Raises SemieError unless these candidates of step `index` can each be run to their end `runs` times."""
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
    """Returns the path from the prompt to each candidate of the step."""
    before = State.replay(trace.steps[:index])
    return [before.parent(candidate.parent).extended(candidate) for candidate in trace.steps[index].candidates]


def form_of(trace: Trace) -> AnswerForm:
    """Returns how to compare the run's final answers: by its own form if it votes, and otherwise by meaning.

    A run that does not vote records the form `number` whatever its task, so that form cannot be trusted.
    """
    return trace.answer_form if answer_rule(trace.settings).votes else AnswerForm("meaning")


def answer_judge(settings: Settings) -> Settings:
    """Returns the settings of the judge that groups endings: the vote's judge, unless that compares wording.

    The embedding judge merges 14 with 24, and the exact judge splits "14" from "fourteen", so the default replaces
    them.
    """
    return WHOLE_ANSWERS if judge_kind(settings.judge).by_wording else vote_judge(settings)
