"""Close pairs that may be two things: variants of a product, issues of a series, or relatives.

They are as alike as duplicates, so similarity cannot part them. They are listed, but never sure.
"""

import numpy as np
import polars as pl

from burnish.linking.records.compare import (
    ADDED,
    OTHER_WORD,
    REORDERED,
    REPLACED,
    SCATTERED,
    SHARED,
    STEP,
)
from burnish.linking.records.differences import Differences, Flags
from burnish.linking.records.roles import FREE_TEXT, Role, is_given_name, is_shared_by_family

# Where so many rows have a close partner in other words, the table is two lists of one set.
MANY_RECAST, FEWEST_PAIRS = 0.1, 20
NEARLY_ALWAYS = 0.65  # where so many pairs show a second writing, one that does not is of one list
KNOWN_NAME = 3  # rows. A spelling that so many have is a name of its own: Laura, Lauren
PERSONAL_BITS = 7  # a birthday, an email or an identity number gives more; a sex and a job, less


def are_variants(pairs: Differences, n_rows: int) -> Flags:
    """The pairs of things that differ by a word or number which the table gives no reason to pass.

    `n_rows` is how many rows could have a partner.
    """
    marks, width = pairs.marks, pairs.table.width
    # An address names the same place with its district or its floor left out.
    least = np.where(pairs.columns(Role.ADDRESS), REPLACED, ADDED)
    differs = (marks >= least) & pairs.is_telling
    is_meant = pairs.meant(differs)

    code_marks = pairs.raw_marks[:, width:] % SCATTERED
    same_codes = (pairs.evidence[:, width:, SHARED] > 0) & (code_marks < ADDED)
    # Variants share their series' code too, but within one wording.
    is_reordered = (pairs.raw_marks[:, :width] & REORDERED).any(axis=1)
    share_a_code = same_codes.any(axis=1) & (pairs.is_recast | is_reordered)
    is_meant[np.ix_(pairs.is_respelt | share_a_code, pairs.columns(*FREE_TEXT))] = False

    if is_two_lists(pairs, n_rows):
        is_meant &= pairs.columns(Role.VERSION, Role.MODEL)  # two lists word all else their own way
    else:
        is_meant |= pairs.has_other_code[:, None]

    if pairs.rewritten_share(differs) >= NEARLY_ALWAYS:
        is_meant |= differs & ~(pairs.is_rewritten | share_a_code)[:, None]
    is_meant |= (marks >= REPLACED) & pairs.columns(Role.VERSION)
    return np.asarray(is_meant.any(axis=1))


def is_two_lists(pairs: Differences, n_rows: int) -> bool:
    """Whether many of `n_rows` have a close partner in other words."""
    n_recast = pairs.weights @ pairs.is_recast
    return bool(n_recast >= FEWEST_PAIRS and 2 * n_recast >= MANY_RECAST * n_rows)


def are_relatives(pairs: Differences) -> Flags:
    """The pairs of people that have other given names, and agree only as a family would."""
    evidence, names = pairs.evidence[:, : pairs.table.width], pairs.table.columns
    is_given = np.array([is_given_name(name) for name in names])
    is_personal = ~(is_given | [is_shared_by_family(name) for name in names]) & pairs.is_telling

    # Twins share a birthday too. They, and Joan and John, are judged by the table's other pairs.
    is_number_or_text = np.array([dtype != pl.Date for dtype in pairs.table.dtypes])
    is_key = is_personal & is_number_or_text & pairs.columns(Role.IDENTIFYING)
    agrees = (evidence[:, :, SHARED] > 0) & (pairs.marks == 0)
    differs = (pairs.marks >= ADDED) & is_given
    for column in np.flatnonzero(is_given).tolist():
        cells = pairs.folded[:, column].alias("name")
        counts = cells.to_frame().select(pl.len().over("name")).to_series().to_numpy()
        are_known = np.minimum(counts[pairs.left], counts[pairs.right]) >= KNOWN_NAME
        differs[:, column] |= are_known & (pairs.marks[:, column] > 0)
    is_meant = pairs.meant(differs).any(axis=1)
    is_meant &= ~agrees[:, is_key].any(axis=1)

    has_other_name = (evidence[:, is_given, OTHER_WORD] > 0).any(axis=1)
    personal_bits = STEP * evidence[:, is_personal, SHARED].sum(axis=1)
    return np.asarray(is_meant | (has_other_name & (personal_bits < PERSONAL_BITS)))
