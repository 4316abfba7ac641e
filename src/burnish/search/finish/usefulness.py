"""What the held-out predictions say about using the model: how it ranks, and where it is weak."""

from dataclasses import replace

import numpy as np
import polars as pl

from burnish.folds import Rows
from burnish.model.findings import Findings
from burnish.scoring.assessment import HeldOut
from burnish.scoring.ranking import rank_outcomes
from burnish.scoring.subgroups import weak_groups
from burnish.scoring.target import TargetSpec

# The search for weak groups is held to these, so that it takes a few hundredths of a second.
MOST_COLUMNS, MOST_ROWS = 24, 8000


def with_usefulness(
    findings: Findings, spec: TargetSpec, held_out: HeldOut, table: pl.DataFrame, rows: Rows
) -> Findings:
    """The findings with their ranking and weak groups. `held_out` is of these `rows` of `table`."""
    by_importance = dict.fromkeys([*findings.importance, *table.columns])
    used = [name for name in by_importance if name in table and name not in findings.left_out]
    sample = np.random.default_rng(0).choice(len(rows), min(len(rows), MOST_ROWS), replace=False)
    sampled = table.select(used[:MOST_COLUMNS])[rows[sample]]
    return replace(
        findings,
        ranking=rank_outcomes(spec, held_out),
        weak_groups=weak_groups(sampled, held_out.take(sample)),
    )
