"""Features for the entities that a model has not met, such as new patients.

A model that is tuned on shuffled rows meets none. Left to itself it learns its entities by heart,
and its answer for a new one is an accident, which no validation can foresee.
"""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from burnish.features.encoding import learn_encoding
from burnish.features.extraction import learn_extraction
from burnish.features.matrix import Features, spread_rows
from burnish.features.text import TextColumn
from burnish.folds import Rows
from burnish.search.data.groups import merged_groups
from burnish.search.data.preparation import Prepared
from burnish.search.structure.strict_folds import standard_scores
from burnish.search.structure.suspects import Structure

NEW_SHARE = 0.5  # a model has two things to learn, and as many entities for each
NAMING_RATIO = 2  # a name has as many values as there are entities, to within this factor
TESTED_ENTITIES = 3000
SURE_DEVIATIONS = 3.5  # a dozen features of noise pass it once in 200


def prepare_for_new_entities(prepared: Prepared, structure: Structure) -> Prepared:
    """Features from which a model learns to predict new entities as well as known ones.

    Some entities lie whole in one inner fold, so that target encoding shows them as new. An
    entity's number becomes a plain category, and so does a name whose spelling says nothing: a new
    patient is not judged by whom the name resembles. A car's name keeps its words.
    """
    if structure.groups is None:
        return prepared
    groups = merged_groups(structure.groups, prepared.validation.groups)  # copies stay together
    firsts, inner = np.unique(groups, return_index=True)[1], prepared.problem.inner
    is_new = np.random.default_rng(0).random(len(firsts)) < NEW_SHARE
    inner = np.where(is_new[groups], inner[firsts][groups], inner)
    prepared = replace(prepared, problem=replace(prepared.problem, inner=inner))

    tested = firsts[spread_rows(len(firsts), TESTED_ENTITIES)]
    codes = [name for name in structure.split.columns if name in prepared.extraction.numbers]
    names = [column.name for column in _names(prepared, structure)]
    codes += [name for name in names if not _predicts_target(prepared, name, tested)]
    return _relearnt(prepared, codes, np.arange(len(groups)), categories=codes)


def with_names_of_known_rows(prepared: Prepared, structure: Structure, known: Rows) -> Prepared:
    """The entities' names as they would be read, had only the `known` rows been there.

    Features are learnt without labels, but from every row. A held-out patient's name thus has a
    level and topics of its own, which no new patient's has.
    """
    names = _names(prepared, structure)
    categories = [column.name for column in names if column.is_plain_category]
    return _relearnt(prepared, [column.name for column in names], known, categories)


def _names(prepared: Prepared, structure: Structure) -> list[TextColumn]:
    """The columns of text that tell entities apart, such as a name and an email."""
    if structure.groups is None:
        return []
    n_entities = int(structure.groups.max()) + 1
    return [
        column
        for column in prepared.extraction.others
        if isinstance(column, TextColumn)
        and 1 / NAMING_RATIO <= prepared.table[column.name].n_unique() / n_entities <= NAMING_RATIO
    ]


def _predicts_target(prepared: Prepared, name: str, rows: Rows) -> bool:
    """Whether any feature of a column, out of fold, follows the labels. Each row is an entity."""
    problem, others = prepared.problem, set(prepared.extraction.columns) - {name}
    extraction, features = prepared.extraction.without(others, problem.features.take(rows))
    features.matrix[:, 0] = 0  # the whole cell's level, which stays in any case
    targets = problem.encoding_targets(rows)
    encoded = learn_encoding(features, extraction.levels, targets, problem.inner[rows])[1]
    correlations = standard_scores(encoded).T @ standard_scores(targets) / len(rows)
    return bool(np.abs(correlations).max() > SURE_DEVIATIONS / math.sqrt(len(rows)))


def _relearnt(
    prepared: Prepared, names: list[str], rows: Rows, categories: Collection[str]
) -> Prepared:
    """With the named columns learnt anew as text from some `rows`; `categories` as levels alone."""
    if not names:
        return prepared
    cells = prepared.table.select(names).cast(pl.String)
    own = learn_extraction(cells[rows])
    columns = tuple(
        TextColumn(column.name, column.whole, {}, (), None)
        if isinstance(column, TextColumn) and column.name in categories
        else column
        for column in own.others
    )
    added = replace(own, others=columns)(cells)
    rest, kept = prepared.extraction.without(names, prepared.problem.features)
    extraction = replace(rest, others=(*rest.others, *columns))
    features = Features(np.hstack([kept.matrix, added.matrix]), (*kept.words, *added.words))
    problem = replace(prepared.problem, features=features, levels=extraction.levels)
    return replace(prepared, extraction=extraction, problem=problem)
