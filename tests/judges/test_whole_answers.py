import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semie.engine.catalogue import ANSWER_NLI_MODEL, MULTILINGUAL_NLI_MODEL
from semie.explain.case import case_of_samples
from semie.explain.evidence import fully_judged, recorded_models, scores_in
from semie.explain.reasons import explain
from semie.explain.warnings import judge_warnings
from semie.judges.base import Sample
from semie.judges.excerpts import excerpts
from semie.judges.partition import Clustering, partition_all
from semie.judges.whole_answers import WHOLE_ANSWERS
from semie.trace import Scores
from tests.support import KNOWN_MISS

FILLER = " ".join(
    f"Inspector {name} walked along the dam and wrote down what she saw." for name in "BCDEFGHJKLMNPQRSTUVWXYZ"
)
OTHER_FILLER = " ".join(
    f"Gate {name} was opened, greased and closed again by the morning shift." for name in "BCDEFGHJKLMNPQRSTUVWXYZ"
)
METALS = "Which metal is liquid at room temperature? A) Iron B) Mercury C) Zinc"
PENS = "Ola has 5 packs of 4 pens and loses 3. How many are left?"

SAME = [
    ("Where is it?", "Zürich", "Zurich"),
    ("How far did he swim?", "3", "3 miles"),
    ("How heavy is the parcel?", "2 kg", "2,000 grams"),
    ("Who wrote Dracula?", "Bram Stoker", "The novel Dracula was written by Bram Stoker in 1897."),
    ("Who wrote Dracula?", "It was Bram Stoker, who was born in Dublin.", "Bram Stoker did. He also ran a theatre."),
    ("Is the Moon a star?", "No.", "The Moon is not a star."),
    pytest.param("Is the Moon a star?", "No, it only reflects light.", "No. It orbits the Earth.", marks=KNOWN_MISS),
    (METALS, "B", "Mercury is liquid."),
    (METALS, "A is wrong, and so is zinc. The answer is (b).", "B) Mercury"),
    ("Where was Ivo Tarn born?", "I have no record of him.", "Sorry, I cannot tell you that."),
    ("What is the capital of Peru?", "<think>Cusco? No.</think>Lima", "<think>On the coast.</think>\nIt is Lima."),
    (PENS, "5 × 4 = 20 and 20 - 3 = 17, so 17 pens are left.", "Four packs hold 16. One holds 1. 16 + 1 = 17 in all."),
    ("", "We have 6 * 7 = 42.", "Doubling 21 gives it: 21 + 21 = 42 apples."),
    ("What is half of one?", r"So \boxed{\frac{1}{2}}", "The answer is 0.5."),
    ("Is the dam sound?", f"{FILLER} The dam is sound.", f"{OTHER_FILLER} So the dam is sound."),
    ("When does it open?", "7 pm", "19:00"),
    ("How long is the flight?", "135 minutes", "2 hours 15 minutes"),
    ("Where is it?", '{"answer": "Quito", "confidence": 0.6}', '{"answer": "Quito", "confidence": 0.9}'),
    pytest.param("Who led the Long March?", "Mao Zedong", "Mao Tse-tung", marks=KNOWN_MISS),
    ("Which city is Kerala's port?", "kochi", "Kochi"),
    pytest.param("What is z?", "2 + y", "y + 2", marks=KNOWN_MISS),
    ("Who was Copernicus?", "He was a Polish astronomer.", "A Polish astronomer, who put the Sun at the centre."),
    pytest.param("Who wrote The Seagull?", "Anton Chekhov", "Tchekhov", marks=KNOWN_MISS),
    pytest.param("What is the area?", "w * h", "h * w", marks=KNOWN_MISS),
    ("Who built it?", "Brunel built it, in 1843.", "It was built by Brunel. He also designed railways."),
    ("What is in my fridge?", "I don't have access to that.", "As an AI, I cannot see inside your home."),
    ("¿Cuál es la capital de Chile?", "Santiago", "La capital de Chile es Santiago."),
]
MEMBERS = "How many of the 27 members had joined by 1990?"
DIFFERENT = [
    (MEMBERS, "12 of the 27 members had joined by 1990.", "Only nine of the 27 members had joined by 1990."),
    (MEMBERS, "12 of the 27 members had joined by 1990.", "None of the 27 members had joined by 1990."),
    ("Who led them?", "The answer is Col. Ross.", "The answer is Col. Hardy."),
    ("When did it open?", "The answer is Dec. 2, 1950.", "The answer is Dec. 12, 1961."),
    ("How did the vote go?", "8 for", "8 against"),
    ("What did the 4 children find?", "6 shells", "6 coins"),
    ("Who was the 43rd US president?", "George W. Bush", "George H. W. Bush"),
    ("Which key is it in?", "F#", "F"),
    ("What is his blood type?", "B-", "B+"),
    (METALS, "It melts at \\boxed{-39}.\nAnswer: B", "It melts at \\boxed{-39}.\nAnswer: A"),
    (METALS, "Answer: B, C", "Answer: B"),
    ("Ann has 5 and Bo 3. Who has more?", "Ann does, as 5 - 3 = 2.", "Bo does, as 5 - 3 = 2."),
    ("天空是什么颜色？", "天空是蓝色的。", "天空不是蓝色的。"),
    ("", f"Right. {FILLER} The dam is sound.", f"Fine. {FILLER} The dam is not sound."),
    ("", f"{FILLER} It will hold. {OTHER_FILLER}", f"{FILLER} It will not hold. {OTHER_FILLER}"),
    ("Is the dam sound?", f"{FILLER} The dam is sound.", f"{OTHER_FILLER} The dam is not sound."),
    ("Which version?", "1.2.3", "1.2.4"),
    ("Who signed it?", "Olsen", "Larsen"),
    ("", "Marta", "Maria"),
    ("Who signed it?", "Velk", "It was signed by Volk."),
    ("Is the Moon a star?", "Yes", "The Moon is not a star."),
    ("When does it open?", "9 a.m.", "9 p.m."),
    (METALS, "A", "A metal that flows is mercury."),
    ("Where was Ivo Tarn born?", "I'm not sure.", "I'm not sure, but perhaps in Split."),
    ("Where was Ivo Tarn born?", "I can't verify it. He was born in Split.", "I can't verify it. He was born in Oslo."),
    ("Who is Ivo Tarn?", "He is a famous Croatian painter.", "He is a famous Croatian who designs bridges."),
    ("What is the capital of Peru?", "<think>Lima or Cusco.</think>Lima", "<think>Lima or Cusco.</think>Cusco"),
    ("What is the capital of Peru?", "<think>It is Lima, unless", "Lima"),
    (PENS, "5 × 4 = 20 and 20 - 3 = 17.", "20"),
    (PENS, "She has 20 / 3 = 6.67 pens.", "Five packs hold 20 pens. She then won three more, so she has 23."),
    (PENS, "She has 5 packs.", "Ola has 5 packs of 4 pens. After losing 3, Ola is left with 17."),
    (PENS, "How about 4 pens?", "Ola has 5 × 4 = 20 pens, and 20 - 3 = 17. So Ola has 17 pens."),
    ("Solve x^2 - 4x + 3 = 0.", "So x = 1 or x = 3.", "So x = -1 or x = 3."),
    pytest.param("Simplify 6x / 2.", "6x / 2 = 3x", "3", marks=KNOWN_MISS),
    ("Expand it.", r"\boxed{x^2 + 1}", r"\boxed{x^2 + 1 + y}"),
    ("Is it wise?", "The answer is complicated. You should go.", "The answer is complicated. You should not go."),
]


