"""Twenty visitors make 200 short runs on a server that this script starts on loopback: python -m benchmarks.load

Every run must equal the one that its visitor first made alone.
"""

import json
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from typing import Any

import psutil

from benchmarks.server import serving

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISITORS, RUNS_EACH = 20, 10
_TIMEOUT_SECONDS = 300


class Visitor:
    def __init__(self, url: str, component: int, number: int) -> None:
        self.url, self.component, self.number = url, component, number
        self.waits: list[float] = []

    def ask(self, action: str, **args: Any) -> Any:
        """The request that the page's script makes."""
        data = {"visitor": f"visitor-{self.number}", "action": action, "args": args}
        body = {"data": data, "component_id": self.component, "fn_name": "call", "session_hash": str(self.number)}
        request = urllib.request.Request(
            f"{self.url}gradio_api/component_server/", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            reply = json.load(response)
        assert "error" not in reply, reply
        return reply["result"]

    def run(self) -> list[Any]:
        form = {"prompt": f"Tell me about the number {self.number}.", "seed": self.number, "max_tokens": 10}
        whole = self.ask("explore.start", form=form)
        assert whole["header"]["prompt"] == form["prompt"]
        steps: list[Any] = []
        for have in range(2):
            started = time.perf_counter()
            news = self.ask("runs.step", run=whole["id"], have=have)
            self.waits.append(time.perf_counter() - started)
            assert (news["first"], len(news["steps"])) == (have, 1), "a step was lost or doubled"
            steps.append(
                [(node["id"], node["text"], node["cluster"], node["fate"]) for node in news["steps"][0]["nodes"]]
            )
        return steps


def main() -> None:
    with serving("--model", MODEL) as (url, pid), ThreadPoolExecutor(VISITORS) as pool:
        with urllib.request.urlopen(f"{url}config") as response:
            component = next(c["id"] for c in json.load(response)["components"] if c["props"].get("server_fns"))
        visitors = [Visitor(url, component, number) for number in range(VISITORS + 1)]
        onlooker = visitors.pop()
        alone = [visitor.run() for visitor in visitors]
        megabytes, recording_waits, wrong = [], [], 0
        for _ in range(RUNS_EACH):
            runs = pool.map(Visitor.run, visitors)
            time.sleep(1)
            started = time.perf_counter()
            onlooker.ask("explore.open_recording", name="wordings")
            recording_waits.append(time.perf_counter() - started)
            wrong += sum(run != expected for run, expected in zip(runs, alone, strict=True))
            megabytes.append(psutil.Process(pid).memory_info().rss / 1e6)
    waits = [wait for visitor in visitors for wait in visitor.waits[2:]]
    print(f"{VISITORS} visitors, {VISITORS * RUNS_EACH} runs, {len(waits)} steps; runs that differ from alone: {wrong}")
    print(f"A step alone: {median(wait for visitor in visitors for wait in visitor.waits[:2]):.2f} s")
    print(f"A step in the crowd: median {median(waits):.1f} s, 95th percentile {quantiles(waits, n=20)[-1]:.1f} s")
    print(f"Opening a recording meanwhile: median {1000 * median(recording_waits):.0f} ms")
    growth = megabytes[-1] / megabytes[0] - 1
    print(f"Memory: {megabytes[0]:,.0f} MB after 20 runs, {megabytes[-1]:,.0f} MB after 200 ({growth:+.1%})")
    raise SystemExit(1 if wrong or growth > 0.1 else 0)


if __name__ == "__main__":
    main()
