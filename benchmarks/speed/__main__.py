"""Prints the speed table. Every figure is a ratio of two timings from the same process."""

import argparse
import os
import platform
from contextlib import nullcontext

import torch

from benchmarks.speed import baselines, live, one_run, page, peers, scaling
from benchmarks.speed.rig import Rig
from benchmarks.table import print_table
from semie.engine.catalogue import CPU_MODEL
from semie.engine.random_weights import random_model

PARTS = {
    "run": one_run.measure,
    "native": peers.measure_native,
    "shared": scaling.measure_sharing,
    "baselines": baselines.measure,
    "long": scaling.measure_long_run,
    "paint": page.measure_paint,
    "live": live.measure,
    "start": page.measure_start,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--model", default=CPU_MODEL)
    parser.add_argument(
        "--random-weights", action="store_true", help="no download: the shape of the 360M or 1.7B model, no judge"
    )
    args = parser.parse_args()
    device = (
        torch.cuda.get_device_name() if torch.cuda.is_available() else f"{os.cpu_count()} {platform.machine()} cores"
    )
    print(f"{'Random weights' if args.random_weights else args.model} on {device}, torch {torch.__version__}\n")
    names = args.parts or (["run", "shared", "baselines", "long"] if args.random_weights else PARTS)
    with random_model(args.model) if args.random_weights else nullcontext(args.model) as source:
        rig = Rig(source, args.random_weights)
        print_table(row for name in names for row in PARTS[name](rig))


main()
