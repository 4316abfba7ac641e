"""Fitting, from Python and from the command line.

A fit's seconds show how well `time` holds. Its peer is AutoGluon, by error: see docs/benchmarks.md.
"""

import logging
import os
from functools import partial

import numpy as np
import polars as pl
from harness import Case, main

import burnish


def flats(rows):
    """Ten columns as they come: units, composite cells, dates, many levels."""
    rng = np.random.default_rng(0)
    area, rooms, street = (
        rng.uniform(30, 160, rows),
        rng.integers(1, 6, rows),
        rng.integers(0, 1 + rows // 20, rows),
    )
    table = pl.DataFrame(
        {
            "area": area.round(1),
            "rooms": rooms,
            "street": street,
            **{f"x{k}": rng.normal(size=rows) for k in range(5)},
        }
    )
    return table.with_columns(
        area=pl.format("{} m²", "area"),
        rooms=pl.format("{}室{}厅", "rooms", pl.col("rooms") // 2),
        street=pl.format("Street {}", "street"),
        day=np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
        y=area * (2 + np.sin(street)) + 9 * rooms + rng.normal(0, 9, rows),
    )


def numbers(rows, columns=50, classes=0):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(rows, columns)).round(4)
    y = matrix[:, 0] * matrix[:, 1] + np.sin(2 * matrix[:, 2]) + matrix[:, 3:12].sum(axis=1) / 2
    y += rng.normal(0, 0.5, rows)
    if classes:
        y = np.char.add(
            "class ", (matrix[:, :12] @ rng.normal(size=(12, classes))).argmax(axis=1).astype(str)
        )
    return pl.DataFrame(matrix).with_columns(y=y)


def reviews(rows):
    rng = np.random.default_rng(0)
    words = rng.zipf(1.3, (rows, 150)) % 20_000
    texts = [" ".join(f"w{word:x}" for word in row) for row in words]
    return pl.DataFrame(
        {"review": texts, "y": (words % 50 == 7).sum(axis=1) + rng.normal(size=rows)}
    )


def remarks(rows, columns):
    """A wide table of short texts, such as a survey's open questions."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(word) for word in rng.choice(list("abcdefghijklmnop"), (3000, 6))])
    texts = {
        f"q{k}": [" ".join(row) for row in words[rng.integers(0, len(words), (rows, 3))]]
        for k in range(columns)
    }
    return pl.DataFrame(texts).with_columns(y=rng.normal(size=rows))


def visits(rows):
    """Five rows for each patient, whom no column names."""
    table = numbers(rows // 5, 12)
    jitter = np.random.default_rng(0).normal(0, 0.01, (rows, table.width))
    return pl.concat([table] * 5) + pl.DataFrame(jitter)


def fitting(make, seconds):
    return lambda scratch: partial(burnish.fit, make(), "y", time=seconds)


def running(make, seconds):
    def prepare(scratch):
        make().write_csv(scratch / "table.csv")
        return ["run", scratch / "table.csv", "--target", "y", "--time", seconds, "--out", scratch]

    return prepare


def cold(scratch):
    """The first run after an install, which compiles the kernels."""
    os.environ["NUMBA_CACHE_DIR"] = str(scratch / "kernels")
    return running(partial(flats, 200), 5)(scratch)


SIZES = (200, 20_000, 200_000)
CASES = [
    Case("--help", lambda scratch: ["--help"]),
    Case("run --time 5, 200 rows, cold start", cold, is_repeated=False),
    Case("run --time 5, 200 rows, warm start", running(partial(flats, 200), 5)),
    *(Case(f"fit, time=10, {rows:,} rows", fitting(partial(flats, rows), 10)) for rows in SIZES),
    *(Case(f"run --time 15, {rows:,} rows", running(partial(flats, rows), 15)) for rows in SIZES),
    Case("fit, time=10, 20,000 rows, pandas", fitting(lambda: flats(20_000).to_pandas(), 10)),
    Case("fit, time=20, 500 × 5,000, wide", fitting(partial(numbers, 500, 5000), 20)),
    Case("fit, time=20, 20,000 rows, 100 classes", fitting(partial(numbers, 20_000, 20, 100), 20)),
    Case("fit, time=20, 20,000 long texts", fitting(partial(reviews, 20_000), 20)),
    Case("run --time 5, 2,000 × 300 texts", running(partial(remarks, 2000, 300), 5)),
    Case("fit, time=10, 20,000 near-copies", fitting(partial(visits, 20_000), 10)),
    Case(
        "fit, trials=5, 500 rows", lambda scratch: partial(burnish.fit, flats(500), "y", trials=5)
    ),
    Case("fit, time=60, 1,000,000 × 50", fitting(partial(numbers, 1_000_000), 60)),
]

if __name__ == "__main__":
    logging.getLogger("burnish").setLevel(logging.ERROR)  # new rows have new streets
    main(CASES)
