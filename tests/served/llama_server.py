"""A real llama-server on loopback, with the 135M model in f16, one thread and two slots."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import urllib3

from benchmarks.gguf_file import write_gguf
from benchmarks.server import free_port
from semie.engine.hub import model_folder
from tests.support import SMALL_MODEL

SLOTS = 2


@contextmanager
def llama_server(folder):
    """Yields its address."""
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama-server is not on the PATH. .ci/run installs it where there is micromamba.")
    model, port = folder / "smol.gguf", free_port()
    write_gguf(Path(model_folder(SMALL_MODEL)), model)
    flags = f"--host 127.0.0.1 --port {port} --parallel {SLOTS} --threads 1 --ctx-size 1024 --offline --no-warmup"
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([program, "--model", model, *flags.split()], stdout=log, stderr=log)
    try:
        patiently = urllib3.Retry(total=240, status_forcelist=[503], backoff_factor=0.1, backoff_max=0.5)
        urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=patiently, timeout=10)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()
        model.unlink()
