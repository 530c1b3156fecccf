"""Runs the search as a custom decoding loop inside transformers' `generate`."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import Any

import torch
from torch import Tensor
from transformers import EosTokenCriteria, MaxLengthCriteria, StoppingCriteriaList, StopStringCriteria
from transformers.generation import GenerateDecoderOnlyOutput

from semie.engine.cache_choice import adds_a_prompt
from semie.engine.stopping import STOPPED, StoppingEngine
from semie.engine.transformer import TransformerEngine
from semie.errors import SemieError
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings
from semie.trace import Tokens, Trace
from semie.trace.state import State

# Arguments that `generate` derives from the token ids. They are accepted, though the engine builds its own.
_DERIVED = {"attention_mask", "position_ids", "cache_position", "cache", "past_key_values", "cache_params"}


def decoding_loop(
    tokenizer: Any, settings: Settings, begin: Callable[[Trace, TransformerEngine], Run]
) -> Callable[..., Any]:
    """Returns the function that `generate` calls as `custom_generate`. `begin` makes the Run for each prompt."""

    def loop(
        model: Any,
        input_ids: Tensor,
        generation_config: Any,
        logits_processor: Any = None,
        stopping_criteria: Sequence[Any] = (),
        # Must be in the signature, or `generate` fails for lack of a tokenizer.
        stop_strings: str | Sequence[str] | None = None,
        **model_kwargs: Any,
    ) -> Any:
        # `generate` sends the prompt to its streamer but does not pass the streamer to a custom loop, so it is taken
        # from the caller's frame.
        streamer = model_kwargs.pop("streamer", None) or sys._getframe(1).f_locals.get("streamer")
        try:
            _check(generation_config, model_kwargs)
            mask = model_kwargs.get("attention_mask")
            prompts = [
                tuple((ids if mask is None else ids[mask[row].bool()]).tolist()) for row, ids in enumerate(input_ids)
            ]
            criteria = [*stopping_criteria, *([StopStringCriteria(tokenizer, stop_strings)] if stop_strings else [])]
            engine = _engine(model, tokenizer, generation_config, criteria, dict(zip(prompts, input_ids, strict=True)))
            sized = replace(settings, max_tokens=generation_config.max_length - input_ids.shape[1])
            runs = [begin(new_trace(engine, engine.decode(ids), sized, ids), engine) for ids in prompts]
            pad = generation_config.pad_token_id
            pad = min(engine.end_ids - {STOPPED}, default=0) if pad is None else pad
            columns = []
            for column in _columns(Batch(engine, runs), runs, pad):
                columns.append(column)
                if streamer is not None:
                    streamer.put(torch.tensor(column))
        finally:
            if streamer is not None:
                streamer.end()  # also after an error, or the streamer's reader would wait forever
        sequences = torch.cat([input_ids, input_ids.new_tensor(columns).T], dim=1)
        return (
            GenerateDecoderOnlyOutput(sequences=sequences) if generation_config.return_dict_in_generate else sequences
        )

    return loop


def _check(generation_config: Any, model_kwargs: Mapping[str, Any]) -> None:
    """Raises a SemieError for what the search does not support: beams, several sequences, or inputs other than text."""
    if generation_config.num_beams > 1 or generation_config.num_return_sequences > 1:
        raise SemieError("Leave num_beams and num_return_sequences at 1; custom_generate(budget=…) sets the width.")
    for name in sorted(model_kwargs.keys() - _DERIVED):
        value = model_kwargs[name]
        if isinstance(value, Tensor):
            is_input = not name.endswith("token_type_ids") or bool(value.any())
        else:
            is_input = isinstance(value, Mapping | list | tuple) and len(value) > 0
        if is_input:
            raise SemieError(f"The search reads only input_ids, so it cannot take {name}, images or other inputs.")


def _engine(
    model: Any, tokenizer: Any, generation_config: Any, criteria: Sequence[Any], padded: Mapping[Tokens, Tensor]
) -> TransformerEngine:
    """Returns an engine that stops at `generate`'s end tokens and stopping criteria.

    `padded` maps each prompt to its padded row of input_ids, which is the form that the criteria expect.
    """
    # PEFT calls the inner model's `generate`, and adds its virtual tokens by replacing this method. So the method's
    # owner is the PEFT model.
    adapter = getattr(model.prepare_inputs_for_generation, "__self__", model)
    engine = StoppingEngine(adapter if adds_a_prompt(adapter) else model, tokenizer)
    if generation_config.eos_token_id is not None:
        engine.end_ids = frozenset(torch.as_tensor(generation_config.eos_token_id).flatten().tolist())

    def is_already_enforced(criterion: Any) -> bool:
        """Returns whether the search already enforces this criterion, through its end tokens or its length limit."""
        if type(criterion) is EosTokenCriteria:
            return engine.end_ids.issuperset(criterion.eos_token_id.flatten().tolist())
        return type(criterion) is MaxLengthCriteria and criterion.max_length >= generation_config.max_length

    def is_met(prompt: Tokens, tokens: Tokens) -> bool:
        row = padded[prompt]
        return bool(others(torch.cat([row, row.new_tensor(tokens)])[None], None).any())

    if others := StoppingCriteriaList(criterion for criterion in criteria if not is_already_enforced(criterion)):
        engine.stop_where(is_met)
    return engine


def _columns(batch: Batch, runs: Sequence[Run], pad: int) -> Iterator[list[int]]:
    """Runs the batch, and yields one token for every row as soon as no later step can change any of those tokens.

    A token is certain once all of a run's beams and answers share it. Rows that have finished are padded.
    """
    states = dict.fromkeys(runs, State())
    certain: dict[Run, Sequence[int]] = dict.fromkeys(runs, ())
    given = 0
    while batch:
        for run, step in batch.tick():
            state = states[run] = states[run].after(step)
            rivals = [answer] if run.finished and (answer := run.trace.answer) else state.answers + state.beams
            certain[run] = [token for token in commonprefix([beam.token_ids for beam in rivals]) if token != STOPPED]
        live = [len(tokens) for run, tokens in certain.items() if not run.finished]
        for place in range(given, given := min(live) if live else max(map(len, certain.values()))):
            yield [tokens[place] if place < len(tokens) else pad for tokens in certain.values()]
