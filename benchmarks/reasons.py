"""Reasons, call lists and comparisons, on the synthetic churn example.

The peer samples Shapley values through `predict_proba`, with 100 pairs of opposite orders a row.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import Case, main

import burnish

EXAMPLES = Path(__file__).parents[1] / "examples"
PAIRS = 100
CALL_LIST = {"reasons": 3, "gain": 200, "cost": 30}


def fitted() -> burnish.Model:
    logging.disable(logging.WARNING)
    return burnish.fit(EXAMPLES / "churn.csv", "Churn", time=5)


def customers(n_rows: int, name: str = "customers.csv") -> pl.DataFrame:
    rows = pl.read_csv(EXAMPLES / name, infer_schema=False)
    return rows.sample(n_rows, with_replacement=True, seed=0)


def first_use(_: Path) -> Callable[[], object]:
    model, row = fitted(), customers(1)
    return lambda: replace(model).explain(row)


def explaining(n_rows: int, _: Path) -> Callable[[], object]:
    model, rows = fitted(), customers(n_rows)
    model.explain(rows[:1])
    return lambda: model.explain(rows)


def sampling(n_rows: int, _: Path) -> Callable[[], object]:
    model, rng = fitted(), np.random.default_rng(0)
    pool, width = customers(1000).select(model.columns), len(model.columns)

    def shapley_values(row: int) -> np.ndarray:
        orders = rng.random((PAIRS, width)).argsort(axis=1)
        turns = np.vstack([orders, width - 1 - orders])
        others = np.tile(rng.integers(len(pool), size=PAIRS), 2)
        has_joined = turns[:, None, :] < np.arange(width + 1)[:, None]
        picks = np.where(has_joined, row, others[:, None, None]).reshape(-1, width)
        mixed = pl.DataFrame([cells.gather(picks[:, at]) for at, cells in enumerate(pool)])
        steps = np.diff(model.predict_proba(mixed)[:, 1].reshape(2 * PAIRS, width + 1))
        return np.take_along_axis(steps, turns, axis=1).mean(axis=0)

    return lambda: [shapley_values(row) for row in range(n_rows)]


def call_list(n_rows: int, folder: Path) -> list[object]:
    fitted().save(model := folder / "model.burnish")
    customers(n_rows).write_csv(rows := folder / "rows.csv")
    flags = [part for name, value in CALL_LIST.items() for part in (f"--{name}", value)]
    return ["predict", model, rows, *flags, "--out", folder / "calls.csv"]


def comparing(n_rows: int, _: Path) -> Callable[[], object]:
    model, rows = fitted(), customers(n_rows, "churn_next_month.csv")
    return lambda: burnish.evaluate(model, rows, by=["Gender", "Age"], against=model)


def comparing_command(n_rows: int, folder: Path) -> list[object]:
    fitted().save(model := folder / "model.burnish")
    customers(n_rows, "churn_next_month.csv").write_csv(rows := folder / "rows.csv")
    flags = ["--by", "Gender", "--by", "Age", "--against", model]
    return ["evaluate", model, rows, *flags, "--out", folder / "evaluation.html"]


CASES = [
    Case("explain, first use", first_use),
    Case("explain 1 row", partial(explaining, 1)),
    Case("explain 200 rows", partial(explaining, 200), "Sampling", partial(sampling, 200)),
    Case("explain 200,000 rows", partial(explaining, 200_000)),
    Case("burnish predict --reasons 3, 1,000 rows", partial(call_list, 1000)),
    Case("burnish predict --reasons 3, 200,000 rows", partial(call_list, 200_000)),
    Case("evaluate by two columns and against, 800 rows", partial(comparing, 800)),
    Case("evaluate by two columns and against, 200,000 rows", partial(comparing, 200_000)),
    Case("burnish evaluate, the same, 800 rows", partial(comparing_command, 800)),
    Case("burnish evaluate, the same, 200,000 rows", partial(comparing_command, 200_000)),
]

if __name__ == "__main__":
    main(CASES)
