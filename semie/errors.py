"""The one exception that users are meant to see."""


class SemieError(ValueError):
    """A mistake that the user can mend. The message is one line and names the cause."""


class OutOfMemory(SemieError):
    """Whoever asked for many things at once may try again with fewer."""
