"""The kernel that grows one tree on ranked columns.

A node spreads the ranks that it holds of a column over 63 buckets, with a 64th for gaps, so one
word marks the buckets in use and a small node costs only as much as its rows. The best column is
then searched again around its best cut, until the cut lies between neighbouring values. Deep nodes
hold narrow ranges, so a column is cut as finely as the tree needs.

Gini impurity is the variance of the one-hot classes, so a node of two classes is split just as a
regression on 0 and 1 would be.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from burnish.kernels import inlined, kernel
from burnish.trees.binner import GAP
from burnish.trees.forest import LEFT, RIGHT, TEST, THRESHOLD
from burnish.trees.machine import (
    Pointer,
    add_and_count,
    add_in_any_order,
    ahead,
    lowest_bit,
    pointer,
)

BUCKETS = 64
GAP_BUCKET = BUCKETS - 1
WEIGHT, SUM, COUNT, CELL = 0, 1, 2, 4  # the numbers of a bucket, and the room that they take
POINT = 26  # binary places in the scale from ranks to buckets: exact up to MOST_RANKS, in 32 bits
# The rows of a large node take turns among copies of the buckets, so that no sum waits on the last.
COPIES, ROWS_FOR_COPIES = 4, 512
CLOSER_LOOKS = 3  # each is about 30 times as fine, so three tell all the ranks apart
ROUNDING = 1e-13  # a side lighter than this share of its node is lost in the subtraction
# An open node's rows are rows[start:stop], and the word at `link` in the splits will point to it.
NODE = np.dtype(
    [(name, np.int64) for name in ("start", "middle", "stop", "depth", "link", "test", "between")]
    + [("gain", np.float64)]
)


class Limits(NamedTuple):
    """How a tree grows, with every limit given as a number."""

    classes: int  # 0 for regression
    entropy: bool
    random_cuts: bool
    tried: int  # columns at each node
    depth: int
    splits: int  # 0 for no limit
    leaf_rows: int
    split_rows: int
    leaf_weight: float
    gain: float


class Room(NamedTuple):
    """The kernel's working memory: arrays outside it, and pointers to them inside."""

    cells: Any  # by bucket; all zero between searches
    votes: Any  # by bucket and slot; all zero between searches
    slot_of: Any  # by class: its number among the classes in the node, from 1; zero between nodes
    shares: Any  # by slot: its share of the node's weight
    left: Any  # by slot: its weight on the left of the cut
    slots: Any  # this and the rest are by row of the node
    pairs: Any  # weight, and weight times target
    ranks: Any
    near: Any
    places: Any
    spare: Any


class _Totals(NamedTuple):
    rows: int
    weight: float
    mean: float
    slots: int  # 0 where the pairs alone decide


class _Cut(NamedTuple):
    gain: float  # negative if there is no cut
    rank: int  # the last that goes left
    gaps: int  # 0 if they go left, 1 if right, -1 if the node has none
    low: int  # a better cut may hide between this rank and `high`, if that is greater
    high: int


