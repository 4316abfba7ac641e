"""Pricing markets and reading their prices, with a reason wherever that cannot be done."""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from burnish.errors import BurnishError
from burnish.messages import Message
from burnish.odds.batch import TOTAL_TOLERANCE, SolvedMarkets, read_markets, read_probabilities
from burnish.odds.formats import as_cells, from_decimal
from burnish.odds.solver import Floats

USUAL_MARGIN = 0.05

log = logging.getLogger("burnish")


def price(
    probabilities: Any,
    margin: float | None = None,
    method: str = "multiplicative",
    winners: int = 1,
    *,
    payout: float | None = None,
    format: str = "decimal",
) -> NDArray[Any]:
    """The odds to offer on one market, or on a market a row.

    An outcome that is not offered is NaN, and its reason is logged.

    Parameters
    ----------
    probabilities : array-like, shape (outcomes,) or (markets, outcomes)
        Each market's sum to `winners`.
    margin : float, default 0.05
        The overround, sum(1/odds) / winners - 1. It is 0 for fair odds.
    method : str
        How the margin is shared among the outcomes: one of `METHODS`.
    winners : int
        How many outcomes of a market win.
    payout : float, optional
        In place of `margin`, the share of the fair odds that is paid, such as 0.95.
    format : {"decimal", "fractional", "american", "hong_kong"}
        How the odds are written.

    Examples
    --------
    >>> price([0.8, 0.2], margin=0)
    array([1.25, 5.  ])
    """
    cells = as_cells(probabilities)
    solved = try_price(cells, margin, method, winners, payout=payout)
    odds = solved.required(cells.shape)
    for reason in set(solved.reasons) - {None}:
        log.info(reason)
    return from_decimal(odds, format)


def implied(
    odds: Any, method: str = "multiplicative", winners: int = 1, *, format: str = "decimal"
) -> Floats:
    """The probabilities behind odds, with the margin taken out.

    Parameters
    ----------
    odds : array-like, shape (outcomes,) or (markets, outcomes)
        One market, or a market a row. Markets with fewer runners are shorter, or padded with NaN.
    method : str
        How the margin is shared among the outcomes: one of `METHODS`.
    winners : int
        How many outcomes of a market win.
    format : {"decimal", "fractional", "american", "hong_kong"}
        How the odds are written.

    Examples
    --------
    >>> implied([1.9, 1.9])
    array([0.5, 0.5])
    """
    cells = as_cells(odds)
    return try_implied(cells, method, winners, format=format).required(cells.shape)


def overround(odds: Any, winners: int = 1, *, format: str = "decimal") -> Any:
    """How far the inverse odds exceed a fair book: sum(1/odds) / winners - 1.

    Parameters
    ----------
    odds : array-like, shape (outcomes,) or (markets, outcomes)
        One market, or a market a row. Markets with fewer runners are shorter, or padded with NaN.
    winners : int
        How many outcomes of a market win.
    format : {"decimal", "fractional", "american", "hong_kong"}
        How the odds are written.

    Examples
    --------
    >>> print(overround([1.6, 1.6]))
    0.25
    """
    cells = as_cells(odds)
    markets, inverse = read_markets(cells, winners, format)
    return np.nansum(markets.solved(inverse).required(cells.shape), axis=-1) / winners - 1


def hold(odds: Any, winners: int = 1, *, format: str = "decimal") -> Any:
    """The share of the stakes that a balanced book keeps: overround / (1 + overround).

    Parameters
    ----------
    odds : array-like, shape (outcomes,) or (markets, outcomes)
        One market, or a market a row. Markets with fewer runners are shorter, or padded with NaN.
    winners : int
        How many outcomes of a market win.
    format : {"decimal", "fractional", "american", "hong_kong"}
        How the odds are written.

    Examples
    --------
    >>> print(hold([1.6, 1.6]).round(3))
    0.2
    """
    return 1 - 1 / (1 + overround(odds, winners, format=format))


def try_price(
    probabilities: Any,
    margin: float | None = None,
    method: str = "multiplicative",
    winners: int = 1,
    *,
    payout: float | None = None,
) -> SolvedMarkets:
    """Decimal odds as from `price`, but a market that cannot be priced gets NaN and a reason.

    Parameters
    ----------
    probabilities, margin, method, winners, payout
        As for `price`.

    Examples
    --------
    >>> try_price([[0.5, 0.5], [0.5, 0.2]]).refused
    array([False,  True])
    """
    target = winners * (1 + _margin(margin, payout))
    markets, chances = read_probabilities(as_cells(probabilities), winners)
    inverse = markets.move(chances, target, method, adding=True)
    certain, hopeless = inverse >= 1 - TOTAL_TOLERANCE, inverse <= 0
    markets.explain(
        certain, Message("A near-certain outcome is not offered: its odds would be 1 or less.")
    )
    markets.explain(hopeless, Message("An outcome with no chance is not offered."))
    return markets.solved(1 / np.where(certain | hopeless, np.nan, inverse))


def try_implied(
    odds: Any, method: str = "multiplicative", winners: int = 1, *, format: str = "decimal"
) -> SolvedMarkets:
    """Probabilities as from `implied`, but a market with no valid answer gets NaN and a reason.

    Parameters
    ----------
    odds, method, winners, format
        As for `implied`.

    Examples
    --------
    >>> try_implied([[1.9, 1.9], [1.9, 0.5]]).refused
    array([False,  True])
    """
    markets, inverse = read_markets(as_cells(odds), winners, format)
    chances = markets.move(inverse, winners, method, adding=False)
    markets.refuse(
        (chances <= 0) | (chances > 1),
        lambda _: Message(
            'The {method} method gives an impossible probability here. Try "power".', method=method
        ),
    )
    return markets.solved(chances)


def _margin(margin: float | None, payout: float | None) -> float:
    if payout is None:
        margin = USUAL_MARGIN if margin is None else margin
        if not 0 <= margin < 1:
            raise BurnishError(
                "A margin is at least 0 and under 1 (5% is 0.05), not {margin:g}.", margin=margin
            )
        return margin
    if margin is not None:
        raise BurnishError("Give a margin or a payout factor, not both.")
    if not 0 < payout <= 1:
        raise BurnishError(
            "A payout is above 0 and at most 1 (95% is 0.95), not {payout:g}.", payout=payout
        )
    return 1 / payout - 1
