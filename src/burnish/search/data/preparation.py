"""From a clean table to a problem: choose the columns, extract the features, plan the folds."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from burnish.errors import BurnishError
from burnish.features.encoding import inner_folds
from burnish.features.extraction import Extraction, learn_extraction
from burnish.features.matrix import Features, joined
from burnish.features.unusable import unusable_reason
from burnish.folds import Rows
from burnish.messages import Joined, Message, Option
from burnish.model.facts import NearLeak, Note, Reason, Sampled, Unused
from burnish.model.findings import Split
from burnish.parallel.threads import cores, spans, thread_map
from burnish.search.data.groups import copy_groups, entity_groups
from burnish.search.data.leaks import find_leaks
from burnish.search.data.problem import Problem, strata
from burnish.search.data.target import Target
from burnish.search.data.timeline import TimeOrder, named_timeline
from burnish.search.data.validation import Validation, affordable_folds, plan_validation
from burnish.search.options import SearchOptions

CHUNK_ROWS = 20_000
WAVE = 4  # chunks between looks at the clock
EXTRACTION_SHARE = 0.2  # of the time; rows that are not read by then are not learnt from
MOST_WORDS = 60_000_000  # stored weights, at 8 bytes each, likewise
# With a count of trials, folds are planned as if the probes and each trial had so long on one core.
PROBING_SECONDS, TRIAL_SECONDS = 6.0, 1.2
ENCODED_COLUMNS = 3  # for each category, in the reckoning of the work
BINARY_EFFORT = 0.55  # of a regression's: a yes or no holds less to learn, so fits end sooner
RANKED_ROWS = 5000
SURE_DEPENDENCE = 0.001  # the chance of so strong a tie between an identifier and the target


@dataclass(frozen=True)
class Prepared:
    """The problem, and what is known of its rows, which are `rows` of the labelled ones."""

    extraction: Extraction
    problem: Problem
    validation: Validation
    split: Split
    rows: Rows
    table: pl.DataFrame  # without the target and the leaks
    owners: dict[str, str]  # each column, with the one that the user knows it by
    timeline: TimeOrder | None
    left_out: dict[str, Unused]
    notes: tuple[Note, ...]


def prepare(
    table: pl.DataFrame,
    target: Target,
    options: SearchOptions,
    deadline: float,
    companions: Mapping[str, str],
) -> Prepared:
    """`table` has the labelled rows, with the target among its columns.

    A companion is kept, dropped or left out as a leak together with the column that it comes from.
    """
    spec, seed = target.spec, options.seed
    n_classes = len(spec.classes)
    owners = {name: companions.get(name, name) for name in table.columns if name != spec.name}
    unused = _unused(table.select(list(owners)), strata(target.y, n_classes), owners, options)
    left_out = {name: why for name, why in unused.items() if name not in companions}
    columns = table.drop(spec.name, *unused)
    _check_some_remain(columns, left_out)
    timeline = named_timeline(table[options.order_by]) if options.order_by else None
    compared = columns.with_columns(table[options.order_by]) if options.order_by else columns
    groups = copy_groups(compared, table[spec.name])
    if options.group:
        groups = entity_groups(groups, table[options.group])

    extraction = learn_extraction(columns)
    rows, features = _extract(extraction, columns, seed, deadline)
    notes: list[Note] = []
    if len(rows) < table.height:
        notes.append(Sampled(len(rows), table.height))
    if not np.array_equal(rows, np.arange(table.height)):  # a large table is not copied for nothing
        table = table[rows]
    table, y = table.drop(spec.name), target.y[rows]
    groups = np.unique(groups[rows], return_inverse=True)[1]
    timeline = timeline and timeline.take(rows)

    leaks = find_leaks(table.drop(unused), extraction, features.matrix, y, groups, spec.classes)
    leaks_of = {owners[name]: why for name, why in leaks.columns.items()}
    leaks_of = {owner: why for owner, why in leaks_of.items() if owner not in options.keep}
    leaking = [name for name, owner in owners.items() if owner in leaks_of]
    near = dict.fromkeys(owners[name] for name in leaks.near)
    notes += [NearLeak(owner) for owner in near if owner not in options.keep]
    _check_some_remain(columns.drop(leaking, strict=False), left_out | leaks_of)
    if leaking:
        extraction, features = extraction.without(leaking, features)

    work = _work(extraction, features, n_classes) / _core_seconds(options.trials, deadline)
    validation = plan_validation(
        groups,
        timeline.ranks if timeline else None,
        strata(y, n_classes),
        n_classes=n_classes,
        n_fitted=affordable_folds(work),
        seed=seed,
    )
    problem = Problem(
        features=features,
        levels=extraction.levels,
        y=y if n_classes else (y - spec.centre) / spec.spread,
        n_classes=n_classes,
        zero=-spec.centre / spec.spread,
        absolute=target.metric == "mae",
        folds=[*validation.folds, *filter(None, [validation.final])],
        inner=inner_folds(groups, seed),
        seed=seed,
    )
    return Prepared(
        extraction=extraction,
        problem=problem,
        validation=validation,
        split=_split(options, groups),
        rows=rows,
        table=table.drop(leaking),
        owners=owners,
        timeline=timeline,
        left_out=left_out | leaks_of,
        notes=tuple(notes),
    )


def _unused(
    columns: pl.DataFrame, bands: Rows, owners: Mapping[str, str], options: SearchOptions
) -> dict[str, Unused]:
    reasons = {}
    for cells in columns:
        reason: Reason | None = unusable_reason(cells)
        if reason == "identifier" and cells.dtype.is_integer():
            reason = unusable_reason(cells, tells_target=_predicts_target(cells, bands))
        owner = owners[cells.name]
        if owner in options.drop:
            reason = "dropped"
        elif owner in options.keep:
            reason = None
        elif owner == options.group:
            reason = "group"
        if reason:
            reasons[cells.name] = Unused(reason)
    return reasons


def _predicts_target(cells: pl.Series, bands: Rows) -> bool:
    """The Kruskal-Wallis test of whether the column ranks differently in the target's bands."""
    from scipy.special import chdtrc

    ranks = cells.drop_nulls().head(RANKED_ROWS).rank().to_numpy()
    bands = np.unique(bands[cells.is_not_null().to_numpy()][:RANKED_ROWS], return_inverse=True)[1]
    between = np.bincount(bands, ranks - ranks.mean()) ** 2 / np.bincount(bands)
    return bool(chdtrc(len(between) - 1, between.sum() / ranks.var(ddof=1)) < SURE_DEPENDENCE)


