import re
import subprocess
import sys
from pathlib import Path

import pytest

import semie
from semie.engine.catalogue import CPU_MODEL
from semie.settings import DECODERS
from tests.support import SMALL_MODEL, shape
from tests.tiny_models import tiny_model, tiny_tokenizer

ROOT = Path(__file__).parents[1]


def test_the_manuals_examples_run(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    pages = "".join((ROOT / page).read_text(encoding="utf-8") for page in ("README.md", "docs/python.md"))
    examples = re.findall(r"```python\n(.*?)```", pages, re.DOTALL)
    for example in examples:
        exec(example.replace(CPU_MODEL, SMALL_MODEL), namespace)
    assert any("custom_generate=" in example for example in examples)
    inputs, output = namespace["inputs"], namespace["output"]
    assert output.shape[1] > inputs["input_ids"].shape[1]
    assert namespace["trace"].status == "finished"


def manuals_engine():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(next(example for example in examples if "class Coin" in example), namespace := {"semie": semie})
    return namespace["Coin"]


@pytest.mark.parametrize("decoder", DECODERS)
def test_any_object_that_meets_the_engine_protocol_decodes_and_resumes(decoder):
    coin = manuals_engine()()
    trace = semie.decode(coin, None, "Toss.", decoder=decoder, judge="exact", max_tokens=12, prefix="tails")
    assert trace.answer.text.startswith(" tails") and len(trace.answer.token_ids) > 1
    assert shape(semie.resume(coin, None, trace, steps=1).finish()) == shape(trace)


def test_an_engine_of_ones_own_answers_questions_and_finds_forks():
    coin = manuals_engine()()
    assert sum(m.count for m in semie.ask(coin, None, "Toss.", samples=4, judge="exact", max_tokens=3).meanings) >= 4
    assert semie.forks(coin, None, "Toss.", "heads tails", judge="exact", max_tokens=6).finished


def test_an_engine_that_lacks_a_member_is_told_which():
    coin = manuals_engine()
    del coin.score, coin.dtype
    with pytest.raises(semie.SemieError, match="To be an Engine, Coin also needs dtype, score"):
        semie.decode(coin(), None, "Toss.")


def test_generate_gives_what_decode_gives_for_each_row_of_a_padded_batch():
    model, tokenizer = tiny_model(), tiny_tokenizer()
    prompts = ["w10 w11 w12 w13", "w20"]
    inputs = tokenizer(prompts, return_tensors="pt", padding=True, return_token_type_ids=False)
    output = model.generate(
        **inputs, max_new_tokens=10, custom_generate=semie.custom_generate(tokenizer, judge="exact", seed=4)
    )
    for row, prompt in zip(output[:, 4:].tolist(), prompts, strict=True):
        answer = semie.decode(model, tokenizer, prompt, judge="exact", seed=4, max_tokens=10).answer.token_ids
        assert row == [*answer, *[0] * (len(row) - len(answer))]


def test_a_run_resumed_from_half_its_trace_in_a_new_process_equals_the_unbroken_one(plain, tmp_path):
    whole = semie.decode(*plain, "Why do cats purr?", max_tokens=30, budget=3, seed=5)
    semie.save_trace(whole, tmp_path / "whole.json")
    script = f"""
import semie, torch, transformers
from semie.engine.hub import model_folder
folder = model_folder({SMALL_MODEL!r})
model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
run = semie.resume(model, transformers.AutoTokenizer.from_pretrained(folder), semie.load_trace("whole.json"), steps=3)
assert len(run.trace.steps) == 3 and not run.finished
semie.save_trace(run.finish(), "resumed.json")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    resumed = semie.load_trace(tmp_path / "resumed.json")
    assert len(whole.steps) == 6
    assert (shape(resumed), resumed.answer.text) == (shape(whole), whole.answer.text)


def test_a_model_that_semie_loads_gives_the_run_of_a_plain_one(plain):
    asked = {"prompt": "Why do cats purr?", "judge": "exact", "max_tokens": 15, "seed": 2}
    assert shape(semie.decode(semie.load(SMALL_MODEL), None, **asked)) == shape(semie.decode(*plain, **asked))
    with pytest.raises(semie.SemieError, match="Dtype must be one of"):
        semie.load(SMALL_MODEL, dtype="int4")


def test_a_function_can_be_the_judge_but_a_trace_never_names_code_to_run():
    model, tokenizer = tiny_model(), tiny_tokenizer()
    trace = semie.decode(model, tokenizer, "w10", judge=lambda a, b: True, max_tokens=10)
    assert {step.branching_factor for step in trace.steps} == {1}
    with pytest.raises(semie.SemieError, match="its own judge"):
        semie.resume(model, tokenizer, trace, steps=1)
    assert shape(semie.resume(model, tokenizer, trace, steps=1, judge=lambda a, b: True).finish()) == shape(trace)


def test_a_run_does_not_resume_with_another_tokenizer(plain):
    trace = semie.decode(tiny_model(), tiny_tokenizer(), "w10", judge="exact", max_tokens=10)
    with pytest.raises(semie.SemieError, match="different text"):
        semie.resume(*plain, trace, steps=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rolouts": 3}, "Did you mean 'rollouts'"),
        ({"rollouts": 0}, "from 1 to 64"),
        ({"rollouts": 2.5}, "whole number"),
        ({"alpha": float("nan")}, "alpha"),
        ({"budget": None}, "not empty"),
        ({"rollouts": 64, "budget": 32}, "the limit is 512"),
        ({"judge": "oracle"}, "one of nli"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(semie.SemieError, match=message):
        semie.stream(None, None, "prompt", **settings)


def test_importing_help_and_replay_load_neither_torch_nor_gradio(tmp_path):
    script = f"""
import contextlib, sys, semie.cli
with contextlib.suppress(SystemExit):
    semie.cli.main(["--help"])
assert semie.cli.main(["export", {str(ROOT / "assets/recordings/long-search.json.gz")!r}, "--html", "run.html"]) == 0
assert not {{"torch", "gradio", "transformers"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
