"""The odds calculator: one market as it is typed, or every row of the project's table."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import polars as pl

import burnish
from burnish import odds
from burnish.app.form import Form
from burnish.app.frame import Frame
from burnish.app.grid.grid import DataGrid
from burnish.app.results import download_menu, named, result_of
from burnish.app.store.record import JobStep
from burnish.app.widgets import blocks, box, heading, problem, text
from burnish.cells.text import as_text
from burnish.errors import BurnishError
from burnish.files.options import ReadOptions
from burnish.jobs.odds.market import Market, book_market, implied_market, price_market
from burnish.jobs.odds.result import ImpliedTable
from burnish.messages import Message, Words
from burnish.outputs import Output

TOOL = "odds"
MOST_OUTCOMES = 100
READING_OPTIONS = {each.name for each in fields(ReadOptions)}
DECIMALS = 4  # on the screen; a download has every digit
DEFAULTS: dict[str, Any] = {
    "question": "implied",
    "odds": "2.10 3.40 3.60",
    "probabilities": "50% 30% 20%",
    "stakes": "500 300 200",
    "margin": "5%",
    "format": "decimal",
    "method": "multiplicative",
    "winners": 1,
    "columns": [],
    "result": None,
    "outcomes": [],
    "ragged": False,
}
QUESTIONS = {
    "implied": Message("Odds to probabilities"),
    "price": Message("Probabilities to odds"),
    "book": Message("A bookmaker's profit"),
    "table": Message("Every row of the table"),
}
FORMATS: dict[Any, Words] = {
    "decimal": Message("Decimal odds (3.5)"),
    "fractional": Message("Fractional odds (5/2)"),
    "american": Message("American odds (+250)"),
    "hong_kong": Message("Hong Kong odds (2.5)"),
}
METHODS: dict[Any, Words] = {
    "multiplicative": Message("In proportion"),
    "additive": Message("Equally"),
    "power": Message("By a power"),
    "odds_ratio": Message("By an odds ratio"),
    "shin": Message("By Shin's model of insiders"),
    "balanced_book": Message("For a balanced book"),
    "jsd": Message("By Jensen–Shannon distance"),
}


async def show(frame: Frame) -> None:
    """Draw the screen."""
    await OddsScreen(frame).draw()


class OddsScreen:
    """A question's boxes, and under them its answer, which follows the typing."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._project = frame.project if frame.has_project else None
        self._form = Form(self._project, TOOL, DEFAULTS, self._refresh)
        self._drawn_for: object = None  # the choices that decide which boxes there are

    async def draw(self) -> None:
        """Draw the question that was last asked."""
        asked = {key: words for key, words in QUESTIONS.items() if self._project or key != "table"}
        with box("page"):
            heading(Message("Odds calculator"), 1)
            self._form.toggle("question", asked)
            self._boxes = box("card")
            self._answer = box("stack odds-answer").props('aria-live="polite"')
        await self._refresh()

    async def _refresh(self) -> None:
        question = self._form["question"]
        self._answer.clear()
        if self._drawn_for != (question, self._form["result"]):
            self._drawn_for = question, self._form["result"]
            with self._boxes.clear():
                await self._draw_boxes(question)
        with self._answer:
            if question == "table":
                await self._answer_table()
            else:
                self._answer_market(MARKETS[question])

    async def _draw_boxes(self, question: str) -> None:
        form = self._form
        if question == "table":
            await self._draw_columns()
        elif question == "price":
            form.text("probabilities", Message("Each outcome's probability, with spaces between"))
        else:
            form.text("odds", Message("Each outcome's odds, with spaces between"))
        if question == "book":
            form.text("stakes", Message("The money taken on each outcome"))
        with box("fields"):
            if question == "price":
                form.text("margin", Message("The bookmaker's margin"))
            form.select("format", Message("How the odds are written"), FORMATS)
            if question != "book":
                form.select("method", Message("How the margin is shared"), METHODS)
                form.number("winners", Message("How many outcomes win"), whole=True)

    async def _draw_columns(self) -> None:
        if cleaned := await self._frame.cleaned():
            form, columns = self._form, list(cleaned.recipe.columns)
            form.several("columns", Message("Columns of odds, one for each outcome"), columns)
            result = Message("Column of what happened, to compare the methods")
            form.select("result", result, columns, clearable=True)
            if form["result"]:
                values = as_text(cleaned.plain[form["result"]]).drop_nulls().unique().sort()
                order = Message("What each column of odds stands for, in the same order")
                form.several("outcomes", order, values.head(MOST_OUTCOMES).to_list())
            form.checkbox("ragged", Message("A blank price means that there is no such runner"))

    def _answer_market(self, work_out: Callable[[Form], tuple[Market, JobStep]]) -> None:
        try:
            market, step = work_out(self._form)
        except BurnishError as error:
            problem(error.message)
            return
        blocks(market.overview())
        if self._project:
            self._project.set_steps(TOOL, [step])

    async def _answer_table(self) -> None:
        form, project = self._form, self._frame.project
        if len(form["columns"]) < 2:
            text(Message("Choose two or more columns of odds."), "aside")
            return
        options = form.options("columns", "method", "winners", "format", "ragged")
        if form["result"] and len(form["outcomes"]) == len(form["columns"]):
            options |= form.options("result", "outcomes")
        # The file as it was saved is best, since cleaning may take fractional odds for dates.
        reading = project.keywords()
        is_as_saved = len(project.data) == 1 and reading.keys() <= READING_OPTIONS
        source = project.data[0] if is_as_saved else project.cleaning_step().save
        options |= reading if is_as_saved else {}
        listed = ["columns", "outcomes"]
        step = JobStep("implied_table", [source], options, "odds.xlsx", "odds implied", listed)

        def work(_: object) -> ImpliedTable:
            data = named(project.data) if is_as_saved else project.cleaned().table
            table: ImpliedTable = burnish.implied_table(data, **options)
            return table

        def output() -> Output:
            assert table is not None
            return table.outputs(project.download_path("probabilities.xlsx"))[0]

        table = await result_of(
            project, TOOL, (step, project.fingerprint), work, Message("Working")
        )
        if table is None:
            return
        project.set_steps(TOOL, [step])
        added = table.rows[:, -len(form["columns"]) - 3 :]  # then overround, hold and reason
        rounded = added.with_columns(pl.selectors.float().round(DECIMALS))
        download_menu({Message("The table with its probabilities"): output})
        DataGrid(rounded.hstack(table.rows.drop(added.columns))).classes("boxed")
        blocks(table.overview())


