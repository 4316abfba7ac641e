"""Choose each query's best entry, and say whether the choice is sure.

A query is explained either as a mistyping of an entry or as another wording of it. Both have a cost
in negative log odds, the cheaper one counts, and the cheapest entry wins.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Hamming, Prefix

from burnish.cells.folding import sound_alike
from burnish.matching.certainty import IDEOGRAPHS, Contest, is_clear
from burnish.matching.grams import GramIndex
from burnish.matching.index import EditIndex
from burnish.matching.namesakes import namesakes
from burnish.matching.slips import are_slips
from burnish.matching.texts import Places, Side
from burnish.matching.typing_cost import FOR_LETTER, Costs, typing_costs
from burnish.parallel.threads import cores, spans, thread_map

USUAL_EDITS = 3  # searched with no limit given, if under half an entry; grams find the rest
LONG_LIST = 30_000  # entries; in a longer list one edit fewer is searched, as too many lie so near
SAME_SOUND = 0.5  # the cost of picking the wrong character from a list of one sound
CROWD = 500  # entries; a piece that more share, such as 有限公司, finds nobody in particular
ENOUGH = 16  # candidates
QUERIES_A_TASK = 2000
MISTYPED_UNMATCHED = 6.5  # a typo keeps most of the grams of its word

# Rewording. The weights were fitted to renamed Wikipedia titles (the AutoFuzzyJoin benchmark).
REWORDED, REWORDED_WORD = 1.0, 7.0  # a single word is seldom reworded
QUERY_UNMATCHED, ENTRY_UNMATCHED, OTHER_OPENING, OTHER_NUMBER = 11.5, 5.5, 1.8, 3.0
OPENING = 8  # characters

NUMBER = re.compile(r"\d+")
SEVERAL_WORDS = re.compile(r"\w\W+\w|[\u0e00-\u0eff\u3040-\u9fff]")


class Found(NamedTuple):
    """For each query: its entry's position (-1 for none), their similarity, and if it is sure."""

    entries: Places
    scores: Costs
    sure: NDArray[np.bool_]


class _Pairs(NamedTuple):
    """Candidates, with their costs."""

    queries: Places
    entries: Places
    typing: Costs  # by the letters alone
    slip: Costs  # the same, or less for a Chinese character of the same sound
    cost: Costs  # the lesser of mistyping and rewording

    def at(self, places: Places) -> "_Pairs":
        return _Pairs._make(field[places] for field in self)


def look_up(queries: Sequence[str], entries: Sequence[str], max_edits: int | None) -> Found:
    """Match each query to one of `entries`, which are distinct and not empty."""
    asked, known = Side.of(queries), Side.of(entries)
    size = len(queries)
    found = Found(np.full(size, -1), np.full(size, np.nan), np.zeros(size, np.bool_))
    same, is_sure = namesakes(asked, known, loose=max_edits is None)
    settled, left = np.flatnonzero(same >= 0), np.flatnonzero(same < 0)
    found.entries[settled], found.sure[settled] = same[settled], is_sure[settled]
    found.scores[settled] = _scores_of(asked, known, settled, same[settled])
    if len(left):
        rest = Side.of(asked.given.gather(left)) if len(settled) else asked
        for whole, part in zip(found, _search(rest, known, max_edits), strict=True):
            whole[left] = part
    return found


