"""Which build of torch fits this machine's NVIDIA card. start.py runs this file before anything is installed."""

import shutil
import subprocess
import sys

# The version that the tests ran with. A range would take the newest, whose CUDA may be too new for the driver.
TORCH = "2.13.0"
# From PyTorch's support matrix: (build, lowest and highest compute capability, oldest driver).
_BUILDS = (("cu130", 7.5, 99.0, 580), ("cu126", 5.0, 9.0, 528))


def fitting_torch() -> tuple[list[str], str]:
    """Returns pip's arguments for the torch build that suits the first card, and advice for the user.

    The advice says what keeps torch from using the card, such as an old driver, and is empty if nothing does.
    """
    if not (program := shutil.which("nvidia-smi")):
        return [], ""
    query = [program, "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    said = subprocess.run(query, capture_output=True, text=True).stdout.partition("\n")[0].split(",")
    try:
        capability, driver = float(said[0]), int(said[1].partition(".")[0])
    except (ValueError, IndexError):  # the driver is broken, or too old to know this query
        return [], "Update the NVIDIA driver, since nvidia-smi cannot describe the card"
    fitting = [(build, needed) for build, low, high, needed in _BUILDS if low <= capability <= high]
    if not fitting:
        return [], f"No build of torch runs on a card of compute capability {capability}"
    build, needed = next((each for each in fitting if each[1] <= driver), fitting[-1])
    update = f"Update the NVIDIA driver to version {needed} or newer" if driver < needed else ""
    if (build, sys.platform) == ("cu130", "linux"):  # pip's usual build there; === rules out a +cpu one
        return [f"torch==={TORCH}"], update
    return [f"torch=={TORCH}+{build}", "--extra-index-url", f"https://download.pytorch.org/whl/{build}"], update


def how_to_use_the_gpu(python: str) -> str:
    """Returns advice on getting torch to use the GPU, with the pip command for this `python`."""
    arguments, first = fitting_torch()
    command = subprocess.list2cmdline([python, "-m", "pip", "install", *arguments])
    return f"{first + ', then run' if first else 'Run'}: {command}" if arguments else f"{first}."
