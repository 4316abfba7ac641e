"""Whole values that may be typos of other values of their column."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA, Hamming

from burnish.cells.folding import IDEOGRAPH
from burnish.cleaning.spelling.candidates import (
    COMMONER,
    MOST_SOURCES,
    RIVAL,
    CandidateSet,
    masks,
    neighbours,
    replaces_a_character,
    sources,
)
from burnish.cleaning.spelling.channel import Floats
from burnish.cleaning.spelling.contents import holds_codes, holds_people, name_prior
from burnish.cleaning.spelling.context import context_llr
from burnish.cleaning.spelling.edits import (
    JUNK,
    LONG_WORD,
    SHORTEST_WORD,
    Edit,
    Operation,
    Site,
    describe,
    is_twice_misspelt,
    squeezed,
)
from burnish.cleaning.spelling.letters import oddness
from burnish.cleaning.tally import Counts, Tally
from burnish.messages import Message

# A number or a code may be a typo of one that the column lacks: about so many would explain it.
UNSEEN = {Site.NUMBER: 10.0, Site.CODE: 3.0}
DETECTABLE_IN_CODES, DETECTABLE_IN_WORDS = 0.3, 0.9  # shares of slips that real values seldom show
# Where values have so many neighbours as common as themselves, they are codes, and none is a typo.
DENSE = 2
FEW_VALUES = 50
FEWEST_SCATTERED, SCATTERED_SHARE = 4, 0.2  # different letters added, and the values that have one
MOST_FAR_SOURCES = 200  # common values, for a column to be searched two edits deep
_JUNK_RUN = re.compile(f"[{JUNK}]+")
_AMOUNT = (
    r"^-?(?:[$€£¥]-?[\d,]+(?:\.\d+)?|[\d,]+\.\d+|[\d,.]+%)$|^~\d"  # any amount may be the right one
)


def value_candidates(
    column: Tally, others: Sequence[Tally], stuck: str = ""
) -> CandidateSet | None:
    """Pair values that are an edit or two apart, or apart only by the character `stuck`."""
    counts = column.counts
    common = sources(counts)
    if len(common) == 0 or counts.max() == 1 or holds_codes(column.distinct):
        return None
    if not stuck and _are_far_apart(column):
        return _no_candidates(column, common)
    shown = squeezed(column.distinct)
    keys = shown.str.replace_all("İ", "I", literal=True).str.to_lowercase()
    typed, meant = _pairs(keys, counts, common, stuck.lower())
    if len(typed) == 0:
        return _no_candidates(column, common)
    is_real = np.ones(len(counts), np.bool_)  # a first guess, for the column's statistics
    is_real[typed[counts[meant] >= COMMONER * counts[typed]]] = False
    singletons = (is_real & (counts == 1)).sum()

    shared_shape, shape_prior = _shapes(shown, is_real, typed, meant)
    edits = []
    for rare, usual, shared in zip(shown[typed], shown[meant], shared_shape, strict=True):
        edit = describe(rare, usual, stuck)
        # A letter among digits is no sign of a typo where other codes have one there too.
        ordinary = shared and edit.site == Site.MALFORMED
        edits.append(edit._replace(site=Site.CODE) if ordinary else edit)
    edits = _with_scattered_letters(edits, keys, counts, typed, meant)
    unseen = [UNSEEN.get(edit.site, 0) * (edit.operation != Operation.ADD) for edit in edits]
    detectable = np.zeros(len(counts))
    detectable[common] = _detectable(keys.gather(common))

    is_unlike_words = bool(stuck) or holds_people(column.distinct)

    def repair(rare: int, usual: int) -> list[tuple[str, str, Message]]:
        reason = Message(
            "a typo ({cells:,} against {usual:,})", cells=counts[rare], usual=counts[usual]
        )
        return [(column.distinct[rare], column.distinct[usual], reason)]

    return CandidateSet(
        lengths=shown.str.len_chars().to_numpy(),
        cells=counts,
        uses=counts.astype(np.float64),
        typed=typed,
        meant=meant,
        edits=edits,
        repair=repair,
        spellings=is_real[common].sum(),
        singleton_share=(singletons + 0.5) / (is_real.sum() + 1),
        searched=(counts * detectable)[common][counts[common] > 1].sum(),
        detectable=detectable[meant],
        context_llr=context_llr(column, others, typed, meant),
        real_prior=name_prior(column.distinct.filter(is_real), edits) * shape_prior,
        oddness=0.0 if is_unlike_words else oddness(shown[typed].to_list(), shown[meant].to_list()),
        unseen_uses=np.array(unseen) * singletons / counts.sum(),
    )


def _no_candidates(column: Tally, common: Counts) -> CandidateSet:
    """A column without typos still counts towards the table's error rate."""
    repeated = common[column.counts[common] > 1]
    searched = (column.counts[repeated] * _detectable(column.distinct.gather(repeated))).sum()
    none = np.zeros(0, np.intp)
    return CandidateSet(none, none, np.zeros(0), none, none, [], lambda *_: [], 0, searched)


