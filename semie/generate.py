"""The search as a decoding loop inside transformers' `generate`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from transformers.generation import GenerateDecoderOnlyOutput

from semie.engine.transformer import TransformerEngine
from semie.errors import SemieError
from semie.judges.base import Judge
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings


def decoding_loop(tokenizer: Any, settings: Settings, judge_for: Callable[[Settings], Judge]) -> Callable[..., Any]:
    def loop(model: Any, input_ids: Tensor, generation_config: Any, **model_kwargs: Any) -> Any:
        if generation_config.num_beams > 1 or generation_config.num_return_sequences > 1:
            raise SemieError("Leave num_beams and num_return_sequences at 1; custom_generate(budget=…) sets the width.")
        engine = TransformerEngine(model, tokenizer)
        if generation_config.eos_token_id is not None:
            engine.end_ids = frozenset(torch.as_tensor(generation_config.eos_token_id).flatten().tolist())
        sized = replace(settings, max_tokens=generation_config.max_length - input_ids.shape[1])

        mask = model_kwargs.get("attention_mask")
        runs = []
        for row, ids in enumerate(input_ids):
            prompt_ids = tuple((ids if mask is None else ids[mask[row].bool()]).tolist())
            trace = new_trace(engine, engine.decode(prompt_ids), sized, prompt_ids)
            runs.append(Run.of(trace, engine, judge_for))
        Batch(engine, runs).finish()

        answers = [input_ids.new_tensor(answer.token_ids) for run in runs if (answer := run.trace.answer)]
        pad = generation_config.pad_token_id
        padded = torch.nn.utils.rnn.pad_sequence(answers, True, min(engine.end_ids, default=0) if pad is None else pad)
        sequences = torch.cat([input_ids, padded], dim=1)
        return (
            GenerateDecoderOnlyOutput(sequences=sequences) if generation_config.return_dict_in_generate else sequences
        )

    return loop
