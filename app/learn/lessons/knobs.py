"""Lesson 10: SEMIE's own loop, with the settings under which Proposition 4.4 makes it another decoder."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from semie.app.learn.lessons.toy import LENGTH, SENTENCES, WORDS, toy_run
from semie.settings import Settings
from semie.trace import Trace
from semie.trace.state import State

# The proposition assumes that every next token is sampled. This many rollouts cover all of the toy model's.
ROLLOUTS = 64
_HUGE_ALPHA = 1000.0


@dataclass(frozen=True)
class Knobs:
    """The positions of the lesson's four controls."""

    lookahead: int
    merging: bool
    always_widest: bool
    max_width: int

    @property
    def decoder(self) -> str:
        """Returns the decoder that these settings amount to. They match EDEN only while there is a single branch."""
        if self.merging:
            return "semie"
        if self.lookahead == 1:
            return "greedy" if self.max_width == 1 else "beam" if self.always_widest else "eden"
        return "best-of-n" if self.lookahead >= LENGTH and self.max_width == 1 else "semie"

    def settings(self) -> Settings:
        return Settings(
            lookahead=self.lookahead,
            judge="nli" if self.merging else "none",
            alpha=_HUGE_ALPHA if self.always_widest else 1.0,
            max_width=self.max_width,
            rollouts=ROLLOUTS,
            max_tokens=LENGTH,
            weights="path",
            estimator="distinct",
        )


def turned(knobs: Knobs) -> dict[str, Any]:
    """Runs the toy model with these settings, and returns what became of each word in its tree of sentences."""
    trace = toy_run(knobs.settings()).finish()
    assert trace.answer
    fates = opening_fates(trace)
    cells = []
    for column in range(WORDS):
        row = 0
        for opening, sentences in groupby(tuple(text.split()[: column + 1]) for text in SENTENCES):
            rows = len(list(sentences))
            fate = fates.get(opening, "unseen")
            cells.append({"word": opening[-1], "column": column, "row": row, "rows": rows, "fate": fate})
            row += rows
    return {
        "decoder": knobs.decoder,
        "cells": cells,
        "probabilities": list(SENTENCES.values()),
        "answer": trace.answer.text.strip(),
        "rollouts": ROLLOUTS,
    }


def opening_fates(trace: Trace) -> dict[tuple[str, ...], str]:
    """Returns the fate of each sampled prefix: part of its `answer`, `kept` for a while, or `dropped` at once."""
    fates: dict[tuple[str, ...], str] = {}
    state = State()
    for step in trace.steps:
        for candidate in sorted(step.candidates, key=lambda candidate: not candidate.promoted):
            words = tuple((state.parent(candidate.parent).text + candidate.text).split())
            for length in range(1, len(words) + 1):
                fates.setdefault(words[:length], "kept" if candidate.promoted else "dropped")
        state = state.after(step)
    answer = tuple(trace.answer.text.split()) if trace.answer else ()
    return fates | {answer[:length]: "answer" for length in range(1, len(answer) + 1)}
