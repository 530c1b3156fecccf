"""The picture and its beats on an exported page, with runs small enough to work out on paper."""

import math
import re

import pytest
from playwright.sync_api import expect

from semie.engine.table import TableEngine
from semie.trace import AnswerForm
from semie.view.export import export_html
from tests.browser.helpers import click, click_label, open_details
from tests.support import finish, judge_by, random_engine

PROMPT = "Three packs of 6, less 4?"
ENGINE = TableEngine.from_texts(
    {
        ("The packs hold 18.", " That leaves her 14."): 0.3,
        ("Three sixes make 18.", " That leaves her 14."): 0.25,
        ("In all there are 18.", " That leaves her 14."): 0.1,
        ("Altogether she has 18.", " That leaves her 14."): 0.1,
        ("Three and six make 9.", " That leaves her 5."): 0.25,
    }
)
BY_LAST_WORD = judge_by(lambda text: text.split()[-1:])
VOTE = finish(ENGINE, BY_LAST_WORD, PROMPT, answer_form=AnswerForm("number"), decoder="semie-plus", rollouts=64)
FIRST = VOTE.steps[0].candidates
EIGHTEENS = [candidate.text for candidate in FIRST if "18" in candidate.text]
SHARE = sum(candidate.count for candidate in FIRST if "18" in candidate.text) / sum(c.count for c in FIRST)

# How tall each filled shape is on an upright line through the start of this text.
LINES = """(tree, words) => {
  const text = [...tree.querySelectorAll("text")].find((text) => text.textContent === words);
  const x = text.getBoundingClientRect().x - tree.getBoundingClientRect().x + 60;
  const heights = Array.from({ length: 10 * tree.clientHeight }, (_, y) => new DOMPoint(x, y / 10));
  const shapes = [...tree.querySelectorAll(".js-fill")];
  return shapes.map((shape) => heights.filter((at) => shape.isPointInFill(at)).length / 10);
}"""


@pytest.fixture
def show(visit, tmp_path):
    """Opens a trace as an exported page."""

    def open_page(trace, step=None):
        (file := tmp_path / "run.html").write_text(export_html(trace, step=step), encoding="utf-8")
        return visit(file.as_uri(), unfolded=False)

    return open_page


def test_the_picture_says_what_merged_why_it_branched_and_why_the_answer_won(show):
    page = show(VOTE)
    words = " ".join(page.locator(".s-tree text").all_text_contents())
    ours, theirs = (f"{math.floor(100 * share + 0.5)}%" for share in (SHARE, 1 - SHARE))
    entropy = -SHARE * math.log(SHARE) - (1 - SHARE) * math.log(1 - SHARE)
    assert f"Step 1: the meanings split here {entropy:.2f} 2 meanings 2" in words
    assert f"14 ★ Chosen · {ours}" in words and f"5 {theirs}" in words and all(text in words for text in EIGHTEENS)
    expect(page.locator(".s-run-verdict")).to_contain_text(f"one answer has {ours} of the weight")
    thin, thick = sorted(filter(None, page.locator(".s-tree").evaluate(LINES, "Three and six make 9.")))[:2]
    assert thick / (thin + thick) == pytest.approx(SHARE, abs=0.02)
    shades = page.locator(".s-text span").evaluate_all(
        "(all) => all.map((each) => each.style.getPropertyValue('--shade'))"
    )
    assert shades == [f"{round(60 * (1 - SHARE))}%"] * 2

    click_label(page, max(FIRST, key=lambda candidate: (candidate.text in EIGHTEENS, candidate.count)).text)
    expect(page.locator(".s-beat").nth(2)).to_contain_text(f"−{SHARE:.2f} ln {SHARE:.2f}")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".s-unseen")).to_contain_text(f"meaning A, {ours}, merged")

    expect(page.locator(".s-viewer")).not_to_contain_text("G·T")
    expect(open_details(page)).to_contain_text("This sample was merged")
    expect(page.locator(".s-inspector")).to_contain_text(
        "The budget is 2,000 tokens (G × T), but this run is allowed to go over it"
    )


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_a_step_plays_in_four_beats(show, motion):
    page = show(VOTE)
    page.emulate_media(reduced_motion=motion)
    # Noted as they happen, so that no beat can slip by on a slow machine.
    page.evaluate(
        """(entropy) => {
          window.beats = [];
          const [title, tree] = [".s-step h3", ".s-tree"].map((part) => document.querySelector(part));
          const note = () => beats.push([
            `${title.textContent}; ${document.querySelector(".s-now b").textContent}`,
            tree.getAnimations({ subtree: true }).length > 0,
            tree.textContent.includes(entropy),
          ]);
          new MutationObserver(note).observe(title, { childList: true });
        }""",
        f"{VOTE.steps[0].semantic_entropy:.2f}",
    )
    click(page, "Play")
    page.wait_for_function("beats.some(([title]) => title.includes('branches'))")
    beats = page.evaluate("beats")
    assert {title: has_entropy for title, _, has_entropy in beats if title.startswith("Step 1")} == {
        "Step 1: 5 wordings; 1. Sample": False,
        "Step 1: 5 wordings, 2 meanings; 2. Merge": False,
        "Step 1: 5 wordings, 2 meanings; 3. Measure": True,
        "Step 1: 5 wordings, 2 meanings, so 2 branches; 4. Branch": True,
    }
    assert any(moving for _, moving, _ in beats) == (motion != "reduce")


