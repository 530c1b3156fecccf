from semie.app.questions.markdown import blocks_of
from semie.questions.claims import claims_of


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
