"""The grid on the page."""

import secrets
from collections.abc import Callable
from typing import Any

import polars as pl
from nicegui import ui
from nicegui.elements import aggrid as _aggrid  # noqa: F401  (it registers the library's script)

from burnish.app.grid import rows
from burnish.app.grid.view import View
from burnish.app.widgets import BLANK
from burnish.messages import Message


class DataGrid(ui.element, component="grid.js"):
    """A table of any length, which scrolls, sorts and filters.

    It fills its container's height. The class "boxed" gives it a height and a border of its own.
    A sheet keeps its order, and its titles and notes run on over blank cells as in a spreadsheet.
    `on_focus` is given the row and the column's name, and `on_edit` the typed text as well.
    """

    def __init__(
        self,
        view: View | pl.DataFrame,
        *,
        is_sheet: bool = False,
        on_focus: Callable[[int | None, str], Any] | None = None,
        on_edit: Callable[[int, str, str], Any] | None = None,
    ) -> None:
        super().__init__()
        self.classes("grid")
        self._props["words"] = {key: str(words) for key, words in _words().items()}
        self._props["sortable"] = not is_sheet
        self._props["editable"] = on_edit is not None
        self.show(view)
        if on_focus:
            self.on("cell", lambda event: on_focus(event.args["row"], event.args["column"]))
        if on_edit:
            self.on("edit", lambda e: on_edit(e.args["row"], e.args["column"], e.args["text"]))

    def show(self, view: View | pl.DataFrame) -> None:
        """Show another table. If it has the same columns, the sort, filters and place stay."""
        self.view = view if isinstance(view, View) else View(view)
        key = secrets.token_urlsafe(9)
        rows.views[key] = self.view
        self._props["source"] = {
            "url": f"/rows/{key}",
            "columns": self.view.columns(),
            "rows": self.view.table.height,
        }
        self.update()

    def reveal(self, column: str) -> None:
        """Scroll sideways to a column."""
        self.run_method("reveal", column)

    def clear_filters(self) -> None:
        """Take every column's filter off."""
        self.run_method("clearFilters")


def _words() -> dict[str, Message]:
    """What the grid says, mostly under AG Grid's own keys."""
    return {
        "noRowsToShow": Message("No rows"),
        "noMatchingRows": Message("No rows pass the filters"),
        "loadingOoo": Message("Loading…"),
        "filterOoo": Message("Filter…"),
        "resetFilter": Message("Clear the filter"),
        "equals": Message("Equals"),
        "notEqual": Message("Does not equal"),
        "blank": Message("Is blank"),
        "notBlank": Message("Is not blank"),
        "lessThan": Message("Less than"),
        "lessThanOrEqual": Message("At most"),
        "greaterThan": Message("Greater than"),
        "greaterThanOrEqual": Message("At least"),
        "before": Message("Earlier than"),
        "after": Message("Later than"),
        "inRange": Message("Between"),
        "inRangeStart": Message("From"),
        "inRangeEnd": Message("To"),
        "searchOoo": Message("Search the values"),
        "selectAll": Message("(Select all)"),
        "blanks": BLANK,
        "moreValues": Message("These are the commonest. Search for any other."),
        "ariaSortableColumn": Message("Press Enter to sort"),
        "ariaFilterColumn": Message("Press Ctrl+Enter to filter"),
        "ariaColumnFiltered": Message("This column is filtered"),
        "ariaLabelColumnFilter": Message("Filter this column"),
        "ariaFilteringOperator": Message("How to compare"),
        "ariaLabelSelectField": Message("How to compare"),
        "ariaLabelInputClear": Message("Clear the filter"),
        "ariaFilterValue": Message("Value to compare with"),
        "ariaFilterFromValue": Message("From"),
        "ariaFilterToValue": Message("To"),
        "ariaInputEditor": Message("The cell's new value"),
    }
