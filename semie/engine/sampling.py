"""Turns logits into replies, on the model's device and with one transfer back to the host."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from semie.engine.base import Query, Reply
from semie.engine.noise import waiting_times
from semie.errors import SemieError

_BLOCK = 256


def on_device(values: ArrayLike, device: torch.device, dtype: torch.dtype = torch.long) -> Tensor:
    """Uploads without making the host wait for the device."""
    return torch.as_tensor(np.asarray(values), dtype=dtype).to(device, non_blocking=device.type == "cuda")


def read_replies(logits: Tensor, rows: Sequence[int], queries: Sequence[Query]) -> list[Reply]:
    """Returns a reply to each query. `logits` is [prefixes, vocabulary], and `rows` gives each query's prefix."""
    logprobs = logits.float().log_softmax(-1)
    entropies = -(logprobs.exp() * logprobs.clamp(min=-1e4)).sum(-1)
    width = min(max(query.top for query in queries), logprobs.shape[1])
    top = logprobs.topk(width)
    sampled, sampled_logprobs = _sample(logprobs, rows, queries)

    # Token ids are below 2^24, so float32 holds them exactly and everything fits one transfer.
    parts = [entropies, top.indices, top.values, sampled, sampled_logprobs]
    flat = iter(torch.cat([part.flatten().float() for part in parts]).tolist())
    entropy, top_ids, top_logprobs, ids, id_logprobs = (list(itertools.islice(flat, part.numel())) for part in parts)
    if any(math.isnan(value) for value in entropy):
        raise SemieError(
            "The model gave probabilities that are not numbers. Its weights may be damaged, or its dtype too narrow."
        )

    samples = zip(map(int, ids), id_logprobs, strict=True)
    replies = []
    for query, row in zip(queries, rows, strict=True):
        ranked = range(row * width, row * width + min(query.top, width))
        likeliest = [(int(top_ids[at]), top_logprobs[at]) for at in ranked if top_logprobs[at] > -math.inf]
        replies.append(Reply(max(0.0, entropy[row]), list(itertools.islice(samples, len(query.draws))), likeliest))
    return replies


def _sample(logprobs: Tensor, rows: Sequence[int], queries: Sequence[Query]) -> tuple[Tensor, Tensor]:
    """Draws tokens by two exponential races: among blocks of the vocabulary, then within the winning block.

    A race changes its winner only on a near tie, so rounding noise from other batch shapes almost never changes a
    token. Inverting the CDF would, wherever a draw lands among many unlikely tokens. Two levels need a few hundred
    random numbers a draw instead of one for each token.
    """
    device, vocabulary = logprobs.device, logprobs.shape[1]
    draws = [(row, query.temperature) for query, row in zip(queries, rows, strict=True) for _ in query.draws]
    if not draws:
        return logprobs.new_empty(0), logprobs.new_empty(0)
    blocks = math.ceil(vocabulary / _BLOCK)
    times = np.concatenate([waiting_times(query, blocks + _BLOCK) for query in queries if query.draws])
    block_times, token_times = on_device(times, device, torch.float32).split([blocks, _BLOCK], dim=1)
    draw_rows = on_device([row for row, _ in draws], device)

    # A prefix is often drawn from many times, by its m rollouts and by other runs, and needs its weights only once.
    place_of: dict[tuple[int, float], int] = {}
    places = on_device([place_of.setdefault(draw, len(place_of)) for draw in draws], device)
    temperatures = on_device([[temperature] for _, temperature in place_of], device, torch.float32)
    weights = logprobs[on_device([row for row, _ in place_of], device)].div_(temperatures).softmax(-1)
    if spare := blocks * _BLOCK - vocabulary:
        weights = torch.nn.functional.pad(weights, (0, spare))
    weights = weights.view(len(place_of), blocks, _BLOCK)

    block = (weights.sum(-1)[places] / block_times).argmax(-1)
    within = (weights[places, block] / token_times).argmax(-1)
    tokens = (block * _BLOCK + within).clamp(max=vocabulary - 1)
    return tokens, logprobs[draw_rows, tokens]
