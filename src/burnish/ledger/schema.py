"""The columns of proposed changes, of the ledger and of its groups."""

from enum import StrEnum

import polars as pl

# What an engine proposes. It may add columns of its own, which a review keeps.
CHANGES = pl.Schema(
    {
        "row": pl.Int64,  # from 0, in the raw table
        "column": pl.String,  # null for a change to the whole row
        "after": pl.String,
        "rule": pl.String,
        "reason": pl.String,
        "applied": pl.Boolean,
        # The rest may be left out.
        "flag": pl.Boolean,  # it has no better value to offer, so accepting everything leaves it
        "topic": pl.String,  # where given, it groups the lines in place of before and after
        "cells": pl.Int64,  # that the line counts for, where not all of a group's are listed
    }
)
CELL = ("row", "column")
CORRECTION = "correction"  # the rule of a value that the user typed

SCHEMA = pl.Schema(
    {
        "cell": pl.String,  # such as C17, in the user's file
        "row": pl.Int64,  # from 0, in the result
        "column": pl.String,
        "before": pl.String,
        "after": pl.String,
        "rule": pl.String,
        "reason": pl.String,
        "applied": pl.Boolean,  # false for a suggestion or a flag
    }
)
GROUP = "group"  # the id of a line's group follows these columns
ORIGIN = ("file", "sheet")  # and then these, if the table was stacked from several

GROUPS = pl.Schema(
    {
        "id": pl.String,
        "column": pl.String,
        "rule": pl.String,
        "before": pl.String,  # of the first line, where the lines differ
        "after": pl.String,
        "count": pl.Int64,
        "status": pl.String,
        "applied": pl.Boolean,  # null where only some of the lines are
        "cell": pl.String,  # the first
        "reason": pl.String,
    }
)
LINES_SHEET, GROUPS_SHEET = "Changes", "Groups"


class Status(StrEnum):
    """What became of a line, or of a group."""

    CHANGED = "changed"
    SUGGESTED = "suggested"
    FLAGGED = "flagged"
    DROPPED = "dropped"  # an applied change to a whole row
    MIXED = "mixed"  # a review took only some lines of the group


def completed(changes: pl.DataFrame) -> pl.DataFrame:
    """The changes with the columns that may be left out."""
    defaults = {"flag": False, "topic": None, "cells": 1}
    absent = {
        name: pl.lit(default, CHANGES[name])
        for name, default in defaults.items()
        if name not in changes
    }
    return changes.with_columns(**absent) if absent else changes