def _search(asked: Side, known: Side, max_edits: int | None) -> Found:
    """Rank the entries that are near each query."""
    lengths = np.arange(np.diff(known.packed.starts).max() + 1)
    if max_edits is None:
        allowed = np.clip((lengths - 1) // 2, 0, USUAL_EDITS - (len(known.texts) > LONG_LIST))
        index = EditIndex(known.texts, known.packed, allowed, crowd=CROWD)
    else:
        longest = max(len(lengths), int(np.diff(asked.packed.starts).max(initial=0)))
        allowed = np.full_like(lengths, min(max_edits, longest))
        index = EditIndex(known.texts, known.packed, allowed)
    grams = GramIndex(known.texts, asked.texts) if max_edits is None else None
    size = len(asked.texts)
    found = Found(np.full(size, -1), np.full(size, np.nan), np.zeros(size, np.bool_))

    def answer(span: slice) -> None:
        for pairs in _candidates(asked, known, index, grams, span):
            best, contest = _winners(asked, known, pairs)
            found.entries[best.queries] = best.entries
            found.scores[best.queries] = _scores(asked, known, best)
            found.sure[best.queries] = is_clear(contest)

    parts = max(size // QUERIES_A_TASK, cores() if size > QUERIES_A_TASK // 4 else 1)
    thread_map(answer, spans(size, parts))
    clear = np.flatnonzero(found.sure)
    found.sure[clear] = are_slips(asked, known, clear, found.entries[clear])
    return found


def similarities(left: Sequence[str], right: Sequence[str]) -> Costs:
    """The score of each string on the left as a way to write the one on the right."""
    places = np.arange(len(left))
    return _scores_of(Side.of(left), Side.of(right), places, places)


def _scores_of(asked: Side, known: Side, i: Places, j: Places) -> Costs:
    typing = typing_costs(*asked.packed, *known.packed, i, j)
    return _scores(asked, known, _Pairs(i, j, typing, typing, typing))


def _candidates(
    asked: Side, known: Side, index: EditIndex, grams: GramIndex | None, span: slice
) -> Iterator[_Pairs]:
    for batch, near_i, near_j, edits in index.within(asked.texts, asked.packed, span):
        i, j = _nearest(near_i, near_j, edits)
        if grams is not None:
            more_i, more_j = grams.shortlist(batch)
            keys = np.unique(np.r_[i, more_i] * len(known.texts) + np.r_[j, more_j])
            i, j = _with_strangers(asked, known, batch, *np.divmod(keys, len(known.texts)))
        typing = typing_costs(*asked.packed, *known.packed, i, j)
        slip = np.where(_sound_alike(asked, known, i, j), SAME_SOUND, typing)
        if grams is None:
            yield _Pairs(i, j, typing, slip, slip)
        else:
            of_query, of_entry = grams.shares(i, j)
            rewording = _rewording(asked, known, i, j, of_query, of_entry)
            mistyping = slip + MISTYPED_UNMATCHED * (1 - of_query) * (slip == typing)
            yield _Pairs(i, j, typing, slip, np.minimum(mistyping, rewording))


def _sound_alike(asked: Side, known: Side, i: Places, j: Places) -> NDArray[np.bool_]:
    """Which pairs differ only by one Chinese character for another of the same sound."""
    alike = np.zeros(len(i), np.bool_)
    if asked.packed.codes.max(initial=0) < IDEOGRAPHS:
        return alike
    even = np.flatnonzero(asked.lengths(i) == known.lengths(j))
    differing = process.cpdist(asked.texts[i[even]], known.texts[j[even]], scorer=Hamming.distance)
    near = even[differing == 1]
    at = process.cpdist(asked.texts[i[near]], known.texts[j[near]], scorer=Prefix.similarity)
    typed = asked.packed.codes[asked.packed.starts[i[near]] + at].tolist()
    meant = known.packed.codes[known.packed.starts[j[near]] + at].tolist()
    alike[near] = list(map(sound_alike, map(chr, typed), map(chr, meant)))
    return alike


def _nearest(i: Places, j: Places, edits: NDArray[np.uint32]) -> tuple[Places, Places]:
    """Leave out the pairs of a query that has enough entries at fewer edits."""
    order = np.argsort(keys := i << 32 | edits, kind="stable")
    keys = keys[order]
    nearer = np.searchsorted(keys, keys) - np.searchsorted(keys, keys >> 32 << 32)
    return i[order[nearer < ENOUGH]], j[order[nearer < ENOUGH]]


def _with_strangers(
    asked: Side, known: Side, batch: slice, i: Places, j: Places
) -> tuple[Places, Places]:
    """Give a query that resembles nothing a guess too, among a spread of the entries."""
    unpaired = np.setdiff1d(np.arange(batch.start, batch.stop), i)
    step = 1 + len(known.texts) // 1000
    nearest = process.cdist(asked.texts[unpaired], known.texts[::step], scorer=OSA.distance)
    return np.r_[i, unpaired], np.r_[j, nearest.argmin(axis=1) * step]


def _rewording(
    asked: Side, known: Side, i: Places, j: Places, of_query: Costs, of_entry: Costs
) -> Costs:
    opening = process.cpdist(asked.texts[i], known.texts[j], scorer=Prefix.similarity)
    (phrase_a, numbers_a), (phrase_b, numbers_b) = _wording(asked, i), _wording(known, j)
    clash = (numbers_a != 0) & (numbers_b != 0) & (numbers_a & numbers_b == 0)
    cost: Costs = (
        np.where(phrase_a | phrase_b, REWORDED, REWORDED_WORD)
        + QUERY_UNMATCHED * (1 - of_query)
        + ENTRY_UNMATCHED * (1 - of_entry)
        + OTHER_OPENING * (1 - np.minimum(opening, OPENING) / OPENING)
        + OTHER_NUMBER * clash
    )
    return cost


def _wording(side: Side, which: Places) -> tuple[NDArray[np.bool_], Places]:
    """Whether each string has several words, and a bit for each number in it."""
    distinct, places = np.unique(which, return_inverse=True)
    texts = side.texts[distinct]
    phrases = [SEVERAL_WORDS.search(text) is not None for text in texts]
    numbers = [sum({1 << int(n[-9:]) % 61 for n in NUMBER.findall(text)}) for text in texts]
    return np.array(phrases, np.bool_)[places], np.array(numbers, np.intp)[places]


def _winners(asked: Side, known: Side, pairs: _Pairs) -> tuple[_Pairs, Contest]:
    """Each query's cheapest pair, and how it stands to the runner-up."""
    order = np.lexsort((pairs.entries, pairs.cost, pairs.queries))
    first = np.flatnonzero(np.diff(pairs.queries[order], prepend=-1))
    best, rival = pairs.at(order[first]), pairs.at(order[np.minimum(first + 1, len(order) - 1)])
    contested = (rival.queries == best.queries) & (rival.entries != best.entries)
    lead = np.where(contested, rival.cost - best.cost, np.inf)
    # Long names share most of their words with others, so there only rival slips count.
    slips = pairs.slip[order]
    slips[first] = np.inf
    slip_lead = np.minimum.reduceat(slips, first) - best.slip if len(first) else lead
    phrase = _wording(asked, best.queries)[0]
    return best, Contest(
        queries=asked.texts[best.queries],
        winners=known.texts[best.entries],
        typing=best.slip,
        cost=best.cost,
        lead=np.where(phrase, slip_lead, lead),
    )


def _scores(asked: Side, known: Side, pairs: _Pairs) -> Costs:
    """0 to 100, from the pair alone: its spelling, or its words in any order if they say more."""
    longer = np.maximum(asked.lengths(pairs.queries), known.lengths(pairs.entries))
    scores = 100 * np.maximum(0, 1 - pairs.typing / (FOR_LETTER * np.maximum(longer, 1)))
    edits = process.cpdist(
        asked.texts[pairs.queries], known.texts[pairs.entries], scorer=OSA.distance
    )
    scores[edits >= np.maximum(longer, 1)] = 0
    far = np.flatnonzero(edits > USUAL_EDITS)
    a, b = asked.texts[pairs.queries[far]], known.texts[pairs.entries[far]]
    words = process.cpdist(a, b, scorer=fuzz.token_sort_ratio)
    scores[far] = np.maximum(0.95 * words, scores[far] * (1 - edits[far] / longer[far]) ** 0.5)
    return np.round(scores, 1)