def _implied(form: Form) -> tuple[Market, JobStep]:
    prices, options = _items(form["odds"]), form.options("method", "winners", "format")
    market = implied_market(prices, form["method"], options.get("winners", 1), form["format"])
    return market, JobStep("odds.implied", [prices], options, command="odds implied")


def _price(form: Form) -> tuple[Market, JobStep]:
    chances = [odds.parse_share(each) for each in _items(form["probabilities"])]
    margin = odds.parse_share(form["margin"] or 0)
    options = {"margin": margin} | form.options("method", "winners", "format")
    winners = options.get("winners", 1)
    market = price_market(chances, margin, None, form["method"], int(winners), form["format"])
    return market, JobStep("odds.price", [chances], options, command="odds price")


def _book(form: Form) -> tuple[Market, JobStep]:
    prices, stakes = _items(form["odds"]), _items(form["stakes"])
    options = {"stakes": stakes} | form.options("format")
    step = JobStep("odds.book", [prices], options, command="odds book", listed=["stakes"])
    return book_market(prices, stakes, None, form["format"]), step


def _items(typed: str) -> list[str]:
    """Values with spaces, tabs or commas and spaces between, as typed or pasted from a sheet."""
    return [item.strip(",;") for item in typed.replace("，", " ").split() if item.strip(",;")]


MARKETS = {"implied": _implied, "price": _price, "book": _book}
