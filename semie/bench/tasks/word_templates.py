"""Seeded arithmetic word problems, easy enough that a small model gets about half of them right."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from semie.bench.tasks.problem import Problem


@dataclass(frozen=True)
class Difficulty:
    """How hard the generated problems are.

    Recorded results identify a problem by its index, so changing these defaults invalidates them.
    """

    mix: tuple[float, float, float] = (0.4, 0.4, 0.2)  # shares of problems with one, two and three operations
    largest_amount: int = 30  # the limit on numbers that are added and subtracted
    largest_factor: int = 9  # the limit on numbers that multiply and divide


DEFAULT_DIFFICULTY = Difficulty()


@dataclass(frozen=True)
class _Template:
    """A story over amounts a, b, c and factors j, k, with the numbers that it shows and its answer.

    Stories are built from the answer outwards, so every intermediate value is a positive whole number.
    """

    story: str
    numbers: Callable[[int, int, int, int, int], tuple[int, ...]]  # (a, b, c, j, k) -> the {} in order, then the answer


_NAMES = ("Ada", "Ben", "Carla", "Dev", "Elena", "Femi", "Grace", "Hugo", "Kira", "Leo", "Maya", "Omar", "Rosa", "Yuki")
_THINGS = ("apples", "beads", "books", "cards", "coins", "cookies", "marbles", "pencils", "shells", "stamps")

_ONE_OPERATION = (
    _Template(
        "{name} has {} {things} and gets {} more. How many {things} does {name} have now?",
        lambda a, b, c, j, k: (a, b, a + b),
    ),
    _Template(
        "{name} has {} {things} and gives {} of them to {friend}. How many {things} does {name} have left?",
        lambda a, b, c, j, k: (a + b, b, a),
    ),
    _Template(
        "There are {} boxes with {} {things} in each box. How many {things} are there in all?",
        lambda a, b, c, j, k: (j, k, j * k),
    ),
    _Template(
        "{} {things} are shared equally among {} children. How many {things} does each child get?",
        lambda a, b, c, j, k: (j * k, j, k),
    ),
    _Template(
        "{name} has {} {things} and {friend} has {}. How many more {things} does {name} have than {friend}?",
        lambda a, b, c, j, k: (a + b, a, b),
    ),
    _Template(
        "{name} cycles at {} miles per hour for {} hours. How many miles does {name} cycle?",
        lambda a, b, c, j, k: (j + 5, k, (j + 5) * k),
    ),
    _Template(
        "A book has {} pages. {name} has read {} of them. How many pages are left to read?",
        lambda a, b, c, j, k: (a + b + c, b, a + c),
    ),
)
_TWO_OPERATIONS = (
    _Template(
        "A bus has {} passengers. At a stop, {} get off and {} get on. How many passengers are on the bus now?",
        lambda a, b, c, j, k: (a + b, b, c, a + c),
    ),
    _Template(
        "{name} buys {} packs of {things} with {} in each pack, and {friend} gives {name} {} more. "
        "How many {things} does {name} have?",
        lambda a, b, c, j, k: (j, k, a, j * k + a),
    ),
    _Template(
        "{name} has ${} and buys {} notebooks that cost ${} each. How many dollars does {name} have left?",
        lambda a, b, c, j, k: (j * k + a, j, k, a),
    ),
    _Template(
        "{name} has {} {things}. {friend} has {} times as many. How many {things} do they have together?",
        lambda a, b, c, j, k: (k, j, k + j * k),
    ),
    _Template(
        "A baker makes {} rolls, sells {} and puts the rest in bags of {}. How many bags does the baker fill?",
        lambda a, b, c, j, k: (j * k + a, a, j, k),
    ),
    _Template(
        "A shop sells {} {things} on Monday, {} on Tuesday and {} on Wednesday. How many does it sell in all?",
        lambda a, b, c, j, k: (a, b, c, a + b + c),
    ),
    _Template(
        "{name} earns ${} an hour and works {} hours on Saturday and {} hours on Sunday. "
        "How many dollars does {name} earn?",
        lambda a, b, c, j, k: (a, j, k, a * (j + k)),
    ),
)
_THREE_OPERATIONS = (
    _Template(
        "{name} buys {} pens at ${} each and {} folders at ${} each. How many dollars does {name} spend?",
        lambda a, b, c, j, k: (j, k, k + 1, a, j * k + (k + 1) * a),
    ),
    _Template(
        "A garden has {} rows of {} plants. {name} adds {} plants and then digs up {}. How many plants are there now?",
        lambda a, b, c, j, k: (j, k, a + b, b, j * k + a),
    ),
    _Template(
        "A tank holds {} liters of water. {name} uses {} liters, adds {} liters and then uses {} more. "
        "How many liters are in the tank now?",
        lambda a, b, c, j, k: (a + b + j, b, c, j, a + c),
    ),
    _Template(
        "{name} has ${} and saves ${} a week for {} weeks, then spends ${}. How many dollars does {name} have now?",
        lambda a, b, c, j, k: (a + b, j, k, b, a + j * k),
    ),
)


def word_problems(
    count: int, seed: int = 0, start: int = 0, difficulty: Difficulty = DEFAULT_DIFFICULTY
) -> list[Problem]:
    """Returns problems `start` to `start + count - 1` of the endless sequence that `seed` determines."""
    return [_problem(index, seed, difficulty) for index in range(start, start + count)]


def _problem(index: int, seed: int, difficulty: Difficulty) -> Problem:
    rng = random.Random(f"{seed}/{index}")
    [templates] = rng.choices([_ONE_OPERATION, _TWO_OPERATIONS, _THREE_OPERATIONS], difficulty.mix)
    template = rng.choice(templates)
    name, friend = rng.sample(_NAMES, 2)
    things = rng.choice(_THINGS)
    amounts = [rng.randint(2, difficulty.largest_amount) for _ in range(3)]
    factors = [rng.randint(2, difficulty.largest_factor) for _ in range(2)]
    *shown, answer = template.numbers(*amounts, *factors)
    question = template.story.format(*shown, name=name, friend=friend, things=things)
    return Problem(id=str(index), prompt=question, answer=str(answer))
