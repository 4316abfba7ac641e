"""A ledger's groups as cards under tabs, each card with a yes and a no."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import polars as pl
from nicegui import ui

from burnish.ledger.schema import Status
from burnish.messages import Message, Words

Group: TypeAlias = dict[str, Any]  # a row of the list's table

CARDS = 25  # shown at first, and added by each "more"


class Tab(NamedTuple):
    """A tab's name, and the sentence under it."""

    title: Words
    hint: Words


class Card(NamedTuple):
    """What is shown of a group: a change from `before` to `after`, or records side by side."""

    title: Words
    size: Words
    choices: Mapping[bool, Words]  # its buttons, by whether each applies the group
    why: Words = ""
    before: Words = ""
    after: Words = ""
    rule: Words = ""  # shown under the pointer
    records: Sequence[Sequence[str | None]] = ()  # a field's name, then its value in each record


class CardList(ui.element, component="cards.js"):
    """`groups` has an `id`, a `tab`, whether it is `applied`, and whether it `is_open` to decide.

    The tab of suggestions offers to accept all that are open.
    """

    def __init__(
        self,
        tabs: Mapping[str, Tab],
        groups: pl.DataFrame,
        card: Callable[[Group], Card],
        on_decide: Callable[[list[Group], bool], Awaitable[None]],
        on_choose: Callable[[Group | None], None] | None = None,
    ) -> None:
        super().__init__()
        self._tabs, self._groups, self._card, self._on_choose = tabs, groups, card, on_choose
        self._tab = next((tab for tab in tabs if tab in groups["tab"]), Status.CHANGED.value)
        self._most = CARDS
        self._chosen: str | None = None
        self.on("tab", lambda event: self._show_tab(event.args))
        self.on("more", self._show_more)
        self.on(
            "decide", lambda event: on_decide(self._named(event.args["id"]), event.args["applied"])
        )
        self.on("all", lambda: on_decide(self._open().rows(named=True), True))
        if on_choose:
            self.on("choose", lambda event: self.choose(event.args))
        self._draw()

    def show(self, groups: pl.DataFrame) -> None:
        """Show the groups as they now stand."""
        self._groups = groups
        if self._chosen and not self._named(self._chosen):
            self.choose(None)
        self._draw()

    def choose(self, group: str | None) -> None:
        """Pick a group by its id. Picking it again lets go of it."""
        self._chosen = None if group == self._chosen else group
        if self._on_choose:
            self._on_choose(next(iter(self._named(self._chosen)), None))
        self._draw()

    def _named(self, group: str | None) -> list[Group]:
        return self._groups.filter(pl.col("id").eq_missing(group)).rows(named=True)

    def _open(self) -> pl.DataFrame:
        return self._groups.filter("is_open", tab=Status.SUGGESTED)

    def _show_tab(self, tab: str) -> None:
        self._tab, self._most = tab, CARDS
        self.choose(None)

    def _show_more(self) -> None:
        self._most += CARDS
        self._draw()

    def _draw(self) -> None:
        listed = self._groups.filter(tab=self._tab)
        counts = dict(self._groups.group_by("tab").len().rows())
        n_hidden = listed.height - self._most
        n_open = self._open().height if self._tab == Status.SUGGESTED else 0
        more = Message("Show more ({count:,} left)", count=n_hidden)
        self._props["state"] = {
            "tabs": [[k, str(tab.title), f"{counts.get(k, 0):,}"] for k, tab in self._tabs.items()],
            "tab": self._tab,
            "hint": str(
                self._tabs[self._tab].hint if listed.height else Message("There are none.")
            ),
            "all": str(Message("Accept all {count:,}", count=n_open)) if n_open > 1 else "",
            "cards": [self._plain(group) for group in listed.head(self._most).rows(named=True)],
            "chosen": self._chosen,
            "more": str(more) if n_hidden > 0 else "",
        }
        self.update()

    def _plain(self, group: Group) -> dict[str, Any]:
        card = self._card(group)
        return {
            "id": group["id"],
            "title": str(card.title),
            "count": str(card.size),
            "before": str(card.before),
            "after": str(card.after),
            "rule": str(card.rule),
            "why": str(card.why),
            "records": card.records,
            "applied": None if group["is_open"] else bool(group["applied"]),
            "choices": [[applied, str(label)] for applied, label in card.choices.items()],
        }
