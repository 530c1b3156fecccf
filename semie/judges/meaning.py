"""A judge that reads: a view picks the texts, and a comparison says whether they mean the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from semie.judges.base import Pair, Sample
from semie.judges.literal import numbers_conflict
from semie.judges.views import CUT_MARK, parting_sentences, read, without_shared_start
from semie.trace import Verdict

Texts = tuple[str, str]
Comparison = Callable[[Sequence[Texts]], list[Verdict]]


def by_exact_text(pairs: Sequence[Texts]) -> list[Verdict]:
    return [Verdict(first == second, "exact") for first, second in pairs]


@dataclass(frozen=True)
class MeaningJudge:
    compare: Comparison
    view: str
    histories: Comparison | None = None  # of the sentences where the parents of two matching samples parted

    def reading(self, sample: Sample) -> str:
        return read(sample, self.view)

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        readings = {place: self.reading(samples[place]) for place in {place for pair in pairs for place in pair}}
        shown = [without_shared_start(readings[a], readings[b], self.view) for a, b in pairs]
        verdicts = []
        for (a, b), texts, verdict in zip(pairs, shown, _unless_equal(self.compare, shown), strict=True):
            trimmed = texts != (readings[a], readings[b])
            cut = verdict.cut or trimmed or any(text.startswith(CUT_MARK) for text in texts)
            verdicts.append(replace(verdict, a=a, b=b, cut=cut, texts=verdict.texts or (texts if trimmed else None)))
        return self._with_history(samples, verdicts) if self.view == "history" or self.histories else verdicts

    def _with_history(self, samples: Sequence[Sample], verdicts: list[Verdict]) -> list[Verdict]:
        for place, verdict in enumerate(verdicts):
            if self.histories and verdict.same and histories_conflict(samples[verdict.a], samples[verdict.b]):
                verdicts[place] = replace(verdict, same=False, reason="histories", pushes=None)
        compare = self.histories if self.histories and self.view != "history" else self.compare
        parted = {
            place: sentences
            for place, verdict in enumerate(verdicts)
            if verdict.same and (sentences := parting_sentences(samples[verdict.a], samples[verdict.b]))
        }
        for (place, sentences), earlier in zip(parted.items(), _unless_equal(compare, [*parted.values()]), strict=True):
            earlier = replace(earlier, texts=earlier.texts or sentences)
            verdicts[place] = replace(verdicts[place], same=earlier.same, history=earlier)
        return verdicts


def histories_conflict(first: Sample, second: Sample) -> bool:
    """Whether two branches have reached different numbers."""
    whole = first.prefix + first.text, second.prefix + second.text
    return first.prefix != second.prefix and numbers_conflict(*whole, first.question)


def _unless_equal(compare: Comparison, pairs: Sequence[Texts]) -> list[Verdict]:
    different = [pair for pair in pairs if pair[0] != pair[1]]
    compared = iter(compare(different) if different else [])
    return [Verdict(True, "equal") if first == second else next(compared) for first, second in pairs]
