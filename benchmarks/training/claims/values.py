"""Random values for generated examples, each in several ways of writing it."""

import calendar
from random import Random

CITIES = "Lisbon Oslo Nairobi Denver Osaka Leeds Lyon Porto Perth Quito Dublin Austin Turin Graz Pune Accra".split()
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()

Value = list[str]  # one value, in the ways that it can be written


def value_of(kind: str, draw: Random) -> Value:
    """Returns a random value of a kind. `kind` is a name in records.toml, or the choices with bars between them."""
    number = draw.choice([draw.randint(2, 12), draw.randint(2, 99), 5 * draw.randint(2, 99), 50 * draw.randint(2, 99)])
    small = draw.randint(2, 9)
    match kind:
        case "count":
            return [str(number), f"{number:,}", *_NUMBER_WORDS[number : number + 1]]
        case "money":
            amount = draw.choice([f"{number:,}", f"{number:,}", f"{number}.{draw.choice([50, 99, 25])}"])
            return [f"${amount}", f"${amount}", f"{amount} dollars", f"USD {amount}"]
        case "percent":
            return [f"{number % 100}%", f"{number % 100} percent"]
        case "year":
            return [str(draw.randint(1950, 2024))]
        case "city":
            return [draw.choice(CITIES)]
        case "weekday":
            return [(day := draw.choice(list(calendar.day_name))), f"{day}s"]
        case "time":
            return _time(draw.randint(6, 23), draw.choice([0, 0, 0, 15, 30, 30, 45]))
        case "date":
            return _date(draw.randint(2022, 2026), draw.randint(1, 12), draw.randint(1, 28))
        case "span":
            weeks, years = draw.randint(2, 4), draw.randint(2, 4)
            return draw.choice(
                [
                    [f"{7 * weeks} days", f"{weeks} weeks", f"{_NUMBER_WORDS[weeks]} weeks"],
                    [f"{12 * years} months", f"{years} years", f"{_NUMBER_WORDS[years]} years"],
                    [f"{24 * years} hours", f"{years} days", f"{_NUMBER_WORDS[years]} days"],
                    ["12 months", "1 year", "one year", "a year"],
                    [f"{small + 3} months", f"{_NUMBER_WORDS[small + 3]} months"],
                ]
            )
        case "minutes":
            return [f"{30 * small} minutes", f"{small / 2:g} hours", f"{30 * small} min"]
        case "weight":
            return _metric(small, draw, ["kg", "kilograms"], ["g", "grams"], 1000)
        case "length":
            return draw.choice(
                [_metric(small, draw, ["m", "metres"], ["cm"], 100), _metric(small, draw, ["cm"], ["mm"], 10)]
            )
        case "size":
            return draw.choice(
                [[f"{number} GB", f"{number} gigabytes", f"{number}GB"], [f"{small} TB", f"{small} terabytes"]]
            )
        case "dose":
            return [f"{number} mg", f"{number} milligrams", f"{number}mg"]
    return [draw.choice(kind.split("|"))]


def near_miss(written: str, draw: Random) -> str | None:
    """Returns the same digits with another unit, or with am and pm swapped. Returns None if there is no such unit."""
    swaps = [("am", "pm"), ("kg", "g"), ("cm", "mm"), ("GB", "MB"), ("TB", "GB"), ("mg", "g"), ("days", "weeks")]
    swaps += [("months", "years"), ("hours", "days"), ("minutes", "hours"), ("dollars", "euros"), ("AM", "PM")]
    amount, _, unit = written.rpartition(" ")
    others = [other for pair in swaps if unit in pair for other in pair if other != unit]
    return f"{amount} {draw.choice(others)}" if others else None


def _time(hour: int, minute: int) -> Value:
    clock, half = f"{(hour - 1) % 12 + 1}:{minute:02}", "pm" if hour > 11 else "am"
    return [f"{hour:02}:{minute:02}"] * 2 + [f"{clock.removesuffix(':00')} {half}", f"{clock} {half.upper()}"]


def _date(year: int, month: int, day: int) -> Value:
    name = calendar.month_name[month]
    return [f"{year}-{month:02}-{day:02}", f"{day} {name} {year}", f"{name} {day}, {year}", f"{day} {name[:3]} {year}"]


def _metric(halves: int, draw: Random, large: list[str], small: list[str], ratio: int) -> Value:
    amount = halves / draw.choice([1, 2, 10])
    return [f"{amount:g} {unit}" for unit in large] + [f"{amount * ratio:g} {unit}" for unit in small]
