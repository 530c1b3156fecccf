"""How a text is cut into statements and claims, and which passage a claim is read against. No model is needed."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semie.questions.claims import claims_of
from semie.questions.one_question import joined
from semie.questions.passages import PASSAGE, Source
from semie.questions.statements import LONGEST


def source_of(text):
    return Source(text, lambda texts: np.zeros((len(texts), 1)))


def premise(text, answer, follow_citations=False):
    source, claim = source_of(text), claims_of(answer)[-1]
    return source.premise(source.passage(claim, source.cited(claim) if follow_citations else ()))


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Guests may not\nswim after dark.", "Guests may not swim after dark."),
        ("| Tent | Sleeps |\n|---|---|\n| Fjell | 2 |\n| Dal | 5 |", "Tent: Fjell; Sleeps: 2 | Tent: Dal; Sleeps: 5"),
        ("Tent\tSleeps\nFjell\t2", "Tent: Fjell; Sleeps: 2"),
        ('Tent,Note\nFjell,"light, small"', "Tent: Fjell; Note: light, small"),
        ('{"tentName": "Fjell", "is_sold": false, "poles": null}', "tent name: Fjell; is sold: no; poles: unknown"),
        ("## Fjell\n- It is **light**.\n\n## Dal\n- It is heavy.", "Fjell: It is light. | Dal: It is heavy."),
    ],
)
def test_a_short_source_is_read_entire_and_in_words(text, read):
    assert premise(text, "Anything.") == read


FILLER = " ".join(f"Depot {number} sorts parcels for its district." for number in range(300))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (f"# Kayaks\n\n{FILLER} Hire costs 14 euros. {FILLER}", ["Kayaks: ", "Hire costs 14 euros."]),
        (f"Ines: {FILLER} Hire costs 14 euros.\nOtto: Fine.", ["Ines: ", "Hire costs 14 euros."]),
        (
            "Boat\tHire\n" + "".join(f"Raft {n}\t{n + 20} euros\n" for n in range(300)) + "Kayak\t14 euros",
            ["Boat: Kayak; Hire: 14"],
        ),
        (json.dumps([{"boat": "kayak", "about": FILLER, "hire": "14 euros"}]), ["boat: kayak", "hire: 14 euros"]),
    ],
    ids=["heading", "speaker", "table", "json"],
)
def test_a_passage_of_a_long_source_keeps_what_it_stands_under(text, parts):
    read = premise(text, "Hire costs 14 euros.")
    assert all(part in read for part in parts)
    assert len(read) <= PASSAGE


def test_a_passage_joins_facts_that_stand_far_apart():
    read = premise(
        f"Ines founded the club. {FILLER} The boathouse burned in 1988.",
        "Ines founded the club, whose boathouse burned.",
    )
    assert "Ines founded" in read and "boathouse burned" in read


def test_no_sentence_is_left_out_and_each_keeps_its_context():
    answer = "No.\n## Hire is free\nBring these:\n- a towel\n  - a dry one\n- a lock\n\n"
    answer += "It shuts at six in the evening on all days.\n```\nbook --now\n```"
    assert [claim.hypothesis for claim in claims_of(answer, "Is it dear?")] == [
        "[Is it dear?] No.",
        "[Is it dear?] Hire is free",
        "[Hire is free] Bring these:",
        "[Hire is free Bring these:] a towel",
        "[Bring these: a towel] a dry one",
        "[Hire is free Bring these:] a lock",
        "[Hire is free] It shuts at six in the evening on all days.",
        "[Hire is free] book --now",
    ]


@pytest.mark.parametrize(
    ("answer", "read"),
    [
        ("Kayaks are red.[1] Rafts are blue [2][3].", [("Kayaks are red.", (1,)), ("Rafts are blue.", (2, 3))]),
        (
            "Kayaks are red. [Source 2] Rafts are blue [1-3].",
            [("Kayaks are red.", (2,)), ("Rafts are blue.", (1, 2, 3))],
        ),
        ("Read boats[0] first.", [("Read boats[0] first.", ())]),
        ("नाव लाल है। बेड़ा नीला है।", [("नाव लाल है।", ()), ("बेड़ा नीला है।", ())]),
    ],
)
def test_citation_marks_are_no_part_of_a_claim(answer, read):
    assert [(claim.plain, claim.cites) for claim in claims_of(answer)] == read


@pytest.mark.parametrize(
    "text",
    [
        "[2] Rafts are blue.\n[1] Kayaks are red.",
        "Passage 1: Kayaks are red.\nPassage 2: Rafts are blue.",
        joined(["Kayaks are red.", "Rafts are blue."]),
        joined(["Kayaks are red.\n\n\nOars are extra.", "Rafts are blue."]),
    ],
)
def test_a_citation_names_the_passage_that_is_read(text):
    read = premise(text, "Kayaks are red [2].", follow_citations=True)
    assert "Rafts are blue." in read and "Kayaks" not in read
    assert "Kayaks are red." in premise(text, "Kayaks are red [7].", follow_citations=True)


@given(
    st.lists(st.sampled_from([*'#|-,.:"{}[]\\\t\r\n 1é語', "```", "word", "Name: ", "x" * 700, "true"])).map("".join)
)
def test_any_text_gives_short_statements_that_lie_in_it(text):
    for statement in (source := source_of(text)).statements:
        assert 0 <= statement.start < statement.end <= len(text)
        assert len(statement.plain) <= 2 * LONGEST
    for claim in claims_of(text):
        assert source.passage(claim) or not source.statements
