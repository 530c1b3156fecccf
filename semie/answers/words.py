"""Splits a text into normalised words, in which each number, unit and operator always has the same spelling."""

import re
import unicodedata
from fractions import Fraction

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBER_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())} | {
    word: 10 * tens
    for tens, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}


def _spellings(table: str) -> dict[str, str]:
    """Maps each spelling in a table like "m meter metre; km kilometer" to the first one of its group."""
    return {spelling: entry.split()[0] for entry in table.split(";") for spelling in entry.split()}


OPERATORS = _spellings(
    "+ plus; - − minus negative; * × · times; / ÷ divided; ^ **;"
    "<; >; <= ≤; >= ≥; = equals; ==; != ≠; +=; -=; *=; /=; //; %"
)
UNITS = _spellings(
    "mm millimeter millimetre; cm centimeter centimetre; m meter metre; km kilometer kilometre; inch inches;"
    "ft foot feet; yard yd; mile mi; mg milligram; g gram; kg kilogram kilo; lb pound; oz ounce; ton tonne;"
    "ml milliliter millilitre; l liter litre; gallon; cup; ms millisecond; second sec; minute min; hour hr h; day;"
    "week; month; year yr; dollar $ usd; cent; euro € eur; £ gbp; celsius c; fahrenheit f; kelvin; kb kilobyte;"
    "mb megabyte; gb gigabyte; tb terabyte; watt w; kw kilowatt; volt v"
)
_SIZES: dict[str, dict[str, Fraction | int]] = {
    "m": {"mm": Fraction(1, 1000), "cm": Fraction(1, 100), "m": 1, "km": 1000},
    "g": {"mg": Fraction(1, 1000), "g": 1, "kg": 1000},
    "l": {"ml": Fraction(1, 1000), "l": 1},
    "second": {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800},
    "month": {"month": 1, "year": 12},
    "cent": {"cent": 1, "dollar": 100},
}
_SHORTHAND = {"mph": "mile per hour", "kph": "km per hour", "°": "degrees", "cannot": "can not", "n't": "not"}

# Layout that carries no meaning: numbering, bullets, code fences and bold marks.
_LAYOUT = re.compile(
    r"```\w*|\bstep \d+\b:?|^[ \t]*(?:\d{1,2}[.)](?=\s+\S)|[-*•](?=\s+[^\d\s])|#+(?=\s))|(?<=\n)[ \t]*\d\.\Z"
    r"|(?<![\w)\s])\*\*|(?<!\S)\*\*(?=\S)|(?<=\S)\*\*(?![\w(-])",
    re.IGNORECASE | re.MULTILINE,
)
_TOKEN = re.compile(
    r"(?P<hour>[012]?\d)(?=:[0-5]\d(?![\d:])| ?[ap]\.?m\b)(?::(?P<minute>\d\d))?(?: ?(?P<half>[ap])\.?m\b)?"
    r"|(?P<number>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,40})(?:\.\d{1,40})?|(?<![\w.])\.\d{1,40})"
    r"(?:\s*[x×*]\s*10\s*\^\s*\{?(?P<power>-?\d{1,2})\}?|e(?P<exponent>[-+]?\d{1,2})\b)?"
    r"(?:(?P<percent>%| percent\b)|(?:st|nd|rd|th)\b)?"
    r"|(?-i:[A-Z]{1,2})(?:\+\+|[#+-])(?!\w)"  # C++ and O- are names
    r"|[^\W\d]\w*?(?=n't)|n't|[^\W\d]\w*(?:'[a-z]+)?|\*\*|//|[<>=!+*/-]=|(?<![a-z]{2})-|-(?![a-z]{2})|[^\s\w.,:;!?'\"`()\[\]{}…“”‘’\\-]",
    re.IGNORECASE,
)

Word = str | Fraction


