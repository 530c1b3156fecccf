"""Draws pairs to be labelled, with no judge's verdict on them: python -m benchmarks.draw_pairs > pairs.jsonl

The prompts are the second set in pair_prompts.json, and every second one is held out. The 1.7B model takes the other
languages, and the two smaller ones take turns at the rest. Two pairs in three are a run's look-alikes.
"""

import itertools
import json
import random
from difflib import SequenceMatcher
from pathlib import Path

from semie.debug.rejudge import cases_of
from semie.engine.catalogue import CPU_MODEL, GPU_MODEL, SMALLEST_MODEL
from semie.judges.base import Sample
from semie.judges.views import read
from semie.models import Models
from semie.search.run import Batch, Run, new_trace
from semie.settings import Settings
from semie.trace import Trace

RUNS = {
    "fragments": (Settings(judge="exact", budget=3, max_tokens=35, temperature=0.8), 12),
    "sentences": (Settings(decoder="semie-plus", judge="exact", budget=5, max_tokens=60, pick="score"), 9),
    "answers": (Settings(decoder="best-of-n", budget=5, max_tokens=40, temperature=0.8), 6),
}


def pairs_of(trace: Trace, count: int) -> list[tuple[Sample, Sample]]:
    whole = trace.decoder == "best-of-n"
    answers = [Sample(beam.text, question=trace.prompt) for beam in trace.final_beams]
    groups = [answers] if whole else [list(case.samples) for case in cases_of(trace)]
    pairs = {
        (read(a, "answer" if whole else "sentence"), read(b, "answer" if whole else "sentence")): (a, b)
        for group in groups
        for a, b in itertools.combinations(group, 2)
    }
    alike = sorted((key for key in pairs if key[0] != key[1]), key=lambda key: -SequenceMatcher(None, *key).ratio())
    near, far = alike[: len(alike) // 3], alike[len(alike) // 3 :]
    draw = random.Random(0).sample
    return [pairs[key] for key in draw(near, min(len(near), 2 * count // 3)) + draw(far, min(len(far), count // 3))]


def main() -> None:
    topics, models = json.loads(Path(__file__).with_name("pair_prompts.json").read_bytes())["second"], Models()
    prompts = [(topic, at, prompt) for topic, own in topics.items() for at, prompt in enumerate(own)]
    for model, (kind, (settings, count)) in itertools.product((SMALLEST_MODEL, CPU_MODEL, GPU_MODEL), RUNS.items()):
        engine, ending = models.engine(model), " Answer in one sentence." * (kind == "answers")
        runs = {
            (topic, at): Run(new_trace(engine, prompt + ending * english, settings), engine, models.judge(settings))
            for topic, at, prompt in prompts
            for english in [topic.islower()]
            if model == ((CPU_MODEL, SMALLEST_MODEL)[at // 2 % 2] if english else GPU_MODEL)
            and not (ending and prompt.endswith("Code only."))
        }
        Batch(engine, list(runs.values())).finish()
        for (topic, at), run in runs.items():
            for number, pair in enumerate(pairs_of(run.trace, count)):
                about = {"set": kind, "group": f"{topic}-{at}/{number}", "split": ("tune", "test")[at % 2]}
                for sample in pair:
                    texts = {"question": sample.question, "prefix": sample.prefix, "text": sample.text}
                    print(json.dumps(about | {"model": model.partition("/")[2]} | texts), flush=True)


if __name__ == "__main__":
    main()
