"""Load the kernels before the race, or compile them, which happens once an install.

Numba compiles one function at a time in a process. The kernels that grow trees take as long as all
the others twice over, so a second process compiles them meanwhile, into the cache on disk.
"""

import subprocess
import sys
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
from burnish.parallel.kernels import awaits_caching
from burnish.parallel.threads import cores
from burnish.trees.grower import grow

# Collecting garbage takes an eighth of the time, and tearing the interpreter down half a second.
GROWING = (
    "import gc, os; gc.disable(); import numpy as np; from burnish.trees import bagging; "
    "bagging.fit_bagging(np.eye(4, dtype='f'), np.arange(4.0), classes=0, trees=1); os._exit(0)"
)


@cache
def load_kernels() -> None:
    """Use each kernel once. If the second process fails, this one compiles its share too."""
    is_python = sys.executable and not getattr(sys, "frozen", False)
    if is_python and cores() > 1 and awaits_caching(grow):
        command = [sys.executable, "-P", "-c", GROWING]  # -P: import nothing from the user's folder
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet):
            _use_all_but_trees()
    else:
        _use_all_but_trees()
    for n_classes in (0, 2):
        fit_forest(_tiny(n_classes), trees=1)
        fit_adaboost(_tiny(n_classes), trees=2)


def _use_all_but_trees() -> None:
    fit_data = _tiny(2)
    if not boosting.unavailable():
        run_steps(boosting.fit_boosting(fit_data).chain(0), fit_data.test)
    fit_network(fit_data)
    fit_kernel(fit_data, steps=1)
    Crosses(np.zeros((1, 3), np.int32), ())(fit_data.test)
    hash_grams(pl.Series(["warm"]))


def _tiny(n_classes: int) -> FitData:
    rows, y = np.eye(4, dtype=np.float32), np.arange(4) // 2
    return FitData(rows, y, rows, y, np.zeros(4, np.int32), n_classes, last_stage=0)
