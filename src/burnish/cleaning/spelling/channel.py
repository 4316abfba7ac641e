"""Noisy-channel spelling correction, with every rate learnt from the table.

A candidate is a spelling `x` and a commoner one `y` that is an edit away. The expected number of
cells that hold `x` is, if it is a typo of `y`,

    count(y) * error rate * P(edit | y) * the likelihood ratio of its context

and, if it is a value of its own, the rate at which the column's real values have a neighbour by
such an edit. The posterior compares the two. The rates are fitted by expectation-maximisation (EM)
under gamma and Dirichlet priors, always leaving out the spelling that is being judged.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from burnish.cleaning.spelling.edits import Operation, Site
from burnish.cleaning.tally import Counts

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

# The priors' means, set by judgement.
ERROR_RATE = 0.003  # typos for each cell
OPERATION_SHARES = np.array([0.3, 0.17, 0.08, 0.2, 0.2, 0.05])
# The real neighbours that a real value has, shape (sites, operations).
NEIGHBOUR_RATES = np.array([
    # drop  add     double swap    near   replace
    [0.10,  0.20,   0.20,  0.10,   1.00,  1.00],   # number
    [0.04,  0.04,   0.10,  0.02,   0.30,  0.50],   # code
    [0.05,  0.05,   0.05,  0.03,   0.05,  0.05],   # word
    [0.008, 0.008,  0.008, 0.008,  0.02,  0.02],   # ending
    [0.003, 0.002,  0.004, 0.0005, 0.01,  0.01],   # name
    [0.001, 0.001,  0.001, 0.0002, 0.002, 0.002],  # misspelt
    [0.001, 0.0005, 0.001, 0.001,  0.001, 0.001],  # malformed
])  # fmt: skip
OUTCOMES = np.array([1, 26, 1, 1, 6, 26])  # the strings that each operation gives at one place

# The priors' strengths, in pseudo-counts.
TABLE_PRIOR, COLUMN_PRIOR, VALUE_PRIOR = 0.7, 1.0, 1.5  # typos
OPERATION_PRIOR, CHARACTER_PRIOR = 12, 40  # typos
NEIGHBOUR_PRIOR, DENSITY_PRIOR = 1.0, 0.3  # pairs of real neighbours

# An edit is diagnostic, and so counts towards the error rates, only if real values seldom differ
# by it. Otherwise codes would be taken for typos of each other.
DIAGNOSTIC_BELOW = 0.025  # real neighbours for each value
MANY_TYPOS = 40  # in a table with so many, a value may be mistyped though no other typo shows it
LEAST_SUPPORT = 0.01  # the factor on the rate where nothing shows it

MOST_ERROR_RATE = 0.3  # slips in shapes are counted with no exposure, so a rate could pass 1

COPY_WEIGHT, COPY_TAIL = 0.2, 3  # a typo copied to n cells weighs COPY_WEIGHT / n**COPY_TAIL
OVERDISPERSION = 3  # up to this many times its expected cells are separate slips, and not copies
CATEGORY_LOG_RANGE = 6.0  # the counts of categories are about log-uniform, over this range

# EM starts by believing in typos. From a neutral start it learns them as the column's language.
ITERATIONS, WARM_UP_ITERATIONS, INITIAL_POSTERIOR = 10, 3, 0.9
LEAST_REAL = 0.1  # a lesser doubt in each of many typos would add up to a real neighbour
CHARACTERS = 1 << 16  # code points are counted modulo this
FEWEST_STUCK = 5  # typos, for one wrong character to be systematic


class Candidates(NamedTuple):
    """Pairs of a spelling typed and a spelling perhaps meant. Every field has shape (pairs,).

    Spellings are numbered over the whole table.
    """

    column: Counts
    typed: Counts
    meant: Counts
    operation: Counts
    site: Counts
    character: Counts  # the code of the character typed in, or 0
    length: Counts  # of the spelling meant
    cells: Counts  # that hold the spelling typed
    uses: Floats  # of the spelling meant, in cells; a word has its share of each cell
    detectable: Floats  # the share of its edits that would be diagnostic
    context_llr: Floats  # log likelihood ratio from the row, or from the adjacent words
    real_prior: Floats  # a factor on the prior that the spelling typed is real
    unseen_uses: Floats  # of spellings that the column lacks, and that would explain it as well


class Exposure(NamedTuple):
    """What the counts of each column are out of. Every field has shape (columns,)."""

    spellings: Floats  # real ones, whose neighbours were sought
    singleton_share: Floats  # of those, that are used once
    cells: Floats  # in which a typo would have been noticed


@dataclass
class Channel:
    """The expected counts of the typos that a table has shown so far."""

    typos: Floats  # by column
    cells: Floats  # by column, that were searched
    operations: Floats = field(default_factory=lambda: np.zeros(len(Operation)))
    characters: Floats = field(default_factory=lambda: np.zeros(CHARACTERS))

    @classmethod
    def of(cls, columns: int) -> Self:
        """Before anything is seen of a table with so many columns."""
        return cls(np.zeros(columns), np.zeros(columns))

    @property
    def error_rate(self) -> float:
        """Typos for each cell searched."""
        return float(self.typos.sum() / max(self.cells.sum(), 1))

    def stuck_character(self) -> str:
        """A character that stands for others in most typos, as after a lost encoding, or ""."""
        code = int(self.characters[1:].argmax()) + 1
        replaced = self.operations[[Operation.NEAR, Operation.REPLACE]].sum()
        dominant = self.characters[code] >= max(FEWEST_STUCK, self.typos.sum() / 2)
        return chr(code) if dominant and replaced >= self.operations.sum() / 2 else ""

    def fit_predict(self, pairs: Candidates, exposure: Exposure) -> Floats:
        """The posterior of each pair. The typos found are kept as a prior for later calls."""
        self.cells += exposure.cells
        if len(pairs.typed) == 0:
            return np.zeros(0)
        posterior = _initial_posterior(pairs)
        slips = np.sqrt(pairs.cells)  # the cells that are separate slips, rather than copies
        for iteration in range(ITERATIONS):
            is_real = 1.0 - np.bincount(pairs.typed, posterior, pairs.meant.max() + 1)
            both_real = is_real[pairs.meant] * is_real[pairs.typed]
            both_real *= (iteration >= WARM_UP_ITERATIONS) | (pairs.uses == 0)
            both_real *= both_real >= LEAST_REAL
            neighbour_rate = _neighbour_rate(pairs, both_real, exposure)
            seldom_real = neighbour_rate * pairs.real_prior < DIAGNOSTIC_BELOW
            diagnostic = (pairs.site >= Site.ENDING) & seldom_real
            typos = posterior * diagnostic * slips

            rate = self._error_rate(pairs, typos, diagnostic)
            expected = pairs.uses * is_real[pairs.meant] * rate * self._edit_chance(pairs, typos)
            as_real = _real_likelihood(pairs, neighbour_rate, exposure) * is_real[pairs.meant]
            posterior = _posterior(pairs, _typo_likelihood(pairs, expected), as_real)
            slips = np.minimum(pairs.cells, 1 + OVERDISPERSION * expected)

        typos = posterior * diagnostic * slips
        self.typos += np.bincount(pairs.column, typos, len(self.typos))
        self.operations += np.bincount(pairs.operation, _in_words(pairs, typos), len(Operation))
        self.characters += np.bincount(pairs.character % CHARACTERS, typos, CHARACTERS)
        return posterior

    def _error_rate(self, pairs: Candidates, typos: Floats, diagnostic: Mask) -> Floats:
        """Typos for each use of the spelling meant, shrunk to its column's rate and the table's."""
        own = _group_sum(typos, pairs.typed)
        in_table = self.typos.sum() + typos.sum() - own
        in_column = self.typos[pairs.column] + _group_sum(typos, pairs.column) - own
        of_value = _group_sum(typos, pairs.meant) - typos
        rate = _gamma_mean(ERROR_RATE, TABLE_PRIOR, in_table, self.cells.sum())
        rate = _gamma_mean(rate, COLUMN_PRIOR, in_column, self.cells[pairs.column])
        rate = rate.clip(max=MOST_ERROR_RATE)
        rate = _gamma_mean(rate, VALUE_PRIOR, of_value, pairs.uses * pairs.detectable)
        # A value that nobody else mistypes is no target for an edit that could make a real value.
        support = (of_value + (in_table / MANY_TYPOS) ** 2).clip(LEAST_SUPPORT, 1)
        at_an_end = pairs.site == Site.ENDING
        rate *= np.select([~diagnostic, at_an_end], [support, np.sqrt(support)], 1)
        return rate

    def _edit_chance(self, pairs: Candidates, typos: Floats) -> Floats:
        """P(this edit | a typo) = P(operation) * P(character typed) * P(place)."""
        own = _in_words(pairs, typos)
        counts = OPERATION_PRIOR * OPERATION_SHARES + self.operations
        counts += np.bincount(pairs.operation, own, len(Operation))
        total = counts.sum()
        counts[Operation.DOUBLE] += counts[Operation.DROP]  # a double letter is dropped like any
        operation = (counts[pairs.operation] - own) / (total - own)

        code, typed_in = pairs.character % CHARACTERS, pairs.character > 0
        uniform = 1 / OUTCOMES[pairs.operation]
        same = self.characters[code] + _group_sum(typos, code) - typos
        every = self.characters[1:].sum() + typos[typed_in].sum() - typos
        character = (CHARACTER_PRIOR * uniform + same) / (CHARACTER_PRIOR + every)
        chance: Floats = operation * np.where(typed_in, character, uniform) / pairs.length
        return chance


def concatenate(parts: Sequence[Candidates]) -> Candidates:
    """The candidates of several columns."""
    return Candidates(*(np.concatenate(fields) for fields in zip(*parts, strict=True)))


def _initial_posterior(pairs: Candidates) -> Floats:
    """Every spelling that would be no word is a typo, shared among its neighbours by their uses."""
    weights = (pairs.site >= Site.ENDING) * pairs.uses
    shares = weights / _group_sum(weights, pairs.typed).clip(1e-9)
    rarer = pairs.uses >= 2 * pairs.cells
    posterior: Floats = shares * rarer * np.minimum(1 / pairs.real_prior, INITIAL_POSTERIOR)
    return posterior


def _in_words(pairs: Candidates, typos: Floats) -> Floats:
    """The typos that are a fair sample of the operations. In a code, only additions show."""
    return typos * pairs.detectable**2


def _neighbour_rate(pairs: Candidates, both_real: Floats, exposure: Exposure) -> Floats:
    """How many real neighbours, by each pair's site and operation, a value of its column has."""
    spellings = exposure.spellings[pairs.column]
    # Real words side by side, as among surnames, raise the prior for every kind of neighbour.
    words = both_real * (pairs.site >= Site.WORD) * (pairs.site <= Site.MISSPELT)
    observed = _group_sum(words, pairs.column) - _group_sum(words, pairs.typed)
    usual = NEIGHBOUR_RATES[Site.WORD].mean() * spellings
    density = ((DENSITY_PRIOR + observed) / (DENSITY_PRIOR + usual)).clip(1)
    prior = NEIGHBOUR_RATES[pairs.site, pairs.operation]
    prior = prior * np.where(pairs.site == Site.MALFORMED, 1, density)

    kind = (pairs.column * len(Site) + pairs.site) * len(Operation) + pairs.operation
    alike = _group_sum(both_real, kind) - both_real
    rate: Floats = np.maximum(_gamma_mean(prior, NEIGHBOUR_PRIOR, alike, spellings), prior / 2)
    return rate


