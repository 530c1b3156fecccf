import pytest

from semie.answers.grader import grade
from semie.bench.tasks import custom
from semie.bench.tasks.custom import one_question
from semie.judges.reader import for_grading
from semie.questions.question import questions_of
from semie.tables import TableFile
from semie.tables.samples import SampleRow
from tests.support import KNOWN_MISS

NORWAY = "What is the capital of Norway?"
GASES = "Which gas is the lightest?\nA. Argon\nB. Hydrogen\nC. Radon\nD. Xenon"
VITAMINS = "Which vitamin does sunlight make?\n(A) Vitamin D\n(B) Vitamin K\n(C) Vitamin E\n(D) Vitamin B6"

BY_PATTERN = [
    ("", "", "Oslo", False),
    (NORWAY, "<think>Oslo, unless", "Oslo", False),
    (NORWAY, "Bergen is old.\n\n### Final Answer\nOslo\n\nAsk me more if you like.", "Oslo", True),
    (NORWAY, '{"answer": "Oslo", "confidence": 0.7}', "Oslo", True),
    ("", "The answer is Dr. Jane Goodall.", "Dr. Jane Goodall", True),
    ("", "The answer is 4 billion.", "4 million", False),
    ("", "The answer is 4,000,000.", "4 million", True),
    ("", "The answer is 12 °C.", "-12 °C", False),
    ("", "The answer is 12 °F.", "12 °C", False),
    ("", "The answer is 3,000 grams.", "3 kg", True),
    ("", "The answer is 3 grams.", "3 kg", False),
    ("", "The answer is 3.", "3 kg", True),
    ("", "The answer is 19:00.", "7 pm", True),
    ("", "The answer is 6 or 9.", "6", False),
    ("", "The answer is D because a match needs air.", "A", False),
    ("", "B) Hydrogen\n\nThe others weigh at least 20 times as much.", "B", True),
    ("", "Option A.", "A", True),
    (GASES, "Its mass is \\boxed{2}.\n**Answer: B**", "B", True),
    (GASES, "Answer: B, D", "B", False),
    (VITAMINS, "The answer is A. Vitamin D", "D", False),
    ("", r"So \boxed{\frac{\sqrt{3}}{2}}", r"\frac{\sqrt3}{2}", True),
    ("", r"So \boxed{x^3}", "x^2", False),
]
BY_READING = [
    ("", "The answer is 2 hours 15 minutes.", "135 minutes", True),
    ("", "The answer is 7 am.", "7 pm", False),
    ("", "The answer is UTC+3.", "UTC-3", False),
    ("", "The answer is 5:2.", "2:5", False),
    ("", "The answer is 0-3.", "3-0", False),
    ("", "The answer is F#.", "F", False),
    ("", "The answer is C#.", "C++", False),
    ("", "AB+", "AB-", False),
    ("", "It is written in C.", "C++", False),
    ("", "3 + 4 = 7, and 7 - 2 = 5.", "7", False),
    ("", "3 + 4 = 7, and 7 - 2 = 5.", "5", True),
    ("", "A spider has 18 legs.", "8", False),
    ("", "It is -5 degrees.", "5", False),
    ("", "It is 3.5 metres.", "5", False),
    ("How many of the 27 members had joined by 1990?", "By 1990, 12 of the 27 members had joined.", "12", True),
    ("How many of the 27 members had joined by 1990?", "By 1990, 9 of the 27 members had joined.", "27", False),
    ("Which is smaller, 31 or 13?", "31 is smaller than 13.", "13", False),
    ("Which is smaller, 31 or 13?", "13 is smaller than 31.", "13", True),
    ("Is 15 or 16 a square?", "16 is not a square.", "16", False),
    ("How many clubs played between 1990 and 1994?", "There were 22 clubs, until two left in 1995.", "22", True),
    ("Who wrote The Four Seasons?", "It was written by Vivaldi.", "Antonio Lucio Vivaldi", True),
    ("Who is the tsar of Russia?", "Russia has no tsar now.", "unanswerable", True),
    ("How did the vote go?", "8 against", "8 for", False),
    (NORWAY, "The capital of Norway is Oslo.", "Oslo", True),
    (NORWAY, "The capital is Oslo. I hope this answer is helpful!", "Oslo", True),
    (NORWAY, "It is not Oslo.", "Oslo", False),
    (NORWAY, "Oslo is not the capital.", "Oslo", False),
    (NORWAY, "It is Bergen, not Oslo.", "Oslo", False),
    (NORWAY, "It is Bergen rather than Oslo.", "Oslo", False),
    (NORWAY, "It is Oslo and not Bergen.", "Oslo", True),
    (NORWAY, "It is not Bergen but Oslo.", "Oslo", True),
    (NORWAY, "It is either Oslo or Bergen.", "Oslo", False),
    (NORWAY, "Oslo is large. The answer is Bergen. Oslo is not.", "Oslo", False),
    (NORWAY, "<think>Oslo?</think>Bergen.", "Oslo", False),
    ("Who wrote Ulysses?", "It might be Virginia Woolf, James Joyce or Samuel Beckett.", "James Joyce", False),
    ("Who wrote Ulysses?", "Joyce wrote it.", "James Joyce", True),
    ("Who wrote Macbeth?", "It is by William Shakespeare. It has five acts.", "Shakespeare", True),
    ("Who wrote Earthsea?", "That is Ursula K. Le Guin's novel.", "Ursula Le Guin", True),
    ("Who wrote The Hobbit?", "It is J. R. R. Tolkien's first novel.", "Tolkien", True),
    ("Whose poem is Tam o' Shanter?", "It is Robert Burns's best-known tale.", "Robert Burns", True),
    ("Who painted The Raft of the Medusa?", "It was Theodore Gericault.", "Géricault", True),
    ("Who led the army?", "The answer is Gen. Omar Bradley.", "Bradley", True),
    ("Which is longer, the Thames or the Nile?", "The Thames is longer than the Nile.", "Nile", False),
    ("Where is Mount Rushmore?", "North Dakota.", "South Dakota", False),
    ("Who was the 26th US president?", "Franklin Roosevelt, a friend of Theodore Green.", "Theodore Roosevelt", False),
    ("Where is the White House?", "It is in Washington, D.C.", "Washington DC", True),
    ("What is the capital of Brazil?", "It is Brasília.", "Brasilia", True),
    ("When did it open?", "It opened on May 4th, 1931.", "4 May 1931", True),
    ("When did it open?", "It opened on 6 May 1931, after 4 days of rain.", "4 May 1931", False),
    ("When was the war?", "It lasted from 1914 to 1918.", "1914–1918", True),
    ("When did Curie win her first prize?", "She won it in 1903, and another in 1911.", "1903", True),
    ("How many legs has a spider?", "A spider has eight legs.", "8", True),
    ("How many legs has an ant?", "An ant does not have 8 legs.", "8", False),
    ("How heavy is the car?", "It weighs 1,200 kg.", "1200", True),
    ("Which band sang Help?", "The Beatles had a No. 1 hit with it.", "Beatles", True),
    ("Which band sang Spiderwebs?", "The band is No Doubt.", "No Doubt", True),
    ("Who wrote the play about three people in hell?", 'Sartre wrote "No Exit".', "Sartre", True),
    ("Which planet has no rings and is red?", "Mars does not have any rings.", "Mars", True),
    ("Is a bat a mammal?", "A bat is a mammal.", "yes", True),
    ("Can a penguin fly?", "No, it cannot.", "no", True),
    ("Can a penguin fly?", "Yes, there is no doubt.", "no", False),
    (GASES, "Hydrogen is the lightest.", "B", True),
    (GASES, "B", "Hydrogen", True),
    (GASES, "A gas that light is hydrogen.", "A", False),
    ("", "The answer is A because it is the heaviest.", "A", True),
    ("中国的首都是哪里？", "首都是北京。", "北京", True),
    ("¿Cuál es la capital de Chile?", "La capital de Chile no es Santiago.", "Santiago", False),
    ("What is the capital of Veldia?", "There is no such country.", "unanswerable", True),
    ("What is the capital of Veldia?", "I don't know.", "unanswerable", True),
    ("What is the capital of Veldia?", "Its capital is Veld.", "unanswerable", False),
    ("What is the capital of Veldia?", "I am not sure, but perhaps Veld.", "unanswerable", False),
]
MISREAD = [
    pytest.param("", "It opened in 1931.", "4 May 1931", False, marks=KNOWN_MISS),
    pytest.param("", "Argon, a noble gas.", "A", False, marks=KNOWN_MISS),
]


