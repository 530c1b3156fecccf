"""Measures whether `semie forks` finds a planted mistake: python -m benchmarks.slips

slips.jsonl has 20 model-written solutions, each with one wrong sentence whose result the rest carries on. Nothing was
tuned on them.
"""

import argparse
import json
from pathlib import Path

from semie.engine.catalogue import CPU_MODEL
from semie.forking.along_answer import FORKING, Forking
from semie.forking.edits import with_answer
from semie.models import Models
from semie.search.run import new_trace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype")
    models = Models()
    engine, found, tokens = models.engine(CPU_MODEL, parser.parse_args().dtype), 0, []
    print("| Slip | Marked | Tokens | Finding |\n" + "| --- " * 4 + "|")
    for row in map(json.loads, Path(__file__).with_suffix(".jsonl").read_bytes().splitlines()):
        trace = with_answer(new_trace(engine, row["question"], FORKING), " ".join(row["sentences"]), engine)
        forking = Forking(trace, engine, models.judge)
        forking.finish()
        turns = forking.turns
        found += turns.decided == row["slip"]
        tokens.append(turns.tokens)
        print(f"| {row['slip']} | {turns.decided} | {turns.tokens:,} | {turns.finding} |", flush=True)
    print(f"\n{found} of {len(tokens)} found, with {min(tokens):,} to {max(tokens):,} tokens each.")


if __name__ == "__main__":
    main()
