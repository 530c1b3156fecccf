"""Checks each claim of an answer against another text, which agrees with it, contradicts it or is silent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from semie.engine.catalogue import EMBEDDING_MODEL, MULTILINGUAL_EMBEDDING_MODEL, MULTILINGUAL_NLI_MODEL
from semie.judges.languages import is_another_language
from semie.judges.reader import PairModel
from semie.judges.registry import judge_kind
from semie.judges.similarity import Embedder
from semie.models import Models
from semie.questions.claims import Claim
from semie.questions.passages import Source
from semie.settings import Settings
from semie.trace import Scores

ADAPTER = "claims"
_SURE = 0.9  # a sentence that an empty text entails with at least this probability is not a claim


@dataclass(frozen=True)
class Finding:
    """What one text says about one claim, with the evidence to show to the user."""

    stance: Literal["agrees", "contradicts", "silent"]
    doubt: float  # the probability that this text does not support the claim
    evidence: tuple[str, ...]  # the text's statements that are most relevant to the claim, as written
    starts: tuple[int, ...] = ()  # the offset of each of those in the text
    lacking: tuple[str, ...] = ()  # the claim's words that the text does not contain
    cited: tuple[int, ...] = ()  # the numbers of the passages that were read, if the claim cites some


@dataclass(frozen=True)
class Reading:
    """The model's scores for one claim against one text, and the statements that it was given."""

    claim: Claim
    source: Source
    cited: Sequence[int]  # the indices of the statements that the claim cites
    places: Sequence[int]  # the indices of the statements that the model read
    scores: Scores

    def finding(self, doubt: float) -> Finding:
        """Returns the stance and the evidence for this reading, given the doubt that was computed from its scores."""
        # Choose the evidence by the claim's own words. Its context was only for finding the passage.
        alone = Claim(self.claim.start, self.claim.end, self.claim.plain)
        places = sorted(self.source.evidence(alone, self.places) or self.places[:1])
        spans = dict.fromkeys((self.source.statements[at].start, self.source.statements[at].end) for at in places)
        is_denied = self.scores.contradiction > self.scores.neutral
        return Finding(
            "agrees" if doubt < 0.5 else "contradicts" if is_denied else "silent",
            round(doubt, 4),
            tuple(self.source.text[start:end] for start, end in spans),
            tuple(start for start, _ in spans),
            tuple(self.source.lacking(self.claim.plain, self.cited)),
            self.claim.cites if self.cited else (),
        )


@dataclass(frozen=True)
class ClaimReader:
    """Checks claims against texts with an NLI model."""

    model: PairModel
    embed: Embedder
    is_trained: bool  # whether the model is our fine-tuned one, rather than an ordinary NLI model

    def read(self, claims: Sequence[Claim], text: str, follow_citations: bool = False) -> list[Reading | None]:
        """Checks each claim against its passage of `text`. Gives None where the two are too long for the model."""
        source = Source(text, self.embed)
        cited = [source.cited(claim) if follow_citations else [] for claim in claims]
        places = [self._places(source, claim, among) for claim, among in zip(claims, cited, strict=True)]
        pairs = [(source.premise(own), self._hypothesis(claim)) for claim, own in zip(claims, places, strict=True)]
        readings = map(Reading, claims, [source] * len(claims), cited, places, self.model.scores(pairs))
        return [reading if self.model.fits(pair) else None for reading, pair in zip(readings, pairs, strict=True)]

    def are_claims(self, claims: Sequence[Claim]) -> list[bool]:
        """Returns whether each sentence asserts anything, which affects how it is shown but not its doubt.

        One that even an empty text entails, such as a greeting, does not. Only our trained model can tell.
        """
        if not self.is_trained:
            return [True] * len(claims)
        return [each.entailment < _SURE for each in self.model.scores([("", claim.hypothesis) for claim in claims])]

    def _places(self, source: Source, claim: Claim, among: Sequence[int]) -> list[int]:
        """Returns the indices of the statements to give to the model.

        An ordinary NLI model was trained on single sentences and does badly on passages, so it gets only the evidence.
        """
        passage = source.passage(claim, among)
        return passage if self.is_trained else source.evidence(claim, passage) or passage

    def _hypothesis(self, claim: Claim) -> str:
        return claim.hypothesis if self.is_trained else claim.plain_hypothesis


def claim_reader(models: Models, settings: Settings, texts: Sequence[str], question: str = "") -> ClaimReader:
    """Picks the NLI model for these texts: the user's own, or ours for English, or else the multilingual one."""
    is_english = not any(is_another_language([text], question) for text in texts)
    own = settings.judge_model if judge_kind(settings.judge).model == "nli" else None
    name = own or (ADAPTER if is_english else MULTILINGUAL_NLI_MODEL)
    embedder = EMBEDDING_MODEL if is_english else MULTILINGUAL_EMBEDDING_MODEL
    # The embedder is loaded only once a passage has to be found by meaning.
    return ClaimReader(models.nli(name), lambda some: models.embedder(embedder)(some), name == ADAPTER)
