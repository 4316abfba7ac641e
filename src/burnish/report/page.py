"""What a report is made of. Its words are messages or plain text, never markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from burnish.messages import Message, Sentences, Words, current_language

MOST_ROWS = 10_000  # of a table in a page; more make a browser slow to open it
CHINESE_UNITS = ((1e12, "万亿"), (1e8, "亿"), (1e4, "万"))  # Chinese counts in ten thousands


@dataclass(frozen=True)
class Text:
    """A paragraph. A warning stands out from the page."""

    text: Words | Sentences
    warning: bool = False


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[Words]


@dataclass(frozen=True)
class Figures:
    """Headline figures, as label and value."""

    items: Mapping[Any, Words]  # the labels are `Words` too


@dataclass(frozen=True)
class Table:
    """Rows under a header. `total` is the full count, where only the first rows are given.

    A page shows a long table a few rows at a time, with a search box, so a report gives it whole.
    """

    header: Sequence[Words]
    rows: Sequence[Sequence[object]]
    caption: Words = ""
    total: int = 0


@dataclass(frozen=True)
class Chart:
    """Plotly traces and layout, as plain values or NumPy arrays.

    Only a `hovertemplate` or `texttemplate` may hold markup, so users' text never goes in one.
    """

    traces: Sequence[Mapping[str, Any]]
    layout: Mapping[str, Any] = field(default_factory=dict)
    caption: Words = ""


Block = Text | Bullets | Figures | Table | Chart


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it."""

    heading: Words
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """A whole report."""

    title: Words
    subtitle: Words
    sections: Sequence[Section]


class Decimals(float):
    """A figure that is shown to three decimals, as statistical tables are."""


def shown(value: object) -> str:
    """A cell or a figure as a reader wants it: four significant digits, and no `None`."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(Message("yes") if value else Message("no"))
    if isinstance(value, Decimals):
        return f"{round(value, 3) + 0.0:,.3f}"  # adding zero drops the sign of -0.0
    if isinstance(value, float):
        return _figure(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def _figure(value: float) -> str:
    if not 1000 <= abs(value) < 1e15:
        return f"{value:.4g}"
    if current_language() == "zh":
        rounded = float(f"{value:.4g}")
        for size, name in CHINESE_UNITS:
            if abs(rounded) >= size:
                return f"{rounded / size:.4g}{name}"
    return f"{value:,.0f}"


def first_of(count: int, total: int) -> Message:
    """What is said under a table that shows only its first rows."""
    return Message("The first {count:,} of {total:,}.", count=count, total=total)
