"""One-hot encoding with scikit-learn's interface."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from burnish.errors import BurnishError
from burnish.estimators.categories import CategoryColumn, column_of, columns_of
from burnish.estimators.inputs import (
    check_choice,
    check_count_or_share,
    check_integer,
    keep_parameters,
    require_fitted,
    user_errors,
)
from burnish.features.onehot import Codes, Levels, one_hot
from burnish.messages import Message, Names
from burnish.parallel.threads import thread_map

Result = TypeVar("Result")
INFREQUENT = "infrequent_sklearn"  # scikit-learn's name, which callers' code may look for
UNKNOWN = ("error", "ignore", "infrequent_if_exist", "warn")
ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True)
class _ColumnEncoding:
    """The output columns of one input column."""

    levels: Levels
    categories: NDArray[Any]
    infrequent: NDArray[np.bool_]
    indices: Codes  # by code, the last being for unseen levels; `len(labels)` sets no column
    labels: list[Any]
    dropped: int | None  # an index into `categories`

    def placed(self, codes: Codes) -> Codes:
        """The output column of each code."""
        is_one_to_one = self.dropped is None and not self.infrequent.any()
        return codes if is_one_to_one else self.indices.take(codes)


class OneHotEncoder(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A column of zeros and ones for each category of each input column.

    Parameters
    ----------
    categories : "auto" or list of array-like
        Each column's categories. By default, those seen, in sorted order.
    drop : "first", "if_binary" or array-like, optional
        A category of each column that gets no output, so that the outputs are not collinear.
    sparse_output : bool, default True
        Give a CSR matrix.
    dtype : number type, default float64
        Of the output.
    handle_unknown : {"error", "ignore", "infrequent_if_exist", "warn"}
        What becomes of a category that `fit` did not see.
    min_frequency : int or float, optional
        Categories with fewer rows than this count or share have one output together.
    max_categories : int, optional
        The most outputs for one column.
    feature_name_combiner : "concat" or callable
        Makes an output's name from its column and its category.

    Examples
    --------
    >>> OneHotEncoder(sparse_output=False).fit_transform([["red"], ["blue"]])
    array([[0., 1.],
           [1., 0.]])
    """

    def __init__(
        self,
        *,
        categories: Any = "auto",
        drop: Any = None,
        sparse_output: bool = True,
        dtype: Any = np.float64,
        handle_unknown: str = "error",
        min_frequency: float | None = None,
        max_categories: int | None = None,
        feature_name_combiner: Any = "concat",
    ) -> None:
        keep_parameters(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the categories."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn the categories, and encode the same rows."""
        return self._matrix(self._fit(X))

    def transform(self, X: Any) -> Any:
        """The rows as zeros and ones."""
        require_fitted(self)
        columns = self._read(X, reset=False)

        def encode(index: int, column: CategoryColumn) -> Codes:
            block = self._fitted[index]
            return block.placed(self._codes(index, column, block.levels))

        return self._matrix(_each(encode, columns))

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """The categories that the rows stand for. An unknown one comes back as None."""
        require_fitted(self)
        with user_errors():
            table = sparse.csc_array(check_array(X, accept_sparse=True))
        ends = np.cumsum([len(block.labels) for block in self._fitted])
        if table.shape[1] != ends[-1]:
            raise BurnishError(
                "The encoding has {wanted:,} columns, not {given:,}.",
                wanted=ends[-1],
                given=table.shape[1],
            )
        rows = np.empty((table.shape[0], len(ends)), object)
        for index, (block, end) in enumerate(zip(self._fitted, ends, strict=True)):
            ones = table[:, end - len(block.labels) : end].tocoo()
            if block.dropped is not None:
                infrequent = block.infrequent[block.dropped]
                rows[:, index] = INFREQUENT if infrequent else block.categories[block.dropped]
            rows[ones.row, index] = np.array(block.labels, object)[ones.col]
        plain = not any(block.infrequent.any() for block in self._fitted) and None not in rows
        kinds = {categories.dtype.kind in "iufb" for categories in self.categories_}
        return rows.astype(np.result_type(*self.categories_)) if plain and all(kinds) else rows

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The name of each output column: its input column's name, and its category."""
        require_fitted(self)
        combine = self.feature_name_combiner
        if not callable(combine):
            check_choice("feature_name_combiner", combine, ["concat"])
            combine = "{}_{}".format
        names = zip(super().get_feature_names_out(input_features), self._fitted, strict=True)
        return np.array([combine(n, label) for n, block in names for label in block.labels], object)

    def _read(self, X: Any, reset: bool) -> list[CategoryColumn]:
        check_choice("handle_unknown", self.handle_unknown, UNKNOWN)
        columns = columns_of(X)
        with user_errors():
            validate_data(self, X, reset=reset, skip_check_array=True)
        return columns

    def _fit(self, X: Any) -> list[Codes]:
        columns = self._read(X, reset=True)
        words = {"categories": ["auto"], "drop": ["first", "if_binary"]}
        for name, known in words.items():
            if isinstance(given := getattr(self, name), str):
                check_choice(name, given, known)
            elif given is not None and len(given) != len(columns):
                raise BurnishError(
                    "{name} needs an item for each of the {count} columns.",
                    name=name,
                    count=len(columns),
                )
        blocks, codes = zip(*_each(self._learn, columns), strict=True)
        self._fitted: Sequence[_ColumnEncoding] = blocks
        self.categories_ = [block.categories for block in blocks]
        self.infrequent_categories_ = [
            b.categories[b.infrequent] if b.infrequent.any() else None for b in blocks
        ]
        dropped = np.array([block.dropped for block in blocks], object)
        self.drop_idx_ = None if self.drop is None else dropped
        return list(codes)

    def _learn(self, index: int, column: CategoryColumn) -> tuple[_ColumnEncoding, Codes]:
        if isinstance(self.categories, str):
            levels = column.learn_levels()
        else:
            given = column_of(np.array(self.categories[index], object)).cells.to_list()
            levels = Levels(tuple(given))
            if not given or len(set(given)) < len(given):
                raise BurnishError(
                    "categories[{index}] must list one or more distinct values.", index=index
                )
        codes, categories = self._codes(index, column, levels), column.categories(levels)
        infrequent = self._infrequent(codes, levels.other)
        labels = list(categories[~infrequent]) + [INFREQUENT] * bool(infrequent.any())
        pooled = self.handle_unknown in UNKNOWN[2:] and infrequent.any()
        indices = np.where(infrequent, len(labels) - 1, np.cumsum(~infrequent) - 1)
        indices = np.append(indices, len(labels) - pooled)
        dropped = self._dropped(index, levels, indices, len(labels))
        if dropped is not None:
            gone = indices[dropped]
            del labels[gone]
            indices = np.where(indices == gone, len(labels), indices - (indices > gone))
        block = _ColumnEncoding(
            levels, categories, infrequent, indices.astype(np.int32), labels, dropped
        )
        return block, block.placed(codes)

    def _codes(self, index: int, column: CategoryColumn, levels: Levels) -> Codes:
        codes = levels.codes(column.cells)
        if self.handle_unknown in ("error", "warn") and codes.max() == levels.other:
            unknown = column.cells.filter(codes == levels.other).unique(maintain_order=True)
            has_names = hasattr(self, "feature_names_in_")
            name = f'"{self.feature_names_in_[index]}"' if has_names else index
            message = Message(
                "Found unknown categories {values} in column {column}.",
                values=Names(unknown),
                column=name,
            )
            if self.handle_unknown == "error":
                raise BurnishError(
                    '{fault} Pass handle_unknown="ignore" to allow them.', fault=message
                )
            warnings.warn(str(message), stacklevel=2)
        return codes

    def _infrequent(self, codes: Codes, count: int) -> NDArray[np.bool_]:
        """The categories that share one column: the infrequent, and any beyond the most allowed."""
        if self.min_frequency is None and self.max_categories is None:
            return np.zeros(count, np.bool_)
        counts = np.bincount(codes, minlength=count)[:count]
        least, most = 0.0, math.inf
        if self.min_frequency is not None:
            least = check_count_or_share("min_frequency", self.min_frequency, len(codes))
        if self.max_categories is not None:
            most = check_integer("max_categories", self.max_categories)
        infrequent = counts < least
        if (~infrequent).sum() >= most:
            infrequent[np.argsort(counts, kind="stable")[: count - int(most) + 1]] = True
        return infrequent

    def _dropped(self, index: int, levels: Levels, indices: NDArray[Any], width: int) -> int | None:
        if self.drop is None or isinstance(self.drop, str):
            wanted = self.drop == "first" or (self.drop == "if_binary" and width == 2)
            return int(np.argmax(indices == 0)) if wanted else None
        code = int(levels.codes(column_of(np.array([self.drop[index]], object)).cells)[0])
        if code == levels.other:
            raise BurnishError(
                "Cannot drop {value!r}: column {index} never holds it.",
                value=self.drop[index],
                index=index,
            )
        return code

    def _matrix(self, codes: list[Codes]) -> Any:
        settings = get_config()
        container = getattr(self, "_sklearn_output_config", {}).get("transform")
        matrix = one_hot(codes, [len(block.labels) for block in self._fitted], self.dtype)
        if not self.sparse_output or (container or settings["transform_output"]) != "default":
            return matrix.toarray()  # a frame cannot hold a sparse matrix
        return sparse.csr_array(matrix) if settings["sparse_interface"] == "sparray" else matrix

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags


def _each(
    work: Callable[[int, CategoryColumn], Result], columns: list[CategoryColumn]
) -> list[Result]:
    threads = None if len(columns[0].cells) >= ROWS_FOR_THREADS else 1
    return thread_map(lambda pair: work(*pair), enumerate(columns), threads)
