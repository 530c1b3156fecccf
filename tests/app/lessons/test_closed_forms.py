"""The lessons' numbers against values worked out on paper."""

import math
from dataclasses import replace
from itertools import product
from statistics import NormalDist, multimode

import pytest
from pytest import approx

from semie.app.learn.lessons import contest, cost, estimate, knobs, lookahead, merging, regret, toy, voting, width
from semie.settings import ESTIMATORS, Settings


def nats(*weights):
    return -sum(weight / sum(weights) * math.log(weight / sum(weights)) for weight in weights)


TRUE_ENTROPY = nats(42, 34, 14, 10)


def test_merging_by_city_reaches_the_semantic_entropy():
    result = merging.merged([0, 1, 1, 2, 1, 3, 2])
    assert result["words"] == approx(nats(34, 15, 14, 8, 13, 10, 6))
    assert result["grouped"] == approx(TRUE_ENTROPY) == result["meanings"]
    assert not any(group["mixed"] for group in result["groups"])


def test_a_wrong_merge_is_flagged_and_still_lowers_the_entropy():
    result = merging.merged([0, 0, 2, 3, 4, 5, 6])
    assert result["words"] - result["grouped"] == approx(0.49 * nats(34, 15))
    assert [group["mixed"] for group in result["groups"]] == [True] + [False] * 5


@pytest.mark.parametrize(
    ("percent", "alpha", "max_width", "branches"),
    [(25, 1, 5, 4), (25, 1, 3, 3), (25, 0.5, 5, 2), (25, 2, 5, 4), (99, 1, 5, 2), (99, 0.9, 5, 1), (100, 2, 5, 1)],
)
def test_branches(percent, alpha, max_width, branches):
    assert width.width_at(percent, alpha, max_width)["width"] == branches


def test_effective_meanings():
    assert width.width_at(50, 1, 5)["effective"] == approx(math.sqrt(12))


def test_estimates_reach_their_limits_and_stay_under_the_ceiling():
    result = estimate.estimates()
    limit = nats(34**2, 15**2 + 14**2 + 13**2, 8**2 + 6**2, 10**2)
    assert (result["truth"], result["weighted_limit"]) == approx((TRUE_ENTROPY, limit))
    means = result["means"]
    assert means["weighted"][-1] == approx(limit, abs=0.03)
    assert means["distinct"][-1] == approx(TRUE_ENTROPY, abs=0.005)
    assert means["frequency"][-1] == approx(TRUE_ENTROPY - 3 / (2 * 64), abs=0.02)  # Miller's bias, (K − 1) / 2m
    two_differ = 1 - (0.42**2 + 0.34**2 + 0.14**2 + 0.1**2)
    assert means["frequency"][1] == approx(two_differ * math.log(2), abs=0.06)
    assert result["ceilings"][2] == approx(math.log(3)) and math.log(3) < TRUE_ENTROPY
    assert all(mean <= top for curve in means.values() for mean, top in zip(curve, result["ceilings"], strict=True))


@pytest.mark.parametrize(("estimator", "seed"), list(product(ESTIMATORS, range(3))))
def test_the_first_draws_give_the_search_s_own_estimate(estimator, seed):
    settings = Settings(rollouts=5, lookahead=toy.WORDS, estimator=estimator, seed=seed)
    small, large = (next(toy.toy_run(replace(settings, rollouts=rollouts))) for rollouts in (5, 64))
    assert estimate.estimate_from_first(large, 5, estimator) == approx(small.semantic_entropy)


def test_information_gain():
    after_two = 0.49 * nats(34, 15) + 0.22 * nats(14, 8)
    left = [TRUE_ENTROPY, 0.71 * nats(34, 29, 8), after_two, after_two, 0]
    gains = [lookahead.information_gain(words)["gain"] for words in range(5)]
    assert gains == approx([TRUE_ENTROPY - entropy for entropy in left])


def test_one_step_weighs_count_times_probability():
    [step] = lookahead.one_step(11)["steps"]
    others = [node for node in step["nodes"] if "Sydney" not in node["text"]]
    weights = [3 * 0.34, *(node["count"] * node["probability"] for node in others)]
    assert step["clusters"][0]["weight"] == approx(weights[0] / sum(weights))
    assert {node["fate"] for node in step["nodes"]} == {"kept", "merged", "pruned"}


def test_regret_between_two_meanings_is_a_normal_tail():
    expected = 0.6 * NormalDist().cdf(-0.6 * math.sqrt(10 / 2))  # ten readings of each
    assert regret.step_regret(regret.Choice(2, 0.6), 5, 20) == approx(expected, abs=0.004)


