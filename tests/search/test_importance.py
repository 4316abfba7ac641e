import numpy as np
import polars as pl
import pytest

import burnish


@pytest.mark.parametrize("seed", range(3))
def test_noisy_labels_do_not_scramble_the_leading_columns(seed):
    rng = np.random.default_rng(seed)
    table = pl.DataFrame({f"x{k}": rng.normal(size=4000) for k in range(20)})
    logits = 0.6 * table["x7"] + 0.4 * table["x3"] + rng.logistic(size=4000)
    model = burnish.fit(table.with_columns(y=logits > 1), "y", trials=1, models=["linear"])
    shares = model.findings.importance
    assert list(shares)[:2] == ["x7", "x3"]
    assert shares["x7"] + shares["x3"] > 0.85
