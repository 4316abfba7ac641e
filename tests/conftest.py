import os
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from burnish.cli.app import main

os.environ["BURNISH_LANG"] = "en"  # whatever the system speaks

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
# Hypothesis also draws on the literals of whichever local modules are imported by then, so its
# cases would depend on the order of the tests and on the number of workers.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(params=[pl.DataFrame, pd.DataFrame], ids=["polars", "pandas"])
def frame(request):
    """Run a test on both kinds of frame."""
    return request.param


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, and return its exit code and what it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run
