import pytest

from burnish import BurnishError, odds


def test_a_fair_book_expects_nothing_but_can_lose():
    book = odds.book([1.25, 5], [300, 700], [0.8, 0.2])
    assert book.profit == pytest.approx([625, -2500])
    assert book.expected_profit == pytest.approx(0, abs=1e-9)
    assert book.worst_case == pytest.approx(-2500)


def test_balanced_stakes_make_the_hold_certain():
    prices = odds.price([0.8, 0.2], payout=0.95)
    book = odds.book(prices, [300, 700])
    assert book.balanced_stakes == pytest.approx([800, 200])
    assert book.balanced_profit == pytest.approx(50)
    assert odds.book(prices, book.balanced_stakes).profit == pytest.approx([50, 50])


@pytest.mark.parametrize(
    ("stakes", "chances", "message"),
    [
        ([1], None, "2 odds but 1 stakes"),
        ([1, -1], None, "not a stake"),
        ([1, 1], [0.5, 0.6], "sum to 1.1"),
    ],
)
def test_stakes_and_probabilities_must_fit_the_odds(stakes, chances, message):
    with pytest.raises(BurnishError, match=message):
        odds.book([2, 2], stakes, chances)
