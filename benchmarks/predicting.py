"""Predicting, from Python and from the command line, with a blend fitted to 5,000 rows."""

import logging
from functools import partial

import polars as pl
from harness import Case, main
from models import SIZES, flats, numbers

import burnish

STREAMED_ROWS = 10_000_000


def saved_model(make, scratch, **options):
    burnish.fit(make(5000), "y", **options).save(path := scratch / "model.burnish")
    return path


def calling(make, rows, as_pandas=False):
    def prepare(scratch):
        model = burnish.load(saved_model(make, scratch, trials=5))
        table = make(max(rows, 200))[:rows]
        return partial(model.predict, table.to_pandas() if as_pandas else table)

    return prepare


def command(rows):
    def prepare(scratch):
        model = saved_model(flats, scratch, trials=5)
        flats(rows).write_csv(new := scratch / "new.csv")
        return ["predict", model, new, "--out", scratch / "out.csv"]

    return prepare


def streaming(suffix):
    """The figure to watch is the memory, so the model is a quick one."""

    def prepare(scratch):
        model = saved_model(flats, scratch, trials=1, models="linear")
        table = pl.concat([flats(SIZES[-1])] * (STREAMED_ROWS // SIZES[-1]))
        getattr(table, f"write_{suffix}")(new := scratch / f"new.{suffix}")
        return ["predict", model, new, "--out", scratch / f"out.{suffix}"]

    return prepare


CASES = [
    Case("model.predict, 1 row", calling(flats, 1)),
    Case("model.predict, 1 row of 50 numbers", calling(numbers, 1)),
    Case("model.predict, 1 row of 50 numbers, pandas", calling(numbers, 1, as_pandas=True)),
    *(Case(f"model.predict, {rows:,} rows", calling(flats, rows)) for rows in SIZES),
    *(Case(f"burnish predict, {rows:,} rows", command(rows)) for rows in SIZES),
    *(
        Case(f"burnish predict, {STREAMED_ROWS:,} rows of {suffix}, linear", streaming(suffix))
        for suffix in ("csv", "parquet")
    ),
]

if __name__ == "__main__":
    logging.getLogger("burnish").setLevel(logging.ERROR)  # new rows have new streets
    main(CASES)