def test_a_long_run_fits_its_frame_with_its_parting_in_view_and_a_click_opens_a_fold(show):
    trace = finish(random_engine(0, ends=False), max_tokens=400)
    parting = max(range(len(trace.steps)), key=lambda index: trace.steps[index].semantic_entropy)
    page = show(trace)
    expect(page.locator(".s-run-verdict")).to_contain_text(f"differ most at step {parting + 1},")
    titles = page.locator(".s-tree text").all_text_contents()
    assert any(re.match(rf"Step {parting + 1}\b", title) for title in titles) and "Step 80" in titles
    assert page.locator(".s-tree-frame").evaluate(
        "(e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight"
    )
    fold = next(title for title in titles if "–" in title and title.startswith("Steps"))
    click_label(page, fold)
    chosen = int(re.search(r"\d+", page.locator(".s-position").text_content())[0])
    first, last = map(int, re.findall(r"\d+", fold))
    assert first <= chosen <= last and f"Step {chosen}" in page.locator(".s-tree text").all_text_contents()


def test_whole_answers_stand_side_by_side_and_code_keeps_its_shape(show):
    codes = [f"```python\ndef f(x):\n    return x + {n}\n```" for n in range(2)]
    page = show(finish(TableEngine.from_texts({(code,): 0.5 for code in codes}), rollouts=8))
    assert sorted(page.locator(".s-whole-answer pre").all_text_contents()) == codes
    labels = page.locator(".s-tree text").all_text_contents()
    assert any("\u00a0" * 4 + "return" in label for label in labels)
    assert not {"```", "```python"} & set(labels)


def first_step_of_a_text_that_may_end(show, **settings):
    engine = TableEngine.from_texts({("He has 20 marbles.",): 0.5, ("He has 20 marbles.", " Yes", " indeed."): 0.5})
    return show(finish(engine, judge_by(lambda text: text[:6]), lookahead=2, **settings), step=0)


def test_an_ending_is_an_answer_and_no_other_meaning(show):
    page = first_step_of_a_text_that_may_end(show, rollouts=8)
    expect(page.locator(".s-step h3")).to_contain_text("Step 1: 2 wordings, 1 meaning and 1 answer")
    expect(page.locator(".s-beats")).to_contain_text("1 branch goes on, and 1 text ends here.")


def test_an_ending_is_no_other_meaning_in_semie_plus(show):
    page = first_step_of_a_text_that_may_end(show, decoder="semie-plus", unit="tokens", budget=8)
    expect(page.locator(".s-step h3")).to_contain_text("Step 1: 2 wordings, 1 meaning, so 1")