def make_room(rows: int, classes: int) -> Room:
    """Memory for a tree of so many rows."""
    cells = np.zeros(COPIES * BUCKETS * CELL + 8)
    return Room(
        cells=cells[-cells.ctypes.data % 64 // 8 :],  # no cell straddles two cache lines
        votes=np.zeros(BUCKETS * classes),
        slot_of=np.zeros(classes, np.int32),
        shares=np.empty(classes),
        left=np.empty(classes),
        slots=np.empty(rows, np.int32),
        pairs=np.empty(2 * rows),
        ranks=np.empty(rows, np.uint16),
        near=np.empty(rows, np.uint16),
        places=np.empty(rows, np.uint16),
        spare=np.empty(rows, np.uint32),
    )


@inlined
def _below(count: int, state: Pointer) -> int:
    """A random number under `count`, from the high bits of a 64-bit congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(state[0] >> 32) * count >> 32)


@inlined
def _weigh(samples: Pointer, rows: Pointer, count: int, limits: Limits, room: Room) -> _Totals:
    """Gather a node's weights and targets. A pure node comes back with no rows."""
    first = samples[2 * rows[0] + 1]
    weight, total, mixed = 0.0, 0.0, False
    for at in range(count):
        own, target = samples[2 * rows[at]], samples[2 * rows[at] + 1]
        # Measured from the first row, a target keeps its digits at any offset.
        change = min(abs(target - first), 1.0) if limits.classes else target - first
        room.pairs[2 * at], room.pairs[2 * at + 1] = own, own * change
        weight, total, mixed = weight + own, total + own * change, mixed | (target != first)
    slots = 0
    if mixed and (limits.classes > 2 or limits.entropy):
        for at in range(count):
            label = int(samples[2 * rows[at] + 1])
            if not room.slot_of[label]:
                room.shares[slots], room.spare[slots] = 0.0, label
                slots += 1
                room.slot_of[label] = slots
            room.slots[at] = room.slot_of[label] - 1
            room.shares[room.slots[at]] += room.pairs[2 * at]
        for slot in range(slots):
            room.shares[slot] /= weight
            room.slot_of[room.spare[slot]] = 0
    voted = slots > 2 or limits.entropy
    return _Totals(count if mixed else 0, weight, total / weight, slots if voted else 0)


@inlined
def _information(part: float, expected: float) -> float:
    return float(part * np.log2(part / expected)) if part > 0 and expected > 0 else 0.0


@inlined
def _gain_by_class(votes: Pointer, left: float, node: _Totals, entropy: bool, room: Room) -> float:
    """Move one bucket's votes to the left, which then weighs `left`, and score that cut."""
    right, total = node.weight - left, 0.0
    if entropy:
        for slot in range(node.slots):
            room.left[slot] += votes[slot]
            share = room.shares[slot]
            total += _information(room.left[slot], left * share)
            total += _information(node.weight * share - room.left[slot], right * share)
        return max(total, 0.0)
    for slot in range(node.slots):
        moved = room.left[slot] + votes[slot]
        room.left[slot] = moved
        excess = moved - left * room.shares[slot]
        total = add_in_any_order(total, excess * excess)
    return total * node.weight / (left * right)


@inlined
def _scan(used: int, allowed: int, gaps: int, node: _Totals, limits: Limits, room: Room) -> int:
    """The best cut after an allowed bucket: its gain's bits with the bucket in the lowest six.

    With `gaps` 0 the bucket of gaps is taken first, and so goes left.
    """
    least = max(limits.leaf_weight, node.weight * ROUNDING)
    factor = node.weight * (2 if limits.classes else 1)
    weight, total, count, best = 0.0, 0.0, 0.0, -1
    for slot in range(node.slots):
        room.left[slot] = 0.0
    bucket = lowest_bit(used) if gaps else GAP_BUCKET
    while used:
        cell = ahead(room.cells, CELL * bucket)
        weight, total, count = weight + cell[WEIGHT], total + cell[SUM], count + cell[COUNT]
        if node.slots:
            votes = ahead(room.votes, node.slots * bucket)
            gain = _gain_by_class(votes, weight, node, limits.entropy, room)
        else:
            excess = total - weight * node.mean
            gain = excess * excess * factor / (weight * (node.weight - weight))
        fits = (min(count, node.rows - count) >= limits.leaf_rows) & (allowed >> bucket)
        fits &= min(weight, node.weight - weight) >= least
        best = max(best, (np.float64(gain).view(np.int64) | 63) - bucket | fits - 1)
        used &= ~(1 << bucket) if not gaps else used - 1
        bucket = lowest_bit(used)
    return best


@inlined
def _tally(ranks: Pointer, low: int, span: int, scale: int, node: _Totals, room: Room) -> int:
    """Add the node's rows to their buckets, and return a bit for each bucket in use."""
    used, turns = 0, np.uint32(COPIES - 1 if node.rows >= ROWS_FOR_COPIES else 0)
    for at in range(node.rows):  # apart from the adding, and in 32 bits, this loop is vectorised
        above = min(np.uint16(ranks[at] - low), np.uint16(span))
        bucket = np.uint32(np.uint32(above * scale) >> POINT)
        room.places[at] = CELL * (bucket + BUCKETS * (np.uint32(at) & turns))
        used |= 1 << int(np.int64(bucket))
    for at in range(node.rows):
        add_and_count(ahead(room.cells, np.int64(room.places[at])), ahead(room.pairs, 2 * at))
    for at in range(node.rows if node.slots else 0):
        bucket = room.places[at] // CELL % BUCKETS
        room.votes[node.slots * bucket + room.slots[at]] += room.pairs[2 * at]
    for copy in range(turns):
        other = ahead(room.cells, BUCKETS * CELL * (copy + 1))
        for number in range(BUCKETS * CELL):
            room.cells[number], other[number] = room.cells[number] + other[number], 0.0
    return used


@inlined
def _search(ranks: Pointer, node: _Totals, limits: Limits, room: Room, state: Pointer) -> _Cut:
    """The best cut between buckets of one column."""
    lowest, beyond = np.uint16(GAP), np.uint16(0)
    for at in range(node.rows):
        lowest, beyond = min(lowest, ranks[at]), max(beyond, np.uint16(ranks[at] + 1))
    low, span = int(np.int64(lowest)), int(np.int64(beyond) - np.int64(lowest))
    if span <= 0:
        return _Cut(-1.0, 0, 0, 0, 0)
    scale = ((GAP_BUCKET << POINT) + span - 1) // span
    used = _tally(ranks, low, span, scale, node, room)
    allowed = ~(1 << GAP_BUCKET)
    if limits.random_cuts:
        chance = _below(span - (used >= 0), state) * scale >> POINT
        while not used >> chance & 1:
            chance -= 1
        allowed = 1 << chance
    best, gaps = -1, -1
    for side in range(0 if used < 0 else 1, 2):
        found = _scan(used, allowed, side, node, limits, room)
        if found > best:
            best, gaps = found, side if used < 0 else -1
    bucket = 63 - (best & 63)
    after = min(lowest_bit(used & -2 << bucket), GAP_BUCKET)
    crowded = room.cells[CELL * bucket + COUNT] + room.cells[CELL * after + COUNT] > 2
    while used:
        emptied = lowest_bit(used)
        for number in range(CELL):
            room.cells[CELL * emptied + number] = 0.0
        for slot in range(node.slots):
            room.votes[node.slots * emptied + slot] = 0.0
        used &= used - 1
    if best < 0:
        return _Cut(-1.0, 0, 0, 0, 0)
    first = low + bucket * span // GAP_BUCKET
    last = low + min(after + 1, GAP_BUCKET) * span // GAP_BUCKET
    unsettled = crowded and span > GAP_BUCKET and not limits.random_cuts
    rank = low + min((((bucket + 1) << POINT) - 1) // scale, span - 1)
    gain = np.int64(best & ~63).view(np.float64)
    return _Cut(gain, rank, gaps, first, last if unsettled else first)


@inlined
def _gather(column: Pointer, height: int, rows: Pointer, count: int, into: Pointer) -> Pointer:
    """The rows' ranks in a column. A node that holds every row holds them in order."""
    for at in range(count if count < height else 0):
        into[at] = column[rows[at]]
    return into if count < height else column


@inlined
def _best_cut(
    table: Pointer,
    height: int,
    columns: NDArray[np.int64],
    rows: Pointer,
    node: _Totals,
    limits: Limits,
    room: Room,
    state: Pointer,
) -> tuple[int, Pointer, _Cut]:
    """Try columns in a random order, more than asked if none has a cut; then look closer.

    Returns the best column, the node's ranks in it, and the cut.
    """
    best, chosen, tried, looks = _Cut(-1.0, 0, 0, 0, 0), 0, 0, 0
    own = room.ranks
    while True:
        if tried < len(columns) and (tried < limits.tried or best.gain < 0):
            other = tried + _below(len(columns) - tried, state)
            column = columns[other]
            columns[other], columns[tried] = columns[tried], column
            tried += 1
            ranks = _gather(ahead(table, column * height), height, rows, node.rows, room.near)
        elif best.gain >= 0:
            column, ranks = chosen, room.near
            if not looks:
                own = _gather(ahead(table, column * height), height, rows, node.rows, own)
            if best.high <= best.low or looks == CLOSER_LOOKS:
                break
            looks += 1
            low, high = np.uint16(max(best.low - 1, 0)), np.uint16(min(best.high + 1, GAP - 1))
            for at in range(node.rows):
                ranks[at] = own[at] if own[at] == GAP else min(max(own[at], low), high)
        else:
            break
        cut = _search(ranks, node, limits, room, state)
        if looks and cut.gain < best.gain * (1 - 1e-9):
            break
        if looks or cut.gain > best.gain:
            best, chosen = cut, column
    return chosen, own, best


@inlined
def _divide(rows: Pointer, ranks: Pointer, count: int, cut: _Cut, room: Room) -> tuple[int, int]:
    """Put the rows that go left first, keeping their order.

    Returns how many, and the two ranks nearest the cut as the halves of a word.
    """
    last, ahead_of_gaps = np.uint16(cut.rank), np.uint16(cut.gaps == 0)
    top, bottom = np.uint16(0), np.uint16(GAP)
    for at in range(count):
        rank = ranks[at]
        top = max(top, rank if rank <= last else np.uint16(0))
        bottom = min(bottom, rank if rank > last else np.uint16(GAP))
    left = 0
    for at in range(count):
        row = rows[at]
        rows[left], room.spare[at - left] = row, row
        # A gap's rank wraps round to zero when one is added.
        left += bool(np.uint16(ranks[at] + ahead_of_gaps) <= cut.rank + (cut.gaps == 0))
    for at in range(count - left):
        rows[left + at] = room.spare[at]
    return left, int(np.int64(top) << 16 | np.int64(bottom))


@inlined
def _threshold(between: int, edges: Pointer) -> float:
    """A value midway between two ranks, or past every value where only gaps go right."""
    top, bottom = between >> 16 & 0xFFFF, between & 0xFFFF
    return np.inf if bottom == GAP else 0.5 * edges[top] + 0.5 * edges[bottom - 1]


@kernel
def grow(
    table: NDArray[np.uint16],
    edges: NDArray[np.float32],
    samples: NDArray[np.float64],
    rows: NDArray[np.uint32],
    columns: NDArray[np.int64],
    state: NDArray[np.uint64],
    limits: Limits,
    arrays: Room,
    nodes: NDArray[Any],
    splits: NDArray[np.int32],
    ends: NDArray[np.int64],
    gains: NDArray[np.float64],
) -> int:
    """Grow a tree on `rows` and `columns`, reordering both, and return its count of splits.

    `samples` is each row's weight and target. Each leaf's start, stop and link go in `ends`, and
    each split's gain is added to its column's place in `gains`.
    """
    room = Room(
        pointer(arrays.cells), pointer(arrays.votes), pointer(arrays.slot_of),
        pointer(arrays.shares), pointer(arrays.left), pointer(arrays.slots),
        pointer(arrays.pairs), pointer(arrays.ranks), pointer(arrays.near),
        pointer(arrays.places), pointer(arrays.spare),
    )  # fmt: skip
    words, height = pointer(splits), table.shape[1]
    node = nodes[0]
    node.start, node.stop, node.depth, node.link = 0, len(rows), 0, -1
    opened, examined, made, ended = 1, 0, 0, 0
    while opened:
        if examined < opened:
            node, examined = nodes[examined], examined + 1
            own, count, node.gain = ahead(pointer(rows), node.start), node.stop - node.start, -1.0
            if node.depth == limits.depth or count < limits.split_rows:
                continue
            totals = _weigh(pointer(samples), own, count, limits, room)
            if not totals.rows:
                continue
            column, ranks, cut = _best_cut(
                pointer(table), height, columns, own, totals, limits, room, pointer(state)
            )
            if cut.gain >= limits.gain:
                left, node.between = _divide(own, ranks, count, cut, room)
                # Gaps that first appear in prediction follow the majority.
                gaps = cut.gaps if cut.gaps >= 0 else int(2 * left <= count)
                node.middle, node.test, node.gain = node.start + left, 2 * column + gaps, cut.gain
            continue
        opened = examined = opened - 1
        node = nodes[opened]
        if made < limits.splits:  # where splits are rationed, the best is made first
            for rival in range(opened):
                if nodes[rival].gain > node.gain:
                    nodes[opened + 1] = node
                    nodes[opened] = nodes[rival]
                    nodes[rival] = nodes[opened + 1]
        if node.gain < 0 or 0 < limits.splits == made:
            ends[ended, 0], ends[ended, 1], ends[ended, 2] = node.start, node.stop, node.link
            ended += 1
            continue
        if made:
            words[node.link] = made
        words[4 * made + TEST] = node.test
        words[4 * made + THRESHOLD] = node.between
        gains[node.test >> 1] += node.gain
        twin = nodes[opened + 1]
        twin.start, twin.stop, twin.link = node.start, node.middle, 4 * made + LEFT
        node.start, node.link = node.middle, 4 * made + RIGHT
        node.depth = twin.depth = node.depth + 1
        opened, made = opened + 2, made + 1
    for split in range(made):  # done last, and together, because each is a wait for memory
        word = ahead(words, 4 * split)
        between = ahead(pointer(edges), (word[TEST] >> 1) * edges.shape[1])
        word[THRESHOLD] = np.float32(_threshold(word[THRESHOLD], between)).view(np.int32)
    return made
