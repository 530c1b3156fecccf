"""The judge for samples in a search: a view picks the texts, and a comparison says whether they mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from semie.answers.sentences import sentences_of
from semie.judges.base import Compared, Comparison, Pair, Sample, Texts
from semie.judges.literal import numbers_conflict, numbers_named
from semie.judges.views import CUT_MARK, parting_sentences, read, without_shared_start
from semie.trace import Verdict


def by_exact_text(pairs: Sequence[Compared]) -> list[Verdict]:
    return [Verdict(pair.first == pair.second, "exact") for pair in pairs]


@dataclass(frozen=True)
class MeaningJudge:
    """Compares the texts that `view` picks from two samples. Equal texts merge without being compared."""

    compare: Comparison
    view: str
    histories: Comparison | None = None  # compares the earlier sentences of two samples that match

    def reading(self, sample: Sample) -> str:
        return read(sample, self.view)

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        readings = {place: self.reading(samples[place]) for place in {place for pair in pairs for place in pair}}
        shown = [
            Compared(*without_shared_start(readings[a], readings[b], self.view), samples[a].question) for a, b in pairs
        ]
        verdicts = []
        for (a, b), pair, verdict in zip(pairs, shown, unless_equal(self.compare, shown), strict=True):
            trimmed = pair.texts != (readings[a], readings[b])
            cut = verdict.cut or trimmed or any(text.startswith(CUT_MARK) for text in pair.texts)
            verdicts.append(replace(verdict, a=a, b=b, cut=cut, texts=pair.texts if trimmed else None))
        return self._with_history(samples, verdicts) if self.view == "history" or self.histories else verdicts

    def _with_history(self, samples: Sequence[Sample], verdicts: list[Verdict]) -> list[Verdict]:
        """Compares the earlier sentences of each matching pair, and splits the pair if that comparison fails."""
        compare = self.histories if self.histories and self.view != "history" else self.compare
        earlier = {
            place: Compared(*sentences, samples[verdict.a].question)
            for place, verdict in enumerate(verdicts)
            if verdict.same and (sentences := earlier_sentences(samples[verdict.a], samples[verdict.b]))
        }
        for (place, pair), history in zip(earlier.items(), unless_equal(compare, [*earlier.values()]), strict=True):
            verdicts[place] = replace(verdicts[place], same=history.same, history=replace(history, texts=pair.texts))
        return verdicts


def earlier_sentences(first: Sample, second: Sample) -> Texts | None:
    """Returns a sentence from each branch, where the two are likeliest to conflict, or None if there is none.

    If the branches have reached different numbers, these are the last sentences with such a number. Otherwise they are
    the sentences in which the branches parted.
    """
    if not histories_conflict(first, second):
        return parting_sentences(first, second)
    ours, theirs = first.prefix + first.text, second.prefix + second.text
    return _last_with_own_number(ours, theirs), _last_with_own_number(theirs, ours)


def histories_conflict(first: Sample, second: Sample) -> bool:
    """Returns whether the samples are on different branches, and each branch names a number that the other lacks."""
    whole = first.prefix + first.text, second.prefix + second.text
    return first.prefix != second.prefix and numbers_conflict(*whole, first.question)


def unless_equal(compare: Comparison, pairs: Sequence[Compared]) -> list[Verdict]:
    """Returns a verdict for each pair. Equal texts merge at once, and only the other pairs go to `compare`."""
    different = [pair for pair in pairs if pair.first != pair.second]
    compared = iter(compare(different) if different else [])
    return [Verdict(True, "equal") if pair.first == pair.second else next(compared) for pair in pairs]


def _last_with_own_number(text: str, other: str) -> str:
    own = numbers_named(text) - numbers_named(other)
    return next((sentence for sentence in reversed(sentences_of(text)) if numbers_named(sentence) & own), text)
