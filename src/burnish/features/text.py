"""All that a column of text has to give: its levels, the parts of its cells, and its words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from burnish.features import composite
from burnish.features.matrix import LARGEST, Features, spread_rows
from burnish.features.onehot import Levels
from burnish.features.words import Words, learn_words

FEW_LEVELS = 30  # a model learns each of so few levels directly, and gains nothing from their parts
MOST_LEVELS = 5000
COMPOSITE_SHARE = 0.2  # of cells with a digit
LEAST_SHARE = 0.02  # of cells that must have a number, for it to be a feature
DEMANDING = {"duration": 0.5, "size": 0.8}  # "320d" and "4 m" turn up in any text
LABEL_SHARE = 0.3  # of cells that must share a label with others, for it to be a feature
STUDIED_TEXTS = 20_000


@dataclass(frozen=True)
class TextColumn:
    """Its features are the whole cell's level, then labels, numbers and the words' topics."""

    name: str
    whole: Levels
    labels: dict[str, Levels]
    numbers: tuple[str, ...]
    words: Words | None

    @property
    def levels(self) -> list[int]:
        """For each feature, its count of levels, or 0 for a number."""
        topics = self.words.topics.shape[1] if self.words else 0
        counts = [levels.other + 1 for levels in (self.whole, *self.labels.values())]
        return counts + [0] * (len(self.numbers) + topics)

    def __call__(self, cells: pl.Series) -> Features:
        whole = self.whole.codes(cells)[:, None].astype(np.float32)
        if not (self._parts or self.words):
            return Features(whole)
        places: dict[str | None, int] = {}
        rows = np.array([places.setdefault(cell, len(places)) for cell in cells.to_list()], np.intp)
        texts = composite.plain(pl.Series("text", list(places), pl.String))
        parts = texts.to_frame().select(self._parts)
        columns = [levels.codes(parts[name]) for name, levels in self.labels.items()]
        columns += [parts[name].to_numpy().clip(-LARGEST, LARGEST) for name in self.numbers]
        words = ()
        if self.words:
            weights = self.words.weigh(texts)
            columns.append(weights @ self.words.topics)
            words = (weights[rows],)
        return Features(np.hstack([whole, np.column_stack(columns)[rows]], dtype=np.float32), words)

    @cached_property
    def _parts(self) -> list[pl.Expr]:
        numbers = (composite.part(name).cast(pl.Float64) for name in self.numbers)
        return [*map(composite.part, self.labels), *numbers]


def learn_text(cells: pl.Series) -> TextColumn:
    """Keep the parts that many cells have and that say something new."""
    counts = cells.alias("cell").value_counts().sort("count", "cell", descending=True)
    few = counts.height <= FEW_LEVELS
    lone = (counts["count"] == 1).sum() / len(cells)
    # A value that one row alone has may be a name or a remark. It teaches nothing, and is not kept.
    whole = _ranked(counts["cell"], counts["count"], least=1 if few and lone < 0.1 else 2)

    studied = counts.drop_nulls("cell")
    studied = studied[spread_rows(studied.height, STUDIED_TEXTS)]
    texts, weights = composite.plain(studied["cell"]).alias("text"), studied["count"]
    numeric = weights.filter(texts.str.contains("[0-9]")).sum() > COMPOSITE_SHARE * weights.sum()
    numbers = [*composite.NUMBERS, *composite.unit_parts(texts)] if numeric else []
    labels = {}
    if not few:
        numbers += composite.SHAPES
        labels = _labels(texts, weights, numeric)
    elif counts.height <= 2:
        numbers = []
    words = None if few else learn_words(texts)
    return TextColumn(
        cells.name, whole, labels, _numbers(texts, weights, numbers), words
    )


def _ranked(values: pl.Series, weights: pl.Series, least: int) -> Levels:
    """Levels from the commonest down, so that a level's code also tells a tree how rare it is."""
    totals = pl.DataFrame({"level": values, "rows": weights}).group_by("level").sum()
    kept = totals.filter(pl.col("rows") >= least).sort("rows", "level", descending=True)
    return Levels(tuple(kept["level"].head(MOST_LEVELS)))


def _labels(texts: pl.Series, weights: pl.Series, numeric: bool) -> dict[str, Levels]:
    names = [name for name in composite.LABELS if numeric or name != "pattern"]
    labels, sizes = {}, [texts.n_unique()]
    for values in texts.to_frame().select(map(composite.part, names)):
        levels = _ranked(values, weights, least=3)
        shared = (levels.codes(values) < levels.other) & values.is_not_null().to_numpy()
        size = values.n_unique()
        repeats = any(0.9 * earlier <= size <= earlier for earlier in sizes)
        if (
            levels.other > 1
            and not repeats
            and weights.filter(shared).sum() > LABEL_SHARE * weights.sum()
        ):
            labels[values.name] = levels
            sizes.append(size)
    return labels


def _numbers(texts: pl.Series, weights: pl.Series, names: list[str]) -> tuple[str, ...]:
    """Two parts are one if they order the cells alike."""
    kept: dict[str, pl.Series] = {}
    for values in texts.to_frame().select(map(composite.part, names)):
        present = weights.filter(values.is_not_null()).sum() / weights.sum()
        if present < DEMANDING.get(values.name, LEAST_SHARE) or values.drop_nulls().n_unique() < 2:
            continue
        order = values.rank("dense")
        if not any(order.equals(earlier) for earlier in kept.values()):
            kept[values.name] = order
    return tuple(kept)
