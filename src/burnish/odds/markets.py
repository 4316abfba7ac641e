"""Pricing markets and reading their prices, with a reason wherever that cannot be done."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from burnish.errors import BurnishError, counted, require_known
from burnish.odds.formats import as_cells, from_decimal, not_odds, read_numbers, read_odds
from burnish.odds.methods import METHODS, Move
from burnish.odds.solver import Floats

USUAL_MARGIN = 0.05
SUM_SLACK = 1e-5  # probabilities kept as float32, or to six places, miss their total by less
EXACT = 1e-10  # a solved market reaches its total far more closely than this
BLOCK = 12_000  # prices solved together, few enough to stay in the processor's cache
WHOLE_BOOK = 0.9  # no real book is this generous, so with a blank it has lost a runner

Mask = NDArray[np.bool_]
log = logging.getLogger("burnish")


@dataclass(frozen=True)
class Answers:
    """A market a row: NaN where there is no answer, and for each row the reason, or None."""

    values: Floats
    reasons: NDArray[np.object_]
    refused: Mask  # the whole market has no answer, rather than one outcome not being offered

    def required(self, shape: tuple[int, ...]) -> Floats:
        """The values in the shape that was asked about, or an error naming a refused market."""
        if not self.refused.any():
            return self.values.reshape(shape)
        first, count = int(self.refused.argmax()), int(self.refused.sum())
        place = f"Market {first} (counted from 0): " if len(shape) == 2 else ""
        others = f" {counted(count, 'market')} in all cannot be used." if count > 1 else ""
        raise BurnishError(f"{place}{self.reasons[first]}{others}")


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

    `margin` is sum(1/odds) / winners - 1: 0 for fair odds, and 5% unless given. `payout=0.95` asks
    instead for 0.95 of the fair odds. An outcome that is not offered is NaN; its reason is logged.

    >>> price([0.8, 0.2], margin=0)
    array([1.25, 5.  ])
    """
    cells = as_cells(probabilities)
    answers = try_price(cells, margin, method, winners, payout=payout)
    odds = answers.required(cells.shape)
    for reason in set(answers.reasons) - {None}:
        log.info(reason)
    return from_decimal(odds, format)


def implied(
    odds: Any, method: str = "multiplicative", winners: int = 1, *, format: str = "decimal"
) -> Floats:
    """The probabilities behind the odds of one market, or of a market a row.

    Markets with fewer runners are shorter lists, or are padded with NaN.

    >>> implied([1.9, 1.9])
    array([0.5, 0.5])
    """
    cells = as_cells(odds)
    return try_implied(cells, method, winners, format=format).required(cells.shape)


def overround(odds: Any, winners: int = 1, *, format: str = "decimal") -> Any:
    """How far the inverse odds exceed a fair book: sum(1/odds) / winners - 1."""
    cells = as_cells(odds)
    markets, inverse = _read_markets(cells, winners, format)
    return np.nansum(markets.answers(inverse).required(cells.shape), axis=-1) / winners - 1


def hold(odds: Any, winners: int = 1, *, format: str = "decimal") -> Any:
    """The share of the stakes that a balanced book keeps: overround / (1 + overround)."""
    return 1 - 1 / (1 + overround(odds, winners, format=format))


def try_price(
    probabilities: Any,
    margin: float | None = None,
    method: str = "multiplicative",
    winners: int = 1,
    *,
    payout: float | None = None,
) -> Answers:
    """Decimal odds as from `price`, but a market that cannot be priced gets NaN and a reason."""
    target = winners * (1 + _margin(margin, payout))
    markets, chances = read_probabilities(as_cells(probabilities), winners)
    inverse = markets.move(chances, target, method, adding=True)
    certain, hopeless = inverse >= 1 - EXACT, inverse <= 0
    markets.explain(certain, "A near-certain outcome is not offered: its odds would be 1 or less.")
    markets.explain(hopeless, "An outcome with no chance is not offered.")
    return markets.answers(1 / np.where(certain | hopeless, np.nan, inverse))


def try_implied(
    odds: Any, method: str = "multiplicative", winners: int = 1, *, format: str = "decimal"
) -> Answers:
    """Probabilities as from `implied`, but a market with no valid answer gets NaN and a reason."""
    markets, inverse = _read_markets(as_cells(odds), winners, format)
    chances = markets.move(inverse, winners, method, adding=False)
    markets.refuse(
        (chances <= 0) | (chances > 1),
        lambda _: f'The {method} method gives an impossible probability here. Try "power".',
    )
    return markets.answers(chances)


