"""Joins a Ray cluster or starts one on this machine, and divides its CPUs and GPUs among the workers."""

import logging
import math
import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from semie.errors import SemieError

# Ray reads these when it is imported. The second, despite its name, keeps Ray on the loopback interface on Linux too.
_LOCAL_ONLY = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@dataclass(frozen=True)
class Shares:
    """How many workers there are, and what each reserves."""

    workers: int
    cpus: int
    gpus: float


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Connects to the Ray cluster at `address`, and yields the `ray` module.

    An empty address starts a local cluster, which is shut down when the block ends.
    """
    with patch.dict(os.environ, {} if address else _LOCAL_ONLY):
        try:
            import ray
        except ImportError:
            raise SemieError("--ray needs `pip install ray`, the optional extra `ray`.") from None
        try:
            _join(ray, address) if address else _start(ray)
            yield ray
        finally:
            ray.shutdown()


def shares(nodes: Sequence[Mapping[str, float]], workers: int | None) -> Shares:
    """Divides the nodes' resources among `workers`. By default there is one worker per GPU, or per node if no GPUs."""
    usable = [node for node in nodes if node.get("GPU")] or [node for node in nodes if node.get("CPU")]
    if not usable:
        raise SemieError("The Ray cluster has no node with a CPU or a GPU.")
    places = sum(math.ceil(node.get("GPU") or 1) for node in usable)
    workers = workers or places
    sharing = math.ceil(workers / places)
    cpus = min(node.get("CPU", 0) / (node.get("GPU") or 1) for node in usable) // sharing
    # The GPU fraction is rounded down, or the last worker would not fit.
    return Shares(workers, int(cpus), 1000 // sharing / 1000 if usable[0].get("GPU") else 0)


def _start(ray: Any) -> None:
    # Even with the dashboard and usage statistics off, Ray's API server asks cloud metadata servers where it runs.
    # No option turns it off, and actors do not need it.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init("local", include_dashboard=False, logging_level=logging.ERROR, object_store_memory=2**28)


def _join(ray: Any, address: str) -> None:
    host, _, port = address.rpartition("//")[2].rpartition(":")
    try:
        if port.isdecimal():  # try the port first, because Ray itself would keep retrying for many minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR)
    except (OSError, ValueError, OverflowError, ImportError, RuntimeError) as error:
        raise SemieError(f"Cannot join the Ray cluster at {address}: {error}") from None