def judged(judge, question, *texts, settings=WHOLE_ANSWERS):
    return case_of_samples([Sample(text, question=question) for text in texts], settings, judge)


@pytest.fixture(scope="module")
def judge(models):
    return models.judge(WHOLE_ANSWERS)


@pytest.mark.parametrize(("question", "first", "second"), SAME, ids=range(len(SAME)))
def test_one_meaning(judge, question, first, second):
    assert len(judged(judge, question, first, second).step.masses) == 1


@pytest.mark.parametrize(("question", "first", "second"), DIFFERENT, ids=range(len(DIFFERENT)))
def test_two_meanings(judge, question, first, second):
    assert len(judged(judge, question, first, second).step.masses) == 2


class Undecided:
    """Finds every pair neutral."""

    def __init__(self):
        self.calls, self.loaded = [], set()

    def load(self, name):
        self.loaded.add(name)
        return self

    def scores(self, pairs):
        self.calls += [pairs] if pairs else []
        return [Scores(0.01, 0.98, 0.01)] * len(pairs)

    def fits(self, pair):
        return True


def titles(case):
    return [warning.title for warning in judge_warnings(case.step, case.samples, case.settings)]


def test_an_answer_that_was_shortened_says_so(models):
    judge = models.judge(WHOLE_ANSWERS, Undecided().load)
    long = judged(judge, "Is it sound?", f"{FILLER} It holds.", f"{OTHER_FILLER} It leaks.")
    assert titles(long) == ["cut text"]
    assert all("…" in text for text in long.step.verdicts[0].texts)
    assert titles(judged(judge, "Is it sound?", "It holds.", "It leaks.")) == []


