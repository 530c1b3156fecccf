"""A cheap guess at which whole answers may mean the same, so that the judge is asked about only those."""

import math
from collections import Counter
from collections.abc import Sequence

from semie.answers.words import stem, without_accents, words_of
from semie.judges.base import Sample
from semie.judges.views import read
from semie.judges.whole_answers import marked_part


class WordLikeness:
    """Called with two samples' indices, returns the cosine between their words, with rarer words weighing more."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        # Use only the result of a worked solution, as the judge does. The words of the working would outweigh it.
        texts = (marked_part(read(sample, "answer"), sample.question) for sample in samples)
        # A dict keeps the words in order, unlike a set, so that sums and ties come out the same in every process.
        words = [dict.fromkeys(map(stem, words_of(without_accents(text)))) for text in texts]
        holders = Counter(word for own in words for word in own)
        # 1/n falls faster than the usual logarithm, under which a shared phrasing would outweigh the one name in it.
        weights = [{word: 1 / holders[word] for word in own} for own in words]
        lengths = [math.hypot(*own.values()) for own in weights]
        self._vectors = [
            {word: weight / length for word, weight in own.items()}
            for own, length in zip(weights, lengths, strict=True)
        ]

    def __call__(self, first: int, second: int) -> float:
        other = self._vectors[second]
        return sum(weight * other.get(word, 0) for word, weight in self._vectors[first].items())
