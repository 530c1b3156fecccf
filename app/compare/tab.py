"""The Compare tab: SEMIE beside the usual decoders, on one prompt or on a set of problems."""

from semie.app.compare import problem_set, race  # noqa: F401  (importing registers their actions)
