"""Load the kernels before the race, or compile them, which happens once an install."""

from functools import cache

import numpy as np
import polars as pl

from burnish.features.crosses import Crosses
from burnish.features.grams import hash_grams
from burnish.learners import boosting
from burnish.learners.ensembles import fit_adaboost, fit_forest
from burnish.learners.fit_data import FitData
from burnish.learners.kernel import fit_kernel
from burnish.learners.network import fit_network
from burnish.model.steps import run_steps
from burnish.search.schedule.tree_compiler import compiling_trees


@cache
def load_kernels() -> None:
    """Use each kernel once. If the second process fails, this one compiles its share too."""
    second_process = compiling_trees()
    fit_data = _tiny(2)
    if not boosting.unavailable():
        run_steps(boosting.fit_boosting(fit_data).chain(0), fit_data.test)
    fit_network(fit_data)
    fit_kernel(fit_data, steps=1)
    Crosses(np.zeros((1, 3), np.int32), ())(fit_data.test)
    hash_grams(pl.Series(["warm"]))
    second_process.join()
    for n_classes in (0, 2):
        fit_forest(_tiny(n_classes), trees=1)
        fit_adaboost(_tiny(n_classes), trees=2)


def _tiny(n_classes: int) -> FitData:
    rows, y = np.eye(4, dtype=np.float32), np.arange(4) // 2
    return FitData(rows, y, rows, y, np.zeros(4, np.int32), n_classes, last_stage=0)
