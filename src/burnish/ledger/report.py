"""A ledger's groups for a reader."""

import polars as pl
from rapidfuzz.distance import Prefix

from burnish.ledger.schema import Status
from burnish.messages import Message, Option, Words, term
from burnish.report.page import Table

LONGEST = 40  # characters of a cell
STATUSES = {
    Status.CHANGED: Message("changed"),
    Status.SUGGESTED: Message("suggested"),
    Status.FLAGGED: Message("flagged"),
    Status.DROPPED: Message("dropped"),
    Status.MIXED: Message("partly changed"),
}
HOW_TO_REVIEW = Message(
    "{everything} takes every suggestion, and {one} takes those of one group or rule. To decide "
    "single cells, edit the ledger's applied column and pass it to {review}.",
    everything=Option("accept", True),
    one=Option("accept", ["ID"]),
    review=Option("review"),
)


def brief_table(groups: pl.DataFrame, most: int) -> Table:
    """The first `most` groups, narrow enough for a terminal."""
    rows = [
        (
            group["id"],
            group["column"],
            term(group["rule"]),
            STATUSES[group["status"]],
            group["count"],
            _example(group["before"], group["after"]),
        )
        for group in groups.head(most).iter_rows(named=True)
    ]
    header = (
        Message("Group"),
        Message("Column"),
        Message("Rule"),
        Message("Status"),
        Message("Cells"),
        Message("Example"),
    )
    return Table(header, rows, total=groups.height)


def full_table(groups: pl.DataFrame, most: int, caption: Words = "") -> Table:
    """The first `most` groups of one column and rule, each with its first cell and its reason."""
    shown = groups.head(most)
    values: list[tuple[Words, ...]] = [()] * shown.height
    headings: tuple[Words, ...] = ()
    if shown["before"].count() or shown["after"].count():
        values = [contrasted(old, new, LONGEST) for old, new in shown["before", "after"].rows()]
        headings = (Message("Before"), Message("After"))
    if headings and (shown["status"] == Status.FLAGGED).all() and not shown["after"].count():
        values, headings = [pair[:1] for pair in values], (Message("Value"),)
    facts = shown.select("count", "cell", "reason", "id").rows()
    header = (*headings, Message("Cells"), Message("First"), Message("Reason"), Message("Group"))
    rows = [(*pair, *rest) for pair, rest in zip(values, facts, strict=True)]
    return Table(header, rows, caption, groups.height)


def _example(before: str | None, after: str | None) -> Words:
    if before is None and after is None:
        return ""
    old, new = contrasted(before, after, LONGEST // 2)
    return old if after is None else Message("{before} → {after}", before=old, after=new)


def contrasted(before: str | None, after: str | None, most: int) -> tuple[Words, Words]:
    """Both values in at most `most` characters each: of long ones, the part where they differ."""
    same = Prefix.similarity(before or "", after or "")
    if before and after and same > most * 2 // 3 and len(before) > most:
        before, after = (f"…{text[same - most // 3 :]}" for text in (before, after))
    return _short(before, most), _short(after, most)


def _short(text: str | None, most: int) -> Words:
    return Message("(blank)") if text is None else shortened(text, most)


def shortened(text: str, most: int) -> str:
    """The text, cut to `most` characters."""
    return text if len(text) <= most else f"{text[: most - 1]}…"
