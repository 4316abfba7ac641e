import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from burnish import BurnishError, odds

MARKET = [4.2, 3.7, 1.95]
every_method = pytest.mark.parametrize("method", odds.METHODS)


def test_fair_odds_are_one_over_the_probability():
    assert odds.price([0.8, 0.2], margin=0) == pytest.approx([1.25, 5])


def test_a_payout_factor_scales_the_fair_odds():
    assert odds.price([0.8, 0.2], payout=0.95) == pytest.approx([1.1875, 4.75])


@every_method
@pytest.mark.parametrize("winners", [1, 2])
def test_implied_undoes_price(method, winners):
    chances = winners * np.random.default_rng(0).dirichlet([30] * 5, 200)
    prices = odds.price(chances, 0.07, method, winners)
    assert odds.overround(prices, winners) == pytest.approx(0.07)
    assert np.abs(odds.implied(prices, method, winners) - chances).max() < 1e-12


@every_method
def test_a_fair_book_is_left_as_it_is(method):
    assert odds.implied([1.25, 5], method) == pytest.approx([0.8, 0.2], abs=1e-12)


@pytest.mark.parametrize(
    ("method", "constant"),
    [
        ("multiplicative", lambda p, q: q / p),
        ("additive", lambda p, q: q - p),
        ("wpo", lambda p, q: (q / p - 1) * p),
        ("power", lambda p, q: np.log(q) / np.log(p)),
        ("odds_ratio", lambda p, q: q / (1 - q) / (p / (1 - p))),
        ("shin", lambda p, q: (q**2 / q.sum() - p**2) / (p - p**2)),
        ("balanced_book", lambda p, q: (q - p) / (1 - p)),
        ("jsd", lambda p, q: jensenshannon([p, 1 - p], [q, 1 - q])),
    ],
)
def test_each_method_keeps_its_defining_quantity_equal_among_outcomes(method, constant):
    chances = odds.implied(MARKET, method)
    assert chances.sum() == pytest.approx(1, abs=1e-13)
    assert np.ptp(constant(chances, 1 / np.array(MARKET))) < 1e-10


@every_method
def test_markets_may_differ_in_their_number_of_runners(method):
    both = odds.implied([[1.9, 1.95], MARKET], method)
    assert both[0] == pytest.approx([*odds.implied([1.9, 1.95], method), np.nan], nan_ok=True)
    assert both[1] == pytest.approx(odds.implied(MARKET, method))


def test_overround_and_hold_differ():
    assert odds.overround([1.6, 1.6]) == pytest.approx(0.25)
    assert odds.hold([1.6, 1.6]) == pytest.approx(0.2)


@given(
    st.lists(st.floats(1.0001, 1e5), min_size=2, max_size=8), st.sampled_from(list(odds.METHODS))
)
def test_any_book_gives_possible_probabilities_or_a_reason(prices, method):
    answers = odds.try_implied(prices, method)
    if answers.refused[0]:
        assert method in answers.reasons[0]
        assert np.isnan(answers.values).all()
    else:
        assert (answers.values > 0).all()
        assert answers.values.sum() == pytest.approx(1)


def test_a_near_certain_outcome_is_not_offered():
    answers = odds.try_price(np.array([[0.99, 0.01], [0.5, 0.5]], np.float32), 0.05)
    assert np.isnan(answers.values).tolist() == [[True, False], [False, False]]
    assert "near-certain" in answers.reasons[0]
    assert answers.reasons[1] is None
    assert np.isnan(odds.price([0.99, 0.01], 0.05)[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: odds.implied([[2, 2], [1, 9]]), r'Market 1 .*"1" is not decimal odds'),
        (lambda: odds.implied([2, "abc"]), '"abc" is not decimal odds'),
        (lambda: odds.implied([2, np.inf]), '"inf" is not decimal odds'),
        (lambda: odds.implied([1.15, 5, 10, 20, 50, 100], "additive"), "impossible probability"),
        (lambda: odds.implied([np.nan, 4, 4]), "A price is blank"),
        (lambda: odds.implied([1.5]), "1 runner, too few"),
        (lambda: odds.implied([]), "0 runners"),
        (lambda: odds.implied([2, [2, 3]]), "list of lists"),
        (lambda: odds.implied(MARKET, "shim"), 'Did you mean "shin"'),
        (lambda: odds.implied(MARKET, winners=0), "1 or more"),
        (lambda: odds.price([[0.5, 0.5], [0.5, 0.4]]), "Market 1 .*sum to 0.9, not 1"),
        (lambda: odds.price([1.2, -0.2]), "not a probability"),
        (lambda: odds.price([0.5, 0.5], 5), "5% is 0.05"),
        (lambda: odds.price([0.5, 0.5], 0.05, payout=0.9), "not both"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(BurnishError, match=message):
        call()
