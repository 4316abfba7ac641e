"""Fuzzy lookup in a list, and the fuzzy join of two tables."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from burnish.frames import like
from burnish.matching.lookup import look_up, similarities


def match(
    queries: Iterable[object], vocabulary: Iterable[object], max_edits: int | None = None
) -> Any:
    """Each query's best guess in `vocabulary`, as a frame of `query`, `match`, `score`, `sure`.

    `match` is null only for a blank query, or where nothing lies within `max_edits`. Case, width
    and accents are not edits. Without `max_edits`, names with moved, added or dropped words match.

    >>> match(["Tenessee"], ["Texas", "Tennessee"]).row(0)
    ('Tenessee', 'Tennessee', 97.0, True)
    """
    return like(_matches(_texts(queries), _texts(vocabulary), max_edits), queries)


def similarity(a: str, b: str) -> float:
    """How alike two strings are, from 0 to 100. It is the same whichever comes first."""
    return float(similarities([a], [b])[0])


def _texts(given):
    return pl.Series(list(given), dtype=pl.String)


def _matches(queries: pl.Series, vocabulary: pl.Series, max_edits: int | None) -> pl.DataFrame:
    entries = vocabulary.drop_nulls().unique(maintain_order=True)
    found = look_up(queries.to_list(), entries.to_list(), max_edits)
    places = pl.Series(found.entries)
    return pl.DataFrame(
        {
            "query": queries,
            "match": entries.gather(places.set(places < 0, None)),
            "score": found.scores,
            "sure": found.sure,
        }
    )
