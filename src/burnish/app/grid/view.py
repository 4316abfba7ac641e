"""A table as a grid sees it: sorted, filtered, and cut into blocks of text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple

import polars as pl

from burnish.app.grid.filters import filter_kind, holding, passing
from burnish.app.grid.rows import BlockRequest, ValuesRequest
from burnish.cells.text import as_text

FITTED_ROWS, FITTED_SHARE = 200, 0.96  # a column is wide enough for this share of its first cells
SHORT_BYTES = 14  # and for any that is as short as this
MOST_VALUES = 200  # in a filter's list; the search box finds the others


class Mark(NamedTuple):
    """How one cell stands out. With no column, it is the whole row's."""

    row: int
    column: str | None
    style: str  # a class of app.css
    note: str = ""  # shown under the pointer


@dataclass(eq=False)
class View:
    """What a grid shows. Rows are always named by their place in `table`, however it is sorted."""

    table: pl.DataFrame
    row_labels: pl.Series | None = None  # by default the rows count from 1
    only: pl.Series | None = None  # the rows to show, if not all
    marks: Callable[[pl.Series], list[Mark]] | None = None  # of the rows that it is given
    captions: Mapping[str, str] = field(default_factory=dict)  # a second line under each name
    _ordered: tuple[object, pl.Series] | None = field(default=None, init=False)
    _lock: Lock = field(default_factory=Lock, init=False)

    def of_rows(self, only: pl.Series | None) -> "View":
        """The same table with only these rows on show, or with all."""
        return replace(self, only=only)

    def columns(self) -> list[dict[str, Any]]:
        """What the browser needs to lay the columns out."""
        return [
            {
                "name": column.name,
                "caption": self.captions.get(column.name, ""),
                "filter": filter_kind(column.dtype),
                "longest": _long_text(column),
            }
            for column in self.table
        ]

    def block(self, request: BlockRequest) -> dict[str, Any]:
        """The rows asked for as text, with their marks, and how many rows pass the filters."""
        order = self._order(request)
        rows = order.slice(request.start, request.count)
        labels = rows + 1 if self.row_labels is None else self.row_labels.gather(rows)
        cells = zip(*(as_text(column).to_list() for column in self.table[rows]), strict=True)
        shown = {
            row: {"row": row, "label": label, "cells": texts, "marks": {}}
            for row, label, texts in zip(rows, labels, cells, strict=False)
        }
        places = {name: at for at, name in enumerate(self.table.columns)}
        for mark in self.marks(rows) if self.marks else ():
            place = "row" if mark.column is None else places.get(mark.column)
            shown[mark.row]["marks"][place] = mark.style, mark.note
        return {"total": len(order), "rows": list(shown.values())}

    def values(self, request: ValuesRequest) -> dict[str, Any]:
        """A column's commonest values with their counts, in the rows that other filters leave."""
        others = {key: model for key, model in request.filter.items() if key != request.column}
        texts = as_text(self._cells(request.column, self._passing(others))).fill_null("")
        counts = texts.alias("value").value_counts()
        found = counts.filter(holding(counts["value"], request.search))
        listed = found.sort(["count", "value"], descending=[True, False]).head(MOST_VALUES)
        return {"values": listed.rows(), "has_more": found.height > MOST_VALUES}

    def _order(self, request: BlockRequest) -> pl.Series:
        """The rows that pass the filters, sorted. The last answer is kept, for the next block."""
        with self._lock:
            asked = request.sort, request.filter
            if self._ordered is None or self._ordered[0] != asked:
                self._ordered = asked, self._arranged(request)
            return self._ordered[1]

    def _arranged(self, request: BlockRequest) -> pl.Series:
        rows = self._passing(request.filter)
        if not request.sort:
            return rows
        keys = [_sort_key(self._cells(each["colId"], rows)) for each in request.sort]
        descending = [each["sort"] == "desc" for each in request.sort]
        ordered = rows.to_frame().sort(
            keys, descending=descending, nulls_last=True, maintain_order=True
        )
        return ordered.to_series()

    def _passing(self, filters: Mapping[str, Mapping[str, Any]]) -> pl.Series:
        rows = pl.int_range(self.table.height, eager=True) if self.only is None else self.only
        for key, model in filters.items():
            rows = rows.filter(passing(self._cells(key, rows), model))
        return rows

    def _cells(self, key: str, rows: pl.Series) -> pl.Series:
        """Some cells of a column, which the browser names by its place."""
        return self.table.to_series(int(key)).gather(rows)


def _sort_key(column: pl.Series) -> pl.Expr:
    """A spreadsheet sorts text whatever its case."""
    values = pl.lit(column)
    return values.str.to_lowercase() if column.dtype == pl.String else values


def _long_text(column: pl.Series) -> str:
    """A cell that a column should be wide enough for. A rare long one, such as a title, is not."""
    sample, share = column.head(FITTED_ROWS), FITTED_SHARE
    if column.dtype.is_numeric():  # a number that is cut short reads as another
        extremes = pl.Series([column.min(), column.max()], dtype=column.dtype)
        sample, share = pl.concat([sample, extremes]), 1.0
    texts = (text[:60] for text in as_text(sample).to_list() if text)
    ordered = sorted(texts, key=lambda text: len(text.encode()))  # Chinese takes more room
    n_short = sum(len(text.encode()) <= SHORT_BYTES for text in ordered)
    return ordered[max(round(share * len(ordered)), n_short) - 1] if ordered else ""
