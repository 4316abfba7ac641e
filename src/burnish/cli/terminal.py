"""Summaries and progress, for a person or for a program."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table as Grid

from burnish.messages import Joined, Message, Words
from burnish.outputs import Written
from burnish.report.page import Block, Bullets, Figures, Table, Text, first_of, shown
from burnish.report.result import Result

# A cell may hold an escape sequence, which a terminal would obey.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(result: Result, as_json: bool, written: Written | None = None) -> None:
    """Print a result's summary, and the files that were written."""
    written = written or Written()
    if as_json:
        facts = result.summary() | {"written": [str(path) for path in written]}
        if written.kept:
            facts["kept"] = {str(path): str(kept) for path, kept in written.kept.items()}
        print(json.dumps(facts, indent=2, default=str))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    for block in result.overview():
        _print(console, block)
    if written:
        wrote = Message("Wrote {paths}", paths=Joined(written, len(written)))
        console.print(printable(wrote), soft_wrap=True)
    for note in written.notes():
        console.print(printable(note), soft_wrap=True)


def printable(value: object) -> str:
    """A value as text that a terminal only displays."""
    return CONTROL.sub("\N{REPLACEMENT CHARACTER}", shown(value))


@contextmanager
def working(doing: Words) -> Iterator[Callable[[Words], None]]:
    """On a terminal, show a spinner and the time taken. Yields a way to change its words."""
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(printable(doing))
        yield lambda words: bar.update(task, description=printable(words))


def _print(console: Console, block: Block) -> None:
    match block:
        case Text(text, warning):
            console.print(printable(text), style="yellow" if warning else None, soft_wrap=True)
        case Bullets(items):
            for item in items:
                console.print(printable(f"- {item}"), soft_wrap=True)
        case Figures(items):
            for label, value in items.items():
                figure = Message("{label}: {value}", label=label, value=value)
                console.print(printable(figure), style="bold", soft_wrap=True)
        case Table(header, rows, caption, total) if rows:
            grid = Grid(box=box.SIMPLE_HEAD, title=printable(caption), title_justify="left")
            for name, first in zip(header, rows[0], strict=True):
                numeric = isinstance(first, int | float)
                grid.add_column(
                    printable(name), justify="right" if numeric else "left", overflow="fold"
                )
            for row in rows:
                grid.add_row(*map(printable, row))
            if total > len(rows):
                grid.caption, grid.caption_justify = str(first_of(len(rows), total)), "left"
            console.print(grid)
