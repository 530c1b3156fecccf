"""From an entropy to a number of branches (equations 3 and 4), and that arithmetic written out.

A reader who works a printed line through gets the printed result: each number has as many decimals as that takes.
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
    entropy: float
    alpha: float
    max_width: int
    choices: int  # how many there are to choose from

    @property
    def width(self) -> int:
        """B_t, line 18 of Algorithm 1."""
        return min(self.choices, branching_factor(self.entropy, self.alpha, self.max_width))

    @property
    def held(self) -> bool:
        """Whether a limit keeps B_t below what the entropy asks for."""
        return self._asked > self.width

    @property
    def printed_effective(self) -> str:
        """N_eff, with enough decimals to show why 1.0004 rounds up to 2."""
        return self._telling_effective or f"{math.exp(self.entropy):.2f}"

    @property
    def printed_entropy(self) -> str:
        effective = self.printed_effective
        printed = rounded_so_that(lambda spread: rounds_to(math.exp(spread), effective), [self.entropy], most=17)
        return printed[0] if printed else repr(self.entropy)

    def entropy_line(self, masses: Sequence[float]) -> str:
        def comes_out(*printed: Decimal) -> bool:
            return min(printed) > 0 and rounds_to(entropy(map(float, printed)), self.printed_entropy)

        terms = Counter(rounded_so_that(comes_out, masses, most=_MOST_DECIMALS_OF_A_MASS) or [])
        written = (f"−{f'{times} × ' * (times > 1)}{mass} ln {mass}" for mass, times in terms.items())
        working = " ".join(written) if 0 < len(terms) <= _MOST_TERMS else "−Σ p ln p"
        return f"Ĥ_sem = {working} = {self.printed_entropy}"

    def effective_line(self) -> str:
        return f"N_eff = exp({self.printed_entropy}) = {self.printed_effective}"

    def width_line(self, choice: str) -> str:
        """`choice` names what there is to choose from."""
        if self._telling_effective is None:  # within the tolerance of a whole number, so no digits would show it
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
        """What the entropy asks for, counted up to one past the limit."""
        return branching_factor(self.entropy, self.alpha, self.max_width + 1)

    @property
    def _telling_effective(self) -> str | None:
        def comes_out(effective: Decimal) -> bool:
            return min(math.ceil(self._alpha * effective), self.max_width + 1) == self._asked

        printed = rounded_so_that(comes_out, [math.exp(self.entropy)])
        return printed[0] if printed else None