def _check_some_remain(columns: pl.DataFrame, left_out: dict[str, Unused]) -> None:
    if columns.width:
        return
    if not left_out:
        raise BurnishError("No column is left to learn from: the table has only the target.")
    reasons = [
        Message('"{name}": {why}', name=name, why=why.words()) for name, why in left_out.items()
    ]
    raise BurnishError(
        "No column is left to learn from ({reasons}). Restore one with {option}, or add some.",
        reasons=Joined(reasons, most=5),
        option=Option("keep"),
    )


def _split(options: SearchOptions, groups: Rows) -> Split:
    if options.order_by:
        return Split("order_by", (options.order_by,))
    if options.group:
        return Split("group", (options.group,))
    return Split("copies" if groups.max() + 1 < len(groups) else "rows")


def _core_seconds(trials: int | None, deadline: float) -> float:
    """The time that the search can count on, over all cores."""
    if trials:
        return PROBING_SECONDS + TRIAL_SECONDS * trials
    return max((deadline - time.monotonic()) * cores(), 0.1)


def _work(extraction: Extraction, features: Features, n_classes: int) -> float:
    """The cells of features, weighted by the effort that the target takes."""
    n_rows, levels = len(features.matrix), extraction.levels
    width = len(levels) + (ENCODED_COLUMNS - 1) * np.count_nonzero(levels)
    width += sum(block.nnz for block in features.words) // n_rows // 2
    effort = BINARY_EFFORT if n_classes == 2 else math.sqrt(max(n_classes, 2) / 2)
    return float(n_rows * (width + 10) * effort)


def _extract(
    extraction: Extraction, columns: pl.DataFrame, seed: int, deadline: float
) -> tuple[Rows, Features]:
    """Read the rows in random chunks, so that stopping early leaves a fair sample."""
    n_chunks = math.ceil(columns.height / CHUNK_ROWS)
    if n_chunks == 1 or not extraction.others:
        pieces = [columns[span] for span in spans(columns.height, n_chunks)]
        return np.arange(columns.height), joined(thread_map(extraction, pieces))
    stop = time.monotonic() + EXTRACTION_SHARE * (deadline - time.monotonic())
    order = np.random.default_rng(seed).permutation(columns.height)
    chunks = np.array_split(order, n_chunks)
    parts: list[Features] = []
    for first in range(0, n_chunks, WAVE):
        parts += thread_map(lambda rows: extraction(columns[rows]), chunks[first : first + WAVE])
        n_words = sum(block.nnz for part in parts for block in part.words)
        if time.monotonic() > stop or n_words > MOST_WORDS:
            break
    features = joined(parts)
    return order[: len(features.matrix)], features
