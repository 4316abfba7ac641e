"""The features of a column of text: its levels, the parts of its cells, and its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.features import composite
from burnish.features.matrix import LARGEST, Features, Sparse, spread_rows
from burnish.features.onehot import Levels
from burnish.features.tfidf import Tfidf, learn_common_words, learn_tfidf

FEW_LEVELS = 30  # a model learns each of so few levels directly, and gains nothing from their parts
MOST_LEVELS = 100_000
LEAST_LEVEL_ROWS = 2  # a value that one row has may be a person's name, and is never kept
LEAST_LABEL_ROWS = 3  # two unrelated texts often begin or end alike by chance
COMPOSITE_SHARE = 0.2  # of cells with a digit, for numbers to be looked for
NUMBER_SHARE = 0.02  # of cells that must have a number, for it to be a feature
NUMBER_SHARES = {"duration": 0.5, "size": 0.8}  # higher, as "320d" and "4 m" turn up in any text
LABEL_SHARE = 0.3  # of cells that must share a label with others, for it to be a feature
SAME_LEVELS = 0.9  # a label with this share of another's count of levels merely repeats it
# The distinct texts that a column's features are learnt from.
MOST_SAMPLE_TEXTS, LEAST_SAMPLE_TEXTS, SAMPLE_BYTES = 20_000, 500, 3_000_000
# A column's parts and TF-IDF cost as much as some fifty plain categories. A table with more columns
# of varied text than is ordinary keeps only some of them rich. The rest are lean: they get their
# levels, first number and commonest words, from a small sample.
ORDINARY_COLUMNS, RICH_COLUMNS = 32, 8
LEAN_SAMPLE_TEXTS = 250


@dataclass(frozen=True)
class TextColumn:
    """Its features are the whole cell's level, then labels, numbers and the words' topics.

    Labels and numbers are parts of the cell, under their names in `composite`.
    """

    name: str
    whole: Levels
    labels: dict[str, Levels]
    numbers: tuple[str, ...]
    words: Tfidf | None

    @property
    def levels(self) -> list[int]:
        """For each feature, its count of levels, or 0 for a number."""
        n_topics = self.words.topics.shape[1] if self.words else 0
        counts = [levels.other + 1 for levels in (self.whole, *self.labels.values())]
        return counts + [0] * (len(self.numbers) + n_topics)

    @property
    def is_plain_category(self) -> bool:
        """Whether the level is all that it reads, so that a new value tells a model nothing."""
        return not (self.labels or self.numbers or self.words)

    def __call__(self, cells: pl.Series) -> Features:
        whole = self.whole.codes(cells)[:, None].astype(np.float32)
        if self.is_plain_category:
            return Features(whole)
        # Each distinct text is read once, and `rows` then spreads the results.
        places: dict[str | None, int] = {}
        rows = np.array([places.setdefault(cell, len(places)) for cell in cells.to_list()], np.intp)
        texts = composite.plain(pl.Series("text", list(places), pl.String))
        parts = texts.to_frame().select_seq(self._parts)
        columns = [levels.codes(parts[name]) for name, levels in self.labels.items()]
        columns += [parts[name].to_numpy().clip(-LARGEST, LARGEST) for name in self.numbers]
        words: tuple[Sparse, ...] = ()
        if self.words:
            weights = self.words.weigh(texts)
            columns.append(weights @ self.words.topics)
            words = (weights if len(texts) == len(rows) else weights[rows],)
        return Features(np.hstack([whole, np.column_stack(columns)[rows]], dtype=np.float32), words)

    def lacks_known_words(self, cells: pl.Series) -> NDArray[np.bool_]:
        """Which cells have no word, and no piece of one, that `words` knows."""
        if not self.words:
            return np.ones(len(cells), bool)
        lacks: NDArray[np.bool_] = np.diff(self.words.weigh(composite.plain(cells)).indptr) == 0
        return lacks

    @cached_property
    def _parts(self) -> list[pl.Expr]:
        numbers = (composite.part(name).cast(pl.Float64) for name in self.numbers)
        return [*map(composite.part, self.labels), *numbers]


def lean_columns(columns: Sequence[pl.Series]) -> set[str]:
    """Of many columns of varied text, those that hold the least. The labels have no say in it."""
    if len(columns) <= ORDINARY_COLUMNS:
        return set()
    sizes = {}
    for cells in columns:
        distinct = cells.head(MOST_SAMPLE_TEXTS).unique()
        if len(distinct) > FEW_LEVELS:
            sizes[cells.name] = distinct.str.len_bytes().sum()
    by_size = sorted(sizes, key=sizes.__getitem__, reverse=True)
    return set(by_size[RICH_COLUMNS:]) if len(by_size) > ORDINARY_COLUMNS else set()


def learn_text(cells: pl.Series, lean: bool = False) -> TextColumn:
    """Keep the parts that many cells have and that say something new."""
    counts = cells.alias("cell").value_counts().sort("count", "cell", descending=True)
    whole = _most_frequent(counts, LEAST_LEVEL_ROWS)
    sample = _sample(counts.drop_nulls("cell"), LEAN_SAMPLE_TEXTS if lean else MOST_SAMPLE_TEXTS)
    texts, n_rows = composite.plain(sample["cell"]).alias("text"), sample["count"]
    has_digits = _share(n_rows, texts.str.contains("[0-9]")) > COMPOSITE_SHARE
    if lean:
        first = _numbers(texts, n_rows, ["first number"]) if has_digits else ()
        return TextColumn(cells.name, whole, {}, first, learn_common_words(texts))

    numbers, labels, words = [], [], None
    if has_digits and len(texts) > 2:
        numbers += [*composite.NUMBERS, *composite.unit_parts(texts)]
    if has_digits and len(texts) > FEW_LEVELS:
        labels.append("pattern")
    # Where a few patterns make up all the cells, their numbers say all that their words would.
    if len(texts) > FEW_LEVELS and _read(texts, ["pattern"]).n_unique() > FEW_LEVELS:
        numbers += composite.SHAPES
        labels += [name for name in composite.LABELS if name != "pattern"]
        words = learn_tfidf(texts)
    return TextColumn(
        cells.name, whole, _labels(texts, n_rows, labels), _numbers(texts, n_rows, numbers), words
    )


def _sample(counts: pl.DataFrame, most: int) -> pl.DataFrame:
    """Distinct texts, evenly spread from the commonest to the rarest. Long texts are fewer."""
    mean_bytes = max(1, float(counts["cell"].str.len_bytes().sum()) / max(counts.height, 1))
    affordable = max(LEAST_SAMPLE_TEXTS, int(SAMPLE_BYTES / mean_bytes))
    return counts[spread_rows(counts.height, min(most, affordable))]


def _read(texts: pl.Series, names: list[str]) -> pl.DataFrame:
    return texts.to_frame().select(map(composite.part, names))


def _share(n_rows: pl.Series, chosen: pl.Series) -> float:
    """The share of rows that the chosen texts stand for."""
    return float(n_rows.filter(chosen).sum()) / max(float(n_rows.sum()), 1)


def _most_frequent(counts: pl.DataFrame, least: int) -> Levels:
    """Levels from the commonest down, so that a level's code also tells a tree how rare it is."""
    return Levels(tuple(counts["cell"].filter(counts["count"] >= least).head(MOST_LEVELS)))