def _are_far_apart(column: Tally) -> bool:
    """A quick test that a column of a few values has no pairs. Wide tables have many such."""
    if len(column.counts) > FEW_VALUES:
        return False
    keys = [_JUNK_RUN.sub("", text.lower()).strip() for text in column.texts]
    lengths = np.array(list(map(len, column.texts)))
    longer = np.maximum.outer(lengths, lengths)
    allowed = np.digitize(longer, [2, LONG_WORD])  # edits: none, one or two
    near = process.cdist(keys, keys, scorer=OSA.distance, score_cutoff=2) <= allowed
    return bool(near.sum() == len(keys))


def _pairs(keys: pl.Series, counts: Counts, common: Counts, stuck: str) -> Counts:
    """The places of each value typed and of a value perhaps meant, shape (2, pairs)."""
    pairs: Counts = np.stack(neighbours(keys, counts, common))
    pairs = np.c_[pairs, _twice_mistyped(keys, counts, pairs[0])]
    if stuck:
        pairs = np.c_[pairs, _struck_throughout(keys, counts, common, stuck)]
    typed, meant = pairs
    a, b = (keys.gather(side).str.replace_all(r"\d", "9") for side in pairs)
    lettered = (a != b).to_numpy()
    are_peers = lettered & (counts[meant] < RIVAL * counts[typed])
    is_replaced = replaces_a_character(keys, typed, meant)
    is_dense = are_peers.sum() > DENSE * len(common)
    # That AL and AK are both codes says nothing of AL and AxL.
    has_dense_lengths = (are_peers & ~is_replaced).sum() > DENSE * len(common)
    kept = ~np.where(is_replaced, is_dense, has_dense_lengths)
    kept &= ~is_replaced | (b.str.len_chars() > 1).to_numpy()  # nothing is left of the value
    kept &= lettered | (counts[meant] >= COMMONER)
    # No dictionary says which of two Chinese spellings is the slip, so their counts must.
    kept &= ~b.str.contains(IDEOGRAPH).to_numpy() | (counts[meant] >= COMMONER * counts[typed])
    kept &= ~keys.gather(typed).str.contains(_AMOUNT).to_numpy()
    return np.compress(kept, pairs, axis=1)


def _with_scattered_letters(
    edits: list[Edit], keys: pl.Series, counts: Counts, typed: Counts, meant: Counts
) -> list[Edit]:
    """The edits, with a letter added to a short value as a plain slip if the column shows many.

    One more letter often makes another code. But no scheme of codes scatters letters that it
    otherwise lacks all round its commonest values, as nxo, gno and yebs are round no and yes.
    """
    is_added = np.array([edit.operation == Operation.ADD for edit in edits], np.bool_)
    is_added &= counts[meant] >= RIVAL * counts[typed]
    added = [at for at in np.flatnonzero(is_added).tolist() if edits[at].character.isalpha()]
    if len(added) < max(FEWEST_SCATTERED, SCATTERED_SHARE * len(counts)):
        return edits
    own = set("".join(keys.gather(meant[added])))
    foreign = {edits[at].character.lower() for at in added} - own
    inside = sum(not keys[int(typed[at])].startswith(keys[int(meant[at])]) for at in added)
    if len(foreign) < FEWEST_SCATTERED or inside * 2 < len(added):
        return edits
    plain = {at for at in added if edits[at].site == Site.CODE}
    return [edit._replace(site=Site.NAME) if at in plain else edit for at, edit in enumerate(edits)]


