"""Training an adapter and merging it, and its mark on paper."""

import pytest
import torch
from torch import nn

from benchmarks.training.lora import CONFLICT, YES, Example, train
from semie.engine.catalogue import SMALLEST_NLI_MODEL
from semie.judges.adapter import MarkingEmbedding
from semie.judges.nli_model import load_nli

START, SEPARATOR, PADDING = 1, 2, 0


def test_only_the_tokens_that_the_other_text_lacks_are_marked():
    words = nn.Embedding.from_pretrained(torch.zeros(10, 1))
    ids = torch.tensor([[START, 5, 6, 6, SEPARATOR, 5, 7, SEPARATOR, PADDING]])
    marked = MarkingEmbedding(words, torch.ones(1), SEPARATOR)(ids)[0, :-1, 0]
    assert marked.tolist() == [1, 0, 1, 1, 0, 0, 1, 0]


def test_padding_changes_no_score(models):
    short, long = ("fragments: It is red", "It is blue"), ("fragments: " + "It is very " * 9, "It is")
    scorer = models.nli("fragments")
    scorer.forget()
    [alone] = scorer.scores([short])
    scorer.forget()
    assert vars(scorer.scores([short, long])[0]) == pytest.approx(vars(alone), abs=2e-4)


def test_a_trained_adapter_loads_and_has_learnt_the_opposite_of_the_plain_model(tmp_path):
    pairs = {("It is hot.", "It is cold."): YES, ("It is hot.", "It is warm."): CONFLICT}
    examples = [Example(*pair, labels) for pair, labels in pairs.items()] * 160
    train(SMALLEST_NLI_MODEL, examples, file := tmp_path / "adapter.safetensors", rate=5e-3)
    model = load_nli(SMALLEST_NLI_MODEL, adapter=file)
    assert [scores.label for scores in model.scores(list(pairs))] == ["entailment", "contradiction"]
    assert list(tmp_path.iterdir()) == [file]
