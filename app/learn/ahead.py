"""Learn on a site: a reply for every position of every lesson's controls."""

from collections.abc import Iterator

from semie.app.learn.lessons import pairs, regret, toy
from semie.app.site.ahead import Ahead

_WIDTHS = range(1, 6)
_OFF_AND_ON = (False, True)


def make(ahead: Ahead) -> None:
    ahead.ask("learn.sightings")
    ahead.ask_each("learn.merge", labels=_groupings(len(toy.SENTENCES)))
    ahead.ask_each("learn.judge_pair", pair=pairs.PAIRS)
    ahead.ask_each("learn.branch", alpha=[tenths / 10 for tenths in range(5, 21)], max_width=_WIDTHS)
    ahead.ask("learn.estimates")
    ahead.ask_each("learn.one_step", seed=range(50))
    ahead.ask_each("learn.gain", words=range(toy.WORDS + 1))
    ahead.ask("learn.answers")
    ahead.ask("learn.votes")
    ahead.ask_each("learn.simulate", scenario=regret.SCENARIOS)
    ahead.ask_each("learn.bills", semantic_width=_WIDTHS)
    ahead.ask_each(
        "learn.turn", lookahead=(1, 2, toy.LENGTH), merging=_OFF_AND_ON, always_widest=_OFF_AND_ON, max_width=(1, 4)
    )
    ahead.ask_each("learn.rank", with_silence=_OFF_AND_ON)


def _groupings(sentences: int) -> Iterator[list[int]]:
    """Every way to group them. A sentence's label is the place of the first in its group."""
    if not sentences:
        yield []
        return
    for labels in _groupings(sentences - 1):
        yield from ([*labels, label] for label in sorted({*labels, len(labels)}))
