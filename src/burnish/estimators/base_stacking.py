"""What both stacks share: fitting the members by folds, and joining their predictions."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from itertools import product
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import (
    BaseEstimator,
    TransformerMixin,
    clone,
    is_classifier,
)
from sklearn.model_selection import check_cv
from sklearn.utils import Bunch, _safe_indexing, get_tags

from burnish.errors import BurnishError
from burnish.estimators.inputs import (
    check_choice,
    check_sample_weight,
    require_fitted,
    user_errors,
)
from burnish.folds import Floats, Fold, gather
from burnish.parallel.blas import NARROW, single_threaded
from burnish.parallel.threads import cores, share_of_cores, thread_map

METHODS = ("predict_proba", "decision_function", "predict")  # "auto" takes the first there is
THREADED_CELLS = 20_000  # fits to fewer are mostly Python, and threads only queue for the GIL


class BaseStacking(TransformerMixin, BaseEstimator):
    """The members and the final estimator. `_fitted` has each member's count of outputs."""

    estimators: Any

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, and with `deep` each member's too, under its name."""
        found: dict[str, Any] = super().get_params(deep)
        for name, member in self._named().items() if deep else ():
            found[name] = member
            if hasattr(member, "get_params"):
                found |= {f"{name}__{key}": value for key, value in member.get_params().items()}
        return found

    def set_params(self, **given: Any) -> Self:
        """Set parameters. A member's name replaces that member."""
        self.estimators = given.pop("estimators", self.estimators)
        if given.keys() & self._named().keys():
            self.estimators = [(name, given.pop(name, old)) for name, old in self.estimators]
        super().set_params(**given)
        return self

    def transform(self, X: Any) -> Any:
        """The members' predictions side by side, which is what the final estimator is given."""
        require_fitted(self)
        members = zip(self.estimators_, self.stack_method_, strict=True)
        return self._joined(X, [self._predictions(member, method, X) for member, method in members])

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the columns of `transform`."""
        require_fitted(self)
        names = [
            f"{type(self).__name__.lower()}_{name}{index if width > 1 else ''}"
            for name, width in self._fitted.items()
            for index in range(width)
        ]
        if self.passthrough:
            numbered = [f"x{index}" for index in range(self.n_features_in_)]
            known = getattr(self, "feature_names_in_", numbered)
            names.extend(known if input_features is None else input_features)
        return np.array(names, object)

    @property
    def n_features_in_(self) -> Any:
        """The number of columns that the members were fitted on."""
        return self.estimators_[0].n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        """The names of those columns."""
        return self.estimators_[0].feature_names_in_

    def _stack(self, X: Any, y: Any, sample_weight: Any, final: Any) -> None:
        members, settings = self._members(), get_config()
        weights = None if sample_weight is None else check_sample_weight(sample_weight, len(y))

        def fit_clone(model: Any, table: Any, rows: Any = None) -> Any:
            options = {} if weights is None else {"sample_weight": _take(weights, rows)}
            with config_context(**settings):  # the settings are each thread's own
                return clone(model).fit(_take(table, rows), _take(y, rows), **options)

        def fit_member(task: tuple[str, Fold | None]) -> Any:
            """The member fitted to every row, or else its predictions for a fold's test rows."""
            name, fold = task
            if fold is None:
                return fit_clone(members[name], X)
            model = fit_clone(members[name], X, fold.train)
            return self._predictions(model, self._method(name, model), _take(X, fold.test))

        prefit = isinstance(self.cv, str) and check_choice("cv", self.cv, ["prefit"])
        if prefit:
            refitted = list(members.values())
        else:
            with user_errors():
                splitter = check_cv(self.cv, y, classifier=is_classifier(self))
                folds = [Fold(*rows) for rows in splitter.split(X, y)]
            tasks = list(product(members, [None, *folds]))
            n_cells = math.prod(getattr(X, "shape", [len(y)]))
            results = _map_fits(fit_member, tasks, self.n_jobs, n_cells)
            n_fits = 1 + len(folds)
            refitted = results[::n_fits]
            firsts = range(0, len(results), n_fits)
            parts = [gather(folds, results[at + 1 : at + n_fits], len(y)) for at in firsts]
        methods = [self._method(name, model) for name, model in zip(members, refitted, strict=True)]
        if prefit:
            parts = [self._predictions(*pair, X) for pair in zip(refitted, methods, strict=True)]
        oof_rows = None if prefit else np.unique(np.concatenate([fold.test for fold in folds]))
        joined = self._joined(X, parts)
        with single_threaded() if joined.shape[1] < NARROW else nullcontext():
            self.final_estimator_ = fit_clone(final, joined, oof_rows)
        self.estimators_, self.stack_method_ = refitted, methods
        self.named_estimators_ = Bunch(**self._named() | dict(zip(members, refitted, strict=True)))
        self._fitted = {name: part.shape[1] for name, part in zip(members, parts, strict=True)}

    def _named(self) -> dict[str, Any]:
        try:
            return dict(self.estimators)
        except (TypeError, ValueError):  # `fit` says what is wrong; `get_params` must not raise
            return {}

    def _members(self) -> dict[str, Any]:
        named = self._named()
        members = {name: member for name, member in named.items() if member != "drop"}
        if not members or len(named) != len(self.estimators):
            raise BurnishError("estimators must be (name, estimator) pairs, with distinct names.")
        for name, member in members.items():
            if not isinstance(name, str) or "__" in name or name in self.get_params(deep=False):
                raise BurnishError(
                    "{name!r} cannot name a member, as it reads as a parameter.", name=name
                )
            if not hasattr(member, "fit"):
                raise BurnishError(
                    'The member "{name}" is {member!r}, which is no estimator.',
                    name=name,
                    member=member,
                )
        return members

    def _method(self, name: str, member: Any) -> str:
        requested = check_choice(
            "stack_method", getattr(self, "stack_method", "predict"), ("auto", *METHODS)
        )
        for method in METHODS if requested == "auto" else [requested]:
            if hasattr(member, method):
                return method
        raise BurnishError(
            'The member "{name}" has no {method} method. Change stack_method.',
            name=name,
            method=requested,
        )

    def _predictions(self, member: Any, method: str, X: Any) -> Floats:
        predictions = np.asarray(getattr(member, method)(X), np.float64)
        return predictions.reshape(len(predictions), -1)

    def _joined(self, X: Any, parts: list[Floats]) -> Any:
        if self.passthrough and sparse.issparse(X):
            return sparse.hstack([*parts, X], format="csr")
        return np.hstack([*parts, X] if self.passthrough else parts)

    def _final(self, method: str, X: Any) -> Any:
        predictions = self.transform(X)
        return getattr(self.final_estimator_, method)(
            predictions if sparse.issparse(predictions) else np.asarray(predictions)
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = [get_tags(m).input_tags for m in self._named().values() if hasattr(m, "fit")]
        tags.input_tags.sparse = all(member.sparse for member in inputs)
        tags.input_tags.allow_nan = all(member.allow_nan for member in inputs)
        tags.transformer_tags.preserves_dtype = []
        return tags


def _take(table: Any, rows: Any) -> Any:
    """Some rows of any kind of table, or with None all of them."""
    if rows is None:
        return table
    return table.take(rows, axis=0) if type(table) is np.ndarray else _safe_indexing(table, rows)


def _map_fits(
    fit: Callable[[Any], Any], tasks: list[Any], n_jobs: int | None, n_cells: int
) -> list[Any]:
    """Take all fits from one queue, each with its share of the cores, so that none fight."""
    is_small = n_cells < THREADED_CELLS
    threads = min(cores(n_jobs or (1 if is_small else None)), len(tasks))
    share = 1 if is_small else max(1, cores() // threads)
    with share_of_cores(share), single_threaded() if share == 1 else nullcontext():
        return thread_map(fit, tasks, threads)
