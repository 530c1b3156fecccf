"""The Compare tab: SEMIE beside the usual decoders, on one prompt or on many problems."""

from semie.app.compare import bench_problems, bench_run, benchmarks, race  # noqa: F401  (importing registers actions)
