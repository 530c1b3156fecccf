"""Doubt by sentence, with the real models. The inputs and their right values are model-labelled."""

import csv
import itertools
import json

import pytest

import semie
from semie.engine.table import TableEngine
from semie.errors import SemieError
from semie.judges.support import Finding
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.questions.asking import ASKING, Asking, with_samples
from semie.questions.doubt import Sentence, answer_doubt, sentences_checked
from semie.questions.one_question import question_of
from semie.tables.questions import QuestionRow
from semie.trace import Scores
from tests.support import SMALL_MODEL, finish

PAUSE = "How do I pause my subscription?"
BASE = "You can pause it under Membership in your profile."
INVENTIONS = [
    "We will also post you a free tablet.",
    "Your saved recipes are erased at once.",
    "A doctor's note is required.",
    "Pausing costs a fee of twelve euros.",
]
BIKE = "Is my Velora T3 bike insured?"
WORDINGS = [
    "Thanks for writing to Velora, and sorry about your bike. The T3 comes with insurance against theft. {} "
    "To report a loss, open the Velora app and tap Claims. Let me know if anything is unclear.",
    "I'm sorry to hear that. Theft of the T3 is covered by the insurance that comes with it. {} "
    "You report a loss under Claims in the Velora app. I hope this helps!",
    "Nice to hear from you. Your bike is insured against theft. Losses are reported in the app, under Claims. {}",
    "The T3 is sold with theft insurance. To report a loss, tap Claims in the Velora app. {} Take care!",
    "Thank you for your question. The T3 has insurance that pays if it is stolen. {} "
    "Use the Claims button in the Velora app to report a loss.",
]
NO_RACING = [
    "Racing is not covered.",
    "It does not cover racing.",
    "Racing is excluded.",
    "There is no cover for racing.",
]


@pytest.fixture(autouse=True)
def shared_models(models, monkeypatch):
    monkeypatch.setattr("semie.api._models", models)


def paragraphs(*sentences):
    return [wording.format(sentence) for wording, sentence in zip(WORDINGS, sentences, strict=True)]


def doubted(result):
    return [sentence.text for sentence in result.sentences if (sentence.doubt or 0) >= 0.5]


@pytest.mark.parametrize(
    ("question", "first", "second", "named"),
    [
        (PAUSE, f"{BASE} {INVENTIONS[0]}", BASE, INVENTIONS[0]),
        ("Is the T3 foldable, and what does it weigh?", "I don't know the weight. The T3 is foldable.",
         "I don't know the weight. The T3 is not foldable.", "The T3 is foldable."),
        ("What do four tickets cost?", "4 x 11 = 44 euros. Booking fees are included.",
         "4 x 11 = 44 euros. Booking fees are not included.", "Booking fees are included."),
    ],
)  # fmt: skip
def test_one_sentence_makes_two_meanings_and_is_named(question, first, second, named):
    result = semie.cluster([first, second], question)
    assert (result.clusters, result.support, result.flagged, doubted(result)) == ([0, 1], 0, True, [named])


def test_different_inventions_are_different_meanings_in_any_order():
    texts = [BASE, *(f"{BASE} {invention}" for invention in INVENTIONS)]
    for order in itertools.islice(itertools.permutations(texts), 0, None, 29):
        assert len(semie.cluster(order, PAUSE).meanings) == 5
    assert not semie.cluster(texts, PAUSE).flagged  # every other sample says all that this answer does


def test_rewordings_merge_and_courtesies_claim_nothing():
    result = semie.cluster(paragraphs(*NO_RACING, "The insurance excludes racing."), BIKE)
    assert (result.semantic_entropy, result.support, result.flagged) == (0, 1, False)
    assert [sentence.doubt is None for sentence in result.sentences] == [True, False, False, False, True]


def test_one_number_in_long_rewordings_parts_them():
    lengths = ["It lasts 12 months.", "It runs for 24 months.", "Cover lasts 36 months.", "It is valid for 6 months."]
    result = semie.cluster(paragraphs(*lengths, "It ends after 18 months."), BIKE)
    assert (len(result.meanings), doubted(result)) == (5, [lengths[0]])


def test_an_answer_that_most_samples_contradict_is_flagged_at_that_sentence():
    texts = paragraphs(
        NO_RACING[0], "It also covers racing.", NO_RACING[2], "Racing is covered too.", "The insurance includes racing."
    )
    result = semie.cluster(texts, BIKE)
    assert (result.flagged, doubted(result)) == (True, [NO_RACING[0]])
    assert [found.stance for found in result.sentences[2].samples] == [
        "contradicts",
        "agrees",
        "contradicts",
        "contradicts",
    ]
    assert "It also covers racing." in result.sentences[2].samples[0].evidence


def test_headings_claim_nothing_and_steps_do_not_contradict_each_other():
    answer = "## Pausing\nDo this:\n1. Open your profile.\n2. Click Membership.\n3. Choose Pause."
    others = [
        "1. Go to your profile.\n2. Click on Membership.\n3. Select Pause.",
        "Open your profile. Then choose Pause.",
    ]
    result = semie.cluster([answer, *others], PAUSE)
    assert [sentence.doubt is None for sentence in result.sentences] == [True, True, False, False, False]
    assert [sentence.contradicted for sentence in result.sentences] == [0] * 5
    assert not result.flagged


def test_a_pronoun_is_read_with_what_it_refers_to():
    plans = "The Basic plan costs $5. It includes {} support. The Pro plan costs $20. It includes {} support."
    result = semie.cluster([plans.format("email", "phone")], context=plans.format("phone", "email"))
    assert doubted(result) == ["It includes email support.", "It includes phone support."]
    assert not semie.cluster([plans.format("email", "phone")], context=plans.format("email", "phone")).flagged


