"""Decide which symptoms of new rows are worth a warning.

A symptom speaks in one of two ways. It may be far commoner in the batch than in training, beyond
chance: a column that arrives blank, zero or in another unit. Or training never showed it in a main
column, and then one row is enough. Either way it counts by the column's importance.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from burnish.features.extraction import Extraction
from burnish.features.text import TextColumn
from burnish.model.drift.reference import Mask, Reference, Symptom

MAIN_IMPORTANCE = 0.1  # one bad cell in such a column can move its row's prediction a long way
LEAST_ODDS_RATIO = 10  # from 2% of rows to 17%, or from half to 91%: more than a change of season
FALSE_ALARM = 1e-4  # for each symptom of each column, of which a model watches about a hundred
LEAST_RISK = 0.01  # as if columns with this share of the importance were wrong in every row
# Training has zeros and tails by design, so one row that shows those is never at risk for it.
LONE_SYMPTOMS = (Symptom.BLANK, Symptom.UNSEEN, Symptom.IMPLAUSIBLE)


@dataclass(frozen=True)
class Drift:
    """A symptom that puts the predictions of `rows` at risk."""

    reference: Reference
    symptom: Symptom
    rows: Mask

    @property
    def count(self) -> int:
        """How many of the new rows show it."""
        return int(np.count_nonzero(self.rows))

    @property
    def risk(self) -> float:
        """The column's importance, times the share of rows beyond those expected."""
        excess = self.count / len(self.rows) - self.reference.share(self.symptom)
        return self.reference.importance * excess

    @property
    def is_unprecedented(self) -> bool:
        """Whether a main column shows what training never did."""
        is_main = self.reference.importance >= MAIN_IMPORTANCE
        return is_main and self.symptom in LONE_SYMPTOMS and not self.reference.counts[self.symptom]

    @property
    def is_widespread(self) -> bool:
        """Whether it is much commoner than in training, and by more than chance."""
        new = self.count, len(self.rows) - self.count
        n_before = self.reference.counts[self.symptom]
        before = n_before + 0.5, self.reference.rows - n_before + 0.5  # Jeffreys' prior
        if new[0] * before[1] < LEAST_ODDS_RATIO * (new[1] + 0.5) * before[0]:
            return False
        return _beta_binomial(new, before) < FALSE_ALARM


def detect_drift(
    references: Sequence[Reference], extraction: Extraction, table: pl.DataFrame
) -> list[Drift]:
    """The drift in a clean table of new rows, the greatest risk first."""
    return drift_by_span(references, extraction, table, [slice(0, table.height)])[0]


def drift_by_span(
    references: Sequence[Reference],
    extraction: Extraction,
    table: pl.DataFrame,
    spans: Sequence[slice],
) -> list[list[Drift]]:
    """The drift in each span of a table's rows, as if it were a table of its own."""
    texts = {column.name: column for column in extraction.others if isinstance(column, TextColumn)}
    found: list[list[Drift]] = [[] for _ in spans]
    for reference in references:
        is_main = reference.importance >= MAIN_IMPORTANCE
        # One row is no batch, so only a main column can speak for it.
        watched = [k for k, span in enumerate(spans) if is_main or span.stop - span.start > 1]
        if not watched:
            continue
        symptoms = reference.symptoms(table[reference.name], texts.get(reference.name))
        shown = {
            symptom: rows
            for symptom, rows in symptoms.items()
            if symptom in reference.counts and np.count_nonzero(rows)
        }
        for k in watched if shown else ():
            found[k] += _column_drift(reference, shown, spans[k])
    return [_worth_telling(drifts) for drifts in found]


def _worth_telling(found: list[Drift]) -> list[Drift]:
    """The greatest risk first. The smallest are let go for as long as they add up to little."""
    kept, let_go = [], 0.0
    for drift in sorted(found, key=lambda drift: drift.risk):
        if not drift.is_unprecedented and let_go + drift.risk < LEAST_RISK:
            let_go += drift.risk
        else:
            kept.append(drift)
    return kept[::-1]


def _column_drift(reference: Reference, shown: dict[Symptom, Mask], span: slice) -> Iterator[Drift]:
    """A column's symptoms. A cell that one of them explains is not reported again."""
    explained = np.zeros(span.stop - span.start, bool)
    for symptom, all_rows in shown.items():
        rows = all_rows[span]
        drift = Drift(reference, symptom, rows & ~explained)
        if drift.count and (drift.is_unprecedented or drift.is_widespread):
            explained |= rows
            yield drift


def _beta_binomial(observed: tuple[int, int], prior: tuple[float, float]) -> float:
    """The chance of these counts of rows with and without a symptom, given training's counts.

    So far out in the tail, it is within a small factor of the chance of these counts or worse.
    """

    def log_beta(a: float, b: float) -> float:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    (hits, misses), (a, b) = observed, prior
    log_ways = -math.log(hits + misses + 1) - log_beta(hits + 1, misses + 1)
    return math.exp(log_ways + log_beta(hits + a, misses + b) - log_beta(a, b))
