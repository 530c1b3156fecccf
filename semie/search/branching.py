"""Computes the number of branches from an entropy (equations 3 and 4), and writes that arithmetic out for display.

Each number is printed with enough decimals that a reader who recomputes a line gets the printed result.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from semie.equations import branching_factor, entropy
from semie.errors import count
from semie.search.wording import rounded_so_that, rounds_to

_MOST_TERMS = 4
_MOST_DECIMALS_OF_A_MASS = 5


@dataclass(frozen=True)
class Branching:
    """One step's calculation of B_t."""

    entropy: float
    alpha: float
    max_width: int
    choices: int  # the number of clusters, which also limits B_t

    @property
    def width(self) -> int:
        """B_t, line 18 of Algorithm 1."""
        return min(self.choices, branching_factor(self.entropy, self.alpha, self.max_width))

    @property
    def held(self) -> bool:
        """Whether B_max or the number of clusters keeps B_t below ⌈α·exp(Ĥ)⌉."""
        return self._asked > self.width

    @property
    def printed_effective(self) -> str:
        """N_eff = exp(Ĥ) as text, with enough decimals to explain B_t: 1.0004, which rounds up to 2, is not "1.00"."""
        return self._precise_effective or f"{math.exp(self.entropy):.2f}"

    @property
    def printed_entropy(self) -> str:
        """The entropy as text, with enough decimals that its exponential rounds to `printed_effective`."""
        effective = self.printed_effective
        printed = rounded_so_that(lambda spread: rounds_to(math.exp(spread), effective), [self.entropy], most=17)
        return printed[0] if printed else repr(self.entropy)

    def entropy_line(self, masses: Sequence[float]) -> str:
        """Returns the line "Ĥ_sem = …", with the terms written out if there are only a few."""

        def comes_out(*printed: Decimal) -> bool:
            return min(printed) > 0 and rounds_to(entropy(map(float, printed)), self.printed_entropy)

        terms = Counter(rounded_so_that(comes_out, masses, most=_MOST_DECIMALS_OF_A_MASS) or [])
        written = (f"{f'{times} × ' * (times > 1)}{mass} ln {mass}" for mass, times in terms.items())
        working = "−" + " − ".join(written) if 0 < len(terms) <= _MOST_TERMS else "−Σ p ln p"
        return f"Ĥ_sem = {working} = {self.printed_entropy}"

    def effective_line(self) -> str:
        return f"N_eff = exp({self.printed_entropy}) = {self.printed_effective}"

    def width_line(self, choice: str) -> str:
        """Returns the line "B_t = …". `choice` is the noun for a cluster, such as "meaning" or "path"."""
        if self._precise_effective is None:  # α·N_eff is too close to a whole number to show the rounding
            return f"B_t = {self.width}"
        wanted = f"⌈{self.printed_effective}⌉" if self.alpha == 1 else f"⌈{self._alpha:f} × {self.printed_effective}⌉"
        if not self.held:
            return f"B_t = {wanted} = {self.width}"
        limit = f"B_max = {self.max_width}" if self.width == self.max_width else count(self.choices, choice)
        return f"B_t = min({wanted}, {limit}) = {self.width}"

    @property
    def _alpha(self) -> Decimal:
        return Decimal(repr(self.alpha)).normalize()

    @property
    def _asked(self) -> int:
        """⌈α·exp(Ĥ)⌉, capped at B_max + 1, which is enough to tell whether it exceeds the limit."""
        return branching_factor(self.entropy, self.alpha, self.max_width + 1)

    @property
    def _precise_effective(self) -> str | None:
        """N_eff with the fewest decimals from which a reader gets the right B_t, or None if no rounding does."""

        def comes_out(effective: Decimal) -> bool:
            return min(math.ceil(self._alpha * effective), self.max_width + 1) == self._asked

        printed = rounded_so_that(comes_out, [math.exp(self.entropy)])
        return printed[0] if printed else None