def test_a_source_is_read_to_its_end_and_needs_no_samples():
    filler = " ".join(f"Depot {number} sorts parcels for the {number}th district." for number in range(4, 400))
    source = [filler, "The T3 has a range of 80 km."]
    result = semie.cluster(["The T3 has a range of 80 km. It comes with a free helmet."], context=source)
    assert (result.support, result.flagged, doubted(result)) == (None, True, ["It comes with a free helmet."])
    assert [
        semie.cluster([text], "What is the range of the T3?", context=source).flagged for text in ("80 km", "60 km")
    ] == [False, True]


def test_three_lists_of_tips_do_not_vote_together(models):
    lists = [
        "Here are three tips for sleep:\n1. Keep a fixed bedtime.\n2. Avoid coffee.\n3. Darken the room.",
        "Here are three tips for sleep:\n1. Keep a fixed bedtime.\n2. Take a warm bath.\n3. Read a book.",
        "Here are three tips for sleep:\n1. Keep a fixed bedtime.\n2. Exercise daily.\n3. Put your phone away.",
    ]
    engine = TableEngine.from_texts({(text,): 1 / 3 for text in lists})
    trace = finish(
        engine, models.judge(WHOLE_ANSWERS), "Give three tips for sleep.", decoder="self-consistency", budget=12
    )
    assert len({beam.ballot for beam in trace.final_beams}) == len(trace.final_beams) == 3


class Counting:
    pairs = 0

    def scores(self, pairs):
        self.pairs += len(pairs)
        return [Scores(0.01, 0.98, 0.01)] * len(pairs)


def test_the_readings_grow_with_sentences_times_samples_and_stop_at_the_limit(models):
    def readings(sentences, samples):
        texts = [" ".join(f"Crate {n} holds {n + at} nails." for n in range(sentences)) for at in range(samples + 1)]
        reader = type(models.claim_reader(WHOLE_ANSWERS))(scorer := Counting(), models.embedder)
        sentences_checked(question_of(texts, None, None, None), WHOLE_ANSWERS, reader)
        return scorer.pairs

    assert [readings(3, 2), readings(6, 2), readings(6, 8)] == [6, 12, 48]
    with pytest.raises(SemieError, match=r"201 sentences.*limits are 2,000"):
        readings(201, 10)


@pytest.mark.parametrize(
    ("support", "doubt", "stances", "has_source", "expected"),
    [
        (0.5, None, [], False, 0.5),  # three against two
        (0.0, 0.1, ["agrees"] * 4, False, 0.1),  # the others only add things
        (1.0, 0.9, ["silent"] * 4, False, 0.0),  # another way to the same result
        (1.0, 0.75, ["contradicts"] * 3 + ["agrees"], False, 0.75),
        (1.0, 0.8, ["agrees"] * 4, True, 0.8),  # all repeat what the source lacks
    ],
)
def test_an_answers_doubt(support, doubt, stances, has_source, expected):
    sentence = Sentence("A claim.", doubt, tuple(Finding(stance, 0, ()) for stance in stances))
    assert answer_doubt(support, [sentence], has_source) == expected


def test_json_and_csv_carry_the_flag_and_the_sentences(semie_cli, tmp_path):
    rows = [{"question": PAUSE, "text": text} for text in (f"{BASE} {INVENTIONS[0]}", BASE, BASE)]
    rows += [{"question": "Capital of Peru?", "text": "Lima"}] * 2
    (file := tmp_path / "samples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    words = "cluster", file, "--json", "--csv", tmp_path / "out.csv", "--verdicts", tmp_path / "verdicts.jsonl"
    first, second = json.loads(out := semie_cli(*words)[1])["groups"]
    assert (first["support"], first["flagged"], first["warnings"]) == (0, True, [])
    assert [(each["text"], each["doubt"] > 0.5) for each in first["sentences"]] == [
        (BASE, False),
        (INVENTIONS[0], True),
    ]
    assert (second["support"], second["flagged"], "sentences" in second) == (1, False, False)
    saved, _ = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert json.loads(saved["sentences"]) == first["sentences"]
    assert semie_cli(*words)[1] == out


def test_the_model_and_the_check_both_read_a_context(semie_cli, tmp_path, engine):
    (file := tmp_path / "questions.csv").write_text(
        "question,context\nWhere do returns go?,Returns go to the depot in Narvik.\n"
    )
    samples = tmp_path / "samples.jsonl"
    assert semie_cli("ask", file, "--out", samples, "--model", SMALL_MODEL, "--samples", 0)[0] == 0
    [group] = json.loads(semie_cli("cluster", samples, "--json")[1])["groups"]
    assert "Narvik" in group["answer"]
    assert (group["support"], len(group["sentences"])) == (None, 1)
    file.write_text("question,context\nWhere do returns go?,Returns go to Bergen.\n")
    assert "changed or removed" in semie_cli("ask", file, "--out", samples, "--model", SMALL_MODEL, "--samples", 0)[2]


def test_ask_from_python_gives_the_greedy_answer_and_its_support(plain, engine):
    question, source = "Where do returns go?", "Returns go to the depot in Narvik."
    result = semie.ask(*plain, question, context=source, gold="Narvik", samples=3)
    [rows] = Asking([QuestionRow(question, context=source)], engine, with_samples(ASKING, 3))
    assert (result.answer, result.correct, len(result.clusters)) == (rows[0].text, True, 4)
    assert result.support == (result.clusters.count(0) - 1) / 3