def _labels(texts: pl.Series, n_rows: pl.Series, names: list[str]) -> dict[str, Levels]:
    """The named parts that many rows share, unless one repeats the whole cell or another part."""
    labels, sizes = {}, [texts.n_unique()]
    for values in _read(texts, names):
        counts = pl.DataFrame({"cell": values, "count": n_rows}).group_by("cell").sum()
        levels = _most_frequent(counts.sort("count", "cell", descending=True), LEAST_LABEL_ROWS)
        shared = (levels.codes(values) < levels.other) & values.is_not_null().to_numpy()
        size = counts.height
        repeats = any(SAME_LEVELS * earlier <= size <= earlier for earlier in sizes)
        if levels.other > 1 and not repeats and _share(n_rows, pl.Series(shared)) > LABEL_SHARE:
            labels[values.name] = levels
            sizes.append(size)
    return labels


def _numbers(texts: pl.Series, n_rows: pl.Series, names: list[str]) -> tuple[str, ...]:
    """The named parts that enough rows have. Two are one if they order the cells alike."""
    ranks: dict[str, pl.Series] = {}
    for values in _read(texts, names):
        needed = NUMBER_SHARES.get(values.name, NUMBER_SHARE)
        if _share(n_rows, values.is_not_null()) < needed or values.drop_nulls().n_unique() < 2:
            continue
        rank = values.rank("dense")
        if not any(rank.equals(earlier) for earlier in ranks.values()):
            ranks[values.name] = rank
    return tuple(ranks)
