import re

import pytest
from playwright.sync_api import expect

import semie
from semie.answers.numeric import extract_number
from semie.bench.running.plan import problem_seed
from semie.bench.tasks import custom
from semie.engine.table import TableEngine
from semie.tables import TableFile
from semie.trace import AnswerForm
from semie.trace.state import State
from tests.browser.helpers import (
    choose,
    click,
    download,
    expect_step,
    many_problems,
    open_tab,
    open_unfinished,
    requests_for,
    set_settings,
    wait_until,
)
from tests.support import SMALL_MODEL, finish, random_engine

GUESSER = TableEngine.from_texts(
    {("It", " is", " 7"): 0.45, ("I", " think", " it", " is", " 9"): 0.3, ("So", " 9"): 0.25}
)


def test_three_decoders_race_on_a_real_model(serve, visit, engine):
    page = visit(serve(engine).url)
    set_settings(page, **{"Length T": 15})
    choose(page, "SEMIE", "Greedy", "Beam search")
    page.get_by_label("Prompt to race on").fill("What is 2 + 2?")
    page.get_by_label("Expected answer").fill("4")
    page.locator("#race-start").click()
    expect(page.locator(".s-about:visible")).to_contain_text(f"Finished {SMALL_MODEL.split('/')[1]}")
    expect(page.locator(".s-lane")).to_have_count(3)
    for decoder in ("greedy", "beam"):
        trace = finish(engine, prompt="What is 2 + 2?", decoder=decoder, budget=3, max_tokens=15)
        lane = page.locator(f".s-lane[data-decoder={decoder}]")
        expect(lane).to_contain_text(trace.answer.text)
        mark = "✓ right" if extract_number(trace.answer.text) == "4" else "✗ wrong"
        expect(lane).to_contain_text(f"{mark}{trace.cost.generated_tokens} tokens")
    lane.get_by_role("button", name="Open in Explore").click()
    expect_step(page, len(trace.steps), len(trace.steps))
    expect(page.locator(".s-about:visible")).to_contain_text("Beam search")


def test_two_decoders_share_one_axis_and_one_scrubber(serve, visit):
    engine, settings = random_engine(0, ends=False), {"budget": 3, "max_tokens": 100, "cap": False}
    page = visit(serve(engine).url)
    set_settings(page, **{"Length T": 100, "Judge/Meaning": "exact"})
    choose(page, "SEMIE", "Greedy", "Beam search")
    page.get_by_label("Keep each run to the budget").uncheck()
    page.get_by_label("Prompt to race on").fill("typed")
    page.locator("#race-start").click()
    ours, beam = (finish(engine, prompt="typed", decoder=name, **settings) for name in ("semie", "beam"))
    figure = page.locator(".s-pair-figure")
    # The recorded race is on show until this one starts, and it has the same note.
    for name, trace in (("SEMIE", ours), ("Beam search", beam)):
        expect(figure).to_contain_text(re.compile(f"{name} · [^·]*{trace.cost.generated_tokens:,} tokens in all"))
    expect(page.locator(".s-afterwards")).to_contain_text("grouped the branches of Beam search afterwards")
    for stretch in (0, 11, 19):
        page.get_by_role("slider", name="Token").fill(str(stretch))
        expect(page.locator(".s-pair-position")).to_have_text(f"From token {5 * stretch}")
        # In one call, since a redraw between finding the texts and measuring them would lose some.
        texts = figure.evaluate(
            "(f) => [...f.querySelectorAll('text')].map((t) => [t.textContent, t.getBoundingClientRect().toJSON()])"
        )
        left = min((box for text, box in texts if text == str(5 * stretch)), key=lambda box: box["y"])["x"] - 4
        right = min(
            (box["x"] - 6 for text, box in texts if box["y"] == texts[0][1]["y"] and box["x"] > left + 9), default=1e9
        )
        divide = next(box["y"] for text, box in texts if text.startswith("Beam search"))
        for trace, steps, is_below in ((ours, stretch + 1, False), (beam, 5 * stretch + 5, True)):
            column = [text for text, box in texts if left <= box["x"] < right and (box["y"] > divide) == is_below]
            for branch in State.replay(trace.steps[:steps]).final_beams:
                assert engine.decode(branch.token_ids[-5:]).strip() in " ".join(column)
            assert str(trace.steps[steps - 1].branching_factor) in column
            spent = sum(step.cost.generated_tokens for step in trace.steps[:steps])
            expect(figure).to_contain_text(f"{'Beam search' if is_below else 'SEMIE'} · {spent:,} tokens")

    page.get_by_label("Below").select_option(label="Greedy")
    expect(figure).to_contain_text("Greedy · 100 tokens in all")
    page.reload()
    expect(figure).to_contain_text("Greedy ·")
    page.locator(".s-pair .s-menu summary").click()
    saved = download(page, lambda: click(page, "Figure as SVG")).read_text(encoding="utf-8")
    assert f"SEMIE · {ours.cost.generated_tokens:,} tokens in all" in saved and "Greedy · 100 tokens in all" in saved


