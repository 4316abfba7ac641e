"""Permutation importance: how much worse the blend does with one of the user's columns shuffled.

The rise in loss is the one that the model itself expects, with its predictions in place of the
labels. For a calibrated model that has the same mean as the rise against the labels, whose noise
would take tens of thousands of rows to average out.
"""

import time
from collections.abc import Sequence

import numpy as np

from burnish.features.matrix import Features
from burnish.folds import Floats, Rows
from burnish.model.ensemble import Blend, FoldModel, safe_log
from burnish.search.data.preparation import Prepared
from burnish.search.data.views import rank_features

MOST_COLUMNS = 40  # that are shuffled; a quick model picks them
PREDICTED_ROWS = 12_000  # in all, counting each once for every column
BATCH_ROWS = 1500  # between looks at the clock
BATCH_CELLS = 2_000_000
LEAST_BATCHES = 3  # however late it is, since the report and the test for drift rest on them


def column_importance(
    prepared: Prepared, fold_models: Sequence[FoldModel], blend: Blend, deadline: float
) -> dict[str, float]:
    """Each column's share of the total rise in loss, on rows that a fold's model has not seen."""
    problem, extraction = prepared.problem, prepared.extraction
    column_owners = [prepared.owners[name] for name in extraction.columns]
    owners = np.array(column_owners, object)[extraction.sources]  # of each feature
    names = list(dict.fromkeys(column_owners))
    if len(names) > MOST_COLUMNS:
        gains = rank_features(problem)
        names = sorted(names, key=lambda name: -gains[owners == name].sum())[:MOST_COLUMNS]
    rng, n_copies = np.random.default_rng(0), len(names) + 1

    def shuffled_copies(rows: Rows) -> Features:
        """The rows as they are, and then once for each column with its cells from other rows."""
        features, donors = problem.features, rng.integers(len(problem.y), size=len(rows))
        matrix = features.matrix[np.tile(rows, n_copies)]
        for copy, name in zip(np.split(matrix, n_copies)[1:], names, strict=True):
            copy[:, owners == name] = features.matrix[np.ix_(donors, owners == name)]
        words = []
        for block, column in zip(features.words, extraction.worded, strict=True):
            taken = [donors if name == prepared.owners[column] else rows for name in names]
            words.append(block[np.concatenate([rows, *taken])])
        return Features(matrix, tuple(words))

    size = max(8, min(BATCH_ROWS, BATCH_CELLS // len(owners)) // n_copies)
    tests = [rng.permutation(fold.test) for fold in problem.folds[: len(fold_models)]]
    batches = [
        (fold_model, test[at : at + size])
        for at in range(0, PREDICTED_ROWS, size)
        for fold_model, test in zip(fold_models, tests, strict=True)
        if at < len(test)
    ]
    rises = np.zeros(len(names))
    for count, (fold_model, rows) in enumerate(batches[: PREDICTED_ROWS // BATCH_ROWS], 1):
        predictions = blend(fold_model(shuffled_copies(rows))).reshape(n_copies, len(rows), -1)
        rises += _expected_rises(predictions[0], predictions[1:])
        if count >= LEAST_BATCHES and time.monotonic() > deadline:
            break
    shares = rises.clip(0) / (rises.clip(0).sum() or 1)
    return {names[k]: float(shares[k]) for k in np.argsort(-shares, kind="stable")}


def _expected_rises(intact: Floats, shuffled: Floats) -> Floats:
    """For each shuffled copy, its total squared or Kullback-Leibler distance from the intact."""
    if intact.shape[-1] == 1:
        terms = (shuffled - intact) ** 2
    else:
        terms = intact * (safe_log(intact) - safe_log(shuffled))
    rises: Floats = terms.sum(axis=(1, 2))
    return rises
