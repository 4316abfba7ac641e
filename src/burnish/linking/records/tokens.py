"""Records as lists of words, each weighed by how rare it is in its column.

A word is a run of letters, a number, or one Chinese character. Its weight is its inverse document
frequency in bits: the evidence that two records give by sharing it.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.cells.folding import IDEOGRAPH, pinyin

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]

WORD = rf"{IDEOGRAPH}|\d+(?:\.\d+)?|[[\p{{L}}\p{{M}}]--{IDEOGRAPH}]+|[+#]+"
# In a column of names, a digit among letters is a slip of the finger, and no number.
WORD_OF_NAME = rf"[a-z]+\d[a-z]+|[a-z]{{3,}}\d\b|\d[a-z]{{3,}}|{WORD}"
FEW_WITH_DIGITS = 0.2  # of such a column's distinct values
MOST_WORDS = 48  # of a cell: comparing two takes the square of this
MOST_LETTERS = 32  # of a word, in the comparison of spellings
SMALL_TABLE = 256  # rows. In fewer, a word that only two share is rarer than the table can show.
LEAST_BITS = 0.3  # so that even a word that every cell holds can be told from none

# The kinds of word. A quantity has a decimal point, so a near miss is another value, not a slip.
LETTERS, DIGITS, CODE, QUANTITY, CHARACTER, NUMERAL = range(6)
NUMERALS = "一二三四五六七八九十零〇"


class Vocabulary(NamedTuple):
    """The distinct words. Word `w` is `letters[starts[w]:starts[w + 1]]`."""

    letters: NDArray[np.uint32]
    starts: NDArray[np.int64]
    kinds: NDArray[np.uint8]
    sounds: Ints  # equal for Chinese characters that sound alike; otherwise -1


class Records(NamedTuple):
    """The words of cell (row, column) lie from `starts[row * width + column]` to the next start."""

    starts: NDArray[np.int64]
    words: Ints  # positions in the vocabulary
    bits: Floats  # of each word
    cell_bits: Floats  # (rows, width): how rare the cell is as a whole
    vocabulary: Vocabulary

    @property
    def height(self) -> int:
        return len(self.cell_bits)

    @property
    def width(self) -> int:
        return int(self.cell_bits.shape[1])


def tokenize(folded: pl.DataFrame, codes: pl.Series | None = None) -> Records:
    """Split the cells of a table of folded text, in which a blank is null.

    Any `codes` are a last column, in which each is one word.
    """
    columns = [_Column.of(cells) for cells in folded]
    if codes is not None:
        columns.append(_Column.of(codes, r"\S+"))
    height, width = folded.height, len(columns)
    spellings = pl.concat([column.spellings for column in columns]).unique(maintain_order=True)
    positions = pl.int_range(len(spellings), dtype=pl.Int32, eager=True)

    starts = np.zeros(height * width + 1, np.int64)
    np.cumsum(
        np.column_stack([column.lengths[column.values] for column in columns]), out=starts[1:]
    )
    words, bits = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for place, column in enumerate(columns):
        lengths = column.lengths[column.values]
        source = _runs((np.cumsum(column.lengths) - column.lengths)[column.values], lengths)
        target = _runs(starts[place:-1:width], lengths)
        known = column.spellings.replace_strict(spellings, positions, return_dtype=pl.Int32)
        words[target] = known.to_numpy()[source]
        bits[target] = column.word_bits[source]
    cell_bits = np.column_stack([column.value_bits[column.values] for column in columns])
    return Records(starts, words, bits, cell_bits, _vocabulary(spellings))


class _Column(NamedTuple):
    """A column by its distinct values, whose words are listed end to end."""

    values: NDArray[np.uint32]  # of each row
    lengths: NDArray[np.int64]  # of each value, in words
    value_bits: Floats
    spellings: pl.Series
    word_bits: Floats

    @classmethod
    def of(cls, cells: pl.Series, word: str = "") -> "_Column":
        cells = cells.fill_null("").alias("cell")
        distinct = cells.unique(maintain_order=True)
        values = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32).to_numpy()
        rows = np.bincount(values, minlength=len(distinct))
        is_names = distinct.str.contains(r"\d").sum() < FEW_WITH_DIGITS * len(distinct)
        word = word or (WORD_OF_NAME if is_names else WORD)
        lists = distinct.str.extract_all(word).list.head(MOST_WORDS)
        lengths = lists.list.len().cast(pl.Int64).to_numpy()
        filled = max(1, rows[lengths > 0].sum())

        words = pl.DataFrame({"word": lists, "rows": rows}).with_row_index("value")
        words = words.filter(lengths > 0).explode("word")
        words = words.with_columns(pl.col("word").str.replace(r"^0+(\d)", "${1}"))
        is_first = pl.struct("value", "word").is_first_distinct()
        words = words.with_columns(pl.col("rows") * is_first)
        is_repeat = (words["rows"] == 0).to_numpy()
        holders = words.select(pl.col("rows").sum().over("word")).to_series().to_numpy()
        word_bits = np.where(is_repeat, np.float32(LEAST_BITS), _bits(holders, filled))
        return cls(values, lengths, _bits(rows, filled) * (lengths > 0), words["word"], word_bits)


def _bits(count: NDArray[np.int64], total: int) -> Floats:
    count = np.maximum(count, 1)
    unseen = SMALL_TABLE * 0.5 ** np.clip(count - 2, 0, 30)
    bits: Floats = np.maximum(np.log2((total + unseen) / count), LEAST_BITS).astype(np.float32)
    return bits


def _runs(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ranges from each start, of each length, end to end."""
    offsets = starts - (np.cumsum(lengths) - lengths)
    runs: NDArray[np.int64] = np.repeat(offsets, lengths) + np.arange(lengths.sum())
    return runs


def _vocabulary(spellings: pl.Series) -> Vocabulary:
    clipped = spellings.str.head(MOST_LETTERS)
    starts = np.zeros(len(clipped) + 1, np.int64)
    np.cumsum(clipped.str.len_chars().to_numpy(), out=starts[1:])
    letters = np.frombuffer(clipped.str.join("").item().encode("utf-32-le"), np.uint32)

    kinds = np.full(len(spellings), LETTERS, np.uint8)
    patterns = {
        DIGITS: r"^\d+$",
        CODE: "[A-Z]",
        QUANTITY: r"\.",
        CHARACTER: IDEOGRAPH,
        NUMERAL: f"[{NUMERALS}]",
    }
    for kind, pattern in patterns.items():
        kinds[spellings.str.contains(pattern).to_numpy()] = kind
    sounds = np.full(len(spellings), -1, np.int32)
    characters = np.flatnonzero(kinds == CHARACTER)
    sounds[characters] = pinyin(spellings.gather(characters)).rank("dense").to_numpy()
    return Vocabulary(letters, starts, kinds, sounds)