def words_of(text: str) -> list[Word]:
    """Returns the text's lower-case words, operators and numbers (as Fractions), without punctuation or layout."""
    words: list[Word] = []
    in_number = False  # whether the next word may continue a number, as in "twenty four" or "3 million"
    for match in _TOKEN.finditer(_LAYOUT.sub(" ", text.replace("’", "'"))):
        token = match.group().lower()
        last = words[-1] if words else None
        if match["hour"]:
            hour = int(match["hour"]) % 12 + 12 * (match["half"] in "pP") if match["half"] else int(match["hour"])
            words += [hour + Fraction(int(match["minute"] or 0), 60), "o'clock"]
        elif match["number"]:
            power = int(match["power"] or match["exponent"] or 0) - (2 if match["percent"] else 0)
            words.append(Fraction(match["number"].replace(",", "")) * Fraction(10) ** power)
        elif token in SCALES and isinstance(last, Fraction):
            # In "two thousand five hundred", only the five is scaled.
            rest = last % 1000 if in_number and SCALES[token] < 1000 < last else last
            words[-1] = last - rest + rest * SCALES[token]
        elif token in SCALES:
            words.append(Fraction(SCALES[token]))
        elif token == "percent" and isinstance(last, Fraction):
            words[-1] = last / 100
        elif token in _NUMBER_WORDS:
            value = _NUMBER_WORDS[token]
            if in_number and isinstance(last, Fraction) and last and last % (10 if value < 10 else 100) == 0:
                words[-1] = last + value
            else:
                words.append(Fraction(value))
        elif token == "half":
            words.append(Fraction(1, 2))
        elif not (token == "and" and in_number and isinstance(last, Fraction) and last % 100 == 0):
            words += _SHORTHAND.get(token, OPERATORS.get(token, token)).split()
        in_number = token in _NUMBER_WORDS or token in SCALES or (in_number and token == "and")
    return _with_units(words)


def with_fractions(words: list[Word]) -> list[Word]:
    """Joins the three words of a proper fraction, such as 1 / 2, into one number."""
    joined: list[Word] = []
    for word in words:
        if isinstance(word, Fraction) and word and joined[-1:] == ["/"] and len(joined) > 1:
            numerator = joined[-2]
            if isinstance(numerator, Fraction) and numerator < word:
                joined[-2:] = [numerator / word]
                continue
        joined.append(word)
    return joined


def in_base_units(words: list[Word]) -> list[Word]:
    """Converts amounts to base units: 4 kg becomes 4000 g, and 1 hour 30 minutes becomes 5400 seconds."""
    converted: list[Word] = []
    for word in words:
        base = next((base for base, sizes in _SIZES.items() if word in sizes), None)
        if base and converted and isinstance(number := converted[-1], Fraction):
            converted[-1:] = [number * _SIZES[base][str(word)], base]
            if len(converted) > 3 and converted[-3] == base and isinstance(earlier := converted[-4], Fraction):
                converted[-4:] = [earlier + number * _SIZES[base][str(word)], base]
        else:
            converted.append(word)
    return converted


def stem(word: Word) -> Word:
    return word[:5] if isinstance(word, str) and word.isalpha() else word


def telling_words(text: str) -> set[Word]:
    """Returns the text's content words: its numbers, and the stems of its words of three letters or more."""
    return {stem(word) for word in words_of(text) if isinstance(word, Fraction) or len(word) > 2}


def _with_units(words: list[Word]) -> list[Word]:
    """Gives each unit its standard spelling, and moves a currency sign to after its number."""
    for place in range(len(words) - 1):
        if words[place] in ("$", "€", "£") and isinstance(words[place + 1], Fraction):
            words[place : place + 2] = words[place + 1], UNITS[str(words[place])]
    for place, word in enumerate(words[1:], 1):
        if isinstance(word, str) and (isinstance(words[place - 1], Fraction) or words[place - 1] in ("degrees", "per")):
            words[place] = UNITS.get(word) or UNITS.get(word.removesuffix("s"), word)
    return words


def without_accents(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
