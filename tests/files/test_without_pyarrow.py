"""burnish does not install pyarrow, so pandas frames and Parquet must work where it is absent."""

import subprocess
import sys
from datetime import UTC, date, datetime, time

import pandas as pd
import polars as pl

from burnish.files.formats.frame import as_pandas

SCRIPT = """
import sys
sys.modules["pyarrow"] = None
import burnish, pandas as pd

given = pd.DataFrame({
    "town": ["Leeds", None, "北京"],
    "count": pd.array([1, None, 3], "Int64"),
    "open": pd.array([True, False, None], "boolean"),
    "at": pd.to_datetime(["2024-02-03 10:00", None, "2024-07-03 10:00"]).tz_localize("Asia/Tokyo"),
})
burnish.write(given, sys.argv[1])
assert burnish.read(sys.argv[1]).row(2) == ("北京", 3, None, given["at"][2])
table = burnish.clean(given).table
assert table["town"].equals(given["town"])
assert table["at"].equals(given["at"])
assert table["count"].sum() == 4
"""


def test_pandas_and_parquet_work_without_pyarrow(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path / "a.parquet"], check=True)


def test_a_table_reaches_pandas_in_the_types_that_polars_would_give():
    full = pl.DataFrame(
        {
            "text": ["a"],
            "whole": [1],
            "real": [0.5],
            "truth": [True],
            "day": [date(2024, 2, 3)],
            "moment": [datetime(2024, 2, 3, 4)],
            "zoned": [datetime(2024, 2, 3, 4, tzinfo=UTC)],
            "time": [time(4, 5)],
        }
    )
    for table in (full, pl.concat([full, full.clear(1)]), full.clear()):
        pd.testing.assert_frame_equal(as_pandas(table), table.to_pandas())


def test_the_pandas_table_can_be_edited():
    table = as_pandas(pl.DataFrame({"real": [0.5, 1.5]}))
    table.loc[0, "real"] = 2.0
    assert table["real"].tolist() == [2.0, 1.5]
