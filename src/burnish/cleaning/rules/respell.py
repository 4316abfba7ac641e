"""The rules that change how text is spelt."""

from collections.abc import Callable, Sequence
from itertools import compress

import polars as pl

from burnish.cells.text import as_text, stripped
from burnish.cleaning.changes import Fix
from burnish.cleaning.column import Column
from burnish.cleaning.spelling.case import case_variants
from burnish.cleaning.spelling.contents import holds_remarks
from burnish.cleaning.spelling.garbled import garbled
from burnish.cleaning.spelling.synonyms import synonyms
from burnish.cleaning.spelling.typos import typos
from burnish.cleaning.spelling.variants import folded_variants
from burnish.cleaning.state import CleaningState
from burnish.cleaning.tally import Tally
from burnish.parallel.threads import thread_map
from burnish.schema.types import apply_type


def follow_vocabularies(state: CleaningState) -> None:
    """Correct columns against the user's lists."""
    for name, entries in state.vocabularies.items():
        from burnish.cleaning.spelling.vocabulary import against_vocabulary  # it loads a compiler

        state.respell(name, against_vocabulary(state.columns[name].tally, entries))


def merge_variants(state: CleaningState) -> None:
    """Give each value one spelling."""
    _respell_each(state, lambda column, _: garbled(column))
    _respell_each(state, case_variants)
    _respell_each(state, lambda column, _: synonyms(column))
    _respell_each(state, folded_variants)


def _respell_each(
    state: CleaningState, find: Callable[[Tally, Sequence[Tally]], list[Fix]]
) -> None:
    """Propose what `find` gives for each column of text, beside its witnesses."""
    names = state.of_kind("text")
    asked = [(state.columns[name].tally, state.witnesses(name)) for name in names]
    found = thread_map(lambda pair: find(*pair), asked, state.threads)
    for name, fixes in zip(names, found, strict=True):
        state.respell(name, fixes)


def mend_typos(state: CleaningState) -> None:
    """Mend slips of the keyboard, in text and in the cells that a column's type cannot read.

    People's own words stay as they wrote them, and their slips are no sign of errors elsewhere.
    """
    texts = {name: state.columns[name].tally for name in state.of_kind("text")}
    tallies = {name: tally for name, tally in texts.items() if not holds_remarks(tally)}
    for name, column in state.columns.items():
        if column.type.kind != "text" and column.typed.unreadable.any():
            tallies[name] = Tally.of(stripped(as_text(column.cells)))
    # What the target's labels show must not make the other columns bolder.
    labels = {name: tallies.pop(name) for name in list(tallies) if name == state.target}
    for part in (tallies, labels):
        for name, fixes in typos(part, state.witnesses, state.threads).items():
            state.respell(name, _fitting(state.columns[name], fixes))


def _fitting(column: Column, fixes: list[Fix]) -> list[Fix]:
    """Among numbers or dates, only the repairs that make an unreadable cell readable."""
    if column.type.kind == "text" or not fixes:
        return fixes
    before = apply_type(pl.Series([fix.before for fix in fixes]), column.type)
    after = apply_type(pl.Series([fix.after for fix in fixes]), column.type)
    return list(compress(fixes, before.unreadable & after.values.is_not_null()))
