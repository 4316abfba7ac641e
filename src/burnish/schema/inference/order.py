"""Which of the fields of 03/04/24 is the day, the month and the year."""

import polars as pl

from burnish.cells.dates import Moments, take_apart
from burnish.cells.days import DayStyle
from burnish.cells.text import FEW, as_text, stripped
from burnish.errors import BurnishError
from burnish.messages import Message, Option
from burnish.schema.inference.evidence import OUTVOTED, Clues, ColumnText, weigh
from burnish.schema.inference.headers import Topic, day_order, is_chinese, mentions

# Only a day that starts with one or two digits, after any weekday, can have an order.
ORDERED = r"^\D*\d\d?[-/.．／－ ]\s?\d"
BY_DAY, BY_MONTH, BY_YEAR = DayStyle(True), DayStyle(False), DayStyle(spelling="year first")
FEWEST_STEPS = 3  # fewer may be even by chance
EVEN = (0.8, 1.2)  # of the usual step; months differ by a tenth
EVEN_SHARE = 0.9  # of the steps from one day to another
NEIGHBOURS = 100  # columns that are asked for the table's habit


def has_even_steps(moments: Moments, style: DayStyle) -> bool:
    """Whether, read in this style, the sorted moments pass from day to day at their usual pace."""
    times = moments.values(style).drop_nulls().unique().sort()
    if len(times) <= FEWEST_STEPS:
        return False
    steps = times.to_physical().diff().slice(1)
    between_days = steps.filter(times.cast(pl.Date).to_physical().diff().slice(1) > 0)
    is_even = (between_days / steps.median()).is_between(*EVEN)
    # The first of each month, read the other way, is eleven even steps and a leap of a year.
    covers_the_time = between_days.filter(is_even).sum() * 2 > between_days.sum()
    return covers_the_time and is_even.sum() >= EVEN_SHARE * len(is_even)


def year_first(column: ColumnText, moments: Moments) -> bool | None:
    """Whether days such as 21.04.08 start with the year. None if they well might."""
    days = [day for day in moments.day_fields if day and day.swaps]
    if not days or not all(day.is_short and day.read(BY_YEAR) for day in days):
        return False
    if not moments.days.keys.str.contains(r"^\D*\d\d\D").all():
        return False
    firsts, lasts = {day.day for day in days}, {day.year for day in days}
    # 24-03-05, 24-03-06, 24-03-07 are likelier days of 2024 than one day of three years.
    looks_so = min(firsts) > 12 and len(lasts) > 2 * len(firsts)
    can_end_so = any(all(day.read(style) for day in days) for style in (BY_DAY, BY_MONTH))
    is_even_last = any(has_even_steps(moments, style) for style in (BY_DAY, BY_MONTH))
    is_even_first = has_even_steps(moments, BY_YEAR)
    spelt = day_order(column.name)
    is_customary = is_chinese(column.name) and len(lasts) >= len(firsts)
    rivals = {
        True: Clues.CELLS.given(not can_end_so and min(firsts) > 12 and _is_named(column))
        | Clues.HEADER.given(spelt == "ymd")
        | Clues.PATTERN.given(is_even_first and not is_even_last)
        | Clues.CUSTOM.given(is_customary),
        False: Clues.OPTION.given(column.raw.options.day_first is not None and not looks_so)
        | Clues.HEADER.given(spelt in ("dmy", "mdy"))
        | Clues.PATTERN.given(is_even_last and not is_even_first)
        | Clues.CUSTOM.given(not looks_so and not is_customary),
    }
    return weigh(rivals)


def _is_named(column: ColumnText) -> bool:
    return mentions(column.name, Topic.DATE)


def day_first(
    column: ColumnText, moments: Moments, asked: bool | None
) -> tuple[bool | None, BurnishError | None]:
    """Whether the day comes first, and a refusal if it matters and nothing settles it.

    The order is None if no cell shows it and none depends on it. `asked` is the user's option, or
    a recipe's order.
    """
    if not any(day and day.swaps for day in moments.day_fields):
        return asked, None
    shown = _shown(moments)
    counts = {order: int(cells.sum()) for order, cells in shown.items()}
    rivals = {
        order: Clues.CELLS.given(counts[order] > OUTVOTED * counts[not order])
        | Clues.OPTION.given(asked is order)
        for order in shown
    }
    if (order := weigh(rivals)) is not None:
        return order, None
    if all(counts.values()):
        return None, column.refusal(_disagreement(column, shown))
    differing = (moments.dates(BY_DAY) != moments.dates(BY_MONTH)).fill_null(False)
    if not differing.any():
        return None, None
    spelt, habits = day_order(column.name), _habits(column)
    is_even = {order: has_even_steps(moments, DayStyle(order)) for order in shown}
    if is_even[True] == is_even[False] and (timed := _with_clocks(column)):
        is_even = {order: has_even_steps(timed, DayStyle(order)) for order in shown}
    for order, spelling in ((True, "dmy"), (False, "mdy")):
        rivals[order] |= Clues.HEADER.given(spelt == spelling)
        rivals[order] |= Clues.PATTERN.given(is_even[order] and not is_even[not order])
        rivals[order] |= Clues.TABLE.given(habits == {order})
    is_dotted = column.text.filter(differing).str.contains(r"^\D*\d\d?\. ?\d\d?\.").all()
    rivals[True] |= Clues.CUSTOM.given(is_dotted)
    if (order := weigh(rivals)) is not None:
        return order, None
    one, other = (moments.dates(style).filter(differing)[0] for style in (BY_DAY, BY_MONTH))
    problem = Message(
        "{cell} is ambiguous. It could be {one} or {other}, and no other cell settles it. "
        "Pass {day_first} or {month_first}.",
        cell=column.quote(differing),
        one=one,
        other=other,
        day_first=Option("day_first", True),
        month_first=Option("day_first", False),
    )
    return None, column.refusal(problem)


def _shown(moments: Moments) -> dict[bool, pl.Series]:
    """For the day coming first, and for the month, the cells that can be read no other way."""
    by_day, by_month = (moments.dates(style).is_not_null() for style in (BY_DAY, BY_MONTH))
    return {True: by_day & ~by_month, False: by_month & ~by_day}


def _with_clocks(column: ColumnText) -> Moments | None:
    """The days with their times, if the next column has those, as in many a logger's file."""
    cells = column.raw.cells
    at = cells.get_column_index(column.name)
    if at + 1 == cells.width:
        return None
    days, clocks = (stripped(as_text(cells.to_series(place))) for place in (at, at + 1))
    if not clocks.head(FEW).str.contains(r"^\d\d?:\d\d").all():
        return None
    return take_apart((days + " " + clocks).drop_nulls())


def _habits(column: ColumnText) -> set[bool]:
    """The orders that the table's other columns of dates show."""
    orders = set()
    for other in column.raw.cells.get_columns()[:NEIGHBOURS]:
        if other.name == column.name or other.dtype != pl.String:
            continue
        sample = other.drop_nulls().head(FEW)
        if len(sample) and sample.str.contains(ORDERED).all():
            moments = take_apart(stripped(other.unique()))
            if all(day and day.is_real() for day in moments.day_fields):
                orders |= {order for order, cells in _shown(moments).items() if cells.any()}
    return orders


def _disagreement(column: ColumnText, shown: dict[bool, pl.Series]) -> Message:
    return Message(
        "the dates are ambiguous. {one} has the day first, and {other} the month. Correct one "
        "kind, or pass {day_first} or {month_first}.",
        one=column.quote(shown[True]),
        other=column.quote(shown[False]),
        day_first=Option("day_first", True),
        month_first=Option("day_first", False),
    )
