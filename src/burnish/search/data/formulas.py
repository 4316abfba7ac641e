"""Leaks that take several columns: a target that is their sum, difference, product or ratio."""

import numpy as np
import polars as pl

from burnish.folds import Floats
from burnish.model.facts import Unused

LEAST_ROWS = 30
MOST_COLUMNS = 200
MOST_TERMS = 8
MOST_FACTORS = 3
EXACT_SHARE = 0.9  # of the rows, on which the formula must hold
TOLERANCE = 0.005  # of the target's spread; it leaves room for rounding, and none for noise
WEIGHT_TOLERANCE = 0.02


def find_formulas(table: pl.DataFrame, y: Floats) -> dict[str, Unused]:
    """The columns to leave out, so that no numbers in `table` add or multiply up to `y`.

    One formula may hide another: a total, its tax and its net each give the quantity with a price.
    """
    found: dict[str, Unused] = {}
    while more := _find_formula(table.drop(found), y):
        found |= more
    return found


def _find_formula(table: pl.DataFrame, y: Floats) -> dict[str, Unused]:
    """The columns to leave out for one formula.

    The parts of a sum are all known only once the sum is. Of a product, only the most finely
    divided factor goes: a price for each square metre is worked out from the price, an area is not.
    """
    numbers = table.select(pl.selectors.numeric())[:, :MOST_COLUMNS].cast(pl.Float64)
    if numbers.width < 2 or len(y) < LEAST_ROWS:
        return {}
    values = np.nan_to_num(numbers.to_numpy(), posinf=0, neginf=0).clip(-1e100, 1e100)

    terms = _exact_fit(values, y)
    sizes = np.abs(list(terms.values()))
    if len(terms) > 1 and np.ptp(sizes) <= WEIGHT_TOLERANCE * sizes.max():
        parts = [numbers.columns[k] for k in sorted(terms)]
        return {name: _with_others(name, parts) for name in parts}

    positive = y > 0
    if positive.sum() < LEAST_ROWS:
        return {}
    logs = np.log(np.where(values > 0, values, 1)[positive])
    factors = _exact_fit(logs, np.log(y[positive]))
    powers = np.array(list(factors.values()))
    if 1 < len(factors) <= MOST_FACTORS and np.allclose(
        powers, powers.round(), 0, WEIGHT_TOLERANCE
    ):
        parts = [numbers.columns[k] for k in sorted(factors)]
        derived = max(parts, key=lambda name: _mean_digits(numbers[name]))
        return {derived: _with_others(derived, parts)}
    return {}


def _exact_fit(values: Floats, y: Floats) -> dict[int, float]:
    """The weights of the few columns that give `y` exactly, if there are such.

    It is forward stepwise regression, with the worst rows trimmed at each step, so that a few
    wrong or blank cells hide nothing.
    """
    tolerance = TOLERANCE * np.mean(np.abs(y - np.median(y)))
    is_fitted = np.ones(len(y), bool)
    chosen: list[int] = []
    for _ in range(min(MOST_TERMS, values.shape[1], len(y) // 6)):
        design = np.column_stack([np.ones(len(y)), values[:, chosen]])
        basis = np.linalg.qr(design[is_fitted])[0]
        both = np.column_stack([values, y])[is_fitted]
        unexplained = both - basis @ (basis.T @ both)
        others, residuals = unexplained[:, :-1], unexplained[:, -1]
        norms = (others**2).sum(axis=0) + 1e-12 * (both[:, :-1] ** 2).sum(axis=0) + 1e-200
        chosen.append(int(np.argmax(np.abs(residuals @ others) / np.sqrt(norms))))

        design = np.column_stack([design, values[:, chosen[-1]]])
        for _ in range(3):
            weights = np.linalg.lstsq(design[is_fitted], y[is_fitted])[0]
            errors = np.abs(y - design @ weights)
            limit = np.quantile(errors, EXACT_SHARE)
            is_fitted = errors <= limit
        if limit <= tolerance:
            matters = np.abs(weights[1:]) * design[is_fitted, 1:].std(axis=0) > tolerance
            return {k: w for k, w, used in zip(chosen, weights[1:], matters, strict=True) if used}
    return {}


def _with_others(name: str, parts: list[str]) -> Unused:
    return Unused("leak", tuple(part for part in parts if part != name))


def _mean_digits(cells: pl.Series) -> float:
    """The mean count of significant digits."""
    digits = cells.drop_nulls().cast(pl.String).str.replace_all(r"\D", "").str.strip_chars("0")
    return float(digits.str.len_chars().to_numpy().mean())
