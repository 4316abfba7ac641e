"""Rows that may be the same person, firm or product, side by side, to merge or keep apart."""

import asyncio
from hashlib import blake2b
from pathlib import Path

import polars as pl

from burnish.app.frame import Frame
from burnish.app.results import result_of
from burnish.app.screens.cards import Card, CardList, Group, Tab
from burnish.app.screens.marks import MarkedTable
from burnish.app.screens.new_table import clean_input, result_buttons
from burnish.app.store.project import CLEAN_FILE
from burnish.app.store.record import JobStep
from burnish.app.widgets import box, button, empty, heading, select, text
from burnish.app.work import run
from burnish.cells.text import as_text
from burnish.control import Control
from burnish.files.write import table_output
from burnish.jobs.clean.result import Cleaned
from burnish.jobs.duplicates.job import duplicates
from burnish.jobs.duplicates.result import Duplicates
from burnish.ledger.schema import Status
from burnish.linking.records.proposals import DUPLICATE, LIKELY, POSSIBLE
from burnish.messages import Joined, Message
from burnish.outputs import Earlier, Output, save_all

TOOL = "duplicates"
TAB_OF_RULE = {LIKELY: Status.SUGGESTED, DUPLICATE: Status.CHANGED, POSSIBLE: Status.FLAGGED}
TABS = {
    Status.SUGGESTED.value: Tab(
        Message("To check"), Message("Likely the same. They stay apart until you say so.")
    ),
    Status.CHANGED.value: Tab(
        Message("Merged"), Message("Surely the same. The least sure come first.")
    ),
    Status.FLAGGED.value: Tab(
        Message("Unlikely"), Message("Alike in some ways, but probably different.")
    ),
}
MOST_RECORDS, MOST_FIELDS = 5, 14  # on one card


async def show(frame: Frame) -> None:
    """Draw the screen."""
    if cleaned := await frame.cleaned():
        await _DuplicatesScreen(frame, cleaned).draw()


class _DuplicatesScreen:
    found: Duplicates  # as it was found
    decided: Duplicates  # with the user's decisions

    def __init__(self, frame: Frame, cleaned: Cleaned) -> None:
        self.frame, self.project = frame, frame.project
        self.names = cleaned.table.columns
        self.row_numbers = MarkedTable(cleaned, {}).view().row_labels
        self.kept = self.project.kept(TOOL)
        self.columns = [name for name in self.kept.get("columns", []) if name in self.names]
        self.deciding = asyncio.Lock()

    async def draw(self) -> None:
        with box("page"):
            self._draw_choices()
            if "columns" not in self.kept:
                return
            asked, label = (self.project.fingerprint, self.columns), Message("Comparing the rows")
            found = await result_of(self.project, TOOL, asked, self._find, label)
            if found is None:
                return
            self.found = found
            self.members: pl.DataFrame = self.found.members
            if self.members.is_empty():
                empty(
                    "task_alt", Message("No duplicates"), Message("No two rows are alike enough.")
                )
            elif (listed := await run(self._decide_again, Message("Merging"))) is not None:
                self._draw_results(listed)

    def _draw_choices(self) -> None:
        def start() -> None:
            self.project.keep(TOOL, columns=columns.value)
            self.frame.redraw()

        with box("stack tight"):
            heading(Message("Duplicates"), 1)
            about = Message("Find rows that are the same person, firm or product, however typed.")
            text(about, "aside")
        with box("line"):
            label = Message("Compare only these columns (leave empty for all)")
            columns = select(label, self.names, self.columns, multiple=True).classes("grow")
            button(Message("Find duplicates"), start, primary="columns" not in self.kept)

    def _draw_results(self, listed: pl.DataFrame) -> None:
        with box("line sticky"):
            self.summary = heading(self._summary()).classes("grow")
            name = Message("{name}, merged", name=self.project.name)
            result_buttons(self.frame, TOOL, name, self._merged_output)
        self.cards = CardList(TABS, listed, self._card, self._decide)

    def _find(self, control: Control) -> Duplicates:
        found: Duplicates = duplicates(
            clean_input(self.project), columns=self.columns, control=control
        )
        _ = found.members  # made here, off the page's thread
        return found

    def _decisions(self) -> dict[str, bool]:
        """The decisions whose groups still have the records that the user was shown."""
        saved = self.project.kept(TOOL).get("decisions", {})
        return {
            group: decision["same"]
            for group, decision in saved.items()
            if decision["records"] == self._digest(group)
        }

    def _decide_again(self, _: Control) -> pl.DataFrame:
        project = self.project
        options: dict[str, object] = {"columns": self.columns} if self.columns else {}
        self.decisions, self.decided = self._decisions(), self.found
        if self.decisions:
            review = pl.DataFrame({"id": list(self.decisions), "applied": self.decisions.values()})
            path = project.path(TOOL, "review.csv")
            save_all([table_output(review, path, earlier=Earlier.REPLACE)])
            self.decided = self.found.reviewed(review)
            options["review"] = path
        step = JobStep("duplicates", [CLEAN_FILE], options, "duplicates.xlsx")
        project.set_steps(TOOL, [project.cleaning_step(CLEAN_FILE), step])
        return self._listed()

    async def _decide(self, groups: list[Group], same: bool) -> None:
        async with self.deciding:
            made = {g["id"]: {"same": same, "records": self._digest(g["id"])} for g in groups}
            self.project.keep(TOOL, decisions=self.project.kept(TOOL).get("decisions", {}) | made)
            with self.frame.notices:
                listed = await run(self._decide_again, Message("Merging"))
            if listed is not None:
                self.summary.set_text(str(self._summary()))
                self.cards.show(listed)

    def _summary(self) -> Message:
        facts = self.decided.summary()
        return Message(
            "{rows:,} rows become {entities:,}", rows=facts["rows"], entities=facts["entities"]
        )

    def _listed(self) -> pl.DataFrame:
        scores = self.members.group_by("id").agg(pl.first("score"))
        groups: pl.DataFrame = self.decided.groups.join(scores, on="id").with_columns(
            tab=pl.col("rule").replace_strict({k: tab.value for k, tab in TAB_OF_RULE.items()}),
            is_open=~pl.col("applied") & ~pl.col("id").is_in(list(self.decisions)),
        )
        doubt = pl.when(rule=DUPLICATE).then("score").otherwise(-pl.col("score"))
        return groups.sort(doubt, "id")

    def _rows(self, group: str) -> pl.Series:
        return self.members.filter(id=group)["row"]

    def _digest(self, group: str) -> str:
        records = self.found.linked.table[self._rows(group)].rows()
        return blake2b(repr(records).encode(), digest_size=6).hexdigest()

    def _card(self, group: Group) -> Card:
        linked, rows = self.found.linked, self._rows(group["id"])
        numbers = rows + 1 if self.row_numbers is None else self.row_numbers.gather(rows)
        shown = linked.table[rows.head(MOST_RECORDS)]
        fields = (as_text(shown[name]) for name in linked.telling_columns(MOST_FIELDS))
        return Card(
            Message("Rows {rows}", rows=Joined(numbers, most=MOST_RECORDS)),
            Message("Match {score:.0%}", score=group["score"]),
            {True: Message("The same"), False: Message("Different")},
            records=[[cells.name, *cells] for cells in fields if cells.count()],
        )

    def _merged_output(self, path: Path) -> Output:
        return table_output(self.decided.merged, path, units=self.decided.typed[0].units)
