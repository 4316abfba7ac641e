"""The whole search as scikit-learn estimators."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import validate_data

from burnish.errors import BurnishError, require_known
from burnish.estimators.cleaner import from_array
from burnish.estimators.inputs import (
    keep_parameters,
    read_classes,
    read_numbers,
    require_fitted,
    seed_of,
    user_errors,
)
from burnish.files.formats.frame import as_polars
from burnish.files.names import unused_name
from burnish.frames import is_pandas
from burnish.jobs.fit import fit
from burnish.messages import Message
from burnish.model.model import Model
from burnish.search.options import SearchOptions


class _Auto(BaseEstimator):
    """What the classifier and the regressor share: from `X` to a table, and the search."""

    _fitted: Model

    @property
    def model_(self) -> Model:
        return self._fitted

    def _search(self, table: pl.DataFrame, labels: NDArray[Any], **options: Any) -> None:
        target = unused_name("target", table.columns)
        given = self.get_params() | options
        seed = seed_of(given.pop("random_state"))
        self._fitted = fit(
            table.with_columns(pl.Series(target, labels)), target, seed=seed, **given
        )

    def _table(self, X: Any, fitting: bool) -> pl.DataFrame:
        if not fitting:
            require_fitted(self)
        framed = isinstance(X, pl.DataFrame) or is_pandas(X)
        if framed and not fitting and hasattr(self, "feature_names_in_"):
            return as_polars(X)  # the model finds its columns by name, in any order
        with user_errors():
            X = validate_data(
                self, X, reset=fitting, skip_check_array=framed, dtype=None, ensure_all_finite=False
            )
        table = as_polars(X) if framed else from_array(X).cells
        if fitting:
            self._columns = table.columns
        return table.rename(dict(zip(table.columns, self._columns, strict=True)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.non_deterministic = self.trials is None
        return tags


class AutoClassifier(ClassifierMixin, _Auto):
    """`burnish.fit` as a scikit-learn classifier. Frames may be raw and dirty.

    Parameters
    ----------
    time : float, default 60
        The seconds that `fit` may take.
    metric, trials, models, combine, positive, group, order_by, keep
        The options of `burnish.fit`.
    day_first, decimal, types
        The options of `burnish.read`, for a frame whose text can be read two ways.
    random_state : int, default 0
        Seeds the folds and the models.

    Attributes
    ----------
    model_ : Model
        The fitted model, with its score and its report.

    Examples
    --------
    >>> import burnish
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> burnish.AutoClassifier(trials=1).fit(X, y).score(X, y) > 0.9
    True
    """

    def __init__(
        self,
        time: float = SearchOptions.time,
        *,
        metric: str | None = None,
        trials: int | None = None,
        models: Sequence[str] | None = None,
        combine: str | None = None,
        positive: object = None,
        group: str | None = None,
        order_by: str | None = None,
        keep: Sequence[str] | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        types: Mapping[str, str] | None = None,
        random_state: Any = 0,
    ) -> None:
        keep_parameters(locals())

    def fit(self, X: Any, y: Any) -> "AutoClassifier":
        table = self._table(X, fitting=True)
        self.classes_, codes = read_classes(y, table.height)
        names, positive = [str(label) for label in self.classes_], None
        if self.positive is not None:
            require_known(str(self.positive), names, Message("class"))
            positive = names.index(str(self.positive))
        if len(names) == 1:
            raise BurnishError(
                'y has only one class, "{label}", so there is nothing to predict.', label=names[0]
            )
        self._search(table, codes, task="classification", positive=positive)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        table = self._table(X, fitting=False)
        labels: NDArray[Any] = self.classes_[self.model_.predict(table)]
        return labels

    def predict_proba(self, X: Any) -> NDArray[Any]:
        table = self._table(X, fitting=False)
        return self.model_.predict_proba(table)


class AutoRegressor(RegressorMixin, _Auto):
    """`burnish.fit` as a scikit-learn regressor. Frames may be raw and dirty.

    Parameters
    ----------
    time : float, default 60
        The seconds that `fit` may take.
    metric, trials, models, combine, group, order_by, keep
        The options of `burnish.fit`.
    day_first, decimal, types
        The options of `burnish.read`, for a frame whose text can be read two ways.
    random_state : int, default 0
        Seeds the folds and the models.

    Attributes
    ----------
    model_ : Model
        The fitted model, with its score and its report.

    Examples
    --------
    >>> import burnish
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> burnish.AutoRegressor(trials=1).fit(X, y).score(X, y) > 0.4
    True
    """

    def __init__(
        self,
        time: float = SearchOptions.time,
        *,
        metric: str | None = None,
        trials: int | None = None,
        models: Sequence[str] | None = None,
        combine: str | None = None,
        group: str | None = None,
        order_by: str | None = None,
        keep: Sequence[str] | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        types: Mapping[str, str] | None = None,
        random_state: Any = 0,
    ) -> None:
        keep_parameters(locals())

    def fit(self, X: Any, y: Any) -> "AutoRegressor":
        table = self._table(X, fitting=True)
        self._search(table, read_numbers(y, table.height), task="regression")
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        table = self._table(X, fitting=False)
        return self.model_.predict(table)

    def predict_interval(self, X: Any, coverage: float = 0.9) -> tuple[NDArray[Any], NDArray[Any]]:
        """The low and high ends between which that share of true values will fall."""
        table = self._table(X, fitting=False)
        return self.model_.predict_interval(table, coverage)
