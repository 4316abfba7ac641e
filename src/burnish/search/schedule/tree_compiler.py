"""Compile the kernels of trees in a second process, which happens once an install.

Numba compiles one function at a time in a process. These kernels are half of the work, so they go
into the cache on disk while the first process imports its libraries and compiles the rest.
"""

import subprocess
import sys
from functools import cache
from threading import Thread

import numpy as np

from burnish.parallel.kernels import awaits_caching
from burnish.parallel.threads import cores
from burnish.trees.grower import grow

# Collecting garbage takes a fifth of the time, and tearing the interpreter down half a second.
SCRIPT = f"import gc, os; gc.disable(); import {__name__} as job; job.use_trees(); os._exit(0)"


@cache
def compiling_trees() -> Thread:
    """Start the process if it is needed. The thread ends when it does, whether or not it fails."""
    thread = Thread(target=_run_process if _is_needed() else None, daemon=True)
    thread.start()
    return thread


def use_trees() -> None:
    """Grow and explain one tree."""
    from burnish.model.explain.tree_shap import Boxes
    from burnish.trees.bagging import fit_bagging

    rows = np.eye(4, dtype=np.float32)
    forest = fit_bagging(rows, np.arange(4.0), trees=1).forest
    boxes = Boxes.of(forest, np.arange(4, dtype=np.int32), 4, rows)
    boxes.shapley_values(rows, np.zeros(4, np.intp))


def _is_needed() -> bool:
    is_python = bool(sys.executable) and not getattr(sys, "frozen", False)
    return is_python and cores() > 1 and awaits_caching(grow)


def _run_process() -> None:
    command = [sys.executable, "-P", "-c", SCRIPT]  # -P: import nothing from the user's folder
    quiet = subprocess.DEVNULL
    subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, check=False)