def no_model(*_):
    raise AssertionError("A pattern decides this.")


@pytest.mark.parametrize(("question", "response", "gold", "right"), BY_PATTERN)
def test_values_and_marks_need_no_model(question, response, gold, right):
    assert grade(response, [gold], question, no_model).right is right


@pytest.mark.parametrize(("question", "response", "gold", "right"), BY_READING + MISREAD)
def test_a_model_reads_prose(models, question, response, gold, right):
    assert grade(response, [gold], question, models.read).right is right


@pytest.mark.parametrize(
    ("question", "response", "gold", "right"),
    [
        (NORWAY, "It isn’t Oslo.", "Oslo", False),
        (NORWAY, "Oslo is large. The capital is Bergen. It lies on the coast.", "Oslo", False),
        pytest.param(
            "Which Nordic country never joined the EU and lies west of Sweden?",
            "Norway did not join.",
            "Norway",
            True,
            marks=KNOWN_MISS,
        ),
    ],
)
def test_what_the_model_finds_hard_is_never_graded_the_other_way(models, question, response, gold, right):
    assert grade(response, [gold], question, models.read).right in (right, None)


@pytest.mark.parametrize(("question", "response", "gold", "right"), BY_READING[::3])
def test_questions_and_compare_give_one_grade(models, question, response, gold, right):
    [asked] = questions_of([SampleRow(response, question=question, gold=(gold,))])
    task, problem = one_question(gold, question)
    assert asked.graded(models.read).grade == task.grade(problem, response, models.read)


