"""One column's profile, beside the grid."""

import polars as pl

from burnish.app.frame import Frame
from burnish.app.screens.parts import type_select
from burnish.app.widgets import box, heading, text
from burnish.cells.text import as_text
from burnish.cleaning.profile import ColumnProfile, profile_columns
from burnish.jobs.clean.result import Cleaned
from burnish.messages import Message, Words
from burnish.report.page import shown
from burnish.schema.types import TEXT

NOTABLE_SHARE = 0.02  # a number that is rarer than this says nothing that a histogram does not


def profile_of(cleaned: Cleaned, column: str) -> ColumnProfile:
    """The profile of one column of the clean table."""
    types = {column: cleaned.recipe.types.get(column, TEXT)}
    return profile_columns(cleaned.table[[column]], types, cleaned.groups)[0]


def draw_profile(frame: Frame, cleaned: Cleaned, profile: ColumnProfile) -> None:
    """Its type, which can be changed, its figures, its histogram and its commonest values."""
    if profile.name in cleaned.raw.cells:
        type_select(frame, profile.name, profile.type, Message("Type"))
    facts: dict[Words, str] = {
        Message("Filled"): shown(profile.rows - profile.blank),
        Message("Blank"): shown(profile.blank),
        Message("Distinct"): shown(profile.distinct),
    }
    if profile.quartiles is not None:
        least, _, median, _, greatest = _spelt(profile.quartiles)
        facts |= {Message("Least"): least, Message("Median"): median, Message("Greatest"): greatest}
    if profile.mean is not None:
        facts[Message("Mean")] = shown(profile.mean)
    with box("facts"):
        for label, value in facts.items():
            text(label, "aside")
            text(value)
    n_filled, least_count = profile.rows - profile.blank, 2.0
    if profile.bin_starts is not None and profile.distinct > len(profile.commonest):
        _draw_histogram(_spelt(profile.bin_starts), profile.bin_counts)
        least_count = max(least_count, NOTABLE_SHARE * n_filled)
    if profile.commonest and profile.commonest[0][1] >= least_count:
        _draw_commonest(profile.commonest)


def _draw_histogram(starts: list[str], counts: tuple[int, ...]) -> None:
    heading(Message("Distribution"), 3)
    with box("stack tight"):
        with box("histogram"):
            for start, count in zip(starts, counts, strict=True):
                bar = box().style(f"height: {count / max(counts):.1%}")
                bar.props["title"] = str(
                    Message("From {start}: {count:,}", start=start, count=count)
                )
        with box("line aside"):
            text(starts[0], "grow")
            text(f"≥ {starts[-1]}")


def _draw_commonest(commonest: list[tuple[str, int]]) -> None:
    heading(Message("Commonest values"), 3)
    with box("stack tight"):
        for value, count in commonest:
            with box("bar").style(f"--share: {count / commonest[0][1]:.1%}"):
                text(value[:200], "grow ellipsis")
                text(f"{count:,}", "aside")


def _spelt(values: pl.Series) -> list[str]:
    """Whole numbers get no commas, since they may be years or codes."""
    if not values.dtype.is_float():
        return as_text(values).to_list()
    return [f"{value:.15g}" if value.is_integer() else shown(value) for value in values]
