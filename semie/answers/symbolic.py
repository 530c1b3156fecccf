"""Read and compare LaTeX answers with math-verify, in a process of its own.

math-verify's time limit is a signal, which works on the main thread only and cannot interrupt 9^{9^{9^9}}.
A process can be asked from any thread, and killed.
"""

import atexit
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from semie.errors import SemieError

SECONDS = 5.0


def last_boxed(response: str) -> str | None:
    """What the last \\boxed{…} holds. A box that is empty or cut off does not count."""
    for piece in reversed(re.split(r"\\boxed\s*\{", response)[1:]):
        depth = 1
        for brace in re.finditer(r"\\.|[{}]", piece):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if depth == 0:
                if content := piece[: brace.start()].strip():
                    return content
                break
    return None


def final_expression(response: str) -> str:
    """Only the last box counts. Given several, math-verify would read them as one set."""
    boxed = last_boxed(response)
    return response if boxed is None else rf"$\boxed{{{boxed}}}$"


def equivalent(gold: str, response: str) -> bool:
    """Whether the final answer in `response` is the LaTeX expression `gold`. One that takes too long is not."""
    return bool(_WORKER.ask("equivalent", gold, response))


def normal_form(response: str) -> str | None:
    """The final answer, written so that 0.25 and \\frac14 agree."""
    return _WORKER.ask("normal_form", response)


def value(latex: str) -> float | None:
    """The real number that an expression stands for."""
    return _WORKER.ask("value", latex)


class _Worker:
    """Started on first use, and again after a question that it had to be killed for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def ask(self, *question: str) -> Any:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = self._start()
            process, reply = self._process, ""
            assert process.stdin and process.stdout
            timer = threading.Timer(SECONDS, process.kill)
            timer.start()
            try:
                print(json.dumps(question), file=process.stdin, flush=True)
                reply = process.stdout.readline()
            except BrokenPipeError:
                pass
            finally:
                timer.cancel()
                if not reply:  # also after Ctrl-C, or the late reply would answer the next question
                    self.stop()
            return json.loads(reply) if reply else None

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    @staticmethod
    def _start() -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        if not (process.stdout and process.stdout.readline()):
            process.communicate()
            raise SemieError("the math grader did not start; check that `import math_verify` works")
        return process


def _serve() -> None:
    import math_verify
    import sympy

    # These inner limits end a slow comparison even if the process that asked has died.
    def parse(text: str) -> list[Any]:
        return math_verify.parse(text, parsing_timeout=2 * int(SECONDS))

    def exact(answer: Any) -> str:
        if isinstance(answer, sympy.Expr) and not isinstance(answer, sympy.MatrixBase):
            answer = sympy.nsimplify(answer.doit(), rational=True)
        return str(answer)

    answers: dict[str, Any] = {
        # Without the dollars, a gold such as (3, \pi) is not seen as mathematics.
        "equivalent": lambda gold, response: math_verify.verify(
            parse(f"${gold}$"), parse(response), timeout_seconds=2 * int(SECONDS)
        ),
        "normal_form": lambda response: exact(parse(response)[0]),
        "value": lambda latex: float(parse(f"${latex}$")[0]),
    }
    replies, sys.stdout = sys.stdout, sys.stderr  # a stray print must not pass for a reply
    parse(r"$\frac{x}{2}$")  # the first call builds the parser, which is no answer's fault
    print("ready", file=replies, flush=True)
    for line in sys.stdin:
        kind, *texts = json.loads(line)
        reply = None
        with suppress(Exception):  # SymPy raises nearly every kind of error on text that is not mathematics
            reply = answers[kind](*texts)
        print(json.dumps(reply), file=replies, flush=True)


_WORKER = _Worker()
atexit.register(_WORKER.stop)

if __name__ == "__main__":
    _serve()
