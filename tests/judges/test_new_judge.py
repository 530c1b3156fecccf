"""A judge that is only a comparison and one registry entry works in every interface."""

import base64
import json

import pytest

import semie
from semie.app.form import describe_form
from semie.app.server.actions import Server
from semie.app.server.host import Host
from semie.explain.reasons import explain
from semie.judges.meaning import MeaningJudge
from semie.judges.registry import JUDGE_KINDS, JudgeKind, reads_whole_answers, register
from semie.judges.whole_answers import AnswerJudge
from semie.search.decoders import vote_judge
from semie.settings import Settings, set_judge_choices
from semie.trace import Verdict
from semie.trace.file import parse_trace, trace_to_json
from tests.app.test_server import ask
from tests.support import random_engine

WIDE = {"rollouts": 64, "lookahead": 1, "max_tokens": 1}
ALIKE, UNLIKE = "they start with the same letter", "they start with different letters"


def by_initial(pairs):
    matches = [pair.first[:1] == pair.second[:1] for pair in pairs]
    return [Verdict(same, ALIKE if same else UNLIKE) for same in matches]


@pytest.fixture(autouse=True)
def toy_judges():
    register("initial", JudgeKind(lambda settings, _: MeaningJudge(by_initial, settings.view), ("view",)))
    register("whole", JudgeKind(lambda *_: AnswerJudge(by_initial), reads="whole answers", menu_label="initials"))
    yield
    JUDGE_KINDS.pop("initial", None)
    JUDGE_KINDS.pop("whole")
    set_judge_choices(JUDGE_KINDS)


def decoded(judge):
    return semie.decode(random_engine(1, ends=False), None, "prompt", judge=judge, temperature=10, **WIDE)


def test_it_judges_a_run_whose_stored_trace_explains_the_verdicts():
    trace = parse_trace(trace_to_json(decoded("initial")).encode(), "run.json")
    [step] = trace.steps
    cluster = {candidate.text.strip(): candidate.cluster for candidate in step.candidates}
    assert cluster["green"] == cluster["grey"] and len(step.masses) == 3
    explanations = {explain(verdict, trace.settings) for verdict in step.verdicts}
    assert explanations == {f"Same meaning: {ALIKE}.", f"Different meanings: {UNLIKE}."}


def test_the_command_line_takes_it_and_lists_it(semie_cli, tmp_path, capsys):
    file = tmp_path / "samples.jsonl"
    file.write_text("\n".join(json.dumps({"text": text}) for text in ("green", "grey", "red")))
    [group] = json.loads(semie_cli("cluster", file, "--judge", "initial", "--json")[1])["groups"]
    assert group["clusters"] == [0, 0, 1]
    with pytest.raises(SystemExit):
        semie_cli("cluster", "--help")
    assert "|initial|" in capsys.readouterr().out


def test_the_page_offers_it_and_what_if_explains_it():
    host = Host(model="a")
    form = describe_form(host)
    assert "initial" in next(field.choices for field in form.fields if field.name == "judge")
    assert form.judge_labels["whole"] == "initials" and "initial" not in form.judge_labels

    server, trace = Server(host), decoded("exact")
    file = {"name": "run.json", "base64": base64.b64encode(trace_to_json(trace).encode()).decode()}
    [run] = ask(server, "explore.open_file", file=file)
    what_if = {"subject": run["id"], "index": 0, "changes": {"judge": "initial"}}
    view = ask(server, "clusters.view", what_if=what_if)
    assert len(view["clusters"]) == 3 and view["controls"][:2] == ["judge", "view"]
    a, b = (place for place, each in enumerate(trace.steps[0].candidates) if each.text.startswith(" g"))
    assert ask(server, "clusters.pair", what_if=what_if, a=a, b=b)["explanation"] == f"Same meaning: {ALIKE}."


def test_one_that_reads_whole_answers_also_groups_the_answers_of_a_vote():
    assert reads_whole_answers(Settings(judge="whole")) and not reads_whole_answers(Settings(judge="initial"))
    assert vote_judge(Settings(judge="whole")).judge == "whole"


def test_an_unknown_name_is_refused_with_the_choices_also_in_a_stored_trace():
    stored = trace_to_json(decoded("initial")).encode()
    del JUDGE_KINDS["initial"]
    set_judge_choices(JUDGE_KINDS)
    for use in (lambda: decoded("initial"), lambda: parse_trace(stored, "run.json")):
        with pytest.raises(semie.SemieError, match=r"one of nli, embedding, .*, whole, .* not 'initial'"):
            use()