def test_a_known_fact_opens_beside_an_invention_and_a_lost_race_says_so(serve, visit):
    server = serve(offline=True)
    page = visit(server.url + "#run=known-fact")
    page.get_by_role("button", name="See it beside").click()
    for name in ("known-fact", "invention"):
        expect(page.locator(".s-pair-figure")).to_contain_text(server.recordings.trace(name).prompt)
    page.evaluate("location.hash = 'tab=compare&race=gone'")
    expect(page.locator(".s-error")).to_contain_text("a race that this browser does not hold")


def test_a_notebook_draws_a_race(visit, tmp_path):
    race = semie.race(GUESSER, None, "How many?", decoders=["greedy", "beam", "semie"], judge="exact")
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{race._repr_html_()}', encoding="utf-8")
    cell = visit((tmp_path / "cell.html").as_uri(), first="iframe").frame_locator("iframe")
    expect(cell.locator(".s-pair-figure")).to_contain_text(
        re.compile(f"Beam search · [^·]*{race[1].cost.generated_tokens} tokens in all")
    )
    cell.get_by_label("Below").select_option(label="Greedy")
    expect(cell.locator(".s-pair-figure")).to_contain_text(f"Greedy · {race[0].cost.generated_tokens} tokens in all")


def test_the_voting_decoders_race_beside_the_papers_own(serve, visit):
    page = visit(serve(GUESSER).url)
    set_settings(page, **{"Judge/Meaning": "exact"})
    choose(page, "SEMIE", "SEMIE+", "Greedy", "Adaptive consistency")
    page.get_by_label("Prompt to race on").fill("How many?")
    page.get_by_label("Expected answer").fill("7")
    page.locator("#race-start").click()
    expect(page.locator(".s-lane-head :is(.s-right, .s-warning)")).to_have_count(4)
    expect(page.locator(".s-lane .s-decoder")).to_have_text(["SEMIE", "SEMIE+", "Greedy", "Adaptive consistency"])
    expect(page.locator(".s-lane[data-decoder=semie-plus]")).to_contain_text("Our extension")
    right = page.locator(".s-lane .s-right").count()
    expect(page.locator(".s-race .s-finding")).to_contain_text(f"{right} of 4 got it right")


def test_an_answer_in_words_is_graded_with_its_reason_and_the_prompt_stays_as_typed(serve, visit):
    engine = TableEngine.from_texts({("Hm.", " It is by Shakespeare.", " It has five acts."): 1.0})
    page = visit(serve(engine).url)
    choose(page, "Greedy", "Beam search")
    page.get_by_label("Prompt to race on").fill("Who wrote Hamlet?")
    for expected, verdict in (("Marlowe", "✗ wrong"), ("Shakespeare", "✓ right")):
        page.get_by_label("Expected answer").fill(expected)
        page.locator("#race-start").click()
        expect(page.locator(".s-about:visible")).to_contain_text("Finished")
        expect(page.locator(".s-lane").first).to_contain_text(verdict)
        page.get_by_label("Prompt to race on").fill("")  # so that the race on show runs again
        expect(page.get_by_label("Expected answer")).to_have_value("")
    page.reload()
    expect(page.locator(".s-graded").first).to_contain_text(
        re.compile(r"9\d% sure that the answer gives “Shakespeare”")
    )
    expect(page.locator(".s-race .s-lead")).to_have_text("A race on one problem: Who wrote Hamlet?")


