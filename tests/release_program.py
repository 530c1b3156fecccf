"""A user's program, written against the first release: every name in its docs/python.md, and every command.

fixtures/version-1/program.json is what that release gave, and half-done/ a folder that it wrote. They were made by
running this file with that release's Python and the path of fixtures/version-1, so never regenerate them with a later
one.
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import semie

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = "Name a large animal."
BENCH = ("bench", "--dataset", "word-problems", "--model", MODEL, "--budgets", 2, "--max-tokens", 6)
WHOLE_ANSWER_JUDGE = ("--judge", "nli", "--rule", "loose", "--view", "sentence", "--checks", "literal")


def shape(trace):
    steps = [[[c.parent, list(c.token_ids), c.count, c.cluster, c.promoted] for c in s.candidates] for s in trace.steps]
    cost = trace.cost
    return {"steps": steps, "answer": trace.answer.text, "cost": [cost.generated_tokens, cost.judge_pairs]}


def through_python(model, tokenizer, folder):
    short = {"max_tokens": 10, "seed": 1, "budget": 3}
    trace = semie.decode(model, tokenizer, PROMPT, **short)
    semie.save_trace(trace, folder / "run.json.gz")
    loaded = semie.load_trace(folder / "run.json.gz")
    run = semie.stream(model, tokenizer, PROMPT, judge=lambda a, b: a[:3] == b[:3], weights="path", **short)
    first = next(iter(run))
    inputs = tokenizer("The three primary colours are", return_tensors="pt")
    loop = semie.custom_generate(tokenizer, budget=2)
    entropy = semie.semantic_entropy(["Lyon", "Lyon", "Oslo"], [math.log(0.6), math.log(0.3), math.log(0.1)])
    try:
        refused = semie.decode(model, tokenizer, PROMPT, rollouts=0)
    except semie.SemieError as error:
        refused = isinstance(error, ValueError)
    return {
        "decode": shape(trace),
        "resume": shape(semie.resume(model, tokenizer, loaded, steps=1).finish()),
        "stream": [first.semantic_entropy, first.branching_factor, run.finished, shape(run.finish())],
        "generate": model.generate(**inputs, max_new_tokens=6, custom_generate=loop).tolist(),
        "equations": [entropy, semie.branching_factor(entropy, alpha=1.0, max_width=5)],
        "types": [isinstance(loaded, semie.Trace), isinstance(first, semie.Step), refused],
        "notebook": trace._repr_html_().startswith("<iframe"),
    }


def through_commands(command, folder):
    """`command` takes the words after `semie`, and returns what they printed."""

    def table(name, *rows):
        (folder / name).write_text("\n".join(map(json.dumps, rows)))
        return folder / name

    def as_json(*words):
        return json.loads(command(*words, "--json"))

    saved = folder / "run.json"
    document = as_json("run", "What is a crane?", "--model", MODEL, "--max-tokens", 10, "--out", saved)
    command("export", saved, "--html", folder / "run.html")
    texts = ["It is Lyon.", "The city is Lyon.", "It is Oslo.", "It is Lyon."]
    samples = table("samples.jsonl", *({"text": text} for text in texts))
    pairs = table("pairs.jsonl", *({"group": n // 2, "text": text, "same": n < 2} for n, text in enumerate(texts)))
    responses = table("responses.jsonl", {"response": "So 12.", "answer": 12}, {"response": "It is 7.", "answer": 8})
    score = as_json("score", pairs)
    return {
        "run": [{key: document[key] for key in ("version", "settings")}, shape(semie.load_trace(saved))],
        "export": "What is a crane?" in (folder / "run.html").read_text(encoding="utf-8"),
        "rejudge": as_json("rejudge", saved, "--rule", "consistent", "--checks", "off"),
        "cluster": as_json("cluster", samples, *WHOLE_ANSWER_JUDGE),
        "score": {key: value for key, value in score.items() if key != "milliseconds_per_pair"},
        "grade": as_json("grade", responses, "--dataset", "gsm8k"),
        "download": f"{MODEL} is ready." in command("download", "--model", MODEL),
    }


def finish_benchmark(command, results):
    """Takes a folder that holds one problem on to two."""
    command(*BENCH, "--limit", 2, "--out", results)
    rows = [json.loads(line) for line in (results / "results.jsonl").read_text().splitlines()]
    [panel] = json.loads(command("report", results, "--json"))["panels"]
    return {
        "runs": {
            f"{row['decoder']} {row['problem']}": [
                row["correct"],
                row["seed"],
                shape(semie.load_trace(results / row["trace"])),
            ]
            for row in rows
        },
        "points": [[point[key] for key in ("decoder", "n", "accuracy", "mean_tokens")] for point in panel["points"]],
    }


def main(stored):
    import shutil

    from transformers import AutoModelForCausalLM, AutoTokenizer

    def command(*words):
        return subprocess.check_output([sys.executable, "-m", "semie", *map(str, words)], text=True)

    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32"),
        AutoTokenizer.from_pretrained(MODEL),
    )
    command(*BENCH, "--limit", 1, "--out", stored / "half-done")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        outcome = {
            "python": through_python(model, tokenizer, folder),
            "commands": through_commands(command, folder),
            "benchmark": finish_benchmark(command, shutil.copytree(stored / "half-done", folder / "results")),
        }
    (stored / "program.json").write_text(json.dumps(outcome) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
