"""A model with seven answers to one question, and a judge that knows what each of them means."""

import math
from collections.abc import Mapping, Sequence

from semie.engine.table import TableEngine
from semie.equations import cluster_masses
from semie.judges.base import Pair, Sample
from semie.judges.controls import NO_CLUSTERING
from semie.search.run import Run, new_trace
from semie.settings import Settings
from semie.trace import Verdict

QUESTION = "What is the capital of Australia?"
CITIES = ("Canberra", "Sydney", "Melbourne", "Perth")
# The likeliest sentence names Sydney, but the likeliest meaning is Canberra. Sentences that start alike are adjacent.
SENTENCES = {
    "It is surely Sydney": 0.34,
    "It is surely Canberra": 0.15,
    "It must be Canberra": 0.14,
    "It must be Melbourne": 0.08,
    "Canberra is the capital": 0.13,
    "Perth is the capital": 0.10,
    "Melbourne is the capital": 0.06,
}
WORDS = 4  # in every sentence; a word is a token
LENGTH = WORDS + 1  # tokens in a sentence, including end-of-text


def meaning(text: str) -> str | None:
    """Returns the city that a text names, or None if it has named none yet."""
    return next((city for city in CITIES if city in text), None)


def meaning_masses(sentences: Mapping[str, float]) -> dict[str | None, float]:
    """Returns each meaning's exact share of these sentences' weight."""
    return cluster_masses([meaning(text) for text in sentences], [math.log(weight) for weight in sentences.values()])


class TrueMeanings:
    """A judge that is never wrong. Texts that have named no city yet count as one meaning."""

    def reading(self, sample: Sample) -> str:
        return sample.prefix + sample.text

    def verdicts(self, samples: Sequence[Sample], pairs: Sequence[Pair]) -> list[Verdict]:
        meanings = [meaning(self.reading(sample)) for sample in samples]
        return [Verdict(meanings[a] == meanings[b], "function", a, b) for a, b in pairs]


def toy_run(settings: Settings, sentences: Mapping[str, float] = SENTENCES) -> Run:
    """Returns a run of the real search on the toy model. Any judge except `none` is replaced by `TrueMeanings`."""
    engine = TableEngine.from_texts(
        {tuple(f" {word}" for word in text.split()): weight for text, weight in sentences.items()}
    )
    trace = new_trace(engine, QUESTION, settings)
    return Run(trace, engine, NO_CLUSTERING if trace.settings.judge == "none" else TrueMeanings())
