import re

from semie.bench.tasks.word_templates import Difficulty, word_problems

# A phrase of each story, and the sum that a reader would do with its numbers in order.
READINGS = {
    "and gets": lambda a, b: a + b,
    "of them to": lambda a, b: a - b,
    "in each box": lambda a, b: a * b,
    "shared equally": lambda a, b: a / b,
    "How many more": lambda a, b: a - b,
    "cycles": lambda a, b: a * b,
    "left to read": lambda a, b: a - b,
    "A bus": lambda a, b, c: a - b + c,
    "packs of": lambda a, b, c: a * b + c,
    "notebooks": lambda a, b, c: a - b * c,
    "times as many": lambda a, b: a + a * b,
    "A baker": lambda a, b, c: (a - b) / c,
    "on Monday": lambda a, b, c: a + b + c,
    "an hour": lambda a, b, c: a * (b + c),
    "folders": lambda a, b, c, d: a * b + c * d,
    "A garden": lambda a, b, c, d: a * b + c - d,
    "A tank": lambda a, b, c, d: a - b + c - d,
    "a week": lambda a, b, c, d: a + b * c - d,
}


def numbers_in(problem):
    return [int(number) for number in re.findall(r"\d+", problem.prompt)]


def test_every_answer_follows_from_its_story():
    seen = set()
    for problem in word_problems(500):
        [phrase] = [phrase for phrase in READINGS if phrase in problem.prompt]
        assert READINGS[phrase](*numbers_in(problem)) == int(problem.answer) > 0
        seen.add(phrase)
    assert seen == set(READINGS)


def test_a_problem_depends_on_seed_and_index_alone():
    assert word_problems(3, seed=4, start=7) == word_problems(20, seed=4)[7:10]
    assert word_problems(3, seed=4) != word_problems(3, seed=5)
    assert [problem.id for problem in word_problems(2, start=7)] == ["7", "8"]


def test_problems_rarely_repeat():
    assert len({problem.prompt for problem in word_problems(200)}) >= 195


def test_difficulty_sets_the_operations_and_the_numbers():
    easy = word_problems(50, difficulty=Difficulty(mix=(1, 0, 0), largest_amount=3, largest_factor=3))
    assert all(len(numbers_in(problem)) == 2 and max(numbers_in(problem)) <= 9 for problem in easy)
