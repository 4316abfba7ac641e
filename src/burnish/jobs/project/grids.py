"""Matrices and test statistics as a report shows them: to three decimals, as textbooks print."""

from collections.abc import Sequence

import numpy as np

from burnish.jobs.project.components import MOST_SQUARE
from burnish.messages import Message, Words
from burnish.projection.moments import Floats
from burnish.report.page import Decimals, Table

COLUMN, P_VALUE = Message("Column"), Message("p-value")
CHI_SQUARE, DF = Message("Chi-square"), Message("Degrees of freedom")
SMALLEST_P = 0.001
SIGNIFICANT = 0.05
MOST_ACROSS = 40  # columns of a table in a page; the saved file has any more
IN_A_TERMINAL = (15, 6)  # rows and columns


def grid(
    caption: Words,
    header: Sequence[Words],
    labels: Sequence[Words],
    matrix: Floats,
    *,
    has_units: bool = False,
) -> Table:
    """A matrix after a column of labels. Of very many rows, those with the largest entries.

    Figures in the columns' own units may be of any size, so they keep their significant digits.
    """
    figure = float if has_units else Decimals
    order = np.arange(len(matrix))
    if len(matrix) > MOST_SQUARE + 1:
        order = np.argsort(-np.abs(matrix).max(axis=1), kind="stable")[:MOST_SQUARE]
    rows = [(labels[at], *map(figure, matrix[at, :MOST_ACROSS])) for at in order.tolist()]
    return Table(header[: MOST_ACROSS + 1], rows, caption, total=len(matrix))


def p_value(value: float) -> str:
    """A p-value as it is reported."""
    return f"< {SMALLEST_P}" if value < SMALLEST_P else f"{value:.3f}"


def fitting(tables: Sequence[Table]) -> list[Table]:
    """Those that a terminal can show whole."""
    most_rows, most_columns = IN_A_TERMINAL
    return [t for t in tables if len(t.rows) <= most_rows and len(t.header) <= most_columns + 1]