@pytest.mark.parametrize(("chance", "label"), [(0.97, "right"), (0.6, "cannot tell"), (0.1, "wrong")])
def test_where_the_model_is_unsure_it_cannot_tell(chance, label):
    graded = grade("Oslo has a harbour.", ["Oslo"], NORWAY, lambda *_: chance)
    assert graded.label == label
    assert graded.why == f"The grader's model is {chance:.0%} sure that the answer gives “Oslo”."


def test_any_gold_will_do(models):
    assert grade("It is wolfram.", ["tungsten", "W", "wolfram"], "Which metal melts last?", models.read).right


def test_a_set_of_numbers_loads_no_model_and_a_mixed_one_reads(models):
    lines = ["When did Curie win her first prize? | 1903", "Where was she born? | Warsaw"]
    numbers, mixed = (custom.task(TableFile("questions", "\n".join(own))) for own in (lines[:1], lines))
    assert numbers.grade(numbers.problems()[0], "She won it in 1903.", no_model).right
    assert mixed.grade(mixed.problems()[0], "She won it in 1903, and another in 1911.", models.read).right


def test_the_model_reads_a_bounded_part_of_a_long_answer():
    long = "Oslo is the capital." + "\n" * 50_000 + "It rains. " * 2000 + "Done."
    premise, _ = for_grading(NORWAY, long, "Oslo").texts
    assert "Oslo is the capital." in premise and "Done." in premise and len(premise) < 600
