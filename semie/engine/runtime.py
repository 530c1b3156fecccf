"""Fits a torch model to the machine: device, dtype and memory."""

import math
import shutil
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import psutil
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import PretrainedConfig
from transformers.utils import logging

from semie.engine.device_choice import named_device
from semie.engine.torch_build import how_to_use_the_gpu
from semie.errors import OutOfMemory, SemieError

Result = TypeVar("Result")

# cuDNN's kernel is left out, though PyTorch prefers it on Hopper cards. It makes a new plan for each shape, and a
# search has hundreds of shapes.
_ATTENTION_KERNELS = [
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.MATH,
    SDPBackend.OVERRIDEABLE,
]


@cache
def has_cuda() -> bool:
    """Returns whether a CUDA card works.

    It runs a kernel to find out, because torch calls a card available even if this build has no kernels for it.
    """
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").item())
    except RuntimeError as error:
        warnings.warn(f"torch cannot run on the GPU, so the models run on the CPU. {_how_to_mend(error)}", stacklevel=2)
        return False


def free_memory(device: torch.device) -> float:
    """Returns the bytes that this process could still use on a CUDA card.

    It is infinite for other devices, which share the machine's memory.
    """
    if device.type != "cuda":
        return math.inf
    return torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)


@cache
def room_for_models(device: torch.device) -> float:
    """Returns the bytes of a GPU that other programs leave to this one.

    It is measured once, and counts this process's own models as room, so that loading one changes no default.
    """
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
    # A Mac's GPU shares the machine's memory, of which it may take only a part.
    unused = psutil.virtual_memory().available + torch.mps.driver_allocated_memory()
    return min(unused, torch.mps.recommended_max_memory())


def best_device() -> torch.device:
    """Returns the device that the user named, or else a GPU if one works, or else the CPU."""
    if name := named_device():
        return _working_device(name)
    if has_cuda():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def _working_device(name: str) -> torch.device:
    """Returns the named device, or raises if it is absent or cannot run. A user who names one wants no fallback."""
    device, instead = torch.device(name), "To use the CPU, give --device cpu."
    if device.type == "mps" and not torch.backends.mps.is_available():
        raise SemieError(f"There is no device mps, which needs a Mac with Apple silicon. {instead}")
    if device.type != "cuda":
        return device
    if not torch.cuda.is_available():
        advice = how_to_use_the_gpu(sys.executable) if shutil.which("nvidia-smi") else "No NVIDIA driver is installed."
        raise SemieError(f"There is no device {name}: torch sees no card. {instead} {advice}")
    if (device.index or 0) >= (cards := torch.cuda.device_count()):
        raise SemieError(f"There is no device {name}. The cards are {', '.join(f'cuda:{n}' for n in range(cards))}.")
    try:
        torch.ones(1, device=device).item()
    except RuntimeError as error:
        raise SemieError(f"torch cannot run on {name}. {instead} {_how_to_mend(error)}") from None
    return device


def _how_to_mend(error: RuntimeError) -> str:
    return "Its memory is full." if is_out_of_memory(error) else how_to_use_the_gpu(sys.executable)


def best_dtype(device: torch.device, config: PretrainedConfig) -> torch.dtype:
    """Returns the fastest dtype in which this model runs safely on this device."""
    if device.type == "cpu":
        return torch.float32  # most CPUs have no bfloat16 units, and emulating them is several times slower
    if device.type == "cuda":
        with torch.cuda.device(device):  # or torch would describe the first card
            if torch.cuda.is_bf16_supported(including_emulation=False):
                return torch.bfloat16
    # float16 ends at 65,504. Models trained in a wider type can pass that, as Gemma 3 and Granite 4 do.
    if config.dtype == torch.float16 or config.model_type in ("llama", "mistral"):
        return torch.float16
    return torch.bfloat16 if device.type == "mps" else torch.float32


@torch.inference_mode()
def call_model(model: nn.Module, **inputs: Any) -> Any:
    """Runs a forward pass with dropout off, since dropout would make a run unrepeatable.

    Training mode is restored afterwards, because the model may be the caller's.
    """
    training = [module for module in model.modules() if module.training]
    for module in training:
        module.training = False
    try:
        with sdpa_kernel(_ATTENTION_KERNELS):
            return model(**inputs)
    finally:
        for module in training:
            module.training = True


def with_smaller_batches(work: Callable[[int], Result], batch_size: int, what: str, shrink: int = 2) -> Result:
    """Calls `work` with `batch_size`, divided by `shrink` each time that memory runs out."""
    while batch_size:
        try:
            return work(batch_size)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback still holds the failed batch.
        torch.cuda.empty_cache()
        batch_size = -(-batch_size // shrink) if batch_size > 1 else 0
    raise OutOfMemory(
        f"Out of memory in {what}, even one text at a time. "
        "Use a smaller model, or lower the samples m, budget G or length T."
    )


@contextmanager
def loading(name: str, kind: str) -> Iterator[None]:
    """Loads quietly, and turns whatever a foreign checkpoint raises into one line."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except SemieError:
        raise
    except Exception as error:
        if is_out_of_memory(error):
            raise SemieError(_does_not_fit(name, error)) from None
        if "trust_remote_code" in str(error):
            raise SemieError(f"{name} brings its own code, which runs only with --trust-remote-code.") from None
        if "ignore_mismatched_sizes" in str(error):
            raise SemieError(f"Cannot load {name}: its weights do not have the shapes that its config gives.") from None
        reason = textwrap.shorten(str(error), 400, placeholder=" …") or type(error).__name__
        raise SemieError(f"Cannot load {name} as {kind}: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _does_not_fit(name: str, error: Exception) -> str:
    if isinstance(error, torch.OutOfMemoryError) or any(device in str(error) for device in ("CUDA", "MPS")):
        return (
            f"{name} does not fit in the GPU's free memory. Close other programs that use the GPU, choose a smaller "
            "model, or start again with --device cpu."
        )
    return f"{name} does not fit in this machine's memory. Close other programs, or choose a smaller model."


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an exception type for this, so other devices are recognized by their messages.
    words = ("out of memory", "can't allocate memory")
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(word in str(error) for word in words)
