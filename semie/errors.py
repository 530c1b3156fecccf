"""The one exception that users are meant to see."""


class SemieError(ValueError):
    """A mistake that the user can mend. The message is one line and names the cause."""


class OutOfMemory(SemieError):
    """Whoever asked for many things at once may try again with fewer."""


def count(number: int, noun: str) -> str:
    """Such as "1 branch" or "2 branches", for a message."""
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"
