"""The helper that keeps panels in step with the store, on requests that the test answers by hand."""

import pytest

# `asked` lists the requests, `answer` and `refuse` end one, and `drawn` lists the replies that were on show.
SETUP = """
    const { Panel, whenChanged } = await import("./scripts/app/shell/panel.js");
    const { Refusal } = await import("./scripts/app/shell/errors.js");
    const { view } = await import("./scripts/app/shell/store.js");
    const rest = () => new Promise((done) => setTimeout(done));
    const [asked, ends, drawn] = [[], [], []];
    const load = (args) => new Promise((...both) => { asked.push(args); ends.push(both); });
    const answer = (place) => { ends[place][0](`reply to ${asked[place]}`); return rest(); };
    const refuse = (place) => { ends[place][1](new Refusal(`no ${asked[place]}`)); return rest(); };
    const set = (value) => { view.set("draft x", value); return rest(); };
    const make = (more) => {
        const draw = () => panel.args && drawn.push(panel.reply);
        const panel = new Panel({ wants: () => view.get("draft x"), load, draw, ...more });
        return panel;
    };
    const error = () => document.querySelector(".s-error span")?.textContent ?? "";
"""


@pytest.fixture(scope="module")
def server(serve):
    return serve(offline=True)


@pytest.fixture
def run(server, visit):
    page = visit(server.url)
    return lambda script: page.evaluate(f"async () => {{ {SETUP} {script} }}")


def test_late_replies_and_refusals_are_dropped_and_equal_arguments_ask_once(run):
    assert run("""
        make();
        for (const value of ["a", "b", "c"]) await set(value);
        await answer(2); await answer(0); await refuse(1);
        view.set("draft other", 1); await rest();
        return [asked, drawn, error()];
    """) == [["a", "b", "c"], ["reply to c"], ""]


def test_edits_go_in_order_and_a_refused_one_changes_nothing(run):
    assert run("""
        const panel = make();
        await set("a"); await answer(0);
        const add = (letter) => panel.edit(() => view.get("draft x") + letter, (args) => view.set("draft x", args));
        add("b"); add("c"); add("d"); await rest();
        await answer(1); await refuse(2); await answer(3);
        return [asked, view.get("draft x"), drawn, error()];
    """) == [["a", "ab", "abc", "abd"], "abd", ["reply to a", "reply to ab", "reply to ab", "reply to abd"], "no abc"]


def test_a_child_waits_for_its_parent_and_a_refusal_leaves_no_old_reply(run):
    assert run("""
        const parent = make();
        const child = new Panel({ parent, wants: () => parent.reply && "child", load });
        await set("a"); await answer(0); await answer(1);
        await set("b"); await refuse(2);
        return [asked, parent.reply, child.reply, error()];
    """) == [["a", "child", "b"], None, None, "no b"]


def test_a_job_that_advances_starts_no_second_request_and_its_end_is_not_missed(run):
    assert run("""
        const job = { id: "job", done: 0, total: 3 };
        make({ job: () => job });
        await set("a");
        for (job.done of [1, 2, 3]) { view.set("draft other", job.done); await rest(); }
        const during = asked.length;
        await answer(0); await answer(1);
        return [during, asked.length, drawn.length];
    """) == [1, 2, 2]
