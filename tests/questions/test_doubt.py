"""Doubt by sentence, with the real models. The inputs and their right values are model-labelled."""

import csv
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

import semie
from semie.engine.catalogue import MULTILINGUAL_NLI_MODEL, NLI_MODEL
from semie.engine.table import TableEngine
from semie.errors import SemieError
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.questions.asking import ASKING, QuestionAsker, with_samples
from semie.questions.doubt import Sentence, answer_doubt, sentences_checked
from semie.questions.one_question import question_of
from semie.questions.support import Finding, claim_reader
from semie.tables.questions import QuestionRow
from semie.trace import Scores
from tests.support import KNOWN_MISS, SMALL_MODEL, finish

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


@pytest.mark.parametrize("invention", INVENTIONS)
def test_a_sentence_that_no_other_sample_has_raises_the_flag(invention):
    result = semie.cluster([f"{BASE} {invention}", BASE, "Go to Membership in your profile to pause it."], PAUSE)
    assert (result.flagged, doubted(result)) == (True, [invention])


def test_what_only_the_other_samples_add_raises_no_flag():
    assert semie.cluster([BASE, *(f"{BASE} {invention}" for invention in INVENTIONS)], PAUSE).flagged is False


def test_a_worked_solution_is_doubted_by_its_marked_answer_and_not_by_its_steps():
    solutions = [
        "Half of 18 is 9. Nine trays of 4 hold 36 buns. The answer is 36.",
        "In all there would be 18 * 4 = 72 buns. We keep one in two. The answer is 36.",
        "Each tray gives 2 buns to keep. So we double eighteen. The answer is 36.",
    ]
    assert semie.cluster(solutions, "18 trays hold 4 buns each, and half are sold. How many are left?").doubt == 0


def test_rewordings_agree_and_courtesies_state_no_fact():
    result = semie.cluster(paragraphs(*NO_RACING, "The insurance excludes racing."), BIKE)
    assert result.flagged is False
    assert [sentence.is_claim for sentence in result.sentences[1:]] == [True, True, True, False]


def test_one_number_in_long_rewordings_is_doubted():
    lengths = ["It lasts 12 months.", "It runs for 24 months.", "Cover lasts 36 months.", "It is valid for 6 months."]
    result = semie.cluster(paragraphs(*lengths, "It ends after 18 months."), BIKE)
    assert doubted(result) == [lengths[0]]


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


@pytest.mark.xfail(strict=True, reason="The model is unsure of two-word steps, and doubts one at 53%.")
def test_plain_headings_raise_no_doubt_and_steps_do_not_contradict_each_other():
    answer = "## Pausing\nDo this:\n1. Open your profile.\n2. Click Membership.\n3. Choose Pause."
    others = [
        "1. Go to your profile.\n2. Click on Membership.\n3. Select Pause.",
        "Open your profile and click Membership. Then choose Pause.",
    ]
    result = semie.cluster([answer, *others], PAUSE)
    assert ([sentence.contradicted for sentence in result.sentences], result.flagged) == ([0] * 5, False)


HIRE = "Kayaks are hired by the hour. Life jackets must be worn. The boathouse closes at 18:30."
TENTS = "| Tent | Price | Deposit |\n|---|---|---|\n| Fjell | $120 | $30 |\n| Dal | $95 | $20 |"
CABIN = json.dumps({"cabin": "Birch", "has_sauna": False, "pets_allowed": True, "beds": 4})
MEETING = "Ines: I will repaint the oars.\nOtto: And I will order the ropes."
BERRIES = "Edible:\n- bilberries\n- cloudberries\n\nPoisonous:\n- yew berries\n- baneberries"


@pytest.mark.parametrize(
    ("source", "question", "sound", "unsound"),
    [
        (HIRE, "", "Please note that you must wear a life jacket.", "Please note that life jackets are optional."),
        (HIRE, "", "## Kayak hire", "## Kayak hire is free on Sundays"),
        (HIRE, "", "Here is what you need to know:", "Since the boathouse never closes, do this:"),
        (HIRE, "", "Thanks for asking, and enjoy the lake!", "Thanks for asking, I have reserved a kayak for you!"),
        (HIRE, "Is there a shop?", "I couldn't find anything about a shop.", "There is a shop by the pier."),
        (HIRE, "Can I go without a life jacket?", "No.", "Yes."),
        pytest.param(
            *(HIRE, "", "The boathouse closes at 6:30 pm.", "The boathouse closes at 8:30 pm."),
            marks=pytest.mark.xfail(strict=True, reason="The model passes a wrong hour on the other clock."),
        ),
        ("Swimmers must not\ncross the buoys.", "", "You may not swim past the buoys.", "You can cross the buoys."),
        (TENTS, "", "The deposit for the Dal is $20.", "The deposit for the Dal is $95."),
        (CABIN, "", "The Birch cabin has no sauna.", "The Birch cabin has a sauna."),
        (MEETING, "", "Otto will order the ropes.", "Ines will order the ropes."),
        (BERRIES, "", "You can eat these:\n- cloudberries", "You can eat these:\n- yew berries"),
        ("To book, run `boats reserve --day`.", "", "```\nboats reserve --day\n```", "```\nboats purge --all\n```"),
        (["Kayaks are red.", "Rafts seat six."], "", "A raft seats six people.[2]", "A raft seats six people.[1]"),
    ],
)
def test_no_form_hides_a_claim_from_its_source(source, question, sound, unsound):
    assert [semie.cluster([text], question, context=source).flagged for text in (sound, unsound)] == [False, True]


