"""Runs a generated Python program in a bubblewrap sandbox, with no network and limited time and memory."""

import os
import platform
import shutil
import struct
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from semie.errors import SemieError

CPU_SECONDS = 3
MEMORY_BYTES = 1 << 30
SCRATCH_BYTES = 16 << 20

# The exit status that means success. It is not 0, because a program could leave early with sys.exit(0).
_REACHED_THE_END = 86
_RUNNER = f"""
import os, sys, types
if os.name == "posix":
    import resource
    resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]),) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_BYTES},) * 2)
module = sys.modules["program"] = types.ModuleType("program")
try:
    exec(sys.stdin.buffer.read(), vars(module))
except BaseException:
    os._exit(1)
os._exit({_REACHED_THE_END})
"""

# For each CPU architecture: its audit id, and the system calls that start a process or a thread (clone, clone3, fork,
# vfork) or hold memory outside the address space (unshare, memfd_create, shmget, msgget, io_uring_setup).
_DENIED_CALLS = {
    "x86_64": (0xC000003E, [56, 435, 57, 58, 272, 319, 29, 68, 425]),
    "aarch64": (0xC00000B7, [220, 435, 97, 279, 194, 186, 425]),
}


def runs_to_the_end(program: str, sandboxed: bool = True, cpu_seconds: int = CPU_SECONDS) -> bool:
    """Runs `program`, and returns whether it reached its last line within the limits.

    It can import only the standard library.
    """
    if sandboxed:
        require_sandbox()
    try:
        return _run(program, sandboxed, cpu_seconds, subprocess.DEVNULL).returncode == _REACHED_THE_END
    except subprocess.TimeoutExpired:
        return False


def require_sandbox() -> None:
    if cause := why_no_sandbox():
        raise SemieError(f"generated code needs a sandbox, but {cause}; --no-sandbox runs it with your full rights")


@cache
def why_no_sandbox() -> str | None:
    """Runs a trivial program in the sandbox, and returns why that failed, or None if it worked.

    Without this check, a broken sandbox would look like a model that is always wrong.
    """
    if sys.platform != "linux" or platform.machine() not in _DENIED_CALLS:
        return "the sandbox needs Linux on x86-64 or ARM64"
    if not shutil.which("bwrap"):
        return "bubblewrap (bwrap) is not installed"
    try:
        trial = _run("import math", True, CPU_SECONDS, subprocess.PIPE)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not start ({type(error).__name__})"
    if trial.returncode != _REACHED_THE_END:
        return f"bubblewrap fails here ({' '.join(trial.stderr.decode(errors='replace').split())[:200]})"
    return None


def _run(program: str, sandboxed: bool, cpu_seconds: int, stderr: int) -> subprocess.CompletedProcess[bytes]:
    python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    command = [python, "-I", "-S", "-c", _RUNNER, str(cpu_seconds)]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile(buffering=0) as call_filter:
        if sandboxed:
            call_filter.write(_call_filter())
            call_filter.seek(0)
            command = [*_bubblewrap(python), "--seccomp", str(call_filter.fileno()), *command]
        return subprocess.run(
            command,
            input=program.encode(errors="replace"),
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            cwd=folder,
            pass_fds=[call_filter.fileno()] if sandboxed else [],
            # This stops a program that sleeps. The real limit is CPU time, so that a busy machine fails no program.
            timeout=3 * cpu_seconds,
        )


def _bubblewrap(python: str) -> list[str]:
    libraries = Path(sys.base_prefix).resolve() / "lib"
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv"]
    # Before version 0.7, bubblewrap cannot limit a tmpfs's size, so there /tmp stays read-only.
    command += ["--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"] if _can_limit_tmpfs() else ["--dir", "/tmp"]
    for path in ["/usr", "/lib", "/lib64", str(libraries), python]:
        command += ["--ro-bind-try", path, path]
    # With no /proc, a relocatable Python cannot find its own shared libraries.
    command += ["--setenv", "LD_LIBRARY_PATH", str(libraries)]
    return [*command, "--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]


@cache
def _can_limit_tmpfs() -> bool:
    return b"--size" in subprocess.run(["bwrap", "--help"], capture_output=True).stdout


def _call_filter() -> bytes:
    """Returns a seccomp filter that blocks _DENIED_CALLS.

    RLIMIT_NPROC would not do, since it does not apply to root.
    """
    load, if_equal, if_at_least, finish = 0x20, 0x15, 0x35, 0x06
    allow, deny = 0x7FFF0000, 0x00050001  # deny with EPERM
    audit_id, calls = _DENIED_CALLS[platform.machine()]
    program = [  # (operation, lines to skip if true, if false, operand)
        (load, 0, 0, 4),  # the architecture, since another one numbers its system calls differently
        (if_equal, 0, len(calls) + 3, audit_id),
        (load, 0, 0, 0),  # the call's number
        (if_at_least, len(calls) + 1, 0, 0x40000000),  # x32 calls
        *[(if_equal, len(calls) - index, 0, call) for index, call in enumerate(calls)],
        (finish, 0, 0, allow),
        (finish, 0, 0, deny),
    ]
    return b"".join(struct.pack("=HBBI", *line) for line in program)
