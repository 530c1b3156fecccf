"""Reads and compares LaTeX answers with math-verify, in a separate process.

math-verify's own time limit is a signal, which works only on the main thread and cannot interrupt 9^{9^{9^9}}. A
separate process can be called from any thread, and killed.
"""

import atexit
import faulthandler
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from semie.answers.marked import last_boxed, marked_answer
from semie.answers.notation import notations
from semie.errors import SemieError

SECONDS = 5.0

# These normalise the imaginary unit. math-verify reads an upright i as a physical unit, and "4 i" unlike "4i".
_UPRIGHT_CONSTANT = re.compile(r"\\mathrm *\{ *([ie]) *\}|\\(i)math\b")
_SPACE_BEFORE_I = re.compile(r"(?<=[\d+-])(?:\\[,;! ]| ){1,4}(?=i\b)")
_SMALL, _CLOSE = 0.01, 1e-3


def final_expression(response: str) -> str:
    """Returns the part of a response to give to math-verify: the last box, the last marked answer, or else all of it.

    Given several boxes, math-verify would read them together as a set.
    """
    if boxed := last_boxed(response):
        return rf"$\boxed{{{boxed}}}$"
    return f"The answer is {marked}" if (marked := marked_answer(response)) else response


def equivalent(gold: str, response: str) -> bool:
    """Returns whether the final answer in `response` equals the LaTeX expression `gold`. A timeout gives False."""
    given = notations(_last_formula(response))
    for wanted, mark in notations(gold):
        if mark and given:  # the question states the base, or a.m. or p.m., so an answer may leave it out
            return (wanted, mark) in given or (wanted, None) in given
    return bool(_WORKER.ask("equivalent", gold, response))


def normal_form(response: str) -> str | None:
    """Returns the final answer in a normal form, in which 0.25 and \\frac14 are the same, or None if it has none."""
    marked = (f"{value} ({mark})" for value, mark in notations(_last_formula(response)) if mark)
    return next(marked, None) or _WORKER.ask("normal_form", response)


def value(latex: str) -> float | None:
    """Returns the real value of a LaTeX expression, or None if it cannot be evaluated."""
    return _WORKER.ask("value", latex)


def _last_formula(response: str) -> str:
    return last_boxed(response) or ["", *response.split("$")[1::2]][-1] or response


class _Worker:
    """The math-verify process. It is started on first use, and restarted after it is killed for taking too long."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def ask(self, *question: str) -> Any:
        """Sends a function's name and arguments to the process. Returns the result, or None on an error or timeout."""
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
                if not reply:  # also after Ctrl-C, or a late reply would be taken as the answer to the next request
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
    """Runs the worker process: reads one JSON request from each line of stdin, and prints one JSON reply."""
    import math_verify
    import sympy

    # math-verify's own time limits are turned off, because on Windows they make every call fail.
    def parse(text: str) -> list[Any]:
        plain = _SPACE_BEFORE_I.sub("", _UPRIGHT_CONSTANT.sub(r" \1\2", text))
        return math_verify.parse(plain, parsing_timeout=None)

    def small_values(answer: Any) -> list[Any]:
        if isinstance(answer, sympy.MatrixBase) or not getattr(answer, "is_number", False):
            parts = answer if isinstance(answer, sympy.MatrixBase) else getattr(answer, "args", ())
            return sorted((small for part in parts for small in small_values(part)), key=abs)
        number = answer.doit().evalf()
        return [number] if number.is_finite and abs(number) < _SMALL else []

    def are_equal(gold: str, response: str) -> bool:
        # Without the dollar signs, a gold such as (3, \pi) is not parsed as mathematics.
        wanted, given = parse(f"${gold}$"), parse(response)
        if not math_verify.verify(wanted, given, timeout_seconds=None):
            return False
        # math-verify rounds to six decimals, which makes all tiny numbers equal, so compare small ones by relative
        # error.
        ours, theirs = small_values(wanted[0]), small_values(given[0])
        return len(ours) != len(theirs) or all(abs(a - b) <= _CLOSE * abs(a) for a, b in zip(ours, theirs, strict=True))

    def exact(answer: Any) -> str:
        if isinstance(answer, sympy.Expr) and not isinstance(answer, sympy.MatrixBase):
            answer = sympy.nsimplify(answer.doit(), rational=True)
        return str(answer)

    answers: dict[str, Any] = {
        "equivalent": are_equal,
        "normal_form": lambda response: exact(parse(response)[0]),
        "value": lambda latex: float(parse(f"${latex}$")[0]),
    }
    replies, sys.stdout = sys.stdout, sys.stderr  # so that a stray print is not read as a reply
    parse(r"$\frac{x}{2}$")  # build the parser now, so that the time is not counted against the first request
    print("ready", file=replies, flush=True)
    for line in sys.stdin:
        kind, *texts = json.loads(line)
        reply = None
        faulthandler.dump_traceback_later(2 * SECONDS, exit=True)  # exits a stuck worker even if its parent has died
        with suppress(Exception):  # SymPy raises nearly every kind of error on text that is not mathematics
            reply = answers[kind](*texts)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), file=replies, flush=True)


_WORKER = _Worker()
atexit.register(_WORKER.stop)

if __name__ == "__main__":
    _serve()
