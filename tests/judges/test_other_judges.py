from dataclasses import replace

import numpy as np
import pytest

from semie.engine.table import END, TableEngine
from semie.errors import SemieError
from semie.explain.case import case_of_samples
from semie.explain.reasons import explain
from semie.explain.warnings import judge_warnings
from semie.judges.base import Compared, Sample
from semie.judges.partition import partition
from semie.judges.registry import JUDGE_KINDS, judge_kind
from semie.judges.similarity import by_similarity
from semie.models import Models
from semie.settings import SPECS, Settings
from tests.support import SMALL_MODEL

LLM = Settings(judge="llm", judge_model="table")
COLOURS = [Sample(text, question="Which colour?") for text in ("Red", "Crimson")]


def test_the_registry_lists_every_judge_and_knows_which_need_no_model():
    assert tuple(JUDGE_KINDS) == SPECS["judge"].choices
    free = [judge for judge in JUDGE_KINDS if not judge_kind(judge).model]
    assert sorted(free) == ["all", "answer", "exact", "none", "random"]
    for judge in free:
        models = Models(while_loading=pytest.fail)
        assert partition(COLOURS, models.judge(Settings(judge=judge))).model_pairs == 0


def test_the_control_all_merges_everything():
    samples = [Sample(text) for text in ("Yes", "No", "7")]
    assert partition(samples, Models().judge(Settings(judge="all"))).labels == (0, 0, 0)


@pytest.mark.parametrize(
    ("question", "texts", "labels"),
    [
        ("", ["6 * 7 = 42", "We get 42 in all.", r"\boxed{42}", "#### 41", "<think>41?</think>42"], (0, 0, 0, 3, 0)),
        ("Which city is largest?", ["Lagos", "The answer is Lagos.", "Not Lagos.", "Cairo"], (0, 0, 2, 3)),
        ("Where?", ["Oslo. Hope that helps.", "Bern. Hope that helps."], (0, 1)),
        ("When?", ["April 1912", "June 1912", "in April of 1912"], (0, 1, 0)),
        ("Pick one: A) tea B) milk", ["(A)", "The answer is A.", "Milk", "Answer: B"], (0, 0, 2, 2)),
        ("Is it?", ["Yes, surely.", "Yes. It is known.", "No."], (0, 0, 2)),
    ],
)
def test_the_answer_judge_compares_final_answers(question, texts, labels):
    samples = [Sample(text, question=question) for text in texts]
    assert partition(samples, Models().judge(Settings(judge="answer"))).labels == labels


def judged_by(engine, samples=COLOURS):
    return case_of_samples(samples, LLM, judge_kind("llm").build(LLM, engine))


def replying(*words):
    return TableEngine.from_texts({words: 1.0})


@pytest.mark.parametrize(
    ("words", "same", "is_readable"),
    [
        (("Yes", "."), True, True),
        (("**No**", ",", " they differ"), False, True),
        (("<think>", "No.", *[" hmm"] * 30, "</think>", " yes"), True, True),
        (("Nobody", " knows"), False, False),
        (("Yes", " or", " No"), False, False),
        ((), False, False),
    ],
)
def test_the_llm_judge_shows_its_reply_and_warns_if_it_cannot_read_it(words, same, is_readable):
    case = judged_by(replying(*words))
    (verdict,) = case.step.verdicts
    assert (verdict.same, verdict.reply) == (same, "".join(words))
    assert f"“{verdict.reply}”" in explain(verdict, LLM)
    titles = [warning.title for warning in judge_warnings(case.step, case.samples, LLM)]
    assert titles == ([] if is_readable else ["unreadable reply"])


def test_the_llm_judge_waits_out_thinking_that_its_template_opened():
    engine = replying("No doubt.", " They agree.", "</think>", "Yes")
    engine.opening = lambda prompt: "<think>"
    assert judged_by(engine).step.verdicts[0].same


def test_a_model_that_never_stops_is_stopped():
    (verdict,) = judged_by(TableEngine(["la ", END], lambda _: {"la ": 1.0})).step.verdicts
    assert (verdict.reason, verdict.reply.count("la")) == ("unreadable", 12)


def test_the_llm_judge_shortens_only_what_its_model_cannot_hold():
    engine = replying("No")
    long = [replace(sample, text="It was a fine day. " * 100 + sample.text) for sample in COLOURS]
    assert not judged_by(engine, long).step.verdicts[0].cut
    engine.context_length = 1000
    (verdict,) = judged_by(engine, long).step.verdicts
    assert verdict.cut
    assert verdict.texts[1].endswith("Crimson")
    engine.context_length = 50
    with pytest.raises(SemieError, match="too few to judge"):
        judged_by(engine, long)


def test_the_llm_judge_shares_the_loaded_model_and_warns_that_it_is_small(models, engine):
    settings = replace(LLM, judge_model=SMALL_MODEL)
    judge = models.judge(settings)
    assert judge.compare.engine is models.engine(SMALL_MODEL)
    assert partition(COLOURS, judge).model_pairs == 1
    case = judged_by(replying("Yes"))
    assert [warning.title for warning in judge_warnings(case.step, case.samples, settings)] == ["weak judge"]


def test_the_embedding_judge_says_when_a_text_is_past_its_window():
    compare = by_similarity(lambda name: lambda texts: np.ones((len(texts), 1)), None, 0.85)
    assert [verdict.cut for verdict in compare([Compared("a", "b"), Compared("a", "b " * 600)])] == [False, True]
