"""Chooses which NLI model reads a pair of texts, and words the pair as that model's premise and hypothesis."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Literal, NamedTuple, Protocol, TypeVar

from semie.answers.marked import options_in
from semie.answers.words import without_accents
from semie.engine.catalogue import ANSWER_NLI_MODEL, MULTILINGUAL_NLI_MODEL, NLI_MODEL
from semie.judges.base import Compared, Texts
from semie.judges.excerpts import excerpt, excerpts, question_end
from semie.judges.languages import is_another_language
from semie.judges.views import CUT_MARK
from semie.trace import Scores

Kind = Literal["fragments", "sentences", "answers"]
Item = TypeVar("Item")
Result = TypeVar("Result")

_SHARED_WORDS = 6
# Matches a word of three letters or more, or a number in the thousands.
# Shorter words are never respelt, since a capital may matter in them, as in a unit.
_WORD = re.compile(r"[^\W\d_]{3,}|\b\d{1,3}(?:,?\d{3})+\b")


class PairModel(Protocol):
    def scores(self, pairs: Sequence[Texts]) -> list[Scores]:
        """Returns the model's scores for each (premise, hypothesis)."""

    def fits(self, pair: Texts) -> bool:
        """Returns whether the pair is short enough for the model to read all of it."""


LoadPairModel = Callable[[str], PairModel]  # takes the name of an NLI model, or of one of our adapters


class ModelInput(NamedTuple):
    model: str
    texts: Texts  # the premise and the hypothesis

    @property
    def backward(self) -> "ModelInput":
        return ModelInput(self.model, self.texts[::-1])


def adapter_for(kind: Kind) -> str:
    """Returns the name of our adapter for this kind of text.

    Fragments get a smaller model, since a search compares very many of them.
    """
    return "fragments" if kind == "fragments" else "answers"


def plain_model_for(kind: Kind) -> str:
    """Returns the name of the default plain NLI model for English text of this kind."""
    return ANSWER_NLI_MODEL if kind == "answers" else NLI_MODEL


def scores_of(inputs: Sequence[ModelInput], load: LoadPairModel) -> list[Scores]:
    """Returns the scores for each input, with one call to each model that the inputs name."""
    return by_model(inputs, lambda each: each.model, lambda name, own: load(name).scores([each.texts for each in own]))


def by_model(
    items: Sequence[Item], model_for: Callable[[Item], str], ask: Callable[[str, list[Item]], Sequence[Result]]
) -> list[Result]:
    """Returns the result for each item, in order. `ask` is called once for each model, with all the items for it."""
    names = list(map(model_for, items))
    results = {
        name: iter(ask(name, [item for item, own in zip(items, names, strict=True) if own == name]))
        for name in dict.fromkeys(names)
    }
    return [next(results[name]) for name in names]


@dataclass(frozen=True)
class Reader:
    """Prepares the models' inputs for one kind of text. A model is loaded when a pair first needs it."""

    load: LoadPairModel
    kind: Kind
    own_model: str | None = None  # a plain NLI model that the user named

    def trained(self, pair: Compared) -> ModelInput:
        """Returns the input for our adapter, whose three labels are same, different and conflicting.

        The adapter reads one direction, with the longer text first, so the order of the pair does not matter.
        """
        if self.kind == "fragments":  # a search compares very many fragments, so keep them short
            question, texts = "", _from_where_they_part(excerpts(*pair))
        else:
            question, texts = question_end(pair.question), excerpts(*pair)
        shorter, longer = sorted(texts, key=lambda text: (len(text), text))
        adapter = "multilingual" if is_another_language(pair.texts, pair.question) else adapter_for(self.kind)
        return ModelInput(adapter, _spelt_alike(f"{question} {self.kind}: {longer}", shorter))

    def plain(self, pair: Compared) -> ModelInput:
        """Returns the input for an NLI model without our adapter, with the first text as the premise."""
        is_foreign = is_another_language(pair.texts, pair.question)
        model = self.own_model or (MULTILINGUAL_NLI_MODEL if is_foreign else plain_model_for(self.kind))
        return ModelInput(model, _after_question(pair, is_foreign) if self.kind == "answers" else pair.texts)


def for_grading(question: str, response: str, gold: str) -> ModelInput:
    """Returns the input that asks our adapter whether a response gives the gold answer. Its first label means yes."""
    adapter = "multilingual" if is_another_language((response, gold), question) else "answers"
    said = excerpt(response, gold, question)
    return ModelInput(
        adapter, _spelt_alike(f"{question_end(question)} response: {said}", f"gold: {question_end(gold)}")
    )


def _from_where_they_part(texts: Texts) -> Texts:
    """Returns both texts with a long shared start cut down to its last few words."""
    shared = commonprefix(texts).split(" ")
    if len(shared) <= _SHARED_WORDS + 2:
        return texts
    start = len(" ".join(shared[:-_SHARED_WORDS]))
    return CUT_MARK + texts[0][start:], CUT_MARK + texts[1][start:]


def _spelt_alike(premise: str, hypothesis: str) -> Texts:
    """Returns the pair with the hypothesis respelt to match the premise, in the words that both have.

    Capitals, accents and commas change a word's tokens, which would make it look like another word to the model.
    """
    words = _WORD.findall(premise)
    spellings = {_normalised(word): word for word in words}

    def respelt(word: re.Match[str]) -> str:
        return word[0] if word[0] in words else spellings.get(_normalised(word[0]), word[0])

    return premise.lstrip(), _WORD.sub(respelt, hypothesis)


def _normalised(word: str) -> str:
    """Returns the word without capitals, accents and commas."""
    return without_accents(word).casefold().replace(",", "")


def _after_question(pair: Compared, is_foreign: bool) -> Texts:
    """Returns each text with the question before it, punctuated as sentences, which a plain model was trained on."""
    question = pair.question
    if options_in(question):  # drop the options, since a premise that lists them entails each one
        question = re.sub(r"(?s)(.*)(?:^|\s)\(?[Aa][).:]\s.*", r"\1", question).strip()
    question = question_end(question)
    if question and is_foreign:
        # The multilingual model takes a bare question for a claim, and then overlooks a "not" in the answer.
        return f'The answer to "{question}" is: {pair.first}', f'The answer to "{question}" is: {pair.second}'
    asked = question[:1].upper() + question[1:] + ("?" if question[-1:].isalnum() else "")
    first, second = (f"{asked} {text}{'.' if text[-1:].isalnum() else ''}".strip() for text in pair.texts)
    return first, second
