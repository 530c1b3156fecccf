"""Greedy, best-of-5 and beam search against `transformers.generate`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from benchmarks.speed.rig import Rig, faster, prompt, timed
from benchmarks.table import Row

_TOKENS = 48
_OPTIONS: dict[str, dict[str, Any]] = {
    "greedy": {"do_sample": False},
    "best-of-n": {"do_sample": True, "top_k": 0, "num_return_sequences": 5},
    "beam": {"do_sample": False, "num_beams": 5},
}


def measure(rig: Rig) -> Iterator[Row]:
    """`generate` gets weights that are packed as the engine's are. The best of two turns counts."""
    model = rig.packed_model
    ids = torch.tensor([rig.engine.encode(prompt())], device=model.device)
    for decoder, options in _OPTIONS.items():
        generate = partial(
            model.generate, ids, attention_mask=torch.ones_like(ids), max_new_tokens=_TOKENS, pad_token_id=0, **options
        )
        turns = [
            (timed(rig.start(prompt(), decoder=decoder, max_tokens=_TOKENS).finish), timed(generate)) for _ in range(2)
        ]
        ours, theirs = map(min, zip(*turns, strict=True))
        yield faster(f"{decoder}{'' if decoder == 'greedy' else ', G=5'}, T={_TOKENS}", "`generate`", ours, theirs, 1)
