import socket
import time
from pathlib import Path

import pytest

from semie.answers import sandbox
from semie.answers.sandbox import runs_to_the_end, why_no_sandbox
from semie.bench.tasks import open_task
from semie.errors import SemieError

needs_sandbox = pytest.mark.skipif(why_no_sandbox() is not None, reason=str(why_no_sandbox()))


def only_works_outside(program):
    """The run outside shows that it is the sandbox, and no slip in the program, that stops it."""
    return not runs_to_the_end(program) and runs_to_the_end(program, sandboxed=False)


@needs_sandbox
def test_ordinary_code_runs():
    assert runs_to_the_end("import hashlib, random\nopen('note', 'w').write(hashlib.md5(b'').hexdigest())\nprint('é')")


@needs_sandbox
@pytest.mark.parametrize("program", ["assert False", "import sys; sys.exit(0)", "import os; os._exit(0)", "def ("])
def test_leaving_early_fails(program):
    assert not runs_to_the_end(program)


@needs_sandbox
@pytest.mark.parametrize("program", ["while True: pass", "import time; time.sleep(60)"])
def test_time_is_capped(program):
    start = time.monotonic()
    assert not runs_to_the_end(program, cpu_seconds=1)
    assert time.monotonic() - start < 10


@needs_sandbox
def test_memory_is_capped():
    assert runs_to_the_end("import mmap; mmap.mmap(-1, 1 << 20)")
    assert not runs_to_the_end(f"import mmap; mmap.mmap(-1, {sandbox.MEMORY_BYTES})")


@needs_sandbox
def test_scratch_is_capped():
    assert only_works_outside(f"open('big', 'wb').write(bytes({2 * sandbox.SCRATCH_BYTES}))")


@needs_sandbox
def test_no_second_process():
    assert only_works_outside("import os\nif os.fork() == 0: os._exit(0)\nos.wait()")


@needs_sandbox
def test_files_are_out_of_reach(tmp_path):
    (tmp_path / "mine").write_text("private")
    assert only_works_outside(f"open({str(tmp_path / 'mine')!r}).read()")
    assert only_works_outside(f"open({__file__!r}).read()")
    runs_to_the_end(f"import os; os.makedirs({str(tmp_path)!r}); open({str(tmp_path / 'new')!r}, 'w')")
    assert not Path(tmp_path / "new").exists()


@needs_sandbox
def test_only_scratch_is_writable():
    assert runs_to_the_end(
        "import os\nfor path in ['/', '/usr', '/dev', os.path.dirname(os.__file__)]:\n"
        "    assert os.statvfs(path).f_flag & os.ST_RDONLY"
    )


@needs_sandbox
def test_no_environment(monkeypatch):
    monkeypatch.setenv("SEMIE_TEST_VALUE", "1")
    assert only_works_outside("import os; os.environ['SEMIE_TEST_VALUE']")


@needs_sandbox
def test_no_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert only_works_outside(f"import socket; socket.create_connection({server.getsockname()}, 1)")


def test_without_bubblewrap_code_runs_only_on_request(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandbox, "why_no_sandbox", why_no_sandbox.__wrapped__)
    with pytest.raises(SemieError, match=r"needs a sandbox.*--no-sandbox"):
        open_task("humaneval")
    assert open_task("humaneval", sandboxed=False).name == "humaneval"
