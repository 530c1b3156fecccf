"""The exceptions that are shown to users, and a helper for wording their messages."""


class SemieError(ValueError):
    """An error that the user can fix. The message is one line and names the cause."""


class OutOfMemory(SemieError):
    """Raised when the work does not fit in memory. A caller that sent a batch may retry with a smaller one."""


def count(number: int, noun: str) -> str:
    """Returns the number with its noun in the singular or plural, such as "1 branch" or "2 branches"."""
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"