def test_stop_keeps_what_was_done(serve, visit):
    page = visit(serve(random_engine(0, ends=False)).url)
    set_settings(page, **{"Length T": 4000, "Judge/Meaning": "exact"})
    choose(page, "SEMIE", "Best-of-n")
    page.locator("#race-start").click()
    expect(page.locator(".s-lane")).to_have_count(2)
    expect(page.locator(".s-lane-text").first).not_to_be_empty()
    page.locator("#race-stop").click()
    expect(page.locator(".s-about:visible")).to_contain_text("Stopped")
    kept = page.locator(".s-lane-head").first.text_content()
    asked = requests_for(page, "jobs.advance")
    page.reload()
    expect(page.locator(".s-lane-head").first).to_have_text(kept)
    assert asked == []
    open_tab(page, "Explore")
    open_unfinished(page, "Race")
    click(page, "Go on")
    expect(page.locator(".s-lane-head").first).not_to_have_text(kept)


def test_the_plots_points_are_the_means_of_the_traces_behind_them(serve, visit):
    pasted = "\n".join(f"Question {n}? | {7 if n % 3 else 9}" for n in range(6))
    page = visit(serve(GUESSER).url)
    set_settings(page, **{"Judge/Meaning": "exact"})
    choose(page, "SEMIE", "Greedy", "Self-consistency")
    many_problems(page)
    click(page, "Race on a set…")
    page.get_by_label("Your problems, one a line").fill(pasted)
    page.get_by_label("5", exact=True).check()
    late = []  # the request for the race's first report, and its reply, which arrives only after the race's end

    def hold_first_report(route):
        is_report = re.search(r'benchmarks\.view.*"benchmark:', route.request.post_data or "")
        if is_report and not late:
            late.append(route)
            late.append(route.fetch())
        else:
            route.continue_()

    page.route("**/component_server/**", hold_first_report)
    with page.expect_response(lambda reply: "component_server" in reply.url and '"done":36' in reply.text()):
        click(page, "Race on this set")
    wait_until(page, lambda: len(late) == 2)
    late[0].fulfill(response=late[1])
    expect(page.locator(".s-progress:visible")).to_contain_text("36 of 36 runs, finished")

    expect(page.locator(".s-bench-main figure").first).to_contain_text("n = 6 ·")
    expect(page.locator(".s-bench td[data-label=n]")).to_have_text(["6"] * 6)
    drawn = page.locator(".s-bench-main .js-plotly-plot").first.evaluate(
        "(plot) => Object.fromEntries(plot.data.map((t) => [t.name, [t.x, t.y]]))"
    )
    problems = custom.task(TableFile("questions", pasted.encode())).problems()
    for label in ("SEMIE", "Greedy", "Self-consistency"):
        for place, budget in enumerate((3, 5)):
            traces = [
                finish(
                    GUESSER,
                    prompt=p.prompt,
                    decoder=label.lower(),
                    budget=budget,
                    seed=problem_seed(0, p),
                    cap=True,
                    answer_form=AnswerForm(),
                )
                for p in problems
            ]
            right = sum(t.answer.text.endswith(p.answer) for t, p in zip(traces, problems, strict=True))
            assert drawn[label][0][place] == pytest.approx(sum(t.cost.generated_tokens for t in traces) / 6)
            assert drawn[label][1][place] == pytest.approx(100 * right / 6)
    page.get_by_label("Problems of SEMIE, G=3").click()
    page.get_by_role("button", name="Question 2?").click()
    expect(page.locator(".s-lane:visible")).to_have_count(3)
