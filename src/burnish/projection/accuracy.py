"""How well linear discriminants tell the classes apart on rows that they were not fitted to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from burnish.folds import Fold, out_of_fold, shuffled_folds
from burnish.projection.lda import Discriminants, Shrinkage, fit_lda
from burnish.projection.moments import Floats

N_FOLDS = 5
# Up to these rows and columns, a fit for each row takes a fraction of a second in all.
LEAVE_ONE_OUT = (300, 30)


@dataclass(frozen=True)
class Accuracy:
    """The share of samples that the discriminants put in the right class."""

    classes: int
    held_out: float
    fitted: float
    baseline: float  # from always guessing the commonest class


@dataclass(frozen=True)
class Classification:
    """Each sample's class, and the one that it is given with and without its own help."""

    actual: NDArray[np.intp]
    fitted: NDArray[np.intp]
    held_out: NDArray[np.intp]  # -1 where the other samples were too few to fit
    leaves_one_out: bool

    @property
    def accuracy(self) -> Accuracy:
        """The shares that are right."""
        return Accuracy(
            classes=int(self.actual.max()) + 1,
            held_out=float((self.held_out == self.actual).mean()),
            fitted=float((self.fitted == self.actual).mean()),
            baseline=float(np.bincount(self.actual).max() / len(self.actual)),
        )

    def confusion(self, predicted: NDArray[np.intp]) -> NDArray[np.intp]:
        """Counts, with a row for each actual class and a column for each predicted one."""
        size = int(self.actual.max()) + 1
        cells = (self.actual * size + predicted)[predicted >= 0]
        return np.bincount(cells, minlength=size * size).reshape(size, size)


def cross_validate(
    X: Floats, y: NDArray[np.intp], fitted: Discriminants, shrinkage: Shrinkage
) -> Classification:
    """Classify the rows by `fitted`, and out of fold: enough features pull any classes apart."""

    def predict_fold(fold: Fold) -> Floats:
        if len(fold.train) <= len(np.unique(y[fold.train])):
            return np.full(len(fold.test), -1.0)
        model = fit_lda(X[fold.train], y[fold.train], shrinkage=shrinkage)
        return _predict(model, X[fold.test])

    # Rows that are alike in everything stay in one fold, or each would give the other away.
    hashes = np.einsum("ij,j->i", X, np.random.default_rng(0).standard_normal(X.shape[1])) + y
    groups = np.unique(hashes, return_inverse=True)[1]
    is_small = bool(np.less_equal(X.shape, LEAVE_ONE_OUT).all())
    folds = shuffled_folds(groups, len(y) if is_small else N_FOLDS, 0, y)
    held_out = out_of_fold(predict_fold, folds, len(y)).astype(np.intp)
    return Classification(y, _predict(fitted, X).astype(np.intp), held_out, is_small)


def _predict(model: Discriminants, X: Floats) -> Floats:
    weights, offsets = model.linear()
    logits = X @ weights.T + (offsets - weights @ model.centre)
    return np.asarray(logits.argmax(axis=1), np.float64)
