"""What a user can say about a search."""

import math
from collections.abc import Callable, Collection, Sequence
from numbers import Integral, Real
from typing import Any, TypedDict

from burnish.errors import BurnishError, require_known

DEFAULT_TIME = 60.0
MODELS = ("linear", "lda", "adaboost", "bagging", "forest", "lightgbm", "kernel", "network")
COMBINATIONS = ("greedy", "stack", "best")
TASKS = ("binary", "multiclass", "classification", "regression")


class SearchOptions(TypedDict, total=False):
    """Every option may be left out, or be None, for its default."""

    metric: str | None
    time: float | None  # seconds for the whole job
    trials: int | None  # a count of candidates, in place of the clock
    seed: int | None
    task: str | None
    positive: object
    models: Sequence[str] | None
    combine: str | None
    group: str | None
    order_by: str | None
    drop: Sequence[str] | None
    keep: Sequence[str] | None
    cluster: object  # a Dask client, or a scheduler's address
    progress: Callable[[str], None] | None


def checked(options: SearchOptions, metrics: Collection[str]) -> SearchOptions:
    """Refuse what is wrong whatever the table holds. A lone name stands for a list of one."""
    options = options.copy()
    for key in ("models", "drop", "keep"):
        given: Any = options.get(key)
        options[key] = [given] if isinstance(given, str) else list(given or ())
    for model in options["models"] or ():
        require_known(model, MODELS, "model")
    choices = {"metric": metrics, "task": TASKS, "combine": COMBINATIONS}
    for kind, known in choices.items():
        if (choice := options.get(kind)) is not None:
            require_known(str(choice), known, kind)
    time, trials, seed = options.get("time"), options.get("trials"), options.get("seed")
    if time is not None and not (isinstance(time, Real) and 0 < float(time) < math.inf):
        raise BurnishError(f"The time must be a number of seconds above 0, not {time!r}.")
    if trials is not None and not (isinstance(trials, Integral) and int(trials) > 0):
        raise BurnishError(f"The count of trials must be a whole number above 0, not {trials!r}.")
    if seed is not None and not (isinstance(seed, Integral) and 0 <= int(seed) < 2**32):
        raise BurnishError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    return options


def check_columns(
    options: SearchOptions, target: str, columns: Collection[str], source: str
) -> None:
    """Refuse a name that the table lacks, or that is given two roles which clash."""
    require_known(target, columns, "column", source)
    drop, keep = options.get("drop") or (), options.get("keep") or ()
    for name in filter(None, (options.get("group"), options.get("order_by"), *drop, *keep)):
        require_known(name, columns, "column", source)
        if name == target:
            raise BurnishError(
                f'"{name}" is the target, so it cannot be in --group, --order-by, --drop or --keep.'
            )
        if name in drop and name in keep:
            raise BurnishError(f'"{name}" is in both --drop and --keep. Take it out of one.')