class Markets:
    """Markets on their way to an answer, a market a column. Each keeps its first refusal."""

    def __init__(self, numbers: Floats, winners: int) -> None:
        if not isinstance(winners, int | np.integer) or winners < 1:
            raise BurnishError(f"The number of winners is 1 or more, not {winners!r}.")
        self.winners, self.running = winners, ~np.isnan(numbers)
        self.reasons = np.full(numbers.shape[1], None, object)
        self.refused = np.zeros(numbers.shape[1], bool)

    def refuse(self, failing: Mask, reason: Callable[[int], str]) -> None:
        """Give up on the markets that fail, or have an outcome that does, for each one's reason."""
        failing = np.asarray(np.atleast_2d(failing).any(axis=0))
        for market in np.flatnonzero(failing & ~self.refused):
            self.reasons[market] = reason(int(market))
        self.refused |= failing

    def require_losers(self) -> None:
        """Refuse the markets in which every runner would win."""
        runners = self.running.sum(axis=0)
        self.refuse(
            runners <= self.winners,
            lambda m: (
                f"The market has {counted(runners[m], 'runner')}, too few for "
                f"{counted(self.winners, 'winner')}. Give every outcome."
            ),
        )

    def explain(self, outcomes: Mask, reason: str) -> None:
        """Say why some outcomes of markets that go ahead are blank."""
        self.reasons[outcomes.any(axis=0) & ~self.refused & ~self.reasons.astype(bool)] = reason

    def move(self, chances: Floats, target: float, name: str, adding: bool) -> Floats:
        """Add or remove a margin by a method, refusing the markets where it has no answer."""
        require_known(name, METHODS, "odds method")
        method = METHODS[name]
        usable = self.running & ~self.refused
        moved, size = np.where(usable, chances, 0.5), max(1, BLOCK // max(len(chances), 1))
        with np.errstate(all="ignore"):  # refused markets and the ends of brackets give 0/0
            for first in range(0, len(self.refused), size):
                block = np.s_[:, first : first + size]
                move = Move(moved[block].copy(), usable[block].astype(float), target, self.winners)
                moved[block] = (method.add if adding else method.remove)(move)
            reached = np.abs((moved * usable).sum(axis=0) / target - 1) < EXACT
        self.refuse(~reached, lambda _: f"The {name} method has no answer here. Try another.")
        return np.where(usable, moved, np.nan)

    def answers(self, values: Floats) -> Answers:
        """The values a market a row, blank for every refused market."""
        return Answers(np.where(self.refused, np.nan, values).T, self.reasons, self.refused)


def read_probabilities(cells: NDArray[Any], winners: int) -> tuple[Markets, Floats]:
    """Check probabilities, and scale away the rounding in their totals."""
    chances = _by_column(read_numbers(cells))
    markets = Markets(chances, winners)
    wrong = (chances < 0) | (chances > 1)
    markets.refuse(
        wrong,
        lambda m: (
            f'"{np.atleast_2d(cells)[m, wrong[:, m].argmax()]}" is not a probability from 0 to 1.'
        ),
    )
    totals = np.nansum(chances, axis=0)
    markets.refuse(
        np.abs(totals - winners) > SUM_SLACK * winners,
        lambda m: (
            f"The probabilities sum to {totals[m]:.6g}, not {winners}. "
            "Give every outcome, or set --winners."
        ),
    )
    markets.require_losers()
    return markets, chances * winners / np.where(markets.refused, 1, totals)


def _read_markets(cells: NDArray[Any], winners: int, format: str) -> tuple[Markets, Floats]:
    """Check odds, and invert them."""
    decimal = _by_column(read_odds(cells, format))
    markets, wrong = Markets(decimal, winners), decimal <= 1
    markets.refuse(wrong, lambda m: not_odds(np.atleast_2d(cells)[m, wrong[:, m].argmax()], format))
    markets.require_losers()
    inverse = 1 / np.maximum(decimal, 1)
    markets.refuse(
        ~markets.running.all(axis=0) & (np.nansum(inverse, axis=0) < WHOLE_BOOK * winners),
        lambda _: "A price is blank, and the others do not make a whole book. Fill it in.",
    )
    return markets, inverse


def _by_column(numbers: Floats) -> Floats:
    return np.ascontiguousarray(np.atleast_2d(numbers).T)


def _margin(margin: float | None, payout: float | None) -> float:
    if payout is None:
        margin = USUAL_MARGIN if margin is None else margin
        if not 0 <= margin < 1:
            raise BurnishError(f"A margin is at least 0 and under 1 (5% is 0.05), not {margin:g}.")
        return margin
    if margin is not None:
        raise BurnishError("Give a margin or a payout factor, not both.")
    if not 0 < payout <= 1:
        raise BurnishError(f"A payout is above 0 and at most 1 (95% is 0.95), not {payout:g}.")
    return 1 / payout - 1
