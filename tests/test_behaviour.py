"""Resumed work compares VERSIONS, so a change to what a part gives must raise its version.

If one of these fails, raise that version in semie/search/behaviour.py, and add its new digest here.
"""

import hashlib
import itertools
import json
import random
from importlib.resources import files

import pytest

from semie.answers.grader import grade
from semie.engine.catalogue import ADAPTERS, ANSWER_NLI_MODEL, EMBEDDING_MODEL, MULTILINGUAL_NLI_MODEL, NLI_MODEL
from semie.explain.case import sample_of
from semie.judges.fitted import KINDS
from semie.models import Models
from semie.search.behaviour import VERSIONS
from semie.settings import DECODERS, RULES, Settings
from semie.tables import TableFile
from semie.tables.samples import load_samples
from semie.trace import AnswerForm, Scores
from tests.bench.harness import numbers_engine
from tests.support import finish, shape

DIGESTS = {
    "decoders": {"1": "d19332f061d0", "2": "a62169facfd8"},
    "grader": {"1": "1ddd0f3c7a26", "2": "2b24cf6e7181"},
    "judges": {"1": "015ae2d91f66", "2": "f16a11b05637", "3": "6fc38057419e"},
}


class ByLot:
    """Scores that follow from the texts alone, so that no model is needed and no device can change them."""

    def scores(self, pairs):
        lots = ([random.Random(repr((pair, label))).random() ** 4 for label in range(3)] for pair in pairs)
        return [Scores(*(round(lot / sum(own), 4) for lot in own)) for own in lots]

    def fits(self, pair):
        return True


def pairs(name):
    rows = load_samples(TableFile(str(files("semie.assets") / name))).rows
    return list(zip(rows[::2], rows[1::2], strict=True))[:150]


def decoders():
    for decoder, seed, cap in itertools.product(DECODERS, range(3), (False, True)):
        settings = {"decoder": decoder, "seed": seed, "cap": cap, "max_tokens": 12, "lookahead": 3}
        trace = finish(numbers_engine(), answer_form=AnswerForm(), **settings)
        yield shape(trace), trace.answer.text


def adapter_digests(*names):
    folder = files("semie.assets") / "judges"
    return [hashlib.sha256((folder / f"{name}.safetensors").read_bytes()).hexdigest() for name in names]


def grader():
    yield adapter_digests("answers", "multilingual")

    def read(*texts):
        return ByLot().scores([texts])[0].entailment ** 0.25

    for first, second in pairs("answer_pairs.jsonl") + pairs("sentence_pairs.jsonl"):
        for gold in (second.text, *second.text.split()[-1:]):
            yield grade(first.text, [gold], first.question, read).right


def judges():
    yield ANSWER_NLI_MODEL, EMBEDDING_MODEL, MULTILINGUAL_NLI_MODEL, NLI_MODEL
    yield adapter_digests(*ADAPTERS)
    for kind, name in zip(KINDS.values(), ("judge", "sentence", "answer"), strict=True):
        for rule in ("fitted", *RULES):
            judge = Models().judge(Settings(rule=rule, **kind), lambda name: ByLot())
            yield [judge.verdicts([*map(sample_of, pair)], [(0, 1)])[0].same for pair in pairs(f"{name}_pairs.jsonl")]


@pytest.mark.parametrize("part", [decoders, grader, judges])
def test_a_version_has_one_behaviour(part):
    digest = hashlib.sha256(json.dumps(list(part())).encode()).hexdigest()[:12]
    assert digest == DIGESTS[part.__name__].get(VERSIONS[part.__name__])
