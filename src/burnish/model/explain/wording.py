"""Shares of a prediction in plain words, such as "Contract is Monthly (+21 points)"."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from burnish.cells.text import as_text
from burnish.messages import Message, Option
from burnish.model.explain.explainer import Fit, Shares
from burnish.model.pipeline import Pipeline, ScoredRows
from burnish.report.page import shown

REASON_NOTE = "reason_note"
LONGEST_CELL = 40  # characters; the row itself has the rest
LEAST_POINTS = 0.05  # of probability; less would be shown as 0.0
LEAST_PART = 0.001  # of a row's largest share, below which a number's share is only noise
POOR_FIDELITY = 0.6  # at 0.7, the reasons still agreed with Shapley values at an R² of 0.9
LEAST_JUDGED_ROWS = 20  # the fidelity of fewer says more of those rows than of the model


def cells_as_said(pipeline: Pipeline, scored: ScoredRows) -> pl.DataFrame:
    """The model's columns as a reason names them.

    Text has its spelling repaired. Other cells are as typed, since that shows their units.
    """
    typed = scored.applied.raw.cells
    types = pipeline.recipe.types
    return pl.DataFrame(
        [
            scored.table[name] if types[name].kind == "text" else typed[name].rechunk()
            for name in pipeline.columns
        ]
    )


def reason_columns(
    cells_of: Callable[[int], pl.Series], shares: Shares, count: int, is_probability: bool
) -> pl.DataFrame:
    """`reason_1` and so on: each row's largest shares in words, or null where there are no more.

    `cells_of` gives a column by its place, and is asked only for those that some reason names.
    """
    sizes = np.abs(shares.contributions)
    order = np.argsort(-sizes, axis=1, kind="stable")[:, :count]
    amounts = np.take_along_axis(shares.contributions, order, axis=1)
    least = LEAST_POINTS / 100 if is_probability else LEAST_PART * np.abs(amounts[:, :1])
    is_told = (np.abs(amounts) >= least) & (amounts != 0)

    # A message for each cell would be ten times slower than its template filled in directly.
    template = Message("{fact} ({effect})").translated()
    words = np.full(order.shape, None, object)
    for place in np.unique(order[is_told]):
        rows, ranks = np.nonzero(is_told & (order == place))
        facts = facts_of(cells_of(int(place)).gather(rows))
        effects = effects_of(amounts[rows, ranks].tolist(), is_probability)
        words[rows, ranks] = [
            template.format(fact=fact, effect=effect)
            for fact, effect in zip(facts, effects, strict=True)
        ]
    columns = [
        pl.Series(f"reason_{rank + 1}", words[:, rank].tolist(), pl.String)
        for rank in range(order.shape[1])
    ]
    if shares.is_rough.any():
        note = str(Message("These reasons are rough."))
        columns.append(
            pl.Series(REASON_NOTE, [note if each else None for each in shares.is_rough], pl.String)
        )
    return pl.DataFrame(columns)


def facts_of(cells: pl.Series) -> list[str]:
    """Such as "Contract is Monthly", for each cell of a column."""
    template = Message("{column} is {value}").translated()
    blank = str(Message("{column} is blank", column=cells.name))
    return [
        template.format(column=cells.name, value=value) if value else blank
        for value in spelt(cells)
    ]


def spelt(cells: pl.Series) -> Sequence[str | None]:
    """Cells as short text on one line."""
    if cells.dtype == pl.Boolean:
        yes, no = shown(True), shown(False)
        return [None if cell is None else (no, yes)[cell] for cell in cells]
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.Float64)
        cells = cells.round_sig_figs(5).zip_with(cells.abs().fill_null(0) < 1e5, cells.round())
    text = as_text(cells).str.replace_all(r"\s+", " ").str.strip_chars()
    is_long = (text.str.len_chars() > LONGEST_CELL).fill_null(False)
    return (text.str.head(LONGEST_CELL - 1) + "…").zip_with(is_long, text).to_list()


def spelt_value(value: object) -> str:
    """One value as `spelt` gives it, or "" for none."""
    return spelt(pl.Series([value]))[0] or ""


def effects_of(amounts: Sequence[float], is_probability: bool) -> list[str]:
    """Signed amounts: percentage points of a probability, or else in the target's unit."""
    if not is_probability:
        return [signed(amount) for amount in amounts]
    template = Message("{amount} points").translated()
    points = (100 * amount for amount in amounts)
    return [
        template.format(amount=f"{each:+.0f}" if abs(each) >= 1.95 else f"{each:+.1f}")
        for each in points
    ]


def signed(amount: float) -> str:
    """Three significant digits, since it is an estimate."""
    rounded = round(amount, 2 - math.floor(math.log10(abs(amount)))) if amount else 0.0
    return ("-" if amount < 0 else "+") + shown(abs(rounded))


def fit_warnings(fit: Fit) -> list[Message]:
    """What a reader must know if the reasons fit the model poorly, on all rows or on some."""
    if fit.rows >= LEAST_JUDGED_ROWS and fit.fidelity < POOR_FIDELITY:
        poor = Message(
            "The reasons fit this model poorly: they follow only {share:.0%} of how its "
            "predictions vary on these rows. Take them as hints. The predictions are not "
            "affected.",
            share=fit.fidelity,
        )
        return [poor]
    if fit.rough_rows:
        some = Message.plural(
            "The reasons of {count:,} row are rough: much of its prediction could not be traced to "
            "any one column.",
            "The reasons of {count:,} rows are rough: much of their predictions could not be "
            "traced to any one column.",
            count=fit.rough_rows,
        )
        return [some]
    return []


def lacking_background() -> Message:
    """Why a model of format 1 cannot explain a few rows alone."""
    return Message(
        "This model was saved by an earlier burnish, and does not know what a typical row is like. "
        "Give {option} a table of ordinary rows, such as those of training, or fit it again.",
        option=Option("background"),
    )


def own_background() -> Message:
    """What is said where a model of format 1 explains rows against each other."""
    return Message(
        "This model was saved by an earlier burnish, so each row's reasons compare it with the "
        "others given here. To compare it with other rows, give them to {option}.",
        option=Option("background"),
    )
