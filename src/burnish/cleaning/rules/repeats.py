"""Rows that repeat an earlier row in every cell."""

import polars as pl

from burnish.cleaning import changes
from burnish.cleaning.changes import Rule
from burnish.files.raw import RawTable
from burnish.ledger.reasons import reasons
from burnish.messages import Message

NATURAL = 0.5  # where more of the rows repeat, the table has too few values for them not to


def repeated_rows(table: pl.DataFrame, raw: RawTable, drop: bool) -> pl.DataFrame:
    """Flag each repeat, or mark it to be dropped."""
    if table.height < 2 or table.width == 0:
        return changes.NONE
    hashes = table.hash_rows()
    if hashes.n_unique() == table.height:
        return changes.NONE
    rows = hashes.is_duplicated().arg_true()
    twins = pl.DataFrame({"row": rows, "cells": table[rows].to_struct()})
    twins = twins.select("row", first=pl.col("row").first().over("cells"))
    repeats = twins.filter(pl.col("row") != pl.col("first"))
    if not drop and repeats.height > NATURAL * table.height:
        return changes.NONE
    cell = raw.addresses(raw.cells.columns[0], repeats["first"])
    if origins := raw.origins(repeats["first"]):
        place = pl.select(pl.concat_str(*origins.values(), separator=", ", ignore_nulls=True))
        reason = Message("repeats the row that starts at {cell} of {place}")
        said = reasons(reason, cell=cell, place=place.to_series())
    else:
        said = reasons(Message("repeats the row that starts at {cell}"), cell=cell)
    return changes.at_rows(None, repeats["row"], None, Rule.REPEAT, said, drop)
