"""The record of a run, the state that follows from it, and its file."""

from semie.trace.records import (
    AnswerForm,
    Beam,
    Candidate,
    Cost,
    Edit,
    Ending,
    Forks,
    Origin,
    Scores,
    Served,
    Step,
    Tokens,
    Trace,
    Verdict,
)

__all__ = [
    "AnswerForm",
    "Beam",
    "Candidate",
    "Cost",
    "Edit",
    "Ending",
    "Forks",
    "Origin",
    "Scores",
    "Served",
    "Step",
    "Tokens",
    "Trace",
    "Verdict",
]