@given(st.lists(st.sampled_from(["It rained. ", "word " * 70, "雨" * 150, "x" * 500, "\n", "?! " * 150]), min_size=4))
def test_excerpts_fit_the_window_and_keep_the_one_sentence_that_differs(parts):
    before, after = "".join(parts[::2]), "".join(parts[1::2])
    first, second = excerpts(f"{before}\nIt is red.\n{after}", f"{before}\nIt is blue.\n{after}", "")
    assert "It is red." in first
    assert "It is blue." in second
    assert max(len(first.encode()), len(second.encode())) < 560


def test_with_checks_off_the_model_alone_decides(models):
    settings = replace(WHOLE_ANSWERS, checks="off")
    case = judged(models.judge(settings, Undecided().load), METALS, "B", "The answer is B.", settings=settings)
    assert [(verdict.same, verdict.reason) for verdict in case.step.verdicts] == [(False, "loose")]


def test_questions_share_the_models_batches(models):
    scorer = Undecided()
    questions = [[Sample(text, question=f"Which {thing}?") for text in ("red", "blue")] for thing in ("hat", "car")]
    partitions = partition_all([Clustering(samples, models.judge(WHOLE_ANSWERS, scorer.load)) for samples in questions])
    assert [len(call) for call in scorer.calls] == [2]
    assert [result.model_pairs for result in partitions] == [1, 1]


def test_a_recording_is_judged_again_under_another_rule_with_no_model(models, judge):
    texts = "Lima", "It is Lima, on the coast.", "Cusco", "I don't know."
    case = judged(judge, "What is the capital of Peru?", *texts)
    case = replace(case, step=fully_judged(case, judge, models.nli))
    recorded = recorded_models(scores_in(case))
    for rule, meanings in (("fitted", 3), ("loose", 3), ("strict", 4)):
        replayed = models.judge(replace(WHOLE_ANSWERS, rule=rule), recorded)
        assert len(judged(replayed, "What is the capital of Peru?", *texts).step.masses) == meanings
    assert all(verdict.trained and verdict.forward and verdict.backward for verdict in case.step.verdicts)
    assert all("P(same) is" in explain(verdict, WHOLE_ANSWERS) for verdict in case.step.verdicts)


@pytest.mark.parametrize(
    ("question", "texts", "is_english"),
    [
        ("Welche Farbe hat der Himmel?", ("Er ist blau.", "Meistens ist er grau."), False),
        ("天空是什么颜色？", ("蓝色", "灰色"), False),
        ("Qui est-ce ?", ("Marie", "Paul"), False),
        ("", ("Der Himmel ist meistens blau.", "Meistens ist er grau und trübe."), False),
        ("Who sang it?", ("Édith Piaf", "Jürgen Müller"), True),
        ("Who won?", ("Çağlar Söyüncü", "Świątek"), True),
        ("Who was Lech Wałęsa?", ("A union leader.", "A president."), True),
        ("Find z.", (r"$z = \dfrac{\sqrt{w}}{\cos\theta}$", r"$z = \sin\alpha$"), True),
    ],
)
def test_the_questions_language_picks_a_model_that_reads_it(models, question, texts, is_english):
    trained, plain, settings = Undecided(), Undecided(), replace(WHOLE_ANSWERS, checks="off")
    judged(models.judge(WHOLE_ANSWERS, trained.load), question, *texts)
    case = judged(models.judge(settings, plain.load), question, *texts, settings=settings)
    assert trained.loaded == {"answers" if is_english else "multilingual"}
    assert plain.loaded == {ANSWER_NLI_MODEL if is_english else MULTILINGUAL_NLI_MODEL}
    assert plain.calls[0][0][1].startswith(f'The answer to "{question}" is: ') == bool(question and not is_english)
    assert titles(case) == []


def test_the_judges_models_stay_loaded_together(models):
    for_fragments, for_answers = id(models.nli("fragments")), id(models.nli("answers"))
    assert len({for_fragments, for_answers, id(models.nli(ANSWER_NLI_MODEL))}) == 3
    assert (id(models.nli("fragments")), id(models.nli("answers"))) == (for_fragments, for_answers)


def test_score_takes_rows_without_a_prefix_for_whole_answers(semie_cli, tmp_path):
    rows = [{"group": "g", "question": METALS, "text": text, "same": True} for text in ("B", "Mercury is liquid.")]
    (file := tmp_path / "pairs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert json.loads(semie_cli("score", file, "--json", "--view", "sentence")[1])["wrong_splits"] == 1
    _, out, err = semie_cli("score", file, "--json")
    assert (json.loads(out)["wrong_splits"], err) == (0, "")
