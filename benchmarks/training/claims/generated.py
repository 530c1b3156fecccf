"""Generates labelled answers of the kinds that the public data lacks. Each function makes one case of its kind."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.training.claims.records import Records
from benchmarks.training.claims.values import CITIES, value_of
from benchmarks.training.lora import CONFLICT, NO, OTHER, YES

_FILE = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
ROWS = {name: [line.split("|") for line in text.splitlines()] for name, text in _FILE.items()}
PHRASES = {name: [phrase for row in rows for phrase in row] for name, rows in ROWS.items()}
_PEOPLE = "Maya Tom Aisha Ben Carla Ravi Elena Kofi Sara Luis Nina Omar".split()


class Case(NamedTuple):
    """A generated source, question and answer, with the NLI labels that are right for it."""

    source: str
    question: str
    answer: str  # the labels are those of its last claim
    labels: tuple[str, ...]


def framed(sentence: str, draw: Random, share: float = 0.3) -> str:
    """Returns the sentence, wrapped with probability `share` in a courtesy, a heading, a question or a lead-in.

    The wrapping changes no label.
    """
    if draw.random() > share:
        return sentence
    bare = sentence.rstrip(".")
    return draw.choice(PHRASES["frames"]).format(C=bare, c=bare[0].lower() + bare[1:])


def record_fact(draw: Random) -> Case:
    """Generates a claim about a value in a table, JSON, sections or prose.

    The value is the right one, or one from another row or column.
    """
    records = Records(draw, draw.choice([1, 2, 2, 2, 3, 3]))
    source = draw.choice([records.as_table, records.as_json, records.as_sections, records.as_prose])()
    row, is_true = draw.randrange(len(records.names)), draw.random() < 0.5
    name, (column, other) = records.names[row], draw.sample(records.columns, 2)
    labels: tuple[str, ...] = YES if is_true else CONFLICT
    value = records.true_value(column, row) if is_true else records.false_value(column, row)
    if not is_true and draw.random() < 0.12:
        column, labels = records.absent, OTHER
        value = records.true_value(column, row)
    question, sentence = column.question.format(e=name), records.sentence(column, name, value)
    cell = value if isinstance(value, str) else ("No", "Yes")[value]
    # What comes before may be false, and must not count against this claim.
    before = records.sentence(other, name, draw.choice([records.true_value, records.false_value])(other, row))
    sound = records.sentence(other, name, records.true_value(other, row))
    also = records.sentence(column, records.pronoun, value)
    answers = {
        framed(sentence, draw): 8,
        f"{cell}.": 2 if column.kind else 5,
        f"{before} {also}": 3,
        f"{before} {framed(sentence, draw)} ": 1,
        f"{sound[:-1]}, and {also[0].lower()}{also[1:]}": 1,
        f"{sentence[:-1]} and {sound[0].lower()}{sound[1:]}": 1,
        f"{draw.choice(['## {}', '{}:', '**{}**']).format(name.removeprefix('the '))}\n- {column.name}: {cell}": 2,
        f"| {records.title} | {column.name} |\n|---|---|\n| {name.removeprefix('the ')} | {cell} |": 1,
    }
    answer = draw.choices(list(answers), list(answers.values()))[0]
    return Case(source, question if answer == f"{cell}." or draw.random() < 0.6 else "", answer, labels)


def statement(draw: Random) -> Case:
    """Generates a claim that rewords or reverses one of the source's statements, or answers yes or no about it."""
    rows = draw.sample(ROWS["statements"], draw.randint(1, 4))
    text, same, opposite, open_point, yes, no = draw.choice(rows)
    source = draw.choice([" ", "\n", "\n\n"]).join(row[0] for row in rows)
    if draw.random() < 0.4:
        asks_yes, says_yes = draw.random() < 0.5, draw.random() < 0.5
        reply = draw.choice(
            ["Yes.", "Yes", "Yes!", "Yes, indeed."] if says_yes else ["No.", "No", "No, sorry.", "Nope."]
        )
        if draw.random() < 0.25:
            said = same if asks_yes == says_yes else opposite
            reply = f"{'Yes' if says_yes else 'No'}, {said[0].lower()}{said[1:]}"
        if draw.random() < 0.1:
            return Case(_unrelated(draw, text), yes if asks_yes else no, reply, OTHER)
        return Case(source, yes if asks_yes else no, reply, YES if asks_yes == says_yes else CONFLICT)
    choices = [
        (same, YES),
        (same, YES),
        (text.split(". ")[0], YES),
        (opposite, CONFLICT),
        (opposite, CONFLICT),
        (open_point, OTHER),
    ]
    sentence, labels = draw.choice(choices)
    before = draw.choice(
        ["", "", "", f"{draw.choice([opposite, open_point, same])} ", f"{_phrase('courtesies', draw)}\n"]
    )
    return Case(source, draw.choice([yes, no, ""]), before + framed(sentence, draw, 0.6), labels)


