"""Sets up .venv on first use, then runs the page, any `semie` command, or the tests.

python3 start.py                 the page
python3 start.py run "A prompt"  any semie command
python3 start.py test            the tests; further arguments go to pytest
python3 start.py quick           only those that need no model and no browser
python3 start.py install         only set up, with the development tools
"""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# By its path, since the package cannot be imported before it is installed.
BUILD = SimpleNamespace(**runpy.run_path(str(ROOT / "semie/engine/torch_build.py")))
# The headless shell comes first: the full browser spends a second or two on its own toolbar in every window.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("SEMIE Explorer needs Python 3.11 or newer.")
    command = arguments[0] if arguments else ""
    install(".[dev]" if command in ("test", "quick", "install") else ".")
    if command == "install":
        return 0
    if command == "test":
        install_test_programs()
    if command in ("test", "quick"):
        # The whole suite runs in two processes, whose torch threads would otherwise fight over the cores.
        options = arguments[1:] or ["--numprocesses=2", "--dist=loadfile"]
        options += ["--quick", "-rfE"] if command == "quick" else []
        return subprocess.call([PYTHON, "-m", "pytest", *options], cwd=ROOT, env={"OMP_NUM_THREADS": "1", **os.environ})
    if os.name == "posix":
        os.execv(PYTHON, [str(PYTHON), "-m", "semie", *arguments])  # so that signals reach the server itself
    return subprocess.call([PYTHON, "-m", "semie", *arguments])


def install(target: str) -> None:
    stamp = VENV / "semie-installed"
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() in (f"{version} {target}", f"{version} .[dev]"):
        return
    print("Installing into .venv. The first time, this takes a few minutes.", file=sys.stderr)
    make_venv()
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for_gpu, obstacle = BUILD.fitting_torch()
    if obstacle or not for_gpu or subprocess.call([*pip, *for_gpu], stdout=sys.stderr):
        # With == pip prefers a +cpu build, if it can see one.
        # If this Python has no such version, the next command takes whichever fits.
        subprocess.call([*pip, f"torch=={BUILD.TORCH}"], stdout=sys.stderr)
    if subprocess.call([*pip, "--editable", target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above. Run the same command to try again.")
    stamp.write_text(f"{version} {target}")
    uses_gpu = [str(PYTHON), "-W", "ignore", "-c", "from semie.engine.runtime import has_cuda; exit(not has_cuda())"]
    if obstacle or (for_gpu and subprocess.call(uses_gpu)):
        print(f"The models will run on the CPU. {BUILD.how_to_use_the_gpu(str(PYTHON))}", file=sys.stderr)


def make_venv() -> None:
    """Also mends one that a failed first try left without pip."""
    if PYTHON.exists() and subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode == 0:
        return
    # Python's own command links the interpreter, and says which system package it lacks.
    commands: list[list[str | Path]] = [[sys.executable, "-m", "venv", VENV]]
    if not find_spec("ensurepip") and find_spec("pip"):  # as on Colab, so this Python's pip installs the new one
        commands[0].append("--without-pip")
        commands.append([sys.executable, "-m", "pip", "--python", PYTHON, "install", "--quiet", "pip"])
    if any(subprocess.call(command, stdout=sys.stderr) for command in commands):
        sys.exit("Python could not make .venv; its message is above. Run the same command to try again.")


def install_test_programs() -> None:
    """Chromium for the page's tests, and bubblewrap for the sandbox's."""
    needed = {"chromium-headless-shell": BROWSERS, "bubblewrap": ("bwrap",)}
    missing = [package for package, programs in needed.items() if not any(map(shutil.which, programs))]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        for package in missing:  # one at a time, since not every distribution has both
            subprocess.call(["apt-get", "install", "-y", "-qq", package], stdout=subprocess.DEVNULL)
    if not any(map(shutil.which, BROWSERS)):
        subprocess.call([PYTHON, "-m", "playwright", "install", "chromium"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
