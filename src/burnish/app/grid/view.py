"""A table as a grid sees it: sorted, filtered, and cut into blocks of text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple

import polars as pl

from burnish.app.grid.filters import condition, filter_kind
from burnish.app.grid.rows import BlockRequest
from burnish.cells.text import as_text

FITTED_SHARE = 0.96  # of the first cells of a column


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
        sample = self.table.head(200)
        return [
            {
                "name": column.name,
                "caption": self.captions.get(column.name, ""),
                "filter": filter_kind(column.dtype),
                "longest": _long_text(column),
            }
            for column in sample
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

    def _order(self, request: BlockRequest) -> pl.Series:
        """The rows that pass the filters, sorted. The last answer is kept, for the next block."""
        with self._lock:
            asked = request.sort, request.filter
            if self._ordered is None or self._ordered[0] != asked:
                self._ordered = asked, self._arranged(request)
            return self._ordered[1]

    def _arranged(self, request: BlockRequest) -> pl.Series:
        keys = [each["colId"] for each in request.sort]
        used = {key: self.table.to_series(int(key)) for key in {*keys, *request.filter}}
        table = pl.DataFrame({"row": pl.int_range(self.table.height, eager=True), **used})
        if self.only is not None:
            table = table[self.only]
        for key, model in request.filter.items():
            table = table.filter(condition(pl.col(key), table[key].dtype, model))
        if keys:
            descending = [each["sort"] == "desc" for each in request.sort]
            by = [_sort_key(table[key]) for key in keys]
            table = table.sort(by, descending=descending, nulls_last=True, maintain_order=True)
        return table["row"]


def _sort_key(column: pl.Series) -> pl.Expr:
    """A spreadsheet sorts text whatever its case."""
    values = pl.col(column.name)
    return values.str.to_lowercase() if column.dtype == pl.String else values


def _long_text(column: pl.Series) -> str:
    """A cell that a column should be wide enough for. A rare long one, such as a title, is not."""
    texts = (text[:60] for text in as_text(column).to_list() if text)
    ordered = sorted(texts, key=lambda text: len(text.encode()))  # Chinese takes more room
    return ordered[int(FITTED_SHARE * len(ordered))] if ordered else ""