def _real_likelihood(pairs: Candidates, neighbour_rate: Floats, exposure: Exposure) -> Floats:
    """P(this very spelling, with its count | it is real).

    The count follows a power law in a column of singletons, and is log-uniform among categories.
    """
    singletons, cells = exposure.singleton_share[pairs.column], pairs.cells.astype(np.float64)
    count = singletons / cells**2 + (1 - singletons) / (cells * CATEGORY_LOG_RANGE)
    outcomes = np.where(pairs.site == Site.WORD, 1, OUTCOMES[pairs.operation])
    likelihood: Floats = pairs.real_prior * neighbour_rate * count / (outcomes * pairs.length)
    return likelihood


def _typo_likelihood(pairs: Candidates, expected: Floats) -> Floats:
    """P(the spelling's count | it is a typo): geometric about `expected`, or else copied."""
    cells = pairs.cells.astype(np.float64)
    ratio = expected / (1 + expected)
    copied = (cells > 1) * (pairs.site >= Site.ENDING) * COPY_WEIGHT / cells**COPY_TAIL
    likelihood: Floats = (ratio**cells + ratio * copied) / (1 + expected)
    return likelihood


def _posterior(pairs: Candidates, as_typo: Floats, as_real: Floats) -> Floats:
    """Each pair against its rivals: other neighbours, unseen ones, and the spelling being real."""
    context = np.exp(pairs.context_llr)
    # A real neighbour often has the same context too, as Iran has Iraq's. A code nearly always has.
    real_context = np.where(pairs.site >= Site.ENDING, np.sqrt(context), context)
    real = _group_max(as_real, pairs.typed) * _group_max(real_context, pairs.typed).clip(1)
    unseen = _group_max(as_typo * pairs.unseen_uses / pairs.uses.clip(1e-9), pairs.typed)
    typo = as_typo * context
    posterior: Floats = typo / (_group_sum(typo, pairs.typed) + real.clip(1e-12) + unseen)
    return posterior


def _gamma_mean(prior: Floats | float, shape: float, events: Floats, exposure: Floats) -> Floats:
    """The posterior mean of a Poisson rate whose gamma prior has this mean and shape."""
    mean: Floats = (shape + events.clip(0)) / (shape / prior + exposure)
    return mean


def _group_sum(values: Floats, groups: Counts) -> Floats:
    """For each member, the sum of its group."""
    return np.bincount(groups, values).astype(np.float64, copy=False)[groups]


def _group_max(values: Floats, groups: Counts) -> Floats:
    greatest = np.zeros(groups.max() + 1)
    np.maximum.at(greatest, groups, values)
    return greatest[groups]
