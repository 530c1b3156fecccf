from dataclasses import replace

from pydantic import TypeAdapter

from semie.app.shell.answer_view import answer_view
from semie.app.shell.markdown import blocks_of
from semie.questions.claims import claims_of
from semie.questions.doubt import Sentence
from semie.questions.judged import judge_questions
from semie.questions.one_question import question_of
from semie.settings import Settings


def drawn(answer, lacking=()):
    """As (tags, text, styles, sentence), without the space between sentences."""
    sentences = [answer[claim.start : claim.end] for claim in claims_of(answer)]

    def runs(block, tags):
        yield from ((" ".join(tags), run.text, run.styles, run.sentence) for run in block.runs if run.text.strip())
        for inner in block.blocks:
            yield from runs(inner, [*tags, inner.tag])

    blocks = blocks_of(answer, sentences, [lacking] * len(sentences))
    return [run for block in blocks for run in runs(block, [block.tag])]


def test_each_word_keeps_its_sentence_and_its_style():
    answer = "## Hire\n\n1. **It is red. It** costs 14 euros.\n\n"
    answer += "| Boat | Seats |\n|---|---|\n| Raft | 6 |\n\n```sh\nsh book\n```"
    assert drawn(answer, ["14"]) == [
        ("h2", "Hire", (), 0),
        ("ol li p", "It is red.", ("strong",), 1),
        ("ol li p", "It", ("strong",), 2),
        ("ol li p", " costs ", (), 2),
        ("ol li p", "14", ("u",), 2),
        ("ol li p", " euros.", (), 2),
        ("table thead tr th", "Boat", (), None),
        ("table thead tr th", "Seats", (), None),
        ("table tbody tr td", "Raft", (), 3),
        ("table tbody tr td", "6", (), 3),
        ("pre", "sh book", (), 4),
    ]


def test_html_links_and_images_stay_text():
    runs = drawn("<script>go()</script> See [the map](https://example.org/map) ![a](b.png)\n\n[1]: https://example.org")
    assert {tags for tags, *_ in runs} == {"p"}
    assert "".join(text for _, text, *_ in runs) == (
        "<script>go()</script> See the map (https://example.org/map) !a (b.png)[1]: https://example.org"
    )


def test_sentences_that_were_stored_without_offsets_still_show_their_evidence_and_take_rulings(models):
    found = {"stance": "silent", "doubt": 0.7, "evidence": ["Rafts seat six."]}
    stored = [{"text": "Hello!", "doubt": None}, {"text": "Rafts are free.", "doubt": 0.7, "source": found}]
    greeting, claim = TypeAdapter(list[Sentence]).validate_python(stored)
    question = question_of(["Hello! Rafts are free."], None, None, "Kayaks are red. Rafts seat six.")
    [judged] = judge_questions([question], settings := Settings(judge="exact"), models.judge(settings))
    view = answer_view(replace(judged, sentences=(greeting, claim)))
    assert [(part.text, part.sentences) for part in view.source] == [("Kayaks are red. ", []), ("Rafts seat six.", [1])]
    assert view.doubt > 0.5
    assert replace(judged, sentences=(greeting.overruled(True), claim.overruled(True))).flagged is False
