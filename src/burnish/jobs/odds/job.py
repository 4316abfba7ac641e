"""Probabilities for every market in a table, and how well each method foretold the results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.text import as_text, is_marker, stripped
from burnish.errors import BurnishError, find_column
from burnish.files.names import unused_name
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.files.source import Source
from burnish.frames import Data
from burnish.jobs.odds.result import ImpliedTable
from burnish.messages import Message, Names, Option
from burnish.odds import try_implied
from burnish.odds.comparison import compare
from burnish.odds.formats import read_odds
from burnish.options import keywords
from burnish.schema.types import apply_type, learn_type, read_typed

BLANK_PRICE = Message(
    "A price is blank. If that means there is no such runner, use {ragged}.",
    ragged=Option("ragged", True),
)


@keywords()
def implied_table(
    data: Data,
    columns: Sequence[str],
    method: str = "multiplicative",
    winners: int = 1,
    *,
    format: str = "decimal",
    ragged: bool = False,
    result: str | None = None,
    outcomes: Sequence[str] | None = None,
    reading: ReadOptions,
) -> ImpliedTable:
    """Add probabilities to a table whose rows are markets.

    A row with no valid answer gets blanks and a reason.

    Parameters
    ----------
    data : path, frame or records
        The table.
    columns : list of str
        The columns of odds, one for each outcome.
    method, winners, format
        As for `burnish.odds.implied`.
    ragged : bool
        Markets differ in their number of runners, so a blank price is no fault.
    result : str, optional
        The column of what happened. With it, every method is scored.
    outcomes : list of str, optional
        The value of `result` that each of `columns` stands for. By default, their names.

    Returns
    -------
    ImpliedTable
        With `.table`, `.scores` and `.save(path)`.

    Examples
    --------
    >>> implied_table({"H": 1.9, "A": 1.9}, ["H", "A"]).table["probability_H"].to_list()
    [0.5]
    """
    source = Source(data, reading)
    raw = source.load()
    if isinstance(columns, str) or len(set(columns)) < max(len(columns), 2):
        raise BurnishError("Name two or more different columns of odds, one for each outcome.")
    columns = [find_column(name, raw.cells.columns, raw.source) for name in columns]
    result = None if result is None else find_column(result, raw.cells.columns, raw.source)
    if (result is None and outcomes) or (result is not None and winners != 1):
        raise BurnishError(
            "Scoring takes {result} with {outcomes}, in markets with one winner.",
            result=Option("result"),
            outcomes=Option("outcomes"),
        )
    # Fractional odds look like dates, so the odds are typed apart from the rest.
    typed = read_typed(replace(raw, settled=raw.settled | set(columns)))
    prices = pl.DataFrame([_prices(raw, name, format) for name in columns])
    cells = (prices.cast(pl.String) if pl.String in prices.dtypes else prices).to_numpy()
    decimal = read_odds(cells, format)

    solved = try_implied(cells, method, winners, format=format)
    has_gap = np.isnan(decimal).any(axis=1) & (not ragged)
    reasons = np.where(has_gap, str(BLANK_PRICE), solved.reasons)
    blank = has_gap | solved.refused
    refused = pl.DataFrame(
        [
            raw.addresses(columns[0], np.flatnonzero(blank).tolist()),
            pl.Series("reason", reasons[blank].tolist(), pl.String),
        ]
    )
    if blank.all():
        raise _no_usable_odds(raw, columns, refused)
    booksum = np.nansum(1 / decimal.clip(1), axis=1)
    overround = np.where(blank, np.nan, booksum / winners - 1)
    margins = {"overround": overround, "hold": overround / (1 + overround)}
    probabilities = np.where(blank[:, None], np.nan, solved.values)
    added = {f"probability_{name}": probabilities[:, at] for at, name in enumerate(columns)}
    added_columns = [
        *pl.DataFrame(added | margins, nan_to_null=True),
        pl.Series("reason", reasons.tolist(), pl.String),
    ]

    notes, comparison = list(typed.notes), None
    if result is not None:
        won = _winners(raw, result, outcomes or columns, len(columns), notes)
        comparison = compare(decimal[~has_gap], won[~has_gap])
    return ImpliedTable(
        source=source,
        method=method,
        rows=_extended(typed.table.with_columns(prices), added_columns),
        units=typed.units,
        margins={name: float(values[~blank].mean()) for name, values in margins.items()},
        refused=refused,
        comparison=comparison,
        messages=tuple(notes),
    )


def _no_usable_odds(raw: RawTable, columns: Sequence[str], refused: pl.DataFrame) -> BurnishError:
    if refused.is_empty():
        return BurnishError("{source} has no rows.", source=raw.source)
    cell, reason = refused.row(0)
    return BurnishError(
        "{source}: no row has usable odds in {columns}. At {cell}: {reason}",
        source=raw.source,
        columns=Names(columns),
        cell=cell,
        reason=reason,
    )


def _prices(raw: RawTable, name: str, format: str) -> pl.Series:
    """A column of odds: numbers, or else text in which what is not odds can be quoted."""
    cells = raw.cells[name]
    if cells.dtype.is_numeric():
        return cells
    text = stripped(as_text(cells))
    text = text.set(is_marker(text).fill_null(False), None)
    if format == "fractional":
        return text
    held = learn_type(raw, name, lenient=True)
    if held.kind != "number" or held.unit:
        return text
    typed = apply_type(cells, held)
    if typed.unreadable.any():
        return text.zip_with(typed.unreadable, as_text(typed.values))
    return typed.values


def _extended(table: pl.DataFrame, added: Sequence[pl.Series]) -> pl.DataFrame:
    """The table with more columns, none of which replaces one of its own."""
    for column in added:
        table = table.with_columns(column.alias(unused_name(column.name, table.columns)))
    return table


def _winners(
    raw: RawTable, result: str, outcomes: Sequence[object], count: int, notes: list[Message]
) -> NDArray[np.intp]:
    """The place of each row's winner among the outcomes, or -1."""
    places = {str(outcome).strip(): place for place, outcome in enumerate(outcomes)}
    if not len(places) == len(outcomes) == count:
        raise BurnishError(
            "{outcomes} needs {count} different values, one for each column of odds.",
            outcomes=Option("outcomes"),
            count=count,
        )
    results = stripped(as_text(raw.cells[result]))
    won = results.replace_strict(places, default=-1, return_dtype=pl.Int64)
    others = results.filter(won < 0).fill_null("").unique(maintain_order=True).to_list()
    if (won < 0).all():
        raise BurnishError(
            '{source}, column "{column}": it holds {found}, and none of {wanted}. Give its values '
            "with {outcomes}, in the order of the columns of odds.",
            source=raw.source,
            column=result,
            found=Names(others),
            wanted=Names(places),
            outcomes=Option("outcomes"),
        )
    if others:
        unscored = Message.plural(
            "Did not score {count:,} row whose result is {results}.",
            "Did not score {count:,} rows whose result is {results}.",
            count=int((won < 0).sum()),
            results=Names(others),
        )
        notes.append(unscored)
    return won.to_numpy().astype(np.intp)
