"""The ledger's groups as cards, each to be accepted or rejected."""

from collections.abc import Callable
from typing import Any

import polars as pl
from nicegui import ui

from burnish.app.frame import Frame
from burnish.app.screens.marks import BLANK, MarkedTable, rule_title
from burnish.app.store import edits
from burnish.app.store.record import Decision
from burnish.cleaning.changes import Rule
from burnish.ledger.report import contrasted
from burnish.ledger.schema import Status
from burnish.messages import Message

TABS = {
    Status.SUGGESTED: Message("Suggested"),
    Status.CHANGED: Message("Changed"),
    Status.FLAGGED: Message("Flagged"),
}
HINTS = {
    Status.SUGGESTED: Message("Likely, but not sure. Nothing changes until you accept."),
    Status.CHANGED: Message("Sure repairs, already made. Reject any that is wrong."),
    Status.FLAGGED: Message("Odd values with no better one to offer. They stay as they are."),
}
CARDS = 25  # shown at first, and added by each "more"
LONGEST = 80  # characters of a value


class GroupList(ui.element, component="groups.js"):
    """A tab for each status. A group stays in the tab where it began, whatever is decided."""

    def __init__(
        self, frame: Frame, table: MarkedTable, on_choose: Callable[[dict[str, Any] | None], None]
    ) -> None:
        super().__init__()
        self._frame, self._on_choose = frame, on_choose
        self._most, self._chosen = CARDS, None
        self._table, self._groups = table, _with_tabs(table)
        self._tab = next((tab for tab in TABS if tab in self._groups["tab"]), Status.CHANGED)
        self.on("tab", lambda event: self._show_tab(Status(event.args)))
        self.on("more", self._show_more)
        self.on("choose", lambda event: self.choose(event.args))
        self.on("decide", lambda event: self._decide([event.args["id"]], event.args["applied"]))
        self.on("all", lambda: self._decide(self._undecided()["id"].to_list(), True))
        self._draw()

    def show(self, table: MarkedTable) -> None:
        """Show the groups of the table as it now stands."""
        self._table, self._groups = table, _with_tabs(table)
        self._draw()

    def choose(self, group: str | None) -> None:
        """Pick a group, whose rows the grid then shows. Picking it again lets go of it."""
        self._chosen = None if group == self._chosen else group  # type: ignore[assignment]
        found = self._groups.filter(pl.col("id").eq_missing(self._chosen)).rows(named=True)
        self._on_choose(found[0] if found else None)
        self._draw()

    def _show_tab(self, tab: Status) -> None:
        self._tab, self._most = tab, CARDS
        self.choose(None)

    def _show_more(self) -> None:
        self._most += CARDS
        self._draw()

    def _undecided(self) -> pl.DataFrame:
        is_decided = pl.col("id").is_in(list(self._table.decisions))
        return self._groups.filter(~is_decided, tab=Status.SUGGESTED)

    async def _decide(self, ids: list[str], applied: bool) -> None:
        groups = self._groups.filter(pl.col("id").is_in(ids)).rows(named=True)
        if groups and groups[0]["rule"] == Rule.CORRECTION:
            typed = groups[0]
            edit = edits.withdraw_corrections(typed["column"], typed["before"], typed["after"])
        else:
            edit = edits.decide({g["id"]: Decision(g["column"], applied, g["tab"]) for g in groups})
        await self._frame.revise(edit)

    def _draw(self) -> None:
        listed, undecided = self._groups.filter(tab=self._tab), self._undecided().height
        counts = dict(self._groups.group_by("tab").len().rows())
        hidden = listed.height - self._most
        accept_all = Message("Accept all {count:,}", count=undecided)
        self._props["state"] = {
            "tabs": [[tab, str(title), f"{counts.get(tab, 0):,}"] for tab, title in TABS.items()],
            "tab": self._tab,
            "hint": str(HINTS[self._tab] if listed.height else Message("There are none.")),
            "all": str(accept_all) if self._tab == Status.SUGGESTED and undecided > 1 else "",
            "cards": [self._card(group) for group in listed.head(self._most).rows(named=True)],
            "chosen": self._chosen,
            "more": str(Message("Show more ({count:,} left)", count=hidden)) if hidden > 0 else "",
        }
        self.update()

    def _card(self, group: dict[str, Any]) -> dict[str, Any]:
        is_flag, is_row = group["tab"] == Status.FLAGGED, group["column"] is None
        before, after = contrasted(group["before"], group["after"], LONGEST)
        if is_row:
            count = Message.plural("{count:,} row", "{count:,} rows", count=group["count"])
        else:
            count = Message.plural("{count:,} cell", "{count:,} cells", count=group["count"])
        is_open = not group["applied"] and group["id"] not in self._table.decisions
        return {
            "id": group["id"],
            "column": str(Message("Whole rows")) if is_row else group["column"],
            "count": str(count),
            "before": "" if is_row else str(before),
            "after": "" if is_row or (is_flag and after == BLANK) else str(after),
            "why": str(
                Message("{rule}: {reason}", rule=rule_title(group["rule"]), reason=group["reason"])
            ),
            "applied": None if is_open else bool(group["applied"]),
            "choices": [[applied, str(label)] for applied, label in _choices(group).items()],
        }


def _choices(group: dict[str, Any]) -> dict[bool, Message]:
    """The buttons of a card, by whether each applies the group."""
    if group["rule"] == Rule.CORRECTION:
        return {False: Message("Take back")}
    if group["column"] is None:
        return {True: Message("Drop the rows"), False: Message("Keep")}
    if group["tab"] == Status.FLAGGED and group["after"] is None:
        return {True: Message("Make blank"), False: Message("Keep")}
    return {True: Message("Accept"), False: Message("Reject")}


def _with_tabs(table: MarkedTable) -> pl.DataFrame:
    """The groups, each with its tab, in an order that no decision changes."""
    first = {group: decision.status for group, decision in table.decisions.items()}
    is_made = pl.col("status").is_in([Status.DROPPED, Status.MIXED])
    status = pl.when(is_made).then(pl.lit(Status.CHANGED)).otherwise("status")
    groups: pl.DataFrame = table.cleaned.groups
    tab = pl.col("id").replace_strict(first, default=status) if first else status
    is_own = pl.col("rule") == Rule.CORRECTION
    return groups.with_columns(tab=tab).sort(~is_own, -pl.col("count"), "column", "before", "id")
