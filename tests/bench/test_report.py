import pytest

from semie.bench.results.report import comparison, points_csv, report
from semie.bench.results.rows import ResultRow
from semie.errors import SemieError


def rows(decoder, correct, tokens, n=10, dataset="d", **rest):
    return [ResultRow("m", dataset, str(i), decoder, 5, i < correct, tokens, **rest) for i in range(n)]


def test_points_and_frontier_per_axis():
    [panel] = report(rows("semie", 6, 100, seconds=9) + rows("beam", 5, 300, seconds=2, computed_tokens=1))["panels"]
    figures = [(p["decoder"], p["n"], p["accuracy"], p["mean_tokens"], p["mean_seconds"]) for p in panel["points"]]
    assert figures == [("beam", 10, 0.5, 300, 2), ("semie", 10, 0.6, 100, 9)]
    assert panel["frontier"] == {"mean_tokens": [1], "mean_seconds": [0, 1]}
    assert panel["same_problems"]


def test_the_grid_is_listed_by_its_numbers():
    variants = ["m=5,L=40", "m=5,L=100", "m=10,L=4"]
    [panel] = report([row for variant in reversed(variants) for row in rows("semie", 1, 9, variant=variant)])["panels"]
    assert [entry["variant"] for entry in panel["ablations"]] == variants


def test_p_best_leaves_out_other_decoders_and_ablations():
    paper = rows("semie", 6, 100) + rows("beam", 5, 300)
    everything = paper + rows("greedy", 10, 1, n=12) + rows("beam", 10, 1, variant="judge=none")
    [panel] = report(everything)["panels"]
    assert panel["mean_p_best"] == report(paper)["panels"][0]["mean_p_best"]
    assert not panel["same_problems"]
    assert report(everything, ["semie", "greedy"])["overall"]["mean_p_best"]["greedy"] > 0.9
    with pytest.raises(SemieError, match="no decoder 'eden'"):
        report(paper, ["eden"])


def test_another_harness_has_its_own_methods():
    assert report(rows("mcts", 5, 9) + rows("dola", 5, 9))["overall"]["mean_p_best"] == {"dola": 0.5, "mcts": 0.5}


def test_overall_is_the_mean_of_complete_panels():
    tie = rows("semie", 5, 9) + rows("beam", 5, 9)
    win = rows("semie", 50, 1, n=50, dataset="e") + rows("beam", 0, 9, n=50, dataset="e")
    overall = report(tie + win + rows("beam", 5, 9, dataset="f"))["overall"]
    assert (overall["panels"], overall["mean_p_best"]) == (2, {"semie": 0.75, "beam": 0.25})


def test_ablation_tables():
    variants = {"judge=none": 800, "rule=strict": 200, "m=10,L=4": 70, "m=5,L=40": 50, "m=5,L=4": 30}
    [panel] = report([row for name, cost in variants.items() for row in rows("semie", 5, cost, variant=name)])["panels"]
    assert {a["variant"]: a["efficiency"] for a in panel["ablations"] if a["efficiency"]} == {
        "judge=none": 1,
        "rule=strict": 4,
    }
    [grid] = panel["grids"]
    assert (grid["m"], grid["L"], grid["mean_tokens"]) == ([5, 10], [4, 40], [[30, 50], [70, None]])


def test_comparison_uses_shared_problems_only():
    [change] = comparison(rows("semie", 2, 100) + rows("beam", 1, 1), rows("semie", 4, 80, n=5))
    assert (change["n"], change["fixed"], change["broken"]) == (5, ["2", "3"], [])
    assert (change["before"]["accuracy"], change["after"]["accuracy"]) == (0.4, 0.8)


def test_comparison_pairs_names_in_any_letter_case():
    [change] = comparison(rows("semie", 2, 100, dataset="GSM8K"), rows("semie", 3, 80, dataset="gsm8k"))
    assert (change["dataset"], change["n"], change["fixed"]) == ("GSM8K", 10, ["2"])


def test_csv_keeps_names_as_text():
    line = points_csv(report(rows("=cmd", 10, 7))["panels"]).decode().splitlines()[1]
    assert line.startswith('"m","d","\'=cmd",5,"",10,1.0,0.72')
