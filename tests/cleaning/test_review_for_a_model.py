"""A review of a plain cleaning still fits the table when one column is a model's target."""

import numpy as np
import polars as pl
import pytest

import burnish
from burnish.cleaning.options import CleanOptions
from burnish.files.source import Source
from burnish.jobs.clean.job import clean_source
from burnish.reshaping.options import ShapeOptions


def test_a_group_that_rests_on_the_target_is_known_but_not_applied():
    codes = np.random.default_rng(0).integers(0, 20, 600)
    regions = [f"Region {chr(65 + code) * 4}" for code in codes]
    regions[10] = None
    table = pl.DataFrame({"code": [f"C{code}" for code in codes], "region": regions})
    group = burnish.clean(table).groups.filter(rule="dependency")["id"].item()

    def for_a_model(accepted):
        return clean_source(Source(table), CleanOptions(accept=[accepted]), ShapeOptions(), "code")

    assert for_a_model(group).plain["region"][10] is None
    with pytest.raises(burnish.BurnishError, match="has no group"):
        for_a_model("gaaaaaaaa")
