"""Measures what rounding alone, or a fault, adds to the error that `semie doctor` checks."""

import argparse
import statistics
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from unittest.mock import patch

import torch

from semie.cli.device_check import rollout_errors, trial_runs
from semie.engine.catalogue import CPU_MODEL
from semie.engine.loading import load_engine
from semie.engine.random_weights import random_model


def ignoring_the_mask() -> AbstractContextManager[Any]:
    """Patches attention to ignore its mask, so that branches read each other. The check must catch this fault."""
    attention = torch.nn.functional.scaled_dot_product_attention

    def faulty(query: Any, keys: Any, values: Any, mask: Any = None, **options: Any) -> Any:
        return attention(query, keys, values, **options)

    return patch("torch.nn.functional.scaled_dot_product_attention", faulty)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=CPU_MODEL)
    parser.add_argument("--dtype", default="bfloat16", choices=("float32", "bfloat16", "float16"))
    parser.add_argument("--seeds", type=int, default=3, help="seed 0 is the one that doctor uses")
    parser.add_argument("--fault", action="store_true", help="ignore the attention mask")
    parser.add_argument("--random", action="store_true", help="use random weights of the model's size")
    args = parser.parse_args()
    with random_model(args.model) if args.random else nullcontext(args.model) as source:
        engine = load_engine(source, dtype=args.dtype)
        for seed in range(args.seeds):
            with ignoring_the_mask() if args.fault else nullcontext():
                traces = trial_runs(engine, seed)
            errors = rollout_errors(source, traces)
            print(f"seed {seed}: at most {max(errors):.3g}, median {statistics.median(errors):.3g}", flush=True)


if __name__ == "__main__":
    main()
