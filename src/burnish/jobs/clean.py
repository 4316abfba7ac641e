"""Clean a table: type it, repair what is sure, suggest the rest, and account for every change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import polars as pl

from burnish.cleaning import changes
from burnish.cleaning.changes import FLAGS, Rule
from burnish.cleaning.column import Column
from burnish.cleaning.decisions import with_decisions
from burnish.cleaning.fill import filled, typical_value, with_keyed_blanks
from burnish.cleaning.options import CleanOptions, Vocabulary, input_files
from burnish.cleaning.recipe import Recipe
from burnish.cleaning.repeats import repeated_rows
from burnish.cleaning.review import Review
from burnish.cleaning.rules import propose
from burnish.cleaning.step import Step
from burnish.cleaning.types import TEXT, THREADED_ROWS, learn_type, reading_notes
from burnish.errors import require_known
from burnish.files.load import load_table
from burnish.files.options import ReadOptions
from burnish.files.raw import RawTable
from burnish.frames import Data, FilePath
from burnish.jobs.cleaned import Cleaned
from burnish.jobs.lists import vocabulary_for
from burnish.jobs.spread import levels_of, spread
from burnish.threads import thread_map

CELL_RULES = [rule for rule in Rule if rule not in (Rule.FILL, Rule.REPEAT)]


def clean(
    data: Data,
    vocabulary: Mapping[str, Vocabulary] | None = None,
    accept: bool = False,
    *,
    review: "Data | None" = None,
    recipe: Recipe | FilePath | None = None,
    fill: bool = False,
    drop_duplicates: bool = False,
    one_hot: Sequence[str] | None = None,
    **reading: Unpack[ReadOptions],
) -> Cleaned:
    """Read and clean a file or a frame. It needs no labels and no rules.

    Sure repairs are made, and doubtful ones are listed in `.changes` with `applied` false.
    `accept` takes all of those; `review` is a ledger in which the user has decided each.
    `vocabulary` gives columns their right spellings, as lists or files. `recipe` replays earlier
    decisions, and whatever else is found is then only suggested. Rows and columns stay, and blanks
    stay blank, unless `drop_duplicates`, `one_hot` or `fill` is given.
    """
    known = _as_recipe(recipe)
    raw = load_table(data, reading, known.columns if known else ())
    options = CleanOptions(
        vocabulary=vocabulary,
        accept=accept,
        review=review,
        recipe=known,
        fill=fill,
        drop_duplicates=drop_duplicates,
        one_hot=one_hot,
    )
    cleaned = clean_raw(raw, reading, options)
    return replace(cleaned, inputs=(data, recipe, *cleaned.inputs), given=data)


def clean_raw(
    raw: RawTable, reading: ReadOptions, options: CleanOptions, target: str | None = None
) -> Cleaned:
    """Clean a loaded table. `target` is never evidence, and its labels merge only on request."""
    known = _as_recipe(options.get("recipe"))
    earlier = known or Recipe({})
    earlier.check_columns(raw)
    one_hot = options.get("one_hot") or ()
    one_hot = [one_hot] if isinstance(one_hot, str) else one_hot
    lists = options.get("vocabulary") or {}
    for name in (*lists, *one_hot):
        require_known(name, raw.cells.columns, "column", raw.source)
    vocabularies = {name: vocabulary_for(name, given) for name, given in lists.items()}
    edited = options.get("review")
    review = None if edited is None else Review.load(edited, raw)

    as_text = {*vocabularies, *(review.text_columns() if review else ())}
    read = _read(raw, reading, earlier, as_text)
    proposed = _propose(read, known, vocabularies, target, options)
    found = review.decide(proposed, CELL_RULES) if review else proposed
    made = changes.by_column(found)
    columns = {name: column.edited(made.get(name, changes.NONE)) for name, column in read.items()}
    steps = {
        name: with_decisions(
            replace(earlier.steps.get(name, Step(column.type)), type=column.type),
            column,
            columns,
            made.get(name, changes.NONE),
        )
        for name, column in read.items()
    }
    if review:
        steps = _with_rejections(steps, read, proposed, found)
    if target in steps:
        steps[target] = replace(steps[target], values=())
    notes = _notes(raw, read, columns, known)

    plain = pl.DataFrame([column.values for column in columns.values()])
    dropping = bool(options.get("drop_duplicates")) or earlier.drop_duplicates
    repeats = repeated_rows(plain, raw, dropping)
    repeats = review.decide_repeats(repeats, dropping) if review else repeats
    if options.get("fill"):
        steps |= {
            n: replace(steps[n], fill=typical_value(columns[n])) for n in steps if n != target
        }
    fills = changes.together(filled(columns[name], step.fill) for name, step in steps.items())
    fills = review.decide(fills, [Rule.FILL]) if review else fills
    losses = [column.losses() for column in columns.values()]
    columns |= {name: columns[name].edited(part) for name, part in changes.by_column(fills).items()}
    steps |= {name: replace(steps[name], one_hot=levels_of(columns[name])) for name in one_hot}
    recipe = Recipe(steps, dropping)

    everything = changes.together([*losses, found, fills, repeats])
    rows = pl.int_range(plain.height, eager=True)
    rows = rows.filter(~rows.is_in(repeats.filter("applied")["row"].implode()))
    table = spread(pl.DataFrame([column.values for column in columns.values()]), recipe)
    ledger = changes.as_ledger(everything, raw)
    if len(rows) < plain.height:
        plain, table = plain[rows], table[rows]
        places = pl.int_range(len(rows), eager=True)
        ledger = ledger.with_columns(pl.col("row").replace_strict(rows, places, default=None))
    return Cleaned(
        table, ledger, tuple(notes), recipe, plain, rows, raw.source, tuple(input_files(options))
    )


def _as_recipe(given: Recipe | FilePath | None) -> Recipe | None:
    return given if given is None or isinstance(given, Recipe) else Recipe.load(given)


def _read(
    raw: RawTable, reading: ReadOptions, earlier: Recipe, as_text: set[str]
) -> dict[str, Column]:
    def read(cells: pl.Series) -> Column:
        step = earlier.steps.get(cells.name)
        if cells.name in as_text and not (step and step.type.kind == "text"):
            return Column.read(cells, TEXT)
        return Column.read(cells, step.type if step else learn_type(raw, cells.name, reading, True))

    threads = None if raw.cells.height >= THREADED_ROWS else 1
    return {column.name: column for column in thread_map(read, raw.cells.get_columns(), threads)}


def _propose(
    read: Mapping[str, Column],
    recipe: Recipe | None,
    vocabularies: Mapping[str, Sequence[str]],
    target: str | None,
    options: CleanOptions,
) -> pl.DataFrame:
    """What the recipe and the rules would do, before any review."""
    columns, replayed = recipe.repair(read) if recipe else (read, changes.NONE)
    found = propose(columns, vocabularies, target)
    applied, rule = pl.col("applied"), pl.col("rule")
    if recipe:
        found = _without_rejected(found, columns, recipe)
        found = found.with_columns(applied=applied & (rule == Rule.VOCABULARY))
    if options.get("fill"):
        found = with_keyed_blanks(found, columns)
    found = changes.latest(changes.together([replayed, found]))
    if options.get("accept"):
        found = changes.latest(found.with_columns(applied=~rule.is_in(FLAGS)))
    return found


def _without_rejected(
    found: pl.DataFrame, columns: Mapping[str, Column], recipe: Recipe
) -> pl.DataFrame:
    parts = changes.by_column(found)
    for name, step in recipe.steps.items():
        if step.rejected and name in parts:
            pairs = zip(
                columns[name].text.gather(parts[name]["row"]), parts[name]["after"], strict=True
            )
            rejected = set(step.rejected)
            parts[name] = parts[name].filter(pl.Series([pair not in rejected for pair in pairs]))
    return changes.together(parts.values())


def _with_rejections(
    steps: Mapping[str, Step],
    read: Mapping[str, Column],
    proposed: pl.DataFrame,
    found: pl.DataFrame,
) -> dict[str, Step]:
    """Note the repairs that the review turned down, and take them out of an earlier recipe."""
    refused = proposed.filter("applied").join(found.filter("applied"), on=changes.CELL, how="anti")
    kept = dict(steps)
    for name, part in changes.by_column(refused.sort("row")).items():
        pairs = zip(read[name].text.gather(part["row"]), part["after"], strict=True)
        rejected = dict.fromkeys([*steps[name].rejected, *(p for p in pairs if p[0] is not None)])
        spellings = tuple(s for s in steps[name].spellings if s[:2] not in rejected)
        kept[name] = replace(steps[name], spellings=spellings, rejected=tuple(rejected))
    return kept


def _notes(
    raw: RawTable, read: Mapping[str, Column], columns: Mapping[str, Column], recipe: Recipe | None
) -> list[str]:
    notes = [*raw.notes]
    for column in read.values():
        notes += reading_notes(column.cells, column.type, column.typed)
    if recipe:
        notes += recipe.misfits(columns, raw)
        new = [name for name in read if name not in recipe.steps]
        notes += [f'Column "{name}" is not in the recipe, so it was typed afresh.' for name in new]
    return notes