def _twice_mistyped(keys: pl.Series, counts: Counts, paired: Counts) -> Counts:
    """Pairs, shape (2, pairs), of a value with no near neighbour and a common one two edits off."""
    usual = np.flatnonzero(counts >= RIVAL)
    if len(counts) > MOST_SOURCES or not 0 < len(usual) <= MOST_FAR_SOURCES:
        return np.zeros((2, 0), np.intp)
    rare = np.setdiff1d(np.flatnonzero(counts < COMMONER), paired)
    typed, meant = keys.gather(rare).to_list(), keys.gather(usual).to_list()
    i, j = np.nonzero(process.cdist(typed, meant, scorer=OSA.distance, score_cutoff=2) == 2)
    kept = [is_twice_misspelt(typed[a], meant[b]) for a, b in zip(i, j, strict=True)]
    return np.stack([rare[i], usual[j]])[:, np.array(kept, np.bool_)]


def _struck_throughout(keys: pl.Series, counts: Counts, common: Counts, stuck: str) -> Counts:
    """Pairs, shape (2, pairs), that differ only where the first has `stuck`, in several places."""
    times = keys.str.count_matches(stuck, literal=True)
    struck = ((times > 1) & (times * 2 <= keys.str.len_chars())).arg_true()[:MOST_SOURCES]
    by_length = defaultdict(list)
    for usual, key in zip(common.tolist(), keys.gather(common), strict=True):
        by_length[len(key)].append((usual, key))
    pairs = []
    for rare, typed in zip(struck, keys.gather(struck), strict=True):
        fits = re.compile(".".join(map(re.escape, typed.split(stuck)))).fullmatch
        pairs += [
            (rare, usual)
            for usual, key in by_length[len(typed)]
            if counts[usual] >= counts[rare] and fits(key) and Hamming.distance(key, typed) > 1
        ]
    return np.array(pairs, np.intp).reshape(-1, 2).T


def _detectable(texts: pl.Series) -> Floats:
    """The share of each text's slips that real values seldom show: most, inside a long word."""
    others = texts.str.replace_all(rf"\p{{L}}{{{SHORTEST_WORD},}}", "").str.len_chars()
    worded = 1 - (others / texts.str.len_chars().clip(1)).to_numpy()
    inner = 1 - 2 / (texts.str.len_chars().to_numpy() + 1).clip(2)  # of the places to add a letter
    detectable: Floats = DETECTABLE_IN_WORDS * worded + DETECTABLE_IN_CODES * inner * (1 - worded)
    return detectable


def _shapes(
    texts: pl.Series, is_real: NDArray[np.bool_], typed: Counts, meant: Counts
) -> tuple[NDArray[np.bool_], Floats]:
    """For each pair: whether real codes share the typed one's own shape, and a prior factor.

    For a new shape that is the Good-Turing chance that a real value has a new one.
    """
    shapes = Tally.of(masks(texts))
    uses = np.bincount(shapes.codes, is_real)
    of_typed, of_meant = (uses[shapes.codes[side]] - is_real[side] for side in (typed, meant))
    coded = shapes.distinct.str.contains("9").to_numpy()[shapes.codes[typed]]
    shared = coded & (shapes.codes[typed] != shapes.codes[meant]) & (of_typed * RIVAL > of_meant)
    novel = ((uses == 1).sum() + 1) / (is_real.sum() + 1)
    return shared & (of_typed > 1), np.where((of_typed == 0) & (of_meant > 0), novel, 1.0)
