"""Trains an adapter for a DeBERTa NLI model, and saves it in the form that semie/judges/adapter.py merges."""

import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from semie.engine.hub import model_folder
from semie.engine.runtime import best_device
from semie.judges.adapter import MarkingEmbedding
from semie.judges.deberta import trim_deberta

# The labels that an example allows. Where a pair is only known to differ, it allows two.
YES, OTHER, CONFLICT = ("entailment",), ("neutral",), ("contradiction",)
NO = OTHER + CONFLICT

_RANK = 8
_BATCH = 16
_SORTED_TOGETHER = 50  # batches sorted by length together; more would put all of one kind of example into a few
_SOFTENING = 0.4  # scales the logits at the start, since the model is overconfident on a new task
_STEPS_BETWEEN_SAVES = 100


class Example(NamedTuple):
    premise: str
    hypothesis: str
    labels: tuple[str, ...]


def train(base: str, examples: Sequence[Example], out: Path, rate: float = 6e-4, start: Path | None = None) -> None:
    """Trains an adapter for `base` with one pass over `examples`, and saves it to `out`.

    List the examples once for each epoch. With `start`, an earlier adapter is trained further. A run that was stopped
    goes on from its checkpoint beside `out`, if it is given the same examples.
    """
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(model_folder(base))
    model = _trainable(base, tokenizer.sep_token_id)
    trained = _trained_parameters(model)
    if start:
        _restore(trained, load_file(start))
    batches = _batches(examples, tokenizer)
    optimizer = torch.optim.AdamW(trained.values(), lr=rate, weight_decay=0.0)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    checkpoint = out.with_suffix(".checkpoint")
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        _restore(trained, saved["tensors"])
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])

    losses, started = [], time.perf_counter()
    for step in range(schedule.last_epoch, len(batches)):
        loss = _loss(model, tokenizer, batches[step])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if len(losses) == _STEPS_BETWEEN_SAVES:
            state = {"tensors": trained, "optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            torch.save(state, checkpoint)
            progress = f"{step + 1} of {len(batches)} steps, {time.perf_counter() - started:.0f} s"
            print(f"{progress}, loss {sum(losses) / len(losses):.3f}", file=sys.stderr, flush=True)
            losses = []
    save_file({name: tensor.detach().half().cpu() for name, tensor in trained.items()}, out, {"base": base})
    out.chmod(0o644)  # safetensors makes it private
    checkpoint.unlink(missing_ok=True)


def _trainable(base: str, separator: int) -> Any:
    model = AutoModelForSequenceClassification.from_pretrained(model_folder(base), dtype=torch.float32)
    trim_deberta(model.to(best_device()).eval())
    layers = model.config.num_hidden_layers
    # The queries and keys are not adapted, because trim_deberta has precomputed their share of the position bias.
    config = LoraConfig(
        r=_RANK,
        lora_alpha=_RANK,
        target_modules=["value_proj", "dense"],
        layers_to_transform=list(range(layers // 3, layers)),
    )
    inject_adapter_in_model(config, model)
    words = model.get_input_embeddings()
    model.set_input_embeddings(MarkingEmbedding(words, torch.zeros_like(words.weight[0]), separator))
    for parameter in model.classifier.requires_grad_().parameters():
        parameter.data *= _SOFTENING
    return model


def _trained_parameters(model: Any) -> dict[str, Tensor]:
    """Returns the trainable parameters, keyed by their names in the adapter's file."""
    renamed = {
        "lora_A.default.weight": "down",
        "lora_B.default.weight": "up",
        "deberta.embeddings.word_embeddings.": "",
    }
    trained = {}
    for name, parameter in model.named_parameters():
        for old, new in renamed.items():
            name = name.replace(old, new)
        if parameter.requires_grad:
            trained[name] = parameter
    return trained


def _restore(trained: dict[str, Tensor], saved: dict[str, Tensor]) -> None:
    for name, parameter in trained.items():
        parameter.data.copy_(saved[name])


def _batches(examples: Sequence[Example], tokenizer: Any) -> list[list[Example]]:
    """Groups examples of about the same length into batches.

    Batches are shuffled only within a window, so that the epochs stay in order.
    """
    draw, batches = random.Random(0), []
    for start in range(0, len(examples), _BATCH * _SORTED_TOGETHER):
        some = sorted(
            examples[start : start + _BATCH * _SORTED_TOGETHER],
            key=lambda example: len(tokenizer(example.premise, example.hypothesis, verbose=False)["input_ids"]),
        )
        own = [some[at : at + _BATCH] for at in range(0, len(some), _BATCH)]
        batches += draw.sample(own, len(own))
    return batches


def _loss(model: Any, tokenizer: Any, batch: Sequence[Example]) -> Tensor:
    """Returns the mean negative log of the total probability of each example's allowed labels."""
    premises, hypotheses, labels = map(list, zip(*batch, strict=True))
    # Pad to a multiple of 16 to get few shapes, since the CPU prepares and keeps a kernel for each.
    inputs = tokenizer(
        premises, hypotheses, truncation=True, max_length=512, padding=True, pad_to_multiple_of=16, return_tensors="pt"
    )
    # bfloat16 is three times as fast on a CPU that has the units for it, and far slower on one that has not.
    is_fast = model.device.type != "cpu" or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    with torch.autocast(model.device.type, torch.bfloat16, enabled=is_fast):
        logits = model(**inputs.to(model.device)).logits
    columns = [model.config.id2label[column].lower() for column in range(3)]
    is_allowed = torch.tensor([[name in allowed for name in columns] for allowed in labels], device=model.device)
    return -logits.float().log_softmax(-1).masked_fill(~is_allowed, -torch.inf).logsumexp(-1).mean()