def listed(draw: Random) -> Case:
    """Generates a claim that puts an item under the right heading of a list, or under the opposite one."""
    *headings, first, second, pool = draw.choice(ROWS["lists"])
    absent, *items = draw.sample(pool.split(","), draw.randint(4, 6))
    sides, sentences = [items[: len(items) // 2], items[len(items) // 2 :]], [first, second]

    def as_list(side: int, own: list[str], heading: str, mark: str) -> str:
        return "\n".join([heading.format(headings[side]), *(f"{mark} {item.capitalize()}" for item in own)])

    def style() -> tuple[str, str]:
        return draw.choice(["{}:", "## {}", "**{}:**", "{}"]), draw.choice(["-", "*", "1."])

    own_style = style()
    forms: list[Callable[[int], str]] = [
        lambda side: as_list(side, sides[side], *own_style),
        lambda side: as_list(side, sides[side], *own_style),
        lambda side: f"{headings[side]}: {', '.join(sides[side])}.",
        lambda side: sentences[side].format(" or ".join(sides[side]) if side else " and ".join(sides[side])) + ".",
    ]
    source = "\n\n".join(map(draw.choice(forms), draw.sample([0, 1], 2)))
    side = draw.randrange(2)
    item, labels = draw.choices(
        [(draw.choice(sides[side]), YES), (draw.choice(sides[1 - side]), CONFLICT), (absent, OTHER)], [5, 4, 1]
    )[0]
    if draw.random() < 0.1:
        return Case(source, "", style()[0].format(headings[side]), YES)
    lead_in = f"{sentences[side].format('the following')}:\n- {item}"
    answers = [
        as_list(side, [item], *style()),
        as_list(side, [item], *style()),
        lead_in,
        framed(sentences[side].format(item) + ".", draw),
    ]
    return Case(source, "", draw.choice(answers), labels)


def transcript(draw: Random) -> Case:
    """Generates a conversation, and a claim about who said or promised what."""
    speakers = draw.choice(
        [draw.sample(_PEOPLE, 3), draw.sample(_PEOPLE, 2), ["Agent", "Customer"], ["Doctor", "Patient"]]
    )
    tasks = (
        "send the report,book the room,call the supplier,check the figures,update the form,pay the bill,write the notes"
    )
    deeds = draw.sample(tasks.split(","), len(speakers))
    days, cities = [value_of("weekday", draw)[0] for _ in speakers], draw.sample(CITIES, len(speakers))
    forms = [
        ("I'll {deed} by {day}.", "{who} will {deed} by {day}."),
        ("I can {deed}.", "{who} offered to {deed}."),
        ("I can't {deed} this week.", "{who} is unable to {deed} this week."),
        ("I think we should {deed}.", "{who} suggested that they {deed}."),
        ("I am calling from {city}.", "{who} is in {city}."),
        ("I moved to {city} last year.", "{who} said they had moved to {city}."),
        ("I forgot to {deed}.", "{who} did not {deed}."),
    ]
    chosen = [draw.choice(forms) for _ in speakers]
    parts = [{"deed": deed, "day": day, "city": city} for deed, day, city in zip(deeds, days, cities, strict=True)]
    fillers = ["", "", "Right. ", "Okay, thanks. ", "Hi all. ", "One more thing. "]
    lines = (
        f"{who}: {draw.choice(fillers)}{form[0].format(**own)}"
        for who, form, own in zip(speakers, chosen, parts, strict=True)
    )
    at, is_true = draw.randrange(len(speakers)), draw.random() < 0.5
    who = speakers[at if is_true else at - 1]
    sentence = chosen[at][1].format(who=who if who in _PEOPLE else f"The {who.lower()}", **parts[at])
    return Case("\n".join(lines), "", framed(sentence, draw, 0.15), YES if is_true else NO)


def arithmetic(draw: Random) -> Case:
    """Generates a claim about a sum, a difference, a product or a comparison of the source's numbers."""
    scale = draw.choice([1, 1, 5, 10, 10, 100])
    low, high = sorted(scale * each for each in draw.sample(range(1, 11), 2))
    times, (one, two) = (
        draw.randint(2, 4),
        draw.sample("Standard Deluxe Small Large Silver Express Classic Weekend".split(), 2),
    )
    prices = [f"{one} costs ${high}.", f"{two} costs ${low}."]
    priced, counted = " ".join(draw.sample(prices, 2)), f"There are {high} adults and {low} children in the group."
    source, sentence, result = draw.choice(
        [
            (priced, f"{one} costs ${{}} more than {two}.", high - low),
            (priced, f"You save ${{}} by choosing {two}.", high - low),
            (priced, "Together they cost ${}.", high + low),
            (priced, f"{times} of {two} cost ${{}}.", times * low),
            (counted, "The group has {} people in total.", high + low),
            (f"Sales rose from {low} to {high} units.", "Sales went up by {} units.", high - low),
            (f"The budget is ${high}, of which ${low} is spent.", "${} is left.", high - low),
            (f"The fee is ${high}, plus ${low} for delivery.", "The total is ${}.", high + low),
        ]
    )
    is_true = draw.random() < 0.45
    if draw.random() < 0.3:
        more, less = (one, two) if is_true else (two, one)
        compared = draw.choice(
            [f"{more} is more expensive than {less}.", f"{less} is cheaper than {more}.", f"{less} is the cheapest."]
        )
        return Case(priced, "", compared, YES if is_true else CONFLICT)
    wrong = [
        each
        for each in (result + scale, result - scale, result + 2 * scale, 2 * result, high, result + 3)
        if 0 < each != result
    ]
    return Case(source, "", sentence.format(result if is_true else draw.choice(wrong)), YES if is_true else CONFLICT)


def conversion(draw: Random) -> Case:
    """Generates a claim that writes one of the source's times, dates or measures in another way."""
    records = Records(draw, 1)
    column = max(
        records.columns,
        key=lambda each: (each.kind in ("time", "date", "span", "minutes", "weight", "length"), draw.random()),
    )
    is_true, name = draw.random() < 0.5, records.names[0]
    value = records.true_value(column, 0) if is_true else records.false_value(column, 0)
    source = records.sentence(column, name, records.true_value(column, 0))
    return Case(source, "", records.sentence(column, name, value), YES if is_true else CONFLICT)


def command(draw: Random) -> Case:
    """Generates an answer with a line of code that the source gives, or with one that differs from it."""
    form, *pools = draw.choice(ROWS["commands"])
    (a, other_a), (b, other_b) = (draw.sample(pool.split(","), 2) for pool in pools)
    given = form.format(a, b)
    source = draw.choice(
        ["To do this, run `{}`.", "Use the following:\n```\n{}\n```", "Enter {} and wait.", "The fix is `{}`."]
    ).format(given)
    said, labels = draw.choice(
        [(given, YES), (given, YES), (form.format(other_a, b), NO), (form.format(a, other_b), NO)]
    )
    if draw.random() < 0.2:
        source, labels = _unrelated(draw, ""), OTHER
    answer = draw.choice(["Run this:\n```sh\n{}\n```", "```\n{}\n```", "Use `{}`."]).format(said)
    return Case(f"{draw.choice(ROWS['statements'])[0]} {source}", draw.choice(["", "How do I do it?"]), answer, labels)


def promise(draw: Random) -> Case:
    """Generates a courtesy that holds a claim, which the source may or may not back."""
    (said, backing), (_, other) = draw.sample(ROWS["promises"], 2)
    is_backed = draw.random() < 0.4
    parts = [backing if is_backed else other, *(row[0] for row in draw.sample(ROWS["statements"], draw.randint(0, 2)))]
    before = draw.choice(["", f"{_phrase('courtesies', draw)}\n"])
    return Case(" ".join(draw.sample(parts, len(parts))), "", before + said, YES if is_backed else OTHER)


def records_listed(draw: Random) -> Case:
    """Generates an answer that lists a record's name under a heading that is true or false of it."""
    records = Records(draw, draw.choice([2, 3]))
    source = draw.choice([records.as_table, records.as_json, records.as_sections, records.as_prose])()
    row, column, is_true = draw.randrange(len(records.names)), draw.choice(records.columns), draw.random() < 0.5
    value = records.true_value(column, row) if is_true else records.false_value(column, row)
    lead_in = records.sentence(column, draw.choice(["each of these", "the following"]), value)[:-1]
    return Case(source, "", f"{lead_in}:\n- {records.names[row]}", YES if is_true else CONFLICT)


def no_claim(draw: Random) -> Case:
    """Generates a courtesy, a plain heading or an honest refusal. These claim nothing, so any text backs them."""
    topic, asked = draw.choice(PHRASES["topics"]), draw.choice(ROWS["statements"])
    kind = draw.choice(["courtesies", "courtesies", "refusals"])
    before = draw.choice(["", "", f"{draw.choice(asked[1:4])} ", f"{draw.choice(asked[1:4])}\n\n"])
    question = draw.choice(
        [f"What can you tell me about {topic}?", f"What about {topic}?", asked[4], "", "hi", "Thanks!"]
    )
    source = _unrelated(draw, asked[0]) if kind == "refusals" or draw.random() < 0.5 else asked[0]
    phrase = _phrase(kind, draw, topic)
    return Case(source, question, (before.strip() + "\n" if re.match("[#*]", phrase) else before) + phrase, YES)


def _phrase(kind: str, draw: Random, topic: str = "that") -> str:
    return draw.choice(PHRASES[kind]).format(t=topic, n=draw.choice(_PEOPLE))


def _unrelated(draw: Random, text: str) -> str:
    records = Records(draw, 1)
    others = " ".join(row[0] for row in draw.sample(ROWS["statements"], 3) if row[0] != text)
    return draw.choice([records.as_prose(), records.as_json(), others, others])
