"""The ledger's groups as cards, each to be accepted or rejected."""

import polars as pl

from burnish.app.screens.cards import Card, Group, Tab
from burnish.app.screens.marks import MarkedTable, rule_title
from burnish.app.store import edits
from burnish.app.store.record import Decision
from burnish.cleaning.changes import Rule
from burnish.ledger.report import contrasted
from burnish.ledger.schema import GROUP, Status
from burnish.messages import Message

TABS = {
    Status.SUGGESTED.value: Tab(
        Message("Suggested"), Message("Likely, but not sure. Nothing changes until you accept.")
    ),
    Status.CHANGED.value: Tab(
        Message("Changed"), Message("Sure repairs, already made. Reject any that is wrong.")
    ),
    Status.FLAGGED.value: Tab(
        Message("Flagged"),
        Message("Odd values with no better one to offer. They stay as they are."),
    ),
}
LONGEST = 80  # characters of a value


def listed_groups(table: MarkedTable) -> pl.DataFrame:
    """The groups for a `CardList`, in an order that no decision changes."""
    first = {group: decision.status for group, decision in table.decisions.items()}
    is_made = pl.col("status").is_in([Status.DROPPED, Status.MIXED])
    status = pl.when(is_made).then(pl.lit(Status.CHANGED)).otherwise("status")
    values = table.cleaned.ledger.group_by(id=GROUP).agg(n_values=pl.col("before").n_unique())
    groups: pl.DataFrame = table.cleaned.groups.join(values, on="id").with_columns(
        tab=pl.col("id").replace_strict(first, default=status) if first else status,
        is_open=~pl.col("applied").fill_null(True) & ~pl.col("id").is_in(list(first)),
    )
    is_own = pl.col("rule") == Rule.CORRECTION
    return groups.sort(~is_own, -pl.col("count"), "column", "before", "id")


def card(group: Group) -> Card:
    """A group's column and count, its old and new value, and its reason."""
    rule, why = rule_title(group["rule"]), group["reason"]
    if group["column"] is None:
        rows = Message.plural("{count:,} row", "{count:,} rows", count=group["count"])
        choices = {True: Message("Drop the rows"), False: Message("Keep")}
        return Card(Message("Whole rows"), rows, choices, why, rule=rule)
    cells = Message.plural("{count:,} cell", "{count:,} cells", count=group["count"])
    if group["n_values"] > 1:
        cells = Message("{count:,} cells, such as", count=group["count"])
    before, after = contrasted(group["before"], group["after"], LONGEST)
    choices = {True: Message("Accept"), False: Message("Reject")}
    if group["rule"] == Rule.CORRECTION:
        choices, why = {False: Message("Take back")}, rule
    elif group["tab"] == Status.FLAGGED and group["after"] is None:
        choices, after = {True: Message("Make blank"), False: Message("Keep")}, ""
    return Card(group["column"], cells, choices, why, before, after, rule)


def decided(groups: list[Group], applied: bool) -> edits.Edit:
    """The edit that accepts or rejects groups. To reject a correction is to take it back."""
    if len(groups) == 1 and (typed := groups[0])["rule"] == Rule.CORRECTION:
        return edits.withdraw_corrections(typed["column"], typed["before"], typed["after"])
    return edits.decide({g["id"]: Decision(g["column"], applied, g["tab"]) for g in groups})