def test_a_finding_points_to_its_evidence_and_names_the_words_that_the_source_lacks():
    [sentence] = semie.cluster(["The boathouse closes at midnight."], context=HIRE).sentences
    assert sentence.source.evidence == ("The boathouse closes at 18:30.",)
    assert (sentence.source.starts, sentence.source.lacking) == ((HIRE.index("The boat"),), ("midnight",))


def test_the_users_own_model_and_another_language_are_read_by_a_plain_model(models):
    def model_for(settings, text):
        asked = []
        claim_reader(SimpleNamespace(nli=asked.append), settings, [text])
        return asked

    german = "Die Boote werden stundenweise vermietet, und das Bootshaus schließt um halb sieben am Abend."
    own = replace(WHOLE_ANSWERS, judge_model=NLI_MODEL)
    assert [model_for(WHOLE_ANSWERS, HIRE), model_for(WHOLE_ANSWERS, german)] == [["claims"], [MULTILINGUAL_NLI_MODEL]]
    answer = "Life jackets must be worn. The boathouse never closes."
    checked = sentences_checked(question_of([answer], None, None, HIRE), own, models)
    assert [each.source.stance for each in checked] == ["agrees", "contradicts"]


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


@KNOWN_MISS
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

    def fits(self, pair):
        return True


def test_the_readings_grow_with_sentences_times_samples_and_stop_at_the_limit(models):
    def readings(sentences, samples):
        texts = [" ".join(f"Crate {n} holds {n + at} nails." for n in range(sentences)) for at in range(samples + 1)]
        scorer = Counting()
        counted = SimpleNamespace(nli=lambda name: scorer, embedder=models.embedder)
        sentences_checked(question_of(texts, None, None, None), WHOLE_ANSWERS, counted)
        return scorer.pairs

    # Each sentence is also read once against no text.
    assert [readings(3, 3), readings(6, 3), readings(6, 30)] == [12, 24, 186]
    with pytest.raises(SemieError, match=r"201 sentences.*in parts of 200 sentences, or against at most 9 of them"):
        readings(201, 10)


def test_a_long_answer_is_not_flagged_for_its_length():
    def doubt(*doubts):
        return answer_doubt([Sentence("A claim.", each, source=Finding("agrees", each, ())) for each in doubts])

    assert doubt(*[0.05] * 200) == doubt(*[0.05] * 3) < 0.5
    assert doubt(0.4) < doubt(0.4, 0.4) and doubt(0.6, *[0.01] * 200) > 0.5


def test_the_terminal_does_not_say_that_the_source_agrees_with_a_sentence_that_it_doubts(
    semie_cli, tmp_path, monkeypatch
):
    mild = [Sentence(f"Claim {each}.", each, source=Finding("agrees", each, ())) for each in (0.3, 0.45, 0.4)]
    monkeypatch.setattr("semie.questions.judged.sentences_checked", lambda *_: tuple(mild))
    (file := tmp_path / "samples.jsonl").write_text(json.dumps({"text": BASE, "context": HIRE}))
    first, *_, last = semie_cli("cluster", file, "--judge", "exact")[1].splitlines()
    assert (first.endswith("flagged"), last) == (True, "  Doubt 0.45: Claim 0.45. (the source may not back it)")


def test_json_and_csv_carry_the_flag_and_the_sentences(semie_cli, tmp_path):
    rows = [{"question": PAUSE, "text": text} for text in (f"{BASE} {INVENTIONS[0]}", BASE, BASE)]
    rows += [{"question": "Capital of Peru?", "text": "Lima"}] * 2
    (file := tmp_path / "samples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    words = "cluster", file, "--json", "--csv", tmp_path / "out.csv", "--verdicts", tmp_path / "verdicts.jsonl"
    first, second = json.loads(out := semie_cli(*words)[1])["groups"]
    assert (first["flagged"], first["warnings"]) == (True, [])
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
    [rows] = QuestionAsker([QuestionRow(question, context=source)], engine, with_samples(ASKING, 3))
    assert (result.answer, result.correct, len(result.clusters)) == (rows[0].text, True, 4)
    assert result.support == (result.clusters.count(0) - 1) / 3