def test_a_narrow_search_misses_the_meanings_that_it_never_tries():
    assert regret.step_regret(regret.Choice(5, 0.6), 2, 1e6) == approx(0.6 * 3 / 5)


@pytest.mark.parametrize(("scenario", "sign"), [("forks", -1), ("even", 0), ("harmless", 1)])
def test_adapting_wins_ties_and_loses_on_one_budget(scenario, sign):
    result = regret.compare_policies(scenario)
    adaptive, fixed = result["adaptive"], result["fixed"]
    assert adaptive["widths"] == result["meanings"]
    assert sum(adaptive["samples"]) == approx(regret.BUDGET) == sum(fixed["samples"])
    excess = adaptive["regret"][-1] - fixed["regret"][-1]
    assert excess * sign > 0.1 if sign else excess == 0


@pytest.mark.parametrize(("semantic_width", "break_even"), [(1, 1), (2, 1), (3, 2), (4, 3), (5, None)])
def test_bills(semantic_width, break_even):
    result = cost.bills(semantic_width)
    # The first step starts from one beam, and the second from at most its three rollouts.
    beams = 1 + min(3, semantic_width) + 18 * semantic_width
    expected = {"greedy": 100, "token_level": 500, "claimed": 15 + 100 * semantic_width, "measured": 15 * beams}
    assert {bill: tokens[-1] for bill, tokens in result["tokens"].items()} == expected
    assert result["break_even"] == break_even


def test_the_next_token_can_be_surer_than_the_meaning():
    entropies = cost.bills(1)["toy_entropies"]
    assert entropies["token"] == approx(nats(71, 13, 10, 6))
    assert entropies["token"] < entropies["semantic"]


@pytest.mark.parametrize(
    ("turned", "decoder"),
    [((1, False, True, 4), "beam"), ((1, False, False, 1), "greedy")],
)
def test_the_knobs_keep_the_same_paths_as_the_real_decoder(turned, decoder):
    def kept(settings):
        fates = knobs.opening_fates(toy.toy_run(settings).finish())
        return {opening: fate for opening, fate in fates.items() if fate != "dropped"}

    chosen = knobs.Knobs(*turned)
    assert chosen.decoder == decoder
    assert kept(chosen.settings()) == kept(Settings(decoder=decoder, budget=chosen.max_width, max_tokens=toy.LENGTH))


def test_the_knobs_branch_as_eden_does_from_a_single_branch():
    chosen = knobs.Knobs(1, False, False, 4)
    ours, edens = (next(toy.toy_run(each)) for each in (chosen.settings(), Settings(decoder="eden", budget=4)))
    assert chosen.decoder == "eden" and ours.semantic_entropy == approx(edens.semantic_entropy)
    assert ours.branching_factor == edens.branching_factor == 3


def test_best_of_n_needs_the_judge_off():
    without, judged = (knobs.turned(knobs.Knobs(toy.LENGTH, merging, False, 1)) for merging in (False, True))
    assert (without["decoder"], without["answer"]) == ("best-of-n", "It is surely Sydney")
    assert (judged["decoder"], judged["answer"]) == ("semie", "It is surely Canberra")


def test_the_contest_has_a_trade_off_and_silence_wins_the_low_weights():
    panel = contest.contest(False)
    assert {point["decoder"]: point["mean_tokens"] for point in panel["points"]}["semie"] == 12 * toy.LENGTH
    assert panel["p_best"]["greedy"][0] == 1 and panel["p_best"]["greedy"][-1] < 0.25

    with_silence = contest.contest(True)
    greedy = next(point for point in panel["points"] if point["decoder"] == "greedy")
    scaled_cost = 1 / 12
    # Silence scores 1 − λ, which beats greedy's λ·accuracy + (1 − λ)(1 − cost) up to this λ.
    crossing = scaled_cost / (scaled_cost + greedy["accuracy"])
    assert with_silence["mean_p_best"][contest.SILENT] == approx(crossing, abs=0.02)
    assert crossing > 0.1


@pytest.mark.parametrize(("samples", "wrong_answers"), [(1, 4), (3, 1), (3, 4), (5, 4), (7, 1)])
def test_a_votes_chance_is_the_sum_over_every_way_that_it_can_fall(samples, wrong_answers):
    chances = [0.4] + [0.6 / wrong_answers] * wrong_answers
    right = 0.0
    for votes in product(range(len(chances)), repeat=samples):
        winners = multimode(votes)
        right += math.prod(chances[vote] for vote in votes) * winners.count(0) / len(winners)
    assert voting.vote_is_right(samples, 0.4, wrong_answers) == approx(right)
