"""The script that prints the figures of docs/results.md."""

from benchmarks import results
from semie.tables import write_csv

COLUMNS = ["model", "dataset", "problem", "decoder", "budget", "correct", "generated_tokens", "seconds"]


def test_each_winner_is_set_against_the_next_cheaper_one_on_its_own_axis(tmp_path, capsys):
    # Of ten problems: right answers, tokens, seconds. The vote is dearer than SEMIE in tokens and cheaper in seconds.
    decoders = {"greedy": (2, 10, 1), "semie": (5, 20, 9), "adaptive-consistency": (6, 30, 3)}
    rows = [
        ["m", "d", problem, decoder, budget, problem < right, tokens * times, seconds * times]
        for decoder, (right, tokens, seconds) in decoders.items()
        for budget, times in ((3, 1), (5, 1 if decoder == "greedy" else 2))
        for problem in range(10)
    ]
    (file := tmp_path / "rows.csv").write_bytes(write_csv(COLUMNS, rows))
    results.main(str(file))
    _, in_tokens, in_seconds = (table.splitlines()[1:] for table in capsys.readouterr().out.split("\n\n"))

    # Agresti and Min, for g gains and no loss: g/12 ± 1.96·√(g + 1 − g²/12)/12.
    assert in_tokens == [
        "| semie, G=3 | n=10 | 50% | 20 tokens | 9.0 s | greedy, G=5: +30 (-4 to +54) |",
        "| adaptive-consistency, G=3 | n=10 | 60% | 30 tokens | 3.0 s | semie, G=3: +10 (-14 to +31) |",
    ]
    assert in_seconds == [
        "| adaptive-consistency, G=3 | n=10 | 60% | 30 tokens | 3.0 s | greedy, G=5: +40 (+2 to +65) |"
    ]
