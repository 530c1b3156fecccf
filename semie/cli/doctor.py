"""Check and time this machine's device, and print a report to send with a bug."""

import argparse
import os
import platform
import shutil
import sys
from contextlib import nullcontext
from importlib.metadata import version

from semie.cli.options import add_setting_flags, given_settings, models_of
from semie.engine.catalogue import default_model
from semie.engine.device_choice import named_device
from semie.engine.hub import cached_folder
from semie.engine.torch_build import how_to_use_the_gpu
from semie.errors import SemieError
from semie.memory import in_words
from semie.settings import Settings

_PACKAGES = ("semie-explorer", "torch", "transformers", "tokenizers")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = "the default language model if it is downloaded, or else random weights of its size"
    parser.add_argument("--model", help=f"a name on the Hugging Face Hub, or a folder (default: {default})")
    add_setting_flags(parser, ["dtype"], None)


def run(args: argparse.Namespace) -> None:
    import psutil

    from semie.cli.device_check import CheckResult, check_judge, check_model
    from semie.engine.random_weights import random_model

    failed = []

    def report(finding: CheckResult) -> None:
        failed.extend([finding.name] * (finding.passed is False))
        verdict = {True: "ok: ", False: "FAILED: ", None: ""}[finding.passed]
        print(f"{finding.name:<19}{verdict}{finding.text}", flush=True)

    dtype, name = Settings(**given_settings(args)).dtype, args.model or default_model()
    report(CheckResult("System", f"{platform.platform()}, Python {platform.python_version()}"))
    report(CheckResult("Packages", ", ".join(f"{package} {version(package)}" for package in _PACKAGES)))
    report(CheckResult("Memory", in_words(psutil.virtual_memory().total)))
    report(CheckResult("Device", *_device()))
    if is_real := bool(args.model or cached_folder(name)):
        models_of(args).fetch(name)
    report(CheckResult("Model", name if is_real else f"random weights of the size of {name}, which is not downloaded"))
    with nullcontext(name) if is_real else random_model(name) as source:
        for finding in check_model(source, dtype):
            report(finding)
    report(check_judge())
    if failed:
        raise SemieError(f"These checks failed: {', '.join(failed)}.")


def _device() -> tuple[str, bool | None]:
    import torch

    from semie.engine.runtime import best_device, room_for_models

    device = best_device()
    if device.type == "cuda":
        card = torch.cuda.get_device_properties(device)
        memory = f"{in_words(room_for_models(device))} free of {in_words(card.total_memory)}"
        return (
            f"{card.name} ({device}), {memory}, capability {card.major}.{card.minor}, CUDA {torch.version.cuda}",
            None,
        )
    cpu = f"{torch.get_num_threads()} of {os.cpu_count()} cores, {torch.backends.cpu.get_cpu_capability()}"
    if device.type == "mps":
        return f"MPS, {in_words(room_for_models(device))} free, {cpu}", None
    if shutil.which("nvidia-smi") and not named_device() and "CUDA_VISIBLE_DEVICES" not in os.environ:
        built = f"for CUDA {cuda}" if (cuda := torch.version.cuda) else "without CUDA"
        return (
            f"CPU, {cpu}. No GPU is used, and this torch was built {built}. {how_to_use_the_gpu(sys.executable)}",
            False,
        )
    return f"CPU, {cpu}", None
