"""Free text and lists as TF-IDF weights, and as a few dense columns that trees can split."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from burnish.features.matrix import Matrix, Sparse, as_float32
from burnish.folds import Floats, Rows

Hashes = NDArray[np.int64]

MOST_GRAMS = 20_000
LEAST_TEXTS = 2  # that have a gram: a hash can be guessed, and a lone word may be someone's name
N_TOPICS = 6
POWER_ITERATIONS = 4  # topics are features, and need not be exact
NEGLIGIBLE = 1e-14  # of the largest eigenvalue; a smaller one is rounding, and may be negative
MOST_COMMON_WORDS = 10  # as columns of their own, which is how a list's items reach a tree
COMMON_SHARE = 0.03  # of texts that must have such a word, and that must lack it


@dataclass(frozen=True)
class Tfidf:
    """TF-IDF with binary term frequencies over hashed grams, and a dense projection of it.

    `topics` has shape (grams, dense columns). Its columns are those of latent semantic analysis,
    and then one for each common word.
    """

    hashes: Hashes  # sorted
    idf: Matrix
    topics: Matrix

    def __post_init__(self) -> None:
        if not self.hashes.shape == self.idf.shape == self.topics.shape[:1]:
            raise ValueError("the grams and their weights differ in number")

    def weigh(self, texts: pl.Series) -> Sparse:
        """A sparse row of unit length for each text, shape (texts, grams)."""
        return _weighted(_occurrences(*_grams(texts), self.hashes), self.idf)


def learn_tfidf(texts: pl.Series) -> Tfidf | None:
    """Learn from a column's distinct texts. None if they share hardly anything."""
    hashes, occurrences, shares = _vocabulary(texts)
    if len(hashes) <= N_TOPICS:
        return None
    idf = as_float32(1 - np.log(shares))
    common = np.arange(len(hashes))[:, None] == _common_words(hashes, shares)
    topics = _singular_vectors(_weighted(occurrences, idf))
    return Tfidf(hashes, idf, np.hstack([topics, common], dtype=np.float32))


def learn_common_words(texts: pl.Series) -> Tfidf | None:
    """A vocabulary of the common words alone, each with its own column. None if there are none."""
    grams, starts = _grams(texts)
    is_word = grams % 2 == 0
    words, owners = grams[is_word], np.repeat(np.arange(len(texts)), np.diff(starts))[is_word]
    hashes, places = np.unique(words, return_inverse=True)
    pairs = np.sort(owners * len(hashes) + places)
    once_a_text = pairs[np.diff(pairs, prepend=-1) > 0]
    n_texts = np.bincount(once_a_text % max(len(hashes), 1), minlength=len(hashes))
    hashes, shares = hashes[n_texts >= LEAST_TEXTS], n_texts[n_texts >= LEAST_TEXTS] / len(texts)
    common = np.sort(_common_words(hashes, shares))
    if not len(common):
        return None
    idf = as_float32(1 - np.log(shares[common]))
    return Tfidf(hashes[common], idf, np.eye(len(common), dtype=np.float32))


def _vocabulary(texts: pl.Series) -> tuple[Hashes, Sparse, Floats]:
    """The grams worth keeping, which texts have them, and the share of texts that have each."""
    grams, starts = _grams(texts)
    hashes = pl.Series(grams).unique().sort().to_numpy()
    occurrences = _occurrences(grams, starts, hashes)
    n_texts = np.bincount(occurrences.indices, minlength=len(hashes))
    n_kept = min(MOST_GRAMS, np.count_nonzero(n_texts >= LEAST_TEXTS))
    kept = np.sort(np.argsort(-n_texts, kind="stable")[:n_kept])
    return hashes[kept], occurrences[:, kept], n_texts[kept] / len(texts)


def _common_words(hashes: Hashes, shares: Floats) -> Rows:
    """The places of the whole words that split the texts most evenly."""
    is_word = hashes % 2 == 0
    evenness = np.minimum(shares, 1 - shares) * is_word
    count = min(MOST_COMMON_WORDS, np.count_nonzero(evenness > COMMON_SHARE))
    return np.argsort(-evenness, kind="stable")[:count]


def _grams(texts: pl.Series) -> tuple[Hashes, NDArray[np.int64]]:
    from burnish.features.grams import hash_grams

    return hash_grams(texts)


def _occurrences(grams: Hashes, starts: NDArray[np.int64], known: Hashes) -> Sparse:
    """A one for each known gram that each text has, shape (texts, known)."""
    from scipy.sparse import csr_array

    places = np.searchsorted(known, grams).clip(max=len(known) - 1)
    is_known = known[places] == grams
    row_starts = np.concatenate([[0], np.cumsum(is_known)])[starts].astype(np.int32)
    ones = np.ones(row_starts[-1], np.float32)
    columns = places[is_known].astype(np.int32)
    occurrences = csr_array((ones, columns, row_starts), shape=(len(starts) - 1, len(known)))
    occurrences.sum_duplicates()
    occurrences.data[:] = 1
    return occurrences


def _weighted(occurrences: Sparse, idf: Matrix) -> Sparse:
    """Weigh the occurrences in place by `idf`, and scale each row to unit length."""
    weights = idf[occurrences.indices]
    rows = np.repeat(np.arange(occurrences.shape[0]), np.diff(occurrences.indptr))
    lengths = np.sqrt(np.bincount(rows, weights * weights))
    occurrences.data[:] = weights / lengths[rows]
    return occurrences


def _singular_vectors(weights: Sparse) -> Matrix:
    """The leading right singular vectors, by randomised subspace iteration (Halko, 2011)."""
    basis = np.random.default_rng(0).standard_normal((weights.shape[1], 2 * N_TOPICS), np.float32)
    for _ in range(POWER_ITERATIONS):
        # The SVD of so tall a matrix is far quicker by way of its small Gram matrix.
        tall = (weights.T @ (weights @ basis)).astype(float)
        squares, axes = np.linalg.eigh(tall.T @ tall)
        lengths = np.sqrt(np.maximum(squares, NEGLIGIBLE * squares[-1]))
        basis = as_float32(tall @ (axes / lengths)[:, ::-1])
    return basis[:, :N_TOPICS]
